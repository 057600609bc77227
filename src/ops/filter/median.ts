// Medians by networks of minima and maxima. Whatever the median does not depend on is dropped as dead code.

import {
  type Border,
  type BorderRule,
  checkBorder,
  comparedAs,
  defineStencil,
  eachRow,
  fewestLanes,
  isEmulated,
  type StencilPlan,
  stencilImage,
  usualLanes,
  wideStencilImage,
} from '../../engine/index.js';
import { Checks } from '../../image/checks.js';
import { type DType, isFloat } from '../../image/dtype.js';
import type { Image } from '../../image/image.js';
import { chunksOf, times } from '../../image/integers.js';
import { branch, concat, constant, max, min, select, slice, type Value } from '../../kernel/index.js';
import { withFill } from './fill.js';

/** Options of `medianBlur`. */
export interface MedianOptions {
  /** The side of the square; 3 by default. */
  readonly size?: 3 | 5;
  /** `'replicate'` by default. */
  readonly border?: Border;
}

/** Batcher's odd-even merge of two sorted lists, of any lengths. */
function merge(a: readonly Value[], b: readonly Value[]): Value[] {
  if (a.length === 0 || b.length === 0) return [...a, ...b];
  if (a.length + b.length === 2) return [min(a[0], b[0]), max(a[0], b[0])];
  const every = (parity: number, list: readonly Value[]): Value[] => list.filter((_, at) => at % 2 === parity);
  const [[least, ...evens], odds] = [0, 1].map((parity) => merge(every(parity, a), every(parity, b)));
  const pairs = times(Math.max(evens.length, odds.length), (at) =>
    merge(odds.slice(at, at + 1), evens.slice(at, at + 1)),
  );
  return [least, ...pairs.flat()];
}

function mergeAll(lists: readonly Value[][]): Value[] {
  const half = lists.length >> 1;
  return half === 0 ? lists[0] : merge(mergeAll(lists.slice(0, half)), mergeAll(lists.slice(half)));
}

function sorted(values: readonly Value[]): Value[] {
  return mergeAll(chunksOf(values, 1));
}

/** Each way to take the lower half from two sorted lists has a largest member, and the median is the least of those. */
function medianOfBoth(long: readonly Value[], short: readonly Value[]): Value {
  const rank = (long.length + short.length) >> 1;
  return min(long[rank], ...short.map((value, at) => max(value, long[rank - 1 - at])));
}

/** The median of the window that starts at a row. It shares all rows but one with a neighbour, and the work on them. */
function medianFrom(row: number, rowAt: (row: number) => Value[], size: number): Value {
  const top = row & ~1;
  const shared = mergeAll(times(size - 1, (below) => sorted(rowAt(top + 1 + below))));
  return medianOfBoth(shared, sorted(rowAt(row === top ? top : top + size)));
}

/** NaNs become −∞ and +∞ in turn, which leaves the median of the rest, or the lower of its two middle values. */
function medianSkippingNan(values: readonly Value[], size: number): Value {
  let stand = constant(-Infinity, values[0].element).splat(values[0].lanes);
  const numbers = values.map((value) => {
    const number = select(value.isNan(), stand, value);
    stand = select(value.isNan(), stand.neg(), stand);
    return number;
  });
  const median = medianFrom(0, (row) => numbers.slice(row * size, (row + 1) * size), size);
  const isEmpty = values.map((value) => value.isNan()).reduce((all, isNan) => all.and(isNan));
  return select(isEmpty, values[0], median);
}

/** Skipping NaN keeps rows from sharing work, so it runs only for the cells that have one. */
function floatMedians(rowAt: (row: number) => Value[], size: number, rows: number): Value[] {
  const values = times(size + rows - 1, rowAt).flat();
  const skipping = (row: number): Value => medianSkippingNan(values.slice(row * size, (row + size) * size), size);
  if (rows === 1) return [skipping(0)];
  const hasNan = values.map((value) => value.isNan()).reduce((any, isNan) => any.or(isNan));
  const medians = branch(
    hasNan.any(),
    () => concat(times(rows, skipping)),
    () => concat(times(rows, (row) => medianFrom(row, rowAt, size))),
  );
  return times(rows, (row) => slice(medians, row * hasNan.lanes, hasNan.lanes));
}

const median = defineStencil({
  name: 'medianBlur',
  parameters: {},
  plan: ({ numbers }: StencilPlan<{ fill: number }>, { size, rule }: { size: number; rule: BorderRule }) => ({
    rule,
    passes: [{ pass: size, fill: numbers.get('fill'), arguments: {} }],
  }),
  build(source, size, machine) {
    const { dtype } = source;
    const reach = size >> 1;
    const isLarge = size > 3 || isFloat(dtype);
    const lanes = isLarge ? fewestLanes([dtype], machine) : usualLanes([dtype, comparedAs(dtype, machine)], machine);
    const rows = isEmulated(dtype, machine) ? 1 : isLarge ? 2 : machine.schedule === 'cpu' ? 4 : 8;
    return {
      dtype,
      lanes,
      rows,
      reads: [
        { plane: source, area: { x: -reach, y: -reach, width: size, height: size }, as: comparedAs(dtype, machine) },
      ],
      compute([window]) {
        const rowAt = (row: number): Value[] => times(size, (column) => window.at(column - reach, row - reach));
        return isFloat(dtype) ? floatMedians(rowAt, size, rows) : eachRow(rows, (row) => medianFrom(row, rowAt, size));
      },
      finish: (value) => value.fitTo(dtype),
    };
  },
});

/** `medianBlur` with its defaults. An operation that builds on this leaves the options' code out of a bundle. */
export function median3x3<T extends DType>(input: Image<T>): Image<T> {
  return wideStencilImage(median, {
    shape: input,
    input,
    settings: { size: 3, rule: 'replicate' },
    numbers: { fill: 0 },
  });
}

/** The median of each channel over a square. NaN is skipped; of an even number of values, the lower middle one wins. */
export function medianBlur<T extends DType>(image: Image<T>, options?: MedianOptions): Image<T> {
  const check = new Checks('medianBlur');
  check.image('image', image);
  const { size = 3, border = 'replicate' } = check.options(options, ['size', 'border']);
  const side = check.choice('size', size, [3, 5]);
  const { rule, fill } = checkBorder(check, border, image);
  return withFill(image, fill, (input, fill) =>
    stencilImage(median, { shape: input, input, settings: { size: side, rule }, numbers: { fill } }),
  );
}

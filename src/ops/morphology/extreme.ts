// The largest or smallest element under a structuring element.

import type { Routine, RoutinePlan } from '../../engine/index.js';
import {
  type Area,
  boundsOf,
  comparedAs,
  fewestLanes,
  type Machine,
  mapped,
  type Plane,
  type Stencil,
} from '../../engine/stencil/plane.js';
import { runStencil, type StencilJob } from '../../engine/stencil/run.js';
import { type DType, isFloat, rangeOf } from '../../image/dtype.js';
import { ceilDivide, times } from '../../image/integers.js';
import {
  argument,
  constant,
  forRange,
  input,
  maxSkipNan,
  minSkipNan,
  select,
  type Value,
  variable,
} from '../../kernel/index.js';
import { type Fold, foldedPlane, passAreas, termsOf } from '../filter/sliding.js';

export type Extreme = 'max' | 'min';

/** An element is covered by windows of this span where its runs are as long, and by single pixels elsewhere. */
interface Cover {
  readonly span: number;
  readonly bounds: Area;
}

type ExtremePass = { readonly extreme: Extreme } & ({ readonly areas: readonly Area[] } | { readonly cover: Cover });

/** Elements of up to this many cells are unrolled. */
const MAX_UNROLLED_CELLS = 64;

/** What never wins, and so stands for the pixels outside the image. */
function neutral(extreme: Extreme, dtype: DType): number {
  return isFloat(dtype) ? NaN : rangeOf(dtype)[extreme === 'max' ? 'min' : 'max'];
}

/** Loops over a table of offsets: first those of the windows, and then those of the single pixels. */
function coveredPlane(source: Plane, { span, bounds }: Cover, fold: Fold, start: number): Plane {
  const windows = foldedPlane(termsOf(source, { x: 0, y: 0, width: span, height: 1 }, fold), fold);
  const [lanes, rows] = [fewestLanes([source.dtype], fold.machine), 8];
  return {
    dtype: source.dtype,
    lanes,
    rows,
    reads: [
      { plane: windows, area: { ...bounds, width: bounds.width - span + 1 }, as: fold.work },
      { plane: source, area: bounds, as: fold.work },
    ],
    compute(planes) {
      const best = times(rows, () => variable(constant(start, fold.work).splat(lanes)));
      const ends = [0, argument('windowCount'), argument('offsetCount')];
      const offsets = input('offsets', 'i32');
      for (const [at, window] of planes.entries()) {
        forRange(ends[at], ends[at + 1], (entry) => {
          const moved = window.moved(offsets.load(entry.mul(2)), offsets.load(entry.mul(2).add(1)));
          for (const [row, value] of best.entries()) value.update((known) => fold.combine(known, moved.at(0, row)));
        });
      }
      return best.map((value) => value.get());
    },
    finish: (value) => value.fitTo(source.dtype),
  };
}

function extremePlane(source: Plane, pass: ExtremePass, machine: Machine): Plane {
  const { dtype } = source;
  const combine = pass.extreme === 'max' ? maxSkipNan : minSkipNan;
  const fold: Fold = { machine, stored: dtype, work: comparedAs(dtype, machine), overlaps: true, combine };
  if ('cover' in pass) return coveredPlane(source, pass.cover, fold, neutral(pass.extreme, dtype));
  const { areas } = pass;
  const terms = areas.length === 1 ? termsOf(source, areas[0], fold) : areas.map((area) => ({ plane: source, area }));
  return foldedPlane(terms, fold);
}

/** Between the bits of an f32 and an i32 that sorts the same way, in either direction. The ends of i32 are NaNs. */
function reorder(bits: Value): Value {
  return bits.xor(bits.shr(31).and(0x7fffffff));
}

const extremeStencil: Stencil<ExtremePass> = {
  name: 'extreme',
  build(source, pass, machine) {
    if (source.dtype !== 'f32') return extremePlane(source, pass, machine);
    // Skipping NaN takes most devices several instructions. As integers, it is dealt with once for each element.
    const rankOf = (row: Value): Value =>
      select(row.isNan(), neutral(pass.extreme, 'i32'), reorder(row.bitcast('i32')));
    const ranks = extremePlane(mapped(source, 'i32', rankOf), pass, machine);
    return mapped(ranks, 'f32', (rank) => reorder(rank).bitcast('f32'));
  },
};

function readsWith(span: number, element: readonly Area[]): number {
  return element.reduce(
    (total, { width, height }) => total + height * (width < span ? width : ceilDivide(width, span)),
    0,
  );
}

/** The power of two that covers the element in the fewest reads, counting those that make the windows. */
function bestSpan(element: readonly Area[], { width }: Area): number {
  const spans = times(Math.floor(Math.log2(width)) + 1, (power) => 2 ** power);
  const costOf = (span: number): number => readsWith(span, element) + 3 * Math.log2(span);
  return spans.reduce((best, span) => (costOf(span) < costOf(best) ? span : best));
}

function coverJob(
  plan: RoutinePlan,
  extreme: Extreme,
  element: readonly Area[],
): Pick<StencilJob<ExtremePass>, 'passes' | 'arguments'> {
  const bounds = boundsOf(element);
  const span = bestSpan(element, bounds);
  const offsetsOf = ({ x, y, width, height }: Area, step: number): number[] =>
    times(height, (row) =>
      times(ceilDivide(width, step), (at) => [x + Math.min(at * step, width - step), y + row]),
    ).flat(2);
  const windows = element.flatMap((area) => (area.width < span ? [] : offsetsOf(area, span)));
  const offsets = Int32Array.from(
    [windows, element.flatMap((area) => (area.width < span ? offsetsOf(area, 1) : []))].flat(),
  );
  return {
    passes: [{ extreme, cover: { span, bounds } }],
    arguments: { offsets: plan.constant(offsets), windowCount: windows.length / 2, offsetCount: offsets.length / 2 },
  };
}

export const extremeFilter: Routine<{ extreme: Extreme; element: readonly Area[] }> = {
  name: 'morphology',
  plan(plan, { extreme, element }) {
    const outside = neutral(extreme, plan.shape.dtype);
    const common = { stencil: extremeStencil, rule: 'fill', fills: [outside, outside] } as const;
    if (element.length === 1) {
      runStencil(plan, { ...common, passes: passAreas(element[0]).map((area) => ({ extreme, areas: [area] })) });
    } else if (readsWith(1, element) <= MAX_UNROLLED_CELLS) {
      runStencil(plan, { ...common, passes: [{ extreme, areas: element }] });
    } else {
      runStencil(plan, { ...common, ...coverJob(plan, extreme, element) });
    }
  },
};

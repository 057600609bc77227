// Sums, minima and maxima over sliding rectangles, at a cost that grows only with the logarithm of their size.
// Nothing is ever subtracted, so a NaN or a huge value affects only the windows that hold it.

import {
  type Area,
  boundsOf,
  type Cell,
  fewestLanes,
  isEmulated,
  type Machine,
  type Plane,
  usualLanes,
  type Window,
} from '../../engine/index.js';
import type { DType } from '../../image/dtype.js';
import { times } from '../../image/integers.js';
import type { Value } from '../../kernel/index.js';

/** An associative operation, and the types that it works in. */
export interface Fold {
  readonly machine: Machine;
  /** Of its planes, and of the values in registers. */
  readonly stored: DType;
  readonly work: DType;
  /** Whether it does no harm to take an element twice. */
  readonly overlaps: boolean;
  combine(a: Value, b: Value): Value;
}

/** A rectangle of one plane. */
export interface Part {
  readonly plane: Plane;
  readonly area: Area;
}

/** The longest line that one plane folds: a column shares work among a cell's rows, and on a GPU a row among its lanes. */
const LONGEST = { gpu: { x: 24, y: 32 }, cpu: { x: 8, y: 32 }, emulated: { x: 8, y: 8 } };

/** The most that the first plane of a longer line folds. */
const FIRST_SPAN = { gpu: { x: 16, y: 32 }, cpu: { x: 16, y: 16 } };

/** How many windows of one plane make a window of the next. */
const RADIX = 8;

/** Up to this size, one plane folds both axes. */
const MAX_SMALL_SIDE = 5;

/** The areas of the passes for a rectangle: all of it, or a column and then a row. */
export function passAreas(area: Area): Area[] {
  if (Math.min(area.width, area.height) === 1 || Math.max(area.width, area.height) <= MAX_SMALL_SIDE) return [area];
  return [
    { ...area, x: 0, width: 1 },
    { ...area, y: 0, height: 1 },
  ];
}

/** Parts that together cover one of `passAreas`. A long line takes planes of ever longer windows. */
export function partsOf(source: Plane, area: Area, fold: Fold): Part[] {
  const [axis, side] = area.height > 1 ? (['y', 'height'] as const) : (['x', 'width'] as const);
  const longest = LONGEST[isEmulated(fold.work, fold.machine) ? 'emulated' : fold.machine.schedule][axis];
  const length = area[side];
  if (length <= longest) return [{ plane: source, area }];

  const line = (plane: Plane, start: number, count = 1): Part => ({
    plane,
    area: { x: 0, y: 0, width: 1, height: 1, [axis]: start, [side]: count },
  });
  const first = Math.min(FIRST_SPAN[fold.machine.schedule][axis], longest, 2 ** Math.floor(Math.log2(length / 2)));
  const levels = [{ plane: foldedPlane([line(source, 0, first)], fold), span: first }];
  while (levels[0].span * RADIX < length) {
    const { plane, span } = levels[0];
    const count = Math.min(RADIX, Math.ceil(Math.sqrt(length / span)));
    const parts = times(count, (at) => line(plane, at * span));
    levels.unshift({ plane: foldedPlane(parts, fold), span: count * span });
  }

  const parts: Part[] = [];
  const end = area[axis] + length;
  let start = area[axis];
  for (const { plane, span } of fold.overlaps ? levels.slice(0, 1) : levels) {
    for (; start + span <= end; start += span) parts.push(line(plane, start));
  }
  if (start < end)
    parts.push(fold.overlaps ? line(levels[0].plane, end - levels[0].span) : line(source, start, end - start));
  const across = axis === 'x' ? { y: area.y } : { x: area.x };
  return parts.map((part) => ({ ...part, area: { ...part.area, ...across } }));
}

/** The plane whose every element is the fold of the parts around it. */
export function foldedPlane(parts: readonly Part[], fold: Fold): Plane {
  const dtype = fold.stored;
  const planes = [...new Set(parts.map((part) => part.plane))];
  const areasIn = (plane: Plane): Area[] => parts.filter((part) => part.plane === plane).map((part) => part.area);
  const cell = cellOf(parts, fold);
  return {
    ...cell,
    dtype,
    reads: planes.map((plane) => ({ plane, area: boundsOf(areasIn(plane)), as: fold.work })),
    *compute(windows) {
      const folds = parts.map(({ plane, area }) =>
        foldRectangle(windows[planes.indexOf(plane)], area, cell.rows, fold),
      );
      for (let row = 0; row < cell.rows; row++) {
        yield folds.map((rows) => rows.next().value as Value).reduce((a, b) => fold.combine(a, b));
      }
    },
    finish: (total) => total.fitTo(dtype),
  };
}

function cellOf(parts: readonly Part[], { machine, stored, work }: Fold): Cell {
  const dtypes = [stored, ...parts.map(({ plane }) => plane.dtype)];
  if (isEmulated(work, machine)) return { lanes: fewestLanes(dtypes, machine), rows: 1 };
  const lanes = usualLanes(dtypes, machine);
  const areas = parts.map(({ area }) => area);
  const isTall = areas.some(({ height }) => height > MAX_SMALL_SIDE);
  if (machine.schedule === 'cpu') return { lanes, rows: isTall ? 8 : 4 };
  // Rows of a cell share loads only along y. Cells are as large as keeps their code short and their registers few.
  const { width, height } = boundsOf(areas);
  if (height === 1) return { lanes, rows: 1 };
  const isShort = width === 1 || width * height <= 9;
  return { lanes: Math.min(lanes, isTall ? 4 : 8), rows: isShort ? 8 : 4 };
}

function foldRectangle(
  window: Window,
  { x, y, width, height }: Area,
  rows: number,
  { combine, machine }: Fold,
): Iterator<Value> {
  // On a GPU, splitting at powers of two makes neighbouring lanes ask for the same halves, which are then computed once.
  const foldRow = (dx: number, dy: number, length: number): Value => {
    if (length === 1) return window.at(dx, dy);
    const head = machine.schedule === 'cpu' ? length - 1 : 2 ** Math.floor(Math.log2(length - 1));
    return combine(foldRow(dx, dy, head), foldRow(dx + head, dy, length - head));
  };
  return slide((row) => foldRow(x, y + row, width), height, rows, combine);
}

/** The folds of `count` windows, each the end of one block and the start of the next (van Herk, Gil and Werman). */
function* slide(
  valueAt: (index: number) => Value,
  length: number,
  count: number,
  combine: Fold['combine'],
): Iterator<Value> {
  for (let block = 0; block < count; block += length) {
    const ends = [valueAt(block + length - 1)];
    for (let at = length - 2; at >= 0; at--) ends.unshift(combine(valueAt(block + at), ends[0]));
    yield ends[0];
    let start: Value | undefined;
    for (let at = 1; at < length && block + at < count; at++) {
      const next = valueAt(block + length + at - 1);
      start = start ? combine(start, next) : next;
      yield combine(ends[at], start);
    }
  }
}

// A stencil is a short chain of planes, each computed from a neighbourhood in those before it. Rows are flat runs of
// elements, so one pixel to the right is `channels` elements on, and no plane cares which channel a lane holds.

import { bytesOf, type DType } from '../../image/dtype.js';
import type { Value } from '../../kernel/value.js';
import type { Area } from '../graph/pixel-function.js';
import type { Coordinates } from '../graph/position.js';
import type { Machine } from '../plan/machine.js';
import type { Window } from './window.js';

export interface PlaneRead {
  readonly plane: Plane;
  readonly layer?: number;
  /** Holds every offset that is read. */
  readonly area: Area;
  /** What the elements are widened to as they are loaded. */
  readonly as: DType;
}

/** What one thread, or one turn of a loop, computes: `lanes` elements in each of `rows` rows. Both are powers of two. */
export interface Cell {
  readonly lanes: number;
  readonly rows: number;
}

export interface Plane extends Cell {
  readonly dtype: DType;
  readonly reads: readonly PlaneRead[];
  /** Set for a plane that reads none: which image it holds, with its border, and in how many layers. */
  readonly source?: { readonly index: number; readonly layers: number };
  /** For the last plane: how many elements it stores for each lane; 1 unless given. */
  readonly spread?: number;
  /**
   * Takes a window for each read, and gives each row of a cell. A row is stored before the next is asked for, which
   * keeps V8 from loading for all rows at once and running out of registers.
   */
  compute(windows: readonly Window[], corner: Coordinates): Iterable<Value>;
  /** Turns a row that was computed, or loaded from the image, into what the plane holds. */
  finish(row: Value): Value;
}

export function* eachRow(count: number, compute: (row: number) => Value): Iterable<Value> {
  for (let row = 0; row < count; row++) yield compute(row);
}

/** The plane with a change made to each element, once, as it is stored. */
export function mapped(plane: Plane, dtype: DType, change: (row: Value) => Value): Plane {
  return { ...plane, dtype, finish: (row) => change(plane.finish(row)) };
}

/** The plane as a reader that works in `dtype` wants it. A CPU would otherwise widen an element at each of its loads. */
export function readableAs(plane: Plane, dtype: DType, { schedule }: Machine): Plane {
  return schedule === 'gpu' ? plane : mapped(plane, dtype, (row) => row.to(dtype));
}

/** The fewest lanes that a GPU thread can store, or that fill a CPU register with the widest of the dtypes. */
export function fewestLanes(dtypes: readonly DType[], { schedule }: Machine): number {
  const sizes = dtypes.map(bytesOf);
  return schedule === 'gpu' ? Math.max(1, 4 / Math.min(...sizes)) : 16 / Math.max(...sizes);
}

/** For a plane that loads and stores these dtypes. A GPU thread moves 16 bytes of the widest, so a warp leaves no gaps. */
export function usualLanes(dtypes: readonly DType[], machine: Machine): number {
  return Math.max(fewestLanes(dtypes, machine), 16 / Math.max(...dtypes.map(bytesOf)));
}

/** The type in which to compare elements. GPUs have no minimum of packed bytes, but some have one of 16-bit pairs. */
export function comparedAs(dtype: DType, { schedule }: Machine): DType {
  if (schedule === 'cpu' || bytesOf(dtype) > 1) return dtype;
  return dtype === 'u8' ? 'u16' : 'i16';
}

export function boundsOf(areas: readonly Area[]): Area {
  return areas.reduce((a, b) => {
    const [x, y] = [Math.min(a.x, b.x), Math.min(a.y, b.y)];
    const [right, bottom] = [Math.max(a.x + a.width, b.x + b.width), Math.max(a.y + a.height, b.y + b.height)];
    return { x, y, width: right - x, height: bottom - y };
  });
}

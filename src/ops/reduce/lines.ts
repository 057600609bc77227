// Any axis of an image, or any neighbouring axes, as lines through its stored elements.

import { rowPixelsOf, type Traits } from '../../engine/index.js';
import { AXES, type Axis, LENGTH_ALONG, type Shape } from '../../image/image.js';

/** Step `s` of the line through `(o, i)` is element `o · stride + s · inner + i`. */
export interface Lines {
  readonly outer: number;
  readonly stride: number;
  readonly length: number;
  readonly inner: number;
}

export function packedLines(outer: number, length: number, inner: number): Lines {
  return { outer, stride: length * inner, length, inner };
}

/** `axes` are neighbours, with no padding between their steps. Padding in any other axis makes lines of its own. */
export function linesAlong(shape: Shape, axes: readonly Axis[]): Lines {
  const stored = { ...shape, width: rowPixelsOf(shape) };
  const count = (of: Shape, among: readonly Axis[]): number =>
    among.reduce((product, axis) => product * of[LENGTH_ALONG[axis]], 1);
  const places = axes.map((axis) => AXES.indexOf(axis));
  const inner = count(stored, AXES.slice(Math.max(...places) + 1));
  const outer = count(stored, AXES.slice(0, Math.min(...places)));
  return { outer, stride: count(stored, axes) * inner, length: count(shape, axes), inner };
}

/** Splits the axes longer than 1 into sets that `linesAlong` takes, in the order to reduce them: innermost first. */
export function neighbouringAxes(shape: Shape, axes: readonly Axis[]): Axis[][] {
  const sets: Axis[][] = [[]];
  for (const axis of AXES.toReversed()) {
    if (shape[LENGTH_ALONG[axis]] === 1) continue;
    const isChosen = axes.includes(axis);
    if (isChosen) sets[sets.length - 1].push(axis);
    if (!isChosen || (axis === 'x' && rowPixelsOf(shape) > shape.width)) sets.push([]);
  }
  return sets.filter((set) => set.length > 0);
}

export function reducedShape<S extends Shape>(shape: S, axes: readonly Axis[]): S {
  return { ...shape, ...Object.fromEntries(axes.map((axis) => [LENGTH_ALONG[axis], 1])) };
}

/** How many independent pieces of work keep a device evenly busy. */
export function piecesFor({ threads }: Traits): number {
  return 4 * threads;
}

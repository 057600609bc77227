// Any axis of an image, or any neighbouring axes, as lines through its stored elements.

import { rowPixelsOf, type Traits } from '../../engine/index.js';
import { AXES, type Axis, LENGTH_ALONG, type Shape } from '../../image/image.js';

/** Step `s` of the line through `(o, i)` is element `o · stride + s · inner + i`. */
export interface Lines {
  readonly outer: number;
  readonly stride: number;
  readonly length: number;
  readonly inner: number;
  /** Set where lines run through row padding: of every `pitch` elements, only the first `used` belong to them. */
  readonly padding?: { readonly pitch: number; readonly used: number };
}

/** From this width, the CPU does better to reduce each row than to test every run for padding. */
const WIDE_ROW = 256;

export function packedLines(outer: number, length: number, inner: number): Lines {
  return { outer, stride: length * inner, length, inner };
}

/** `axes` are neighbours. Unless x is among them, row padding makes lines of its own. */
export function linesAlong(shape: Shape, axes: readonly Axis[]): Lines {
  const stored = { ...shape, width: rowPixelsOf(shape) };
  const count = (of: Shape, among: readonly Axis[]): number =>
    among.reduce((product, axis) => product * of[LENGTH_ALONG[axis]], 1);
  const places = axes.map((axis) => AXES.indexOf(axis));
  const inner = count(stored, AXES.slice(Math.max(...places) + 1));
  const outer = count(stored, AXES.slice(0, Math.min(...places)));
  const stride = count(stored, axes) * inner;
  const crossesPadding = axes.includes('x') && stored.width > shape.width && outer < shape.height * shape.batch;
  if (!crossesPadding) return { outer, stride, length: count(shape, axes), inner };
  const padding = { pitch: stored.width * shape.channels, used: shape.width * shape.channels };
  return { outer, stride, length: count(stored, axes), inner, padding };
}

/** Splits the axes longer than 1 into sets that `linesAlong` takes, in the order to reduce them: innermost first. */
export function neighbouringAxes(shape: Shape, axes: readonly Axis[], { schedule }: Traits): Axis[][] {
  const endsAtX = schedule === 'cpu' && rowPixelsOf(shape) > shape.width && shape.width >= WIDE_ROW;
  const sets: Axis[][] = [[]];
  for (const axis of AXES.toReversed()) {
    if (shape[LENGTH_ALONG[axis]] === 1) continue;
    const isChosen = axes.includes(axis);
    if (isChosen) sets[sets.length - 1].push(axis);
    if (!isChosen || (axis === 'x' && endsAtX)) sets.push([]);
  }
  return sets.filter((set) => set.length > 0);
}

export function reducedShape<S extends Shape>(shape: S, axes: readonly Axis[]): S {
  const reduced: S & Partial<Record<(typeof LENGTH_ALONG)[Axis], number>> = { ...shape };
  for (const axis of axes) reduced[LENGTH_ALONG[axis]] = 1;
  return reduced;
}

/** How many independent pieces of work keep a device evenly busy. */
export function piecesFor({ threads }: Traits): number {
  return 4 * threads;
}

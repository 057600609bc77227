// How far the right view's rows are from the left's, as a plane over the image: a shift, a roll and a scale.

import { leastSquares } from '../../../camera/solver/linear.js';

/** One point seen in both views. Positions are shares of the image's size, from its centre. */
export interface RowGap {
  /** In the right view. */
  readonly x: number;
  /** In the left view. */
  readonly y: number;
  /** Its y in the right view minus its y in the left, in full-size pixels. */
  readonly gap: number;
  /** How much to believe it, up to 1. */
  readonly weight: number;
}

/** The gap at the centre, and how much it grows across the width and down the height. */
export type RowError = readonly [shift: number, acrossWidth: number, downHeight: number];

export const NO_ROW_ERROR: RowError = [0, 0, 0];

export const MIN_GAPS = 12;

const ROUNDS = 12;

/** A point's weight halves at this many times the median misfit, or at this many pixels if that is more. */
const HALVING = { medians: 1.5, pixels: 0.02 };

/** Holds a slope at 0 where the points are too close together to show it. */
const SLOPE_PRIOR = 0.1;

export function gapAt([shift, acrossWidth, downHeight]: RowError, { x, y }: Pick<RowGap, 'x' | 'y'>): number {
  return shift + acrossWidth * x + downHeight * y;
}

function median(values: readonly number[]): number {
  return Float64Array.from(values).sort()[values.length >> 1];
}

/** The median of what the error leaves unexplained, in pixels. */
export function misfitOf(gaps: readonly RowGap[], error: RowError): number {
  return median(gaps.map((point) => Math.abs(point.gap - gapAt(error, point))));
}

/** Least squares, reweighted so that false matches lose their say. */
export function fitRowError(gaps: readonly RowGap[]): RowError {
  let error: RowError = [median(gaps.map(({ gap }) => gap)), 0, 0];
  for (let round = 0; round < ROUNDS; round++) {
    const halving = Math.max(HALVING.medians * misfitOf(gaps, error), HALVING.pixels);
    const equations = gaps.map((point) => {
      const root = Math.sqrt(point.weight / (1 + ((point.gap - gapAt(error, point)) / halving) ** 2));
      return [1, point.x, point.y, point.gap].map((term) => term * root);
    });
    const solved = leastSquares([...equations, [0, SLOPE_PRIOR, 0, 0], [0, 0, SLOPE_PRIOR, 0]]);
    if (solved) error = [solved[0], solved[1], solved[2]];
  }
  return error;
}

// Printed boards are seldom flat, and a bow of a millimetre can move the focal length by several percent.

import type { Vector3 } from '../matrix3.js';

/** How far the board's edges stand from its middle's plane, in squares: along its rows, along its columns, and by a twist. */
export type Bow = readonly number[];

export const FLAT: Bow = [0, 0, 0];

/** How far a point rises for each of the bow's terms. The first of a board's points is one of its outermost. */
export function risesOf(points: readonly Vector3[], [x, y]: Vector3): number[] {
  const [u, v] = [x / points[0][0], y / points[0][1]];
  return [u * u, v * v, u * v];
}

export function bowed(points: readonly Vector3[], bow: Bow | undefined): readonly Vector3[] {
  if (!bow) return points;
  return points.map((point) => {
    const height = risesOf(points, point).reduce((sum, rise, at) => sum + rise * bow[at], 0);
    return [point[0], point[1], height];
  });
}

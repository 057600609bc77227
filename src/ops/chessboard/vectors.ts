// Points as vectors.

import type { Point } from '../../image/point.js';

export function plus(a: Point, b: Point, factor = 1): Point {
  return { x: a.x + factor * b.x, y: a.y + factor * b.y };
}

export function minus(a: Point, b: Point): Point {
  return plus(a, b, -1);
}

export function scaled({ x, y }: Point, factor: number): Point {
  return { x: factor * x, y: factor * y };
}

export function lengthOf({ x, y }: Point): number {
  return Math.sqrt(x * x + y * y);
}

/** Positive where the turn from a to b is clockwise on the screen, as from x to y. */
export function wedge(a: Point, b: Point): number {
  return a.x * b.y - a.y * b.x;
}

/** The steps from a corner to the next in its row, and to the next in its column. */
export type Axes = readonly [across: Point, down: Point];

/** The height of a square above each of its sides, whichever is less. Negative if the axes are a mirror image's. */
export function thicknessOf([across, down]: Axes): number {
  return wedge(across, down) / Math.max(lengthOf(across), lengthOf(down));
}

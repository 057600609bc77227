// Moves a guess onto a corner of a board.

import { times } from '../../image/integers.js';
import type { Point } from '../../image/point.js';
import type { Level } from './pyramid.js';
import { type Axes, lengthOf, minus, plus, scaled, thicknessOf, wedge } from './vectors.js';

/** The part of the picture that places a corner. */
export interface Window {
  readonly axes: Axes;
  /** How far it goes along each axis, in squares. */
  readonly reach: readonly [number, number];
  /** How far a lens has bent each axis, one square away. */
  readonly bends?: Axes;
}

/** A window's pixels in row order. A pixel's mirror image is as far from the other end. */
interface Samples {
  readonly width: number;
  /** Offsets from the corner, in the picture's pixels and then in squares. */
  readonly xs: Float64Array;
  readonly ys: Float64Array;
  readonly across: Float64Array;
  readonly down: Float64Array;
  readonly weights: Float64Array;
  /** The brightness at each, around the latest guess. */
  readonly patch: Float64Array;
}

const LISTS = 6;

/** Windows are used one at a time, by the thousand, and new arrays for each would take longer than their sums. */
let scratch = new Float64Array(0);

function listsOf(length: number): Float64Array[] {
  if (scratch.length < LISTS * length) scratch = new Float64Array(LISTS * length);
  return times(LISTS, (at) => scratch.subarray(at * length, (at + 1) * length));
}

const STRAIGHT: Axes = [
  { x: 0, y: 0 },
  { x: 0, y: 0 },
];

const MAX_STEPS = 10;

/** In a blurred corner, a slope of the light looks much like a shift, so only this share of it is allowed for. */
const SLOPE_SHARE = 0.9;

function layOut({ axes, reach, bends = STRAIGHT }: Window, spacing: number): Samples {
  const [halfWidth, halfHeight] = (['x', 'y'] as const).map(
    (axis) => 1 + Math.floor((reach[0] * Math.abs(axes[0][axis]) + reach[1] * Math.abs(axes[1][axis])) / spacing),
  );
  const width = 2 * halfWidth + 1;
  const [xs, ys, across, down, weights, patch] = listsOf(width * (2 * halfHeight + 1));
  const [{ x: ax, y: ay }, { x: dx, y: dy }] = axes.map((axis) => scaled(axis, 1 / wedge(...axes)));
  const [[{ x: sx, y: sy }, { x: tx, y: ty }], [fadeS, fadeT]] = [bends, reach.map((length) => length ** -2)];
  for (let at = 0, row = -halfHeight; row <= halfHeight; row++) {
    for (let column = -halfWidth; column <= halfWidth; column++, at++) {
      const x = column * spacing;
      const y = row * spacing;
      const s = x * dy - y * dx;
      const t = y * ax - x * ay;
      xs[at] = x + s * s * sx + t * t * tx;
      ys[at] = y + s * s * sy + t * t * ty;
      across[at] = s;
      down[at] = t;
      weights[at] = Math.max(1 - s * s * fadeS, 0) * Math.max(1 - t * t * fadeT, 0);
    }
  }
  return { width, xs, ys, across, down, weights, patch };
}

// The terms of the equation for a pixel and its mirror image: their difference, and what could explain it.
const [SHIFT_X, SHIFT_Y, SLOPE_ACROSS, SLOPE_DOWN, DIFFERENCE, TERMS] = [0, 1, 2, 3, 4, 5];

const sums = new Float64Array(TERMS * TERMS);

/** Adds a multiple of an equation to one row of the sums. */
function accumulate(row: number, factor: number, x: number, y: number, s: number, t: number, difference: number): void {
  sums[row * TERMS + SHIFT_X] += factor * x;
  sums[row * TERMS + SHIFT_Y] += factor * y;
  sums[row * TERMS + SLOPE_ACROSS] += factor * s;
  sums[row * TERMS + SLOPE_DOWN] += factor * t;
  sums[row * TERMS + DIFFERENCE] += factor * difference;
}

/** Gauss and Newton's step, in the patch's pixels. It is not finite where the patch is flat. */
function stepToSymmetry({ width, across, down, weights, patch }: Samples): Point {
  sums.fill(0);
  for (let at = width + 1, twin = patch.length - 1 - at; at < twin; at++, twin--) {
    const weight = weights[at];
    if (weight === 0) continue;
    const x = (patch[at + 1] - patch[at - 1] - patch[twin + 1] + patch[twin - 1]) / 2;
    const y = (patch[at + width] - patch[at - width] - patch[twin + width] + patch[twin - width]) / 2;
    const difference = patch[twin] - patch[at];
    if (Number.isNaN(x + y + difference)) continue;
    const s = across[at];
    const t = down[at];
    accumulate(SHIFT_X, weight * x, x, y, s, t, difference);
    accumulate(SHIFT_Y, weight * y, x, y, s, t, difference);
    accumulate(SLOPE_ACROSS, weight * s, x, y, s, t, difference);
    accumulate(SLOPE_DOWN, weight * t, x, y, s, t, difference);
  }
  const sum = (a: number, b: number): number => sums[Math.min(a, b) * TERMS + Math.max(a, b)];
  // The weights make the two slopes independent, so each can be taken out alone.
  const explained = (slope: number, a: number, b: number): number =>
    (sum(a, slope) * sum(b, slope)) / sum(slope, slope);
  const rest = (a: number, b: number): number =>
    sum(a, b) - SLOPE_SHARE * (explained(SLOPE_ACROSS, a, b) + explained(SLOPE_DOWN, a, b));
  const [byX, byY, goal] = [SHIFT_X, SHIFT_Y, DIFFERENCE].map((term) => ({
    x: rest(SHIFT_X, term),
    y: rest(SHIFT_Y, term),
  }));
  return { x: wedge(goal, byY) / wedge(byX, byY), y: wedge(byX, goal) / wedge(byX, byY) };
}

/**
 * The point near a guess about which the picture is most nearly the same after a half turn, allowing for a slope in the
 * light. Perspective, blur and overexposure all keep that symmetry. `tolerance` is in the level's pixels.
 */
export function centreOfSymmetry(level: Level, guess: Point, window: Window, tolerance: number): Point | undefined {
  const samples = layOut(window, level.scale);
  const furthest = 0.45 * thicknessOf(window.axes);
  let centre = guess;
  for (let step = 0; step < MAX_STEPS; step++) {
    level.around(centre, samples.xs, samples.ys, samples.patch);
    const move = stepToSymmetry(samples);
    centre = plus(centre, move, level.scale);
    if (!(lengthOf(minus(centre, guess)) <= furthest)) return undefined;
    if (lengthOf(move) < tolerance) break;
  }
  return centre;
}

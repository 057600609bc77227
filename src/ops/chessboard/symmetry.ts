// Moves a guess onto a corner of a board.

import type { Point } from '../../image/point.js';
import type { Level } from './pyramid.js';
import { type Axes, lengthOf, minus, plus, thicknessOf, wedge } from './vectors.js';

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
  readonly xs: number[];
  readonly ys: number[];
  readonly across: number[];
  readonly down: number[];
  readonly weights: number[];
}

const STRAIGHT: Axes = [
  { x: 0, y: 0 },
  { x: 0, y: 0 },
];

const MAX_STEPS = 10;

/** In a blurred corner, a slope of the light looks much like a shift, so only this share of it is allowed for. */
const SLOPE_SHARE = 0.9;

function layOut({ axes: [across, down], reach, bends = STRAIGHT }: Window, spacing: number): Samples {
  const [halfWidth, halfHeight] = (['x', 'y'] as const).map(
    (axis) => 1 + Math.floor((reach[0] * Math.abs(across[axis]) + reach[1] * Math.abs(down[axis])) / spacing),
  );
  const samples: Samples = { width: 2 * halfWidth + 1, xs: [], ys: [], across: [], down: [], weights: [] };
  const area = wedge(across, down);
  for (let row = -halfHeight; row <= halfHeight; row++) {
    for (let column = -halfWidth; column <= halfWidth; column++) {
      const x = column * spacing;
      const y = row * spacing;
      const s = (x * down.y - y * down.x) / area;
      const t = (y * across.x - x * across.y) / area;
      samples.xs.push(x + s * s * bends[0].x + t * t * bends[1].x);
      samples.ys.push(y + s * s * bends[0].y + t * t * bends[1].y);
      samples.across.push(s);
      samples.down.push(t);
      samples.weights.push(Math.max(1 - (s / reach[0]) ** 2, 0) * Math.max(1 - (t / reach[1]) ** 2, 0));
    }
  }
  return samples;
}

// The terms of the equation for a pixel and its mirror image: their difference, and what could explain it.
const [SHIFT_X, SHIFT_Y, SLOPE_ACROSS, SLOPE_DOWN, DIFFERENCE, TERMS] = [0, 1, 2, 3, 4, 5];

/** Gauss and Newton's step, in the patch's pixels. It is not finite where the patch is flat. */
function stepToSymmetry(patch: readonly number[], { width, across, down, weights }: Samples): Point {
  const terms = new Array<number>(TERMS).fill(0);
  const sums = new Array<number>(TERMS * TERMS).fill(0);
  for (let at = width + 1, twin = patch.length - 1 - at; at < twin; at++, twin--) {
    if (weights[at] === 0) continue;
    terms[SHIFT_X] = (patch[at + 1] - patch[at - 1] - patch[twin + 1] + patch[twin - 1]) / 2;
    terms[SHIFT_Y] = (patch[at + width] - patch[at - width] - patch[twin + width] + patch[twin - width]) / 2;
    terms[SLOPE_ACROSS] = across[at];
    terms[SLOPE_DOWN] = down[at];
    terms[DIFFERENCE] = patch[twin] - patch[at];
    if (Number.isNaN(terms[SHIFT_X] + terms[SHIFT_Y] + terms[DIFFERENCE])) continue;
    for (let a = 0; a < DIFFERENCE; a++) {
      for (let b = a; b < TERMS; b++) sums[a * TERMS + b] += weights[at] * terms[a] * terms[b];
    }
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
  const { xs, ys } = samples;
  const patch = xs.slice();
  const furthest = 0.45 * thicknessOf(window.axes);
  let centre = guess;
  for (let step = 0; step < MAX_STEPS; step++) {
    for (let at = 0; at < patch.length; at++) patch[at] = level.at(centre.x + xs[at], centre.y + ys[at]);
    const move = stepToSymmetry(patch, samples);
    centre = plus(centre, move, level.scale);
    if (!(lengthOf(minus(centre, guess)) <= furthest)) return undefined;
    if (lengthOf(move) < tolerance) break;
  }
  return centre;
}

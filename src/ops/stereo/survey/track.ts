// Follows a patch of one grey image into another, to a small part of a pixel, by Lucas and Kanade's method.

import type { Pixels } from '../../../image/image.js';
import type { Point } from '../../../image/point.js';
import { correlation, PATCH_RADIUS, patchAt } from './patches.js';

export interface Track extends Point {
  /** Of y, in square pixels, as far as the patches' differences tell. */
  readonly variance: number;
}

const MAX_STEPS = 8;
const SETTLED = 0.01;
const MAX_TRAVEL = 3;
const MIN_CORRELATION = 0.8;

/** Keeps a patch from sliding along an edge. */
const DAMPING = 1e-3;

/** Blur and interpolation leave about this many independent values in a patch. */
const INDEPENDENT_VALUES = 25;

function hasRoom({ width, height }: Pixels, { x, y }: Point): boolean {
  const margin = PATCH_RADIUS + 1;
  return x >= margin && y >= margin && x < width - 1 - margin && y < height - 1 - margin;
}

/** Where the patch around `point` lies in `to`, starting from `guess`. Gain and offset may differ. */
export function trackPatch(from: Pixels, to: Pixels, point: Point, guess: Point): Track | undefined {
  if (!hasRoom(from, point)) return undefined;
  const patch = patchAt(from, point.x, point.y);
  const slopeAlong = (dx: number, dy: number): Float32Array => {
    const behind = patchAt(from, point.x - dx, point.y - dy);
    return patchAt(from, point.x + dx, point.y + dy).map((value, at) => (value - behind[at]) / 2);
  };
  const [slopeX, slopeY] = [slopeAlong(1, 0), slopeAlong(0, 1)];
  const [xx, yy] = [slopeX, slopeY].map((slope) => correlation(slope, slope) + DAMPING);
  const xy = correlation(slopeX, slopeY);
  const determinant = xx * yy - xy * xy;

  let { x, y } = guess;
  for (let step = 0; step < MAX_STEPS; step++) {
    if (!hasRoom(to, { x, y }) || Math.max(Math.abs(x - guess.x), Math.abs(y - guess.y)) > MAX_TRAVEL) break;
    const seen = patchAt(to, x, y);
    const likeness = correlation(patch, seen);
    const [pullX, pullY] = [slopeX, slopeY].map(
      (slope) => likeness * correlation(slope, patch) - correlation(slope, seen),
    );
    const [dx, dy] = [(yy * pullX - xy * pullY) / determinant, (xx * pullY - xy * pullX) / determinant];
    [x, y] = [x + dx, y + dy];
    if (Math.abs(dx) + Math.abs(dy) > SETTLED) continue;
    const variance = (2 * Math.max(1 - likeness, 0) * xx) / (INDEPENDENT_VALUES * determinant);
    return likeness >= MIN_CORRELATION ? { x, y, variance } : undefined;
  }
  return undefined;
}

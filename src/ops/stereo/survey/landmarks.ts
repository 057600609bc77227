// Matches a few hundred corners of two small grey images in both x and y, which a dense match along rows cannot do.

import type { Pixels } from '../../../image/image.js';
import type { Point } from '../../../image/point.js';
import { correlation, PATCH_RADIUS, patchAt } from './patches.js';

interface Corner extends Point {
  readonly patch: Float32Array;
}

export interface Landmark {
  readonly left: Point;
  readonly right: Point;
}

export const rowsApart = ({ left, right }: Landmark): number => Math.abs(left.y - right.y);

/** The size of copy that suits the search. */
export const LANDMARK_PIXELS = 160_000;

/** Leaves room to move a patch by a pixel. */
const MARGIN = PATCH_RADIUS + 1;
/** Each cell gives at most one corner, which spreads them over the image. */
const CELL = 12;
const MAX_CORNERS = 300;
/** How far up and down to look, as a share of the longer side. */
const REACH = 0.08;
const MIN_CORRELATION = 0.85;
/** The best match's error over the second best's. Repeating patterns fail this. */
const MAX_ERROR_RATIO = 0.5;

/** The corners found in both, to a part of a pixel in y. */
export function matchLandmarks(left: Pixels, right: Pixels): Landmark[] {
  const [ours, theirs] = [cornersOf(left), cornersOf(right)];
  const reach = REACH * Math.max(left.width, left.height);
  return ours.flatMap((corner) => {
    const match = distinctMatch(corner, theirs, reach);
    if (!match || distinctMatch(match, ours, reach) !== corner) return [];
    const [above, level, below] = [-1, 0, 1].map((step) =>
      correlation(corner.patch, patchAt(right, match.x, match.y + step)),
    );
    if (level <= Math.max(above, below)) return [];
    const fraction = (below - above) / (2 * (2 * level - above - below));
    return [{ left: corner, right: { x: match.x, y: match.y + fraction } }];
  });
}

function distinctMatch(corner: Corner, candidates: readonly Corner[], reach: number): Corner | undefined {
  let [best, runnerUp] = [0, 0];
  let match: Corner | undefined;
  for (const candidate of candidates) {
    if (Math.abs(candidate.y - corner.y) > reach) continue;
    const score = correlation(corner.patch, candidate.patch);
    runnerUp = Math.max(runnerUp, Math.min(score, best));
    if (score > best) [best, match] = [score, candidate];
  }
  return best >= MIN_CORRELATION && 1 - best < MAX_ERROR_RATIO * (1 - runnerUp) ? match : undefined;
}

export function cornersOf(image: Pixels): Corner[] {
  const corners: { x: number; y: number; strength: number }[] = [];
  for (let top = MARGIN; top + CELL + MARGIN <= image.height; top += CELL) {
    for (let start = MARGIN; start + CELL + MARGIN <= image.width; start += CELL) {
      let [strongest, x, y] = [0, 0, 0];
      for (let row = top; row < top + CELL; row++) {
        for (let column = start; column < start + CELL; column++) {
          const strength = cornerStrength(image, row * image.width + column);
          if (strength > strongest) [strongest, x, y] = [strength, column, row];
        }
      }
      if (strongest > 0) corners.push({ x, y, strength: strongest });
    }
  }
  corners.sort((a, b) => b.strength - a.strength);
  return corners.slice(0, MAX_CORNERS).map(({ x, y }) => ({ x, y, patch: patchAt(image, x, y) }));
}

/** How sharply the image bends in its flattest direction: 0 along an edge, where a match could slide. */
function cornerStrength({ data, width }: Pixels, at: number): number {
  const twice = 2 * data[at];
  return Math.min(
    Math.abs(data[at - 3] + data[at + 3] - twice),
    Math.abs(data[at - 3 * width] + data[at + 3 * width] - twice),
    Math.abs(data[at - 2 * width - 2] + data[at + 2 * width + 2] - twice),
    Math.abs(data[at - 2 * width + 2] + data[at + 2 * width - 2] - twice),
  );
}

// The convex hull, by Quickhull.

import { Checks } from '../../image/checks.js';
import type { Point } from '../../image/point.js';
import { type PackedPoints, packPoints } from './packed.js';

interface Hull {
  readonly corners: Point[];
  /** How far rounding may have moved the points. One that is no farther from a side lies on it. */
  readonly slack: number;
}

interface Search {
  readonly packed: PackedPoints;
  readonly slack: number;
  readonly corners: number[];
}

/** Lengths below this share of the coordinates are rounding error. */
const ROUNDING = 1e-14;

/**
 * Adds the corners between two of the hull's, from the points in a range of `indices`. Those that lie outside the two's
 * chord move to the front of the range, and the result is where the others start.
 */
function addCorners(search: Search, from: number, to: number, start: number, end: number): number {
  const { xs, ys, indices } = search.packed;
  const toX = xs[to];
  const toY = ys[to];
  const dx = xs[from] - toX;
  const dy = ys[from] - toY;
  const least = search.slack * Math.sqrt(dx * dx + dy * dy);
  let farthest = from;
  let most = 0;
  let outside = start;
  for (let at = start; at < end; at++) {
    const point = indices[at];
    const height = dx * (ys[point] - toY) - dy * (xs[point] - toX);
    if (height <= least) continue;
    indices[at] = indices[outside];
    indices[outside++] = point;
    if (height < most) continue;
    // Of several that are as far out, only the first and the last are corners.
    if (height === most && (dx * (xs[farthest] - xs[point]) + dy * (ys[farthest] - ys[point]) || point - farthest) > 0)
      continue;
    most = height;
    farthest = point;
  }
  if (outside === start) return start;
  const rest = addCorners(search, from, farthest, start, outside);
  search.corners.push(farthest);
  addCorners(search, farthest, to, rest, outside);
  return outside;
}

/** The points that come first and last along an axis. The other axis settles ties. */
function endsAlong(along: Float64Array, across: Float64Array, count: number): [number, number] {
  let first = 0;
  let last = 0;
  let least = along[0];
  let most = least;
  for (let at = 1; at < count; at++) {
    const place = along[at];
    if (place <= least && (place < least || across[at] < across[first])) {
      first = at;
      least = place;
    }
    if (place >= most && (place > most || across[at] > across[last])) {
      last = at;
      most = place;
    }
  }
  return [first, last];
}

/** Of one or more points. */
export function hullOf(points: readonly Point[], packed: PackedPoints): Hull {
  const { count, xs, ys, indices } = packed;
  const [[left, right], [top, bottom]] = [endsAlong(xs, ys, count), endsAlong(ys, xs, count)];
  const slack = ROUNDING * Math.max(-xs[left], xs[right], -ys[top], ys[bottom]);
  const [first, last] = xs[right] - xs[left] >= ys[bottom] - ys[top] ? [left, right] : [top, bottom];
  const search = { packed, slack, corners: [first] };
  if (first !== last) {
    for (let at = 0; at < count; at++) indices[at] = at;
    const rest = addCorners(search, first, last, 0, count);
    search.corners.push(last);
    addCorners(search, last, first, rest, count);
  }
  return { corners: search.corners.map((corner) => points[corner]), slack };
}

/**
 * The corners of the smallest convex polygon around some points, clockwise on the screen from the leftmost. Points on one
 * line give its two ends.
 */
export function convexHull(points: readonly Point[]): Point[] {
  const packed = packPoints(new Checks('convexHull'), points);
  if (packed.count === 0) return [];
  const { corners } = hullOf(points, packed);
  const isBefore = (a: Point, b: Point): boolean => a.x < b.x || (a.x === b.x && a.y < b.y);
  const leftmost = corners.reduce((found, corner, at) => (isBefore(corner, corners[found]) ? at : found), 0);
  return [...corners.slice(leftmost), ...corners.slice(0, leftmost)];
}

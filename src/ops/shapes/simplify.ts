// Douglas and Peucker's simplification. Indices may run past the end of a closed polygon, and then wrap.

import { Checks } from '../../image/checks.js';
import type { Point } from '../../image/point.js';
import { type PackedPoints, packPoints } from './packed.js';
import { checkClosed, type PolygonOptions } from './polygons.js';

/**
 * Of the points between two, or those from `start` up to `end`, the one farthest from the segment that joins the two, if it
 * is beyond the tolerance.
 */
function strayBetween(
  { count, xs, ys }: PackedPoints,
  first: number,
  last: number,
  tolerance: number,
  start = first + 1,
  end = last,
): number | undefined {
  const startX = xs[first % count];
  const startY = ys[first % count];
  const dx = xs[last % count] - startX;
  const dy = ys[last % count] - startY;
  // Distances stay multiplied by this, so that whole points tie exactly.
  const lengthSquared = dx * dx + dy * dy || 1;
  let worst = tolerance * tolerance * lengthSquared;
  let stray = -1;
  for (let lap = start - (start % count); lap < end; lap += count) {
    const stop = Math.min(end - lap, count);
    for (let at = Math.max(start - lap, 0); at < stop; at++) {
      const x = xs[at] - startX;
      const y = ys[at] - startY;
      const ahead = x * dx + y * dy;
      const aside = x * dy - y * dx;
      let distance = aside * aside;
      if (ahead <= 0) distance = (x * x + y * y) * lengthSquared;
      else if (ahead > lengthSquared) distance += (ahead - lengthSquared) * (ahead - lengthSquared);
      if (distance > worst) {
        worst = distance;
        stray = lap + at;
      }
    }
  }
  return stray < 0 ? undefined : stray;
}

/** The first such after it, if any is beyond the tolerance. */
function farthestFrom(points: PackedPoints, from: number, tolerance = 0): number {
  return (strayBetween(points, from, from + points.count, tolerance) ?? from) % points.count;
}

/** The indices to keep, from the first of some that must be kept to the last. */
function split(points: PackedPoints, fixed: readonly number[], tolerance: number): number[] {
  const kept = [fixed[0]];
  const ahead = fixed.slice(1).reverse();
  while (ahead.length > 0) {
    const stray = strayBetween(points, kept[kept.length - 1], ahead[ahead.length - 1], tolerance);
    if (stray === undefined) kept.push(ahead.pop() as number);
    else ahead.push(stray);
  }
  return kept;
}

/** A split can fall in the middle of a straight side. Such a point goes, if its neighbours' segment serves as well. */
function withoutNeedless(points: PackedPoints, kept: readonly number[], tolerance: number): number[] {
  const needed = [kept[0]];
  for (let at = 1; at < kept.length - 1; at++) {
    const [before, point, after] = [needed[needed.length - 1], kept[at], kept[at + 1]];
    // Most often the point itself strays, which spares a look at the others.
    const stray =
      strayBetween(points, before, after, tolerance, point, point + 1) ??
      strayBetween(points, before, after, tolerance);
    if (stray !== undefined) needed.push(point);
  }
  return [...needed, kept[kept.length - 1]];
}

/** A ring is first cut at two points that are far apart, and so are likely to be corners. */
function simplifyRing(points: PackedPoints, tolerance: number): number[] {
  const { count } = points;
  const start = farthestFrom(points, farthestFrom(points, 0));
  const opposite = farthestFrom(points, start, tolerance);
  if (opposite === start) return [start];
  const fixed = [start, opposite > start ? opposite : opposite + count, start + count];
  const ring = withoutNeedless(points, split(points, fixed, tolerance), tolerance).slice(0, -1);
  const needsStart =
    ring.length < 4 || strayBetween(points, ring[ring.length - 1], ring[1] + count, tolerance) !== undefined;
  return needsStart ? ring : ring.slice(1);
}

/**
 * A few of a polygon's points, in their order, whose outline passes within `tolerance` pixels of all the others. About 2%
 * of `polygonLength` leaves the corners of a shape with straight sides. An open path keeps both its ends.
 */
export function simplifyPolygon(points: readonly Point[], tolerance: number, options?: PolygonOptions): Point[] {
  const check = new Checks('simplifyPolygon');
  const packed = packPoints(check, points);
  check.number('tolerance', tolerance, { min: 0 });
  const closed = checkClosed(check, options);
  if (points.length < 2) return [...points];
  const kept = closed
    ? simplifyRing(packed, tolerance)
    : withoutNeedless(packed, split(packed, [0, points.length - 1], tolerance), tolerance);
  return kept.map((index) => points[index % points.length]);
}

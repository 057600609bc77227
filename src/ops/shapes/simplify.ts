// Douglas and Peucker's simplification. Indices may run past the end of a closed polygon, and then wrap.

import { Checks } from '../../image/checks.js';
import { checkPoints, type Point } from '../../image/point.js';
import { checkClosed, type PolygonOptions, squaredDistance } from './polygons.js';

/** Of the points between two, the one farthest from the segment that joins those, if it is beyond the tolerance. */
function strayBetween(points: readonly Point[], first: number, last: number, tolerance: number): number | undefined {
  const count = points.length;
  const { x: startX, y: startY } = points[first % count];
  const dx = points[last % count].x - startX;
  const dy = points[last % count].y - startY;
  // Distances stay multiplied by this, so that whole points tie exactly.
  const lengthSquared = dx * dx + dy * dy || 1;
  let worst = tolerance * tolerance * lengthSquared;
  let stray: number | undefined;
  for (let at = first + 1, index = at % count; at < last; at++, index = index + 1 === count ? 0 : index + 1) {
    const x = points[index].x - startX;
    const y = points[index].y - startY;
    const ahead = x * dx + y * dy;
    const aside = x * dy - y * dx;
    let distance = aside * aside;
    if (ahead <= 0) distance = (x * x + y * y) * lengthSquared;
    else if (ahead > lengthSquared) distance += (ahead - lengthSquared) * (ahead - lengthSquared);
    if (distance > worst) {
      worst = distance;
      stray = at;
    }
  }
  return stray;
}

function farthestFrom(points: readonly Point[], from: number): number {
  let farthest = from;
  let most = 0;
  for (let step = 1; step < points.length; step++) {
    const at = from + step < points.length ? from + step : from + step - points.length;
    const distance = squaredDistance(points[from], points[at]);
    if (distance > most) {
      most = distance;
      farthest = at;
    }
  }
  return farthest;
}

/** The indices to keep, from the first of some that must be kept to the last. */
function split(points: readonly Point[], fixed: readonly number[], tolerance: number): number[] {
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
function withoutNeedless(points: readonly Point[], kept: readonly number[], tolerance: number): number[] {
  const needed = [kept[0]];
  for (let at = 1; at < kept.length - 1; at++) {
    const isNeeded = strayBetween(points, needed[needed.length - 1], kept[at + 1], tolerance) !== undefined;
    if (isNeeded) needed.push(kept[at]);
  }
  return [...needed, kept[kept.length - 1]];
}

/** A ring is first cut at two points that are far apart, and so are likely to be corners. */
function simplifyRing(points: readonly Point[], tolerance: number): number[] {
  const count = points.length;
  const start = farthestFrom(points, farthestFrom(points, 0));
  const opposite = farthestFrom(points, start);
  if (squaredDistance(points[start], points[opposite]) <= tolerance * tolerance) return [start];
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
  checkPoints(check, 'points', points);
  check.number('tolerance', tolerance, { min: 0 });
  const closed = checkClosed(check, options);
  if (points.length < 2) return [...points];
  const kept = closed
    ? simplifyRing(points, tolerance)
    : withoutNeedless(points, split(points, [0, points.length - 1], tolerance), tolerance);
  return kept.map((index) => points[index % points.length]);
}

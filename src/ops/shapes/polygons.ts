// Measures of a list of points, on the host. Reading the points is most of the work, so each is checked as it is used:
// its type at once, and whether it is finite by the total.

import { Checks } from '../../image/checks.js';
import { checkPoint, checkPointList, checkPoints, type Point } from '../../image/point.js';

/** Options of `polygonLength` and `simplifyPolygon`. */
export interface PolygonOptions {
  /** Whether the last point is joined to the first; true by default. */
  readonly closed?: boolean;
}

export function checkClosed(check: Checks, options: PolygonOptions | undefined): boolean {
  return check.boolean('closed', check.options(options, ['closed']).closed ?? true);
}

/** Twice the triangle's area: positive if the way from `a` through `b` to `c` turns clockwise on the screen. */
export function turnOf(a: Point, b: Point, c: Point): number {
  return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
}

export function squaredDistance(a: Point, b: Point): number {
  return (b.x - a.x) * (b.x - a.x) + (b.y - a.y) * (b.y - a.y);
}

/** The area inside a polygon, whichever way round it runs. Where it crosses itself, opposite loops cancel. */
export function polygonArea(points: readonly Point[]): number {
  const check = new Checks('polygonArea');
  const { length } = checkPointList(check, 'points', points);
  if (length === 0) return 0;
  // Measuring from the first point keeps the digits of a small shape that lies far away.
  const { x: originX, y: originY } = checkPoint(check, 'points[0]', points[0]);
  let twiceArea = 0;
  let lastX = 0;
  let lastY = 0;
  for (let at = 1; at < length; at++) {
    const { x, y } = points[at] ?? checkPoints(check, 'points', points);
    if (typeof x !== 'number' || typeof y !== 'number') checkPoints(check, 'points', points);
    twiceArea += lastX * (y - originY) - lastY * (x - originX);
    lastX = x - originX;
    lastY = y - originY;
  }
  if (!Number.isFinite(twiceArea)) checkPoints(check, 'points', points);
  return Math.abs(twiceArea) / 2;
}

/** The length of a polygon's outline, or with `closed: false` of the path from its first point to its last. */
export function polygonLength(points: readonly Point[], options?: PolygonOptions): number {
  const check = new Checks('polygonLength');
  const { length: count } = checkPointList(check, 'points', points);
  const closed = checkClosed(check, options);
  if (count === 0) return 0;
  const before = closed ? count - 1 : 0;
  let { x: lastX, y: lastY } = checkPoint(check, `points[${before}]`, points[before]);
  let length = 0;
  for (let at = 0; at < count; at++) {
    const { x, y } = points[at] ?? checkPoints(check, 'points', points);
    if (typeof x !== 'number' || typeof y !== 'number') checkPoints(check, 'points', points);
    length += Math.sqrt((x - lastX) * (x - lastX) + (y - lastY) * (y - lastY));
    lastX = x;
    lastY = y;
  }
  if (!Number.isFinite(length)) checkPoints(check, 'points', points);
  return length;
}

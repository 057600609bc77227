// Measures of a list of points, on the host.

import { Checks } from '../../image/checks.js';
import { checkPoints, type Point } from '../../image/point.js';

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
  checkPoints(new Checks('polygonArea'), 'points', points);
  let twiceArea = 0;
  for (let at = 2; at < points.length; at++) twiceArea += turnOf(points[0], points[at - 1], points[at]);
  return Math.abs(twiceArea) / 2;
}

/** The length of a polygon's outline, or with `closed: false` of the path from its first point to its last. */
export function polygonLength(points: readonly Point[], options?: PolygonOptions): number {
  const check = new Checks('polygonLength');
  checkPoints(check, 'points', points);
  const closes = checkClosed(check, options) && points.length > 0;
  let length = closes ? Math.sqrt(squaredDistance(points[points.length - 1], points[0])) : 0;
  for (let at = 1; at < points.length; at++) length += Math.sqrt(squaredDistance(points[at - 1], points[at]));
  return length;
}

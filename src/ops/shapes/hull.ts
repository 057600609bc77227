// The convex hull, and the smallest rectangle around it.

import { Checks } from '../../image/checks.js';
import { checkPoints, type Point } from '../../image/point.js';
import { squaredDistance, turnOf } from './polygons.js';

/** A rectangle at any angle. */
export interface RotatedRect {
  center: Point;
  /** Of the sides that are nearer to horizontal, and of the others. */
  width: number;
  height: number;
  /** How far it is turned clockwise on the screen: above −45, and at most 45. */
  degrees: number;
  /** Top left, top right, bottom right and bottom left, as they would be if it were turned back. */
  corners: [Point, Point, Point, Point];
}

interface Hull {
  readonly corners: Point[];
  /** How far rounding may have moved the points. One that is no farther from a side lies on it. */
  readonly slack: number;
}

/** Lengths below this share of the coordinates are rounding error. */
const ROUNDING = 1e-14;

/** How far a point lies along the way from one point to another, times that way's length. */
function reachOf(from: Point, to: Point, point: Point): number {
  return (to.x - from.x) * (point.x - from.x) + (to.y - from.y) * (point.y - from.y);
}

/** Quickhull: adds the corners between two of the hull's, from those of some points that lie outside their chord. */
function addCorners(hull: Hull, from: Point, to: Point, points: readonly Point[]): void {
  const outside: Point[] = [];
  let farthest = from;
  const least = hull.slack * Math.sqrt(squaredDistance(from, to));
  let most = 0;
  for (const point of points) {
    const height = turnOf(to, from, point);
    if (height <= least) continue;
    outside.push(point);
    // Of several that are as far out, only the first and the last are corners.
    if (height < most || (height === most && reachOf(from, to, point) >= reachOf(from, to, farthest))) continue;
    most = height;
    farthest = point;
  }
  if (outside.length === 0) return;
  addCorners(hull, from, farthest, outside);
  hull.corners.push(farthest);
  addCorners(hull, farthest, to, outside);
}

/** Of one or more points. */
function hullOf(points: readonly Point[]): Hull {
  let [left, right, top, bottom] = [points[0], points[0], points[0], points[0]];
  for (const point of points) {
    if (point.x < left.x || (point.x === left.x && point.y < left.y)) left = point;
    if (point.x > right.x || (point.x === right.x && point.y > right.y)) right = point;
    if (point.y < top.y || (point.y === top.y && point.x < top.x)) top = point;
    if (point.y > bottom.y || (point.y === bottom.y && point.x > bottom.x)) bottom = point;
  }
  const slack = ROUNDING * Math.max(-left.x, right.x, -top.y, bottom.y);
  const [first, last] = right.x - left.x >= bottom.y - top.y ? [left, right] : [top, bottom];
  const hull = { corners: [first], slack };
  if (first === last) return hull;
  addCorners(hull, first, last, points);
  hull.corners.push(last);
  addCorners(hull, last, first, points);
  return hull;
}

/**
 * The corners of the smallest convex polygon around some points, clockwise on the screen from the leftmost. Points on one
 * line give its two ends.
 */
export function convexHull(points: readonly Point[]): Point[] {
  if (checkPoints(new Checks('convexHull'), 'points', points).length === 0) return [];
  const { corners } = hullOf(points);
  const isBefore = (a: Point, b: Point): boolean => a.x < b.x || (a.x === b.x && a.y < b.y);
  const leftmost = corners.reduce((found, corner, at) => (isBefore(corner, corners[found]) ? at : found), 0);
  return [...corners.slice(leftmost), ...corners.slice(0, leftmost)];
}

/** `along` is a unit vector, and the rectangle is `length` long that way. */
function uprightRect(center: Point, along: Point, length: number, breadth: number): RotatedRect {
  if (along.y > along.x || along.y <= -along.x)
    return uprightRect(center, { x: along.y, y: -along.x }, breadth, length);
  const corner = (right: number, down: number): Point => ({
    x: center.x + (right * length * along.x - down * breadth * along.y) / 2,
    y: center.y + (right * length * along.y + down * breadth * along.x) / 2,
  });
  // Adding 0 turns −0 into 0.
  const degrees = (Math.atan2(along.y, along.x) * 180) / Math.PI + 0;
  const corners: RotatedRect['corners'] = [corner(-1, -1), corner(1, -1), corner(1, 1), corner(-1, 1)];
  return { center, width: length, height: breadth, degrees, corners };
}

/** The rectangle of least area, at any angle, around one or more points. Points on one line give it a side of 0. */
export function minAreaRect(points: readonly Point[]): RotatedRect {
  const { corners: hull, slack } = hullOf(checkPoints(new Checks('minAreaRect'), 'points', points, 1));
  const ring = hull.concat(hull);
  let best = { area: Infinity, center: { x: hull[0].x, y: hull[0].y }, along: { x: 1, y: 0 }, length: 0, breadth: 0 };
  // It lies along a side of the hull. From one side to the next, the corners that touch it only move forward.
  let [front, top, rear] = [0, 0, 0];
  for (const [side, start] of hull.entries()) {
    const end = ring[side + 1];
    const sideLength = Math.sqrt(squaredDistance(start, end));
    if (sideLength <= slack) continue;
    const farthest = (first: number, measure: typeof turnOf, sign: number): number => {
      const gain = (at: number): number => sign * (measure(start, end, ring[at + 1]) - measure(start, end, ring[at]));
      let at = first;
      while (at < side + hull.length && gain(at) >= -slack * sideLength) at++;
      return at;
    };
    front = farthest(Math.max(front, side + 1), reachOf, 1);
    top = farthest(Math.max(top, side + 1), turnOf, 1);
    rear = farthest(Math.max(rear, front), reachOf, -1);
    const [ahead, behind] = [front, rear].map((at) => reachOf(start, end, ring[at]) / sideLength);
    const [length, breadth] = [ahead - behind, Math.abs(turnOf(start, end, ring[top])) / sideLength];
    if (length * breadth >= best.area) continue;
    const along = { x: (end.x - start.x) / sideLength, y: (end.y - start.y) / sideLength };
    const center = {
      x: start.x + ((ahead + behind) * along.x - breadth * along.y) / 2,
      y: start.y + ((ahead + behind) * along.y + breadth * along.x) / 2,
    };
    best = { area: length * breadth, center, along, length, breadth };
  }
  return uprightRect(best.center, best.along, best.length, best.breadth);
}

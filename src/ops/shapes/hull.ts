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

/** Without the points that lie within the four diagonal extremes, which leaves far fewer to sort. */
function outlying(points: readonly Point[]): Point[] {
  let [topLeft, topRight, bottomRight, bottomLeft] = [points[0], points[0], points[0], points[0]];
  for (const point of points) {
    if (point.x + point.y < topLeft.x + topLeft.y) topLeft = point;
    if (point.x - point.y > topRight.x - topRight.y) topRight = point;
    if (point.x + point.y > bottomRight.x + bottomRight.y) bottomRight = point;
    if (point.x - point.y < bottomLeft.x - bottomLeft.y) bottomLeft = point;
  }
  return points.filter(
    (point) =>
      turnOf(topLeft, topRight, point) <= 0 ||
      turnOf(topRight, bottomRight, point) <= 0 ||
      turnOf(bottomRight, bottomLeft, point) <= 0 ||
      turnOf(bottomLeft, topLeft, point) <= 0,
  );
}

/** The side of the hull from the first of some sorted points up to, but without, the last. */
function chainOf(sorted: readonly Point[]): Point[] {
  const chain: Point[] = [];
  for (const point of sorted) {
    while (chain.length > 1 && turnOf(chain[chain.length - 2], chain[chain.length - 1], point) <= 0) chain.pop();
    chain.push(point);
  }
  return chain.slice(0, -1);
}

function hullOf(points: readonly Point[]): Point[] {
  if (points.length === 0) return [];
  const sorted = outlying(points).sort((a, b) => a.x - b.x || a.y - b.y);
  if (squaredDistance(sorted[0], sorted[sorted.length - 1]) === 0) return [sorted[0]];
  return chainOf(sorted).concat(chainOf(sorted.reverse()));
}

/**
 * The corners of the smallest convex polygon around some points, clockwise on the screen from the leftmost. Points on one
 * line give its two ends.
 */
export function convexHull(points: readonly Point[]): Point[] {
  return hullOf(checkPoints(new Checks('convexHull'), 'points', points));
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
  const hull = hullOf(checkPoints(new Checks('minAreaRect'), 'points', points, 1));
  const corner = (index: number): Point => hull[index % hull.length];
  let best = { area: Infinity, center: { x: hull[0].x, y: hull[0].y }, along: { x: 1, y: 0 }, length: 0, breadth: 0 };
  // It lies along a side of the hull. From one side to the next, the corners that touch it only move forward.
  let [front, top, rear] = [0, 0, 0];
  for (let side = 0; side < hull.length && hull.length > 1; side++) {
    const [start, end] = [corner(side), corner(side + 1)];
    const sideLength = Math.sqrt(squaredDistance(start, end));
    const along = { x: (end.x - start.x) / sideLength, y: (end.y - start.y) / sideLength };
    const ahead = (at: number): number => (corner(at).x - start.x) * along.x + (corner(at).y - start.y) * along.y;
    const inward = (at: number): number => turnOf(start, end, corner(at)) / sideLength;
    const farthest = (first: number, reach: (at: number) => number): number => {
      let at = first;
      while (at < side + hull.length && reach(at + 1) >= reach(at)) at++;
      return at;
    };
    front = farthest(Math.max(front, side + 1), ahead);
    top = farthest(Math.max(top, front), inward);
    rear = farthest(Math.max(rear, top), (at) => -ahead(at));
    const [length, breadth] = [ahead(front) - ahead(rear), Math.abs(inward(top))];
    if (length * breadth >= best.area) continue;
    const middle = (ahead(front) + ahead(rear)) / 2;
    const center = {
      x: start.x + middle * along.x - (breadth / 2) * along.y,
      y: start.y + middle * along.y + (breadth / 2) * along.x,
    };
    best = { area: length * breadth, center, along, length, breadth };
  }
  return uprightRect(best.center, best.along, best.length, best.breadth);
}

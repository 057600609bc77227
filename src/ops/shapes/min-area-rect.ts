import { Checks } from '../../image/checks.js';
import type { Point } from '../../image/point.js';
import { hullOf } from './hull.js';
import { packPoints } from './packed.js';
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

/** How far a point lies along the way from one point to another, times that way's length. */
function reachOf(from: Point, to: Point, point: Point): number {
  return (to.x - from.x) * (point.x - from.x) + (to.y - from.y) * (point.y - from.y);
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
  const { corners: hull, slack } = hullOf(points, packPoints(new Checks('minAreaRect'), points, 1));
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

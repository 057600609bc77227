// Lists the borders of a bitmap. One starts at each crack that no earlier one has passed, and the borders crossed on the
// way there tell what surrounds it.

import type { Point } from '../../image/point.js';
import type { BorderFollower } from './follower.js';

/** A border of a mask's set pixels: around a blob, or around a hole in one. */
export interface Contour {
  /** The set pixels at which it turns: anticlockwise on the screen, or clockwise for a hole. */
  points: Point[];
  /** Of the polygon through the points, so 0 for a line that is one pixel wide. */
  area: number;
  /** The smallest box of pixels that holds the points. */
  x: number;
  y: number;
  width: number;
  height: number;
  isHole: boolean;
  /** The index of the contour just around this one, or −1. */
  parent: number;
}

function describe(
  { turns, turnsLength }: BorderFollower,
  isHole: boolean,
  parent: number,
  minArea: number,
): Contour | undefined {
  let lastX = turns[turnsLength - 2];
  let lastY = turns[turnsLength - 1];
  let left = lastX;
  let right = lastX;
  let top = lastY;
  let bottom = lastY;
  let twiceArea = 0;
  for (let at = 0; at < turnsLength; at += 2) {
    const x = turns[at];
    const y = turns[at + 1];
    twiceArea += (x + lastX) * (y - lastY);
    left = Math.min(left, x);
    right = Math.max(right, x);
    top = Math.min(top, y);
    bottom = Math.max(bottom, y);
    lastX = x;
    lastY = y;
  }
  const area = Math.abs(twiceArea) / 2;
  if (area < minArea) return undefined;
  const points = new Array<Point>(turnsLength >> 1);
  for (let at = 0; at < points.length; at++) points[at] = { x: turns[2 * at], y: turns[2 * at + 1] };
  return { points, area, x: left, y: top, width: right - left + 1, height: bottom - top + 1, isHole, parent };
}

/** In row order of their first pixels. What lies within a border that is too small is smaller still. */
export function listContours(follower: BorderFollower, holes: boolean, minArea: number): Contour[] {
  const { owners } = follower;
  const contours: Contour[] = [];
  /** For each owner, its place among the contours, or −1. */
  const places = [-1];
  // The innermost listed contour around the scan.
  let around = -1;
  for (let crack = 1; crack < owners.length; crack++) {
    if (owners[crack] === 0) {
      follower.follow(crack, places.length);
      const contour = describe(follower, crack % 2 === 0, around, minArea);
      places.push(contour ? contours.push(contour) - 1 : -1);
    }
    if (holes) {
      const place = places[owners[crack]];
      if (place >= 0) around = around === place ? contours[place].parent : place;
    } else {
      // Skips to where this row leaves the blob.
      do crack++;
      while (owners[crack] === 0);
    }
  }
  return contours;
}

// Turns shapes into strokes. The work grows with a shape's outline, never with its area.

import { clampNumber } from '../../image/integers.js';
import type { Point } from '../../image/point.js';
import type { Strokes } from './strokes.js';

/** Moves a thick line up and left by a hair, so that an even thickness covers exactly that many rows or columns. */
const NUDGE = 2 ** -20;

function nearestPixel({ x, y }: Point): Point {
  return { x: Math.round(x), y: Math.round(y) };
}

/** Bresenham's pixels, from left to right, found for each row directly. */
function thinLine(strokes: Strokes, from: Point, to: Point): void {
  const start = from.x <= to.x ? from : to;
  const dx = Math.abs(to.x - from.x);
  const dy = Math.abs(to.y - from.y);
  strokes.eachRow(Math.min(from.y, to.y), Math.max(from.y, to.y), (y) => {
    const rows = Math.abs(y - start.y);
    if (dy > dx) {
      const x = start.x + Math.ceil((2 * dx * rows - dy) / (2 * dy));
      strokes.add(y, x, x);
    } else {
      const first = rows === 0 ? 0 : Math.floor(((2 * rows - 1) * dx) / (2 * dy)) + 1;
      const last = rows === dy ? dx : Math.floor(((2 * rows + 1) * dx) / (2 * dy));
      strokes.add(y, start.x + first, start.x + last);
    }
  });
}

/** Half of a disc's chord at a distance from its centre, or −∞ beyond it. */
function halfChord(radius: number, distance: number): number {
  return Math.abs(distance) <= radius ? Math.sqrt(radius * radius - distance * distance) : -Infinity;
}

/** The pixels within a radius of a segment. That is convex, so a row runs between its ends' discs and its two sides. */
function thickLine(strokes: Strokes, from: Point, to: Point, radius: number): void {
  const [dx, dy] = [to.x - from.x, to.y - from.y];
  const perLength = radius / Math.hypot(dx, dy);
  strokes.eachRow(Math.min(from.y, to.y) - radius, Math.max(from.y, to.y) + radius, (row) => {
    const y = row + NUDGE;
    const [first, second] = [halfChord(radius, y - from.y), halfChord(radius, y - to.y)];
    let left = Math.min(from.x - first, to.x - second);
    let right = Math.max(from.x + first, to.x + second);
    for (let side = -1; side <= 1; side += 2) {
      const share = (y - from.y - side * dx * perLength) / dy;
      if (!(share >= 0 && share <= 1)) continue;
      const x = from.x - side * dy * perLength + share * dx;
      left = Math.min(left, x);
      right = Math.max(right, x);
    }
    strokes.add(row, left - NUDGE, right - NUDGE);
  });
}

export function drawPath(strokes: Strokes, points: readonly Point[], closed: boolean, thickness: number): void {
  const path = thickness === 1 ? points.map(nearestPixel) : points;
  for (let at = closed ? 0 : 1; at < path.length; at++) {
    const before = path[at === 0 ? path.length - 1 : at - 1];
    if (thickness === 1) thinLine(strokes, before, path[at]);
    else thickLine(strokes, before, path[at], thickness / 2);
  }
}

/** The outlines, and whatever lies within an odd number of them. */
export function fillRings(strokes: Strokes, rings: readonly (readonly Point[])[]): void {
  // One number holds a crossing's row and its x, so that one sort orders them all.
  const rowLength = strokes.width + 2;
  const crossings: number[] = [];
  for (const ring of rings) {
    drawPath(strokes, ring, true, 1);
    const corners = ring.map(nearestPixel);
    for (const [at, from] of corners.entries()) {
      const to = corners[(at + 1) % corners.length];
      strokes.eachRow(Math.min(from.y, to.y), Math.max(from.y, to.y) - 1, (y) => {
        const x = from.x + ((y - from.y) * (to.x - from.x)) / (to.y - from.y);
        crossings.push(y * rowLength + 1 + clampNumber(x, -1, strokes.width));
      });
    }
  }
  const sorted = new Float64Array(crossings).sort();
  for (let at = 0; at < sorted.length; at += 2) {
    const y = Math.floor(sorted[at] / rowLength);
    strokes.add(y, sorted[at] - y * rowLength - 1, sorted[at + 1] - y * rowLength - 1);
  }
}

/** An outline lies on the box's outermost pixels, and grows outward and inward in turn. Without one, it is filled. */
export function drawBox(strokes: Strokes, box: Point & { width: number; height: number }, thickness?: number): void {
  const first = nearestPixel(box);
  const end = nearestPixel({ x: box.x + box.width, y: box.y + box.height });
  if (end.x === first.x || end.y === first.y) return;
  const outward = Math.floor((thickness ?? 0) / 2);
  const [left, top, right, bottom] = [first.x - outward, first.y - outward, end.x - 1 + outward, end.y - 1 + outward];
  if (thickness === undefined || 2 * thickness > Math.min(right - left, bottom - top)) {
    strokes.addRows(top, bottom, left, right);
    return;
  }
  for (const y of [top, bottom - thickness + 1]) strokes.addRows(y, y + thickness - 1, left, right);
  for (const x of [left, right - thickness + 1]) strokes.addRows(top, bottom, x, x + thickness - 1);
}

/** A row of pixels from `left` to `right`, but for a gap. */
function addAround(strokes: Strokes, y: number, left: number, right: number, gapLeft: number, gapRight: number): void {
  if (gapLeft <= gapRight) {
    strokes.add(y, left, Math.ceil(gapLeft) - 1);
    strokes.add(y, Math.floor(gapRight) + 1, right);
  } else strokes.add(y, left, right);
}

/** A thin outline is the disc's pixels that have a side outside it. Without a thickness, it is filled. */
export function drawCircle(strokes: Strokes, center: Point, radius: number, thickness?: number): void {
  const spread = thickness === undefined || thickness === 1 ? 0 : thickness / 2;
  const gapAt = (dy: number): number => {
    if (thickness === undefined) return -Infinity;
    if (thickness > 1) return halfChord(radius - spread, dy);
    return Math.min(halfChord(radius, dy) - 1, halfChord(radius, Math.abs(dy) + 1));
  };
  strokes.eachRow(center.y - radius - spread, center.y + radius + spread, (y) => {
    const [outer, gap] = [halfChord(radius + spread, y - center.y), gapAt(y - center.y)];
    addAround(strokes, y, center.x - outer, center.x + outer, center.x - gap, center.x + gap);
  });
}

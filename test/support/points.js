// Lists of points for tests, and opencv.js's form of them.

import { matOf } from './opencv.js';
import { ARRAYS, randomSource } from './pixels.js';

/** From x and y in turn. */
export function pointsOf(numbers) {
  return Array.from({ length: numbers.length / 2 }, (_, at) => ({ x: numbers[2 * at], y: numbers[2 * at + 1] }));
}

/** Whole coordinates from 0 to below `side`. */
export function randomPoints(count, side, seed) {
  const random = randomSource(seed);
  return pointsOf(Array.from({ length: 2 * count }, () => Math.floor(side * random())));
}

export function pointMat(points, dtype = 'i32') {
  const data = ARRAYS[dtype].from(points.flatMap(({ x, y }) => [x, y]));
  return matOf({ data, dtype, width: 1, height: points.length, channels: 2 });
}

export function distanceToSegment(point, from, to) {
  const [dx, dy] = [to.x - from.x, to.y - from.y];
  const share = Math.min(
    Math.max(((point.x - from.x) * dx + (point.y - from.y) * dy) / (dx * dx + dy * dy) || 0, 0),
    1,
  );
  return Math.hypot(from.x + share * dx - point.x, from.y + share * dy - point.y);
}

// Seeing what rectification does to each pixel.

import assert from 'node:assert/strict';
import { elementAt, imageOf, makePixels } from './pixels.js';
import { SIZE } from './rigs.js';

/** Where maps are compared with native OpenCV's. */
export const PIXELS = [
  [6, 6],
  [57, 7],
  [30, 20],
  [8, 41],
  [56, 40],
];

/** Each pixel holds its own x and y, so rectifying it shows the map. */
export const coordinates = ({ width, height } = SIZE) =>
  imageOf(makePixels({ width, height, dtype: 'f32', channels: 2 }, (x, y, channel) => (channel ? y : x)));

export const imagesFor = (raw) => [raw.left, raw.right].map((camera) => coordinates(camera.width ? camera : raw));

export const mapAt = (map, pixels) => pixels.flatMap(([x, y]) => [elementAt(map, x, y, 0), elementAt(map, x, y, 1)]);

export function assertNear(actual, expected, tolerance) {
  assert.ok(
    Object.keys(expected).every((key) => Math.abs(actual[key] - expected[key]) <= tolerance),
    `${JSON.stringify(actual)} is not ${JSON.stringify(expected)}`,
  );
}

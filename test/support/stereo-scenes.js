// Made-up stereo scenes whose disparities are known, as a noisy camera sees them.

import { elementAt, makePixels, randomPixels, randomSource } from './pixels.js';

const KNOTS = randomPixels({ dtype: 'f32', width: 128, height: 128 }, 9, [-1, 1]);

function valueNoise(x, y) {
  const [i, j] = [Math.floor(x), Math.floor(y)];
  const ease = (part) => part * part * (3 - 2 * part);
  const between = (a, b, part) => a + ease(part) * (b - a);
  const alongRow = (row) => between(...[i, i + 1].map((column) => elementAt(KNOTS, column & 127, row & 127)), x - i);
  return between(alongRow(j), alongRow(j + 1), y - j);
}

/** From −1 to 1. It is smooth, so it can be sampled between pixels. */
export const grain = (x, y) => (valueNoise(x / 3.1, y / 2.9) + valueNoise(x / 7.3 + 40, y / 8.1 + 60)) / 2;

/**
 * A pair of `layers`, nearest first. Each has a `disparity`, a `shade(x, y)`, and unless it is the background a
 * `covers(x, y)`, both of its place in the left view. `rowAt(x, y)` is the left row that a right pixel shows.
 */
export function photograph(size, layers, { sigma = 0, seed = 1, rowAt = (_, y) => y } = {}) {
  const random = randomSource(seed);
  const noise = () => 2 * sigma * (random() + random() + random() - 1.5);
  const layerAt = (x, y, side) => layers.find(({ disparity, covers }) => covers?.(x + side * disparity, y) ?? true);
  const [left, right] = [0, 1].map((side) =>
    makePixels(size, (x, y) => {
      const row = side ? rowAt(x, y) : y;
      const { disparity, shade } = layerAt(x, row, side);
      return Math.min(Math.max(Math.round(shade(x + side * disparity, row) + noise()), 0), 255);
    }),
  );
  return { left, right, truth: makePixels({ ...size, dtype: 'f32' }, (x, y) => layerAt(x, y, 0).disparity) };
}

/** The share of a map's pixels, in a box if one is given, that pass a test of their value and index. */
export function shareOf({ data, width, height }, passes, [left, top, right, bottom] = [0, 0, width, height]) {
  let count = 0;
  for (let y = top; y < bottom; y++) {
    for (let at = y * width + left; at < y * width + right; at++) count += Number(passes(data[at], at));
  }
  return count / ((right - left) * (bottom - top));
}

/** Unknown pixels count as wrong. */
export const shareWrong = (map, truth, box) =>
  shareOf(map, (value, at) => !(Math.abs(value - truth.data[at]) <= 1), box);

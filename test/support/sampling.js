// Interpolation in plain f64 loops.

import { assertPixels, elementAt, isFloat, makePixels, rangeOf, saturate } from './pixels.js';

const mod = (value, period) => ((value % period) + period) % period;

const WITHIN = {
  replicate: (at, length) => Math.min(Math.max(at, 0), length - 1),
  wrap: mod,
  reflect: (at, length) => Math.min(mod(at, 2 * length), mod(-1 - at, 2 * length)),
  mirror: (at, length) => (length === 1 ? 0 : Math.min(mod(at, 2 * length - 2), mod(-at, 2 * length - 2))),
};

const KERNELS = {
  linear: (distance) => Math.max(0, 1 - distance),
  cubic(distance) {
    if (distance <= 1) return 1.25 * distance ** 3 - 2.25 * distance ** 2 + 1;
    return distance < 2 ? -0.75 * (distance - 1) * (distance - 2) ** 2 : 0;
  },
};

/** `[index, weight]` for each pixel along an axis that counts at a coordinate. */
export function tapsAt(coordinate, interpolation) {
  if (interpolation === 'nearest') return [[Math.floor(coordinate + 0.5), 1]];
  const indices = [-1, 0, 1, 2].map((step) => Math.floor(coordinate) + step);
  return indices
    .map((at) => [at, KERNELS[interpolation](Math.abs(at - coordinate))])
    .filter(([, weight]) => weight !== 0);
}

/** The unrounded sum over two lists of taps. */
export function blendTaps(pixels, columns, rows, channel, batch, border) {
  const { width, height, dtype } = pixels;
  const valueAt = (x, y) => {
    if (typeof border === 'string')
      return elementAt(pixels, WITHIN[border](x, width), WITHIN[border](y, height), channel, batch);
    return x < 0 || y < 0 || x >= width || y >= height
      ? saturate(border, dtype)
      : elementAt(pixels, x, y, channel, batch);
  };
  let sum = 0;
  for (const [y, rowWeight] of rows) for (const [x, weight] of columns) sum += rowWeight * weight * valueAt(x, y);
  return sum;
}

/** Compares with unrounded values, so that a result is right only if it is `error` or less from being the nearest. */
export function assertNear(actual, shape, exactAt, error, label) {
  const [low, high] = rangeOf(shape.dtype);
  const exact = makePixels({ ...shape, dtype: 'f64' }, (...place) => Math.min(Math.max(exactAt(...place), low), high));
  assertPixels(actual, { ...exact, dtype: shape.dtype }, { absolute: error + (isFloat(shape.dtype) ? 0 : 0.5), label });
}

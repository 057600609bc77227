// Pictures and masks with structure at several sizes, which noise lacks.

import { makePixels, randomSource, saturate } from './pixels.js';

/** Waves, a few steps, and noise of the given strength, about the middle of a range. */
export function wavyPixels(shape, seed = 1, { noise = 0.06, white = 255 } = {}) {
  const random = randomSource(seed);
  const [a, b, c] = [0.1 + 0.3 * random(), 0.1 + 0.3 * random(), 7 * random()];
  return makePixels(shape, (x, y, channel, batch) => {
    const wave = Math.sin(a * x + 2 * Math.sin(b * y + c + channel) + batch);
    const step = Math.sign(Math.sin(0.13 * (x - y) + c * channel)) * Math.sin(0.05 * y);
    return saturate(white * (0.5 + 0.2 * wave + 0.15 * step + noise * (random() - 0.5)), shape.dtype ?? 'u8');
  });
}

/** One path, `spacing` pixels wide, that winds from the top left corner to the middle. */
export function isOnSpiral(x, y, { width, height }, spacing = 1) {
  const [u, v] = [Math.floor(x / spacing), Math.floor(y / spacing)];
  const ring = Math.min(u, v, Math.ceil(width / spacing) - 1 - u, Math.ceil(height / spacing) - 1 - v);
  return (ring % 2 === 0) !== (u === ring && v === ring + 1);
}

/** One channel of one image of a batch. */
export function planeOf(pixels, channel = 0, batch = 0) {
  const { data, width, height, channels } = pixels;
  const first = batch * width * height;
  return makePixels({ ...pixels, channels: 1, batch: 1 }, (x, y) => data[(first + y * width + x) * channels + channel]);
}

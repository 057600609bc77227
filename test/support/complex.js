// Plain complex arithmetic, and host images of it.

import { elementAt, makePixels } from './pixels.js';

export const plus = ([a, b], [c, d]) => [a + c, b + d];
export const times = ([a, b], [c, d]) => [a * c - b * d, a * d + b * c];

/** Pixels whose numbers are `numberAt(x, y, batch)`, which is called once for each. */
export function complexPixels(shape, numberAt) {
  let number;
  return makePixels({ ...shape, channels: 2 }, (x, y, part, batch) => {
    if (part === 0) number = numberAt(x, y, batch);
    return number[part];
  });
}

/** A pixel of one channel is a real number. */
export function numberAt(pixels, x, y = 0, batch = 0) {
  return [elementAt(pixels, x, y, 0, batch), pixels.channels === 2 ? elementAt(pixels, x, y, 1, batch) : 0];
}

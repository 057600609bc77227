// Inputs for rows, and spot checks of their results.

import type { DType, Pixels } from 'foveal';
import { bytesOfArray, isFloat, newArray } from '../modules/image/dtype.js';

export interface Size {
  readonly width: number;
  readonly height: number;
  readonly channels?: number;
  readonly batch?: number;
}

export const GPU_SIZE = { width: 8192, height: 8192 };
export const FULL_HD = { width: 1920, height: 1080 };

const SPOT_CHECKS = 300;

/** Seeded noise: integers over their whole range, and floats in [0, 1). */
export function noise<T extends DType>(
  dtype: T,
  { width, height, channels = 1, batch = 1 }: Size,
  seed = 1,
): Pixels<T> {
  const data = newArray(dtype, width * height * channels * batch);
  const words = isFloat(dtype) ? data : new Uint32Array(Math.ceil(data.byteLength / 4));
  const scale = isFloat(dtype) ? 2 ** -32 : 1;
  let state = Math.imul(seed, 0x9e3779b9) | 1;
  for (let at = 0; at < words.length; at++) {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    words[at] = (state >>> 0) * scale;
  }
  if (words !== data) bytesOfArray(data).set(bytesOfArray(words).subarray(0, data.byteLength));
  return { data, dtype, width, height, channels, batch };
}

export function elementAt(
  { data, width, height, channels }: Pixels,
  x: number,
  y: number,
  channel = 0,
  batch = 0,
): number {
  return data[((batch * height + y) * width + x) * channels + channel];
}

/** Compares elements spread over the whole result, the first and the last included, with what they should be. */
export function spotCheck(
  result: Pixels,
  expected: (x: number, y: number, channel: number, batch: number) => number,
  tolerance = 0,
): void {
  const { data, width, height, channels } = result;
  for (let sample = 0; sample < SPOT_CHECKS; sample++) {
    const index = Math.round((sample * (data.length - 1)) / (SPOT_CHECKS - 1));
    const pixel = Math.floor(index / channels);
    const [x, row] = [pixel % width, Math.floor(pixel / width)];
    const want = expected(x, row % height, index % channels, Math.floor(row / height));
    if (!(Math.abs(data[index] - want) <= tolerance))
      throw new Error(`got ${data[index]} at (${x}, ${row}), not ${want}`);
  }
}

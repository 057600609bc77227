// A user's program, which calls every released function with every option and choice, and reads every result field.
// It must keep compiling and running. A release adds lines to it, and changes none.

import assert from 'node:assert/strict';
import * as foveal from 'foveal';

export const evaluation = { device: 'wasm', signal: new AbortController().signal } as const;

export const size = { width: 64, height: 32 };
export const gray = foveal.fromPixels(
  Uint8Array.from({ length: 64 * 32 }, (_, at) => (at * at * 7 + at) % 251),
  size,
);
export const rgb = foveal.toRgb(gray);
export const floats = foveal.convert(gray, 'f32');
export const mask = foveal.full(255, { ...size, dtype: 'u8' });

export const AXES = ['batch', 'y', 'x', 'channel'] as const;
export const BORDERS = ['replicate', 'reflect', 'mirror', 'wrap', 7] as const;

/** The values have this type when compiled, and are there when run. */
export function are<T>(...values: NoInfer<T>[]): void {
  for (const value of values) assert.notEqual(value, undefined);
}

export function imagesOf<T extends foveal.DType>(dtype: T, ...images: foveal.Image<NoInfer<T>>[]): void {
  for (const image of images) assert.equal(image.dtype, dtype);
}

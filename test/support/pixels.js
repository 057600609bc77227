// Host pixels for tests: making them, and comparing them.

import assert from 'node:assert/strict';
import { fromPixels } from 'foveal';

export const ARRAYS = {
  u8: Uint8Array,
  i8: Int8Array,
  u16: Uint16Array,
  i16: Int16Array,
  u32: Uint32Array,
  i32: Int32Array,
  f32: Float32Array,
  f64: Float64Array,
};

export const DTYPES = Object.keys(ARRAYS);

export const isFloat = (dtype) => dtype[0] === 'f';

const RANGES = {
  u8: [0, 255],
  i8: [-128, 127],
  u16: [0, 65535],
  i16: [-32768, 32767],
  u32: [0, 2 ** 32 - 1],
  i32: [-(2 ** 31), 2 ** 31 - 1],
};

export function rangeOf(dtype) {
  return isFloat(dtype) ? [-Infinity, Infinity] : RANGES[dtype];
}

export function roundHalfEven(value) {
  return Math.abs(value % 1) === 0.5 ? 2 * Math.round(value / 2) : Math.round(value);
}

/** The API's conversion of a number to a dtype. */
export function saturate(value, dtype) {
  if (isFloat(dtype)) return dtype === 'f32' ? Math.fround(value) : value;
  const [low, high] = rangeOf(dtype);
  return Math.min(Math.max(roundHalfEven(value), low), high) || 0;
}

/** A seeded source of numbers in [0, 1). */
export function randomSource(seed) {
  let state = seed;
  return () => {
    state = (state + 0x9e3779b9) | 0;
    const mixed = Math.imul(state ^ (state >>> 16), 0x21f0aaad);
    const again = Math.imul(mixed ^ (mixed >>> 15), 0x735a2d97);
    return ((again ^ (again >>> 15)) >>> 0) / 2 ** 32;
  };
}

/** Pixels whose elements are `valueAt(x, y, channel, batch)`. */
export function makePixels({ dtype = 'u8', width, height = 1, channels = 1, batch = 1 }, valueAt) {
  // V8 is several times slower at a loop that stores into many kinds of array.
  const numbers = new Float64Array(width * height * channels * batch);
  for (let row = 0, index = 0; row < height * batch; row++) {
    const [y, image] = [row % height, Math.floor(row / height)];
    for (let x = 0; x < width; x++) {
      for (let channel = 0; channel < channels; channel++) numbers[index++] = valueAt(x, y, channel, image);
    }
  }
  const data = new ARRAYS[dtype](numbers);
  return { data, dtype, width, height, channels, batch };
}

/** Uniform over `range`: by default an integer dtype's own, or ±100. */
export function randomPixels(shape, seed = 1, range = undefined) {
  const { dtype = 'u8' } = shape;
  const [low, high] = range ?? (isFloat(dtype) ? [-100, 100] : rangeOf(dtype));
  const random = randomSource(seed);
  if (isFloat(dtype)) return makePixels(shape, () => low + random() * (high - low));
  return makePixels(shape, () => low + Math.floor(random() * (high - low + 1)));
}

export function elementAt({ data, width, height, channels }, x, y, channel = 0, batch = 0) {
  return data[((batch * height + y) * width + x) * channels + channel];
}

export function imageOf({ data, width, height, channels, batch }) {
  return fromPixels(data, { width, height, channels, batch });
}

/** NaN equals NaN, and 0 equals −0. An element may be off by `absolute` plus `relative` times the expected one. */
export function assertPixels(actual, expected, { absolute = 0, relative = 0, label = '' } = {}) {
  const shapeOf = ({ dtype, width, height, channels, batch }) => ({ dtype, width, height, channels, batch });
  assert.deepEqual(shapeOf(actual), shapeOf(expected));
  const [found, wanted] = [actual, expected].map(({ data }) => new Float64Array(data));
  const index = wanted.findIndex((want, at) => {
    const got = found[at];
    if (!Number.isFinite(want)) return !Object.is(got, want);
    return !(Math.abs(got - want) <= absolute + relative * Math.abs(want));
  });
  if (index < 0) return;
  const { width, height, channels } = expected;
  const pixel = Math.floor(index / channels);
  const place = `x ${pixel % width}, y ${Math.floor(pixel / width) % height}, channel ${index % channels}, batch ${Math.floor(pixel / width / height)}`;
  assert.fail(
    `${label} ${JSON.stringify(shapeOf(expected))} at ${place}: got ${actual.data[index]}, expected ${expected.data[index]}`,
  );
}

/** For `assert.throws` and `assert.rejects`. */
export function fovealError(code, message = /./) {
  return { name: 'FovealError', code, message };
}

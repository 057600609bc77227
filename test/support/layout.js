// What the tests of layout, colour and camera frames share.

import fc from 'fast-check';
import { sampled } from './sample.js';

export const AXES = { x: 'width', y: 'height', channel: 'channels', batch: 'batch' };

export const BORDERS = ['replicate', 'reflect', 'mirror', 'wrap', 7];

export const mod = (value, period) => ((value % period) + period) % period;

/** The index that a border rule reads, or NaN where a number fills. */
export function indexWithin(at, length, border) {
  if (border === 'replicate') return Math.min(Math.max(at, 0), length - 1);
  if (border === 'wrap') return mod(at, length);
  if (border === 'reflect') return Math.min(mod(at, 2 * length), mod(-1 - at, 2 * length));
  if (border === 'mirror') return length === 1 ? 0 : Math.min(mod(at, 2 * length - 2), mod(-at, 2 * length - 2));
  return at >= 0 && at < length ? at : NaN;
}

/** Rows under 16 pixels are stored packed, and get kernels of their own. */
const WIDE = { min: 16, max: 83 };
const NARROW = { min: 1, max: 15 };

const SAMPLE = [
  { dtype: 'u8', channels: 1, widths: WIDE },
  { dtype: 'u8', channels: 3, widths: WIDE },
  { dtype: 'i16', channels: 2, widths: NARROW },
  { dtype: 'f32', channels: 5, widths: WIDE },
];

const OTHERS = [
  { dtype: 'u8', channels: 4, widths: WIDE },
  { dtype: 'u8', channels: 3, widths: NARROW },
  { dtype: 'i8', channels: 2, widths: WIDE },
  { dtype: 'i8', channels: 7, widths: NARROW },
  { dtype: 'u16', channels: 1, widths: WIDE },
  { dtype: 'u16', channels: 3, widths: WIDE },
  { dtype: 'u32', channels: 1, widths: NARROW },
  { dtype: 'i32', channels: 4, widths: WIDE },
  { dtype: 'f32', channels: 1, widths: WIDE },
  { dtype: 'f32', channels: 3, widths: WIDE },
  { dtype: 'f64', channels: 2, widths: WIDE },
];

/** Kinds of image, each of which compiles its own kernels. Similar tests that give their `turn` share the sample out. */
export function kindsFor(device, turn = undefined) {
  return sampled(device, [...SAMPLE, ...OTHERS], turn === undefined ? SAMPLE : [SAMPLE[turn % SAMPLE.length]]);
}

export function shapesOf({ dtype, channels, widths = WIDE }) {
  return fc.record({
    dtype: fc.constant(dtype),
    channels: fc.constant(channels),
    width: fc.integer(widths),
    height: fc.integer({ min: 1, max: 21 }),
    batch: fc.integer({ min: 1, max: 3 }),
  });
}

/** Checks a property on a few shapes of each kind, with a value from each further arbitrary. */
export async function forShapes(kinds, arbitraries, check, numRuns = 4) {
  for (const [seed, kind] of kinds.entries()) {
    await fc.assert(fc.asyncProperty(shapesOf(kind), ...arbitraries, check), { seed, numRuns, endOnFailure: true });
  }
}

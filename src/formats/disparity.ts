// Disparities as files store them. In memory unknown is NaN; on disk it is +∞ among floats and 0 among integers.

import { isFloat } from '../image/dtype.js';
import { FovealError } from '../image/errors.js';
import { type Pixels, shapeOf } from '../image/image.js';

export type DisparityFormat = 'pfm' | 'png';

export const DISPARITY_FORMATS: readonly DisparityFormat[] = ['pfm', 'png'];

const KITTI_SCALE = 256;

/** KITTI's PNG holds disparities from 0 up to, but not including, this. */
const KITTI_LIMIT = 0x10000 / KITTI_SCALE;

/** Divides by `scale`, which is KITTI's for 16-bit files and otherwise 1. Grey stored as RGB, as in a palette, is accepted. */
export function disparityFromStored(stored: Pixels, scale = stored.dtype === 'u16' ? KITTI_SCALE : 1): Pixels<'f32'> {
  const { width, height, channels, data: values } = stored;
  if (channels !== 1 && !isGreyRgb(stored)) {
    throw new FovealError('BAD_FILE', `it is a picture of ${channels} channels, not a disparity map`);
  }
  const zeroIsUnknown = !isFloat(stored.dtype);
  const data = new Float32Array(width * height);
  for (let at = 0; at < data.length; at++) {
    const value = values[at * channels];
    data[at] = (zeroIsUnknown ? value !== 0 : Number.isFinite(value)) ? value / scale : NaN;
  }
  return { ...shapeOf(stored), data, dtype: 'f32', channels: 1 };
}

export function disparityToStored(disparity: Pixels, format: DisparityFormat): Pixels {
  return format === 'pfm' ? toMiddlebury(disparity) : toKitti(disparity);
}

function isGreyRgb({ data, channels }: Pixels): boolean {
  if (channels !== 3) return false;
  for (let at = 0; at < data.length; at += 3) {
    if (!Object.is(data[at], data[at + 1]) || !Object.is(data[at], data[at + 2])) return false;
  }
  return true;
}

function toMiddlebury(disparity: Pixels): Pixels<'f32'> {
  const data = new Float32Array(disparity.data);
  for (let at = 0; at < data.length; at++) if (!Number.isFinite(data[at])) data[at] = Infinity;
  return { ...shapeOf(disparity), data, dtype: 'f32' };
}

function toKitti(disparity: Pixels): Pixels<'u16'> {
  const data = new Uint16Array(disparity.data.length);
  for (let at = 0; at < data.length; at++) {
    const value = disparity.data[at];
    if (!Number.isFinite(value)) continue;
    if (value < 0 || value >= KITTI_LIMIT) {
      const found = `the disparity at (${at % disparity.width}, ${Math.floor(at / disparity.width)}) is ${value}`;
      throw new FovealError('INVALID_ARGUMENT', `${found}, and KITTI's PNG holds only [0, ${KITTI_LIMIT}); use PFM`);
    }
    // As in KITTI's own tools: truncated, and at least 1, because 0 means unknown.
    data[at] = Math.max(value * KITTI_SCALE, 1);
  }
  return { ...shapeOf(disparity), data, dtype: 'u16' };
}

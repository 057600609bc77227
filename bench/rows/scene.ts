// Normals from a disparity map.

import { type Pixels, toNormals } from 'foveal';
import { FULL_HD, spotCheck } from '../data.js';
import type { Row } from '../row.js';

const CAMERA = { focal: 1000, baseline: 0.1, cx: 0, cy: 0 };

/** A plane's normal is its disparity's two slopes times the focal length, and its disparity on the axis. */
const PLANE = [20, -10, 40];

function plane(): Pixels[] {
  const { width, height } = FULL_HD;
  const data = Float32Array.from(
    { length: width * height },
    (_, at) => PLANE[2] + (PLANE[0] * (at % width) + PLANE[1] * Math.floor(at / width)) / CAMERA.focal,
  );
  return [{ data, dtype: 'f32', width, height, channels: 1, batch: 1 }];
}

export const rows: Row[] = (['gpu', 'cpu'] as const).map((processor) => ({
  name: 'toNormals 1080p',
  processor,
  inputs: plane,
  run: ([disparity]) => toNormals(disparity, CAMERA),
  check: (result: Pixels) => spotCheck(result, (_x, _y, axis) => -PLANE[axis] / Math.hypot(...PLANE), 1e-3),
}));

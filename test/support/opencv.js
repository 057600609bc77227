// opencv.js, as a second oracle. Importing this module loads it, which takes about a second.

import { createRequire } from 'node:module';
import { ARRAYS } from './pixels.js';

export const cv = await createRequire(import.meta.url)('@techstark/opencv-js');

/** OpenCV's depth for each dtype that it computes in. */
export const DEPTHS = {
  u8: cv.CV_8U,
  i8: cv.CV_8S,
  u16: cv.CV_16U,
  i16: cv.CV_16S,
  i32: cv.CV_32S,
  f32: cv.CV_32F,
  f64: cv.CV_64F,
};

/** A `cv.Mat` of one image of up to four channels. The caller deletes it. */
export function matOf({ data, dtype, width, height, channels }) {
  const channelStep = cv.CV_8UC2 - cv.CV_8UC1;
  const mat = new cv.Mat(height, width, DEPTHS[dtype] + (channels - 1) * channelStep);
  mat.data.set(new Uint8Array(data.buffer, data.byteOffset, data.byteLength));
  return mat;
}

export function pixelsOf(mat) {
  const dtype = Object.keys(DEPTHS).find((name) => DEPTHS[name] === mat.depth());
  const data = new ARRAYS[dtype](mat.data.slice().buffer);
  return { data, dtype, width: mat.cols, height: mat.rows, channels: mat.channels(), batch: 1 };
}

/** The pixels that `compute(...inputs, result)` leaves in `result`: `withOpenCv([a, b], cv.absdiff)`. */
export function withOpenCv(inputs, compute) {
  const mats = [...inputs.map(matOf), new cv.Mat()];
  try {
    compute(...mats);
    return pixelsOf(mats.at(-1));
  } finally {
    for (const mat of mats) mat.delete();
  }
}

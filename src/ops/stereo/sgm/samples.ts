// Fast matching takes only every second, fourth or eighth pixel along each axis. Disparities stay in full-size pixels.

import { type PixelFunction, pixelImage } from '../../../engine/index.js';
import type { DType } from '../../../image/dtype.js';
import { type Image, shapeOf } from '../../../image/image.js';
import { ceilDivide } from '../../../image/integers.js';

/** Strides grow with the range, so that there are at most this many costs for each pixel of the image. */
const MAX_COSTS_PER_PIXEL = 40;

export function fastStride(disparities: number): number {
  let stride = 2;
  while (disparities > MAX_COSTS_PER_PIXEL * stride ** 2) stride *= 2;
  return stride;
}

const strided: PixelFunction<{ x: number; y: number }> = {
  name: 'stereoMatch',
  reads: 'moved',
  compute: ({ at, inputs: [image], variant }) => image.at(at.move({ x: at.x.mul(variant.x), y: at.y.mul(variant.y) })),
};

function everyNth<T extends DType>(image: Image<T>, x: number, y: number): Image<T> {
  if (x === 1 && y === 1) return image;
  const shape = { ...shapeOf(image), width: ceilDivide(image.width, x), height: ceilDivide(image.height, y) };
  return pixelImage(strided, { shape, inputs: [image], variant: { x, y } });
}

/** The pixels that are matched. */
export function samplesOf<T extends DType>(image: Image<T>, stride: number): Image<T> {
  return everyNth(image, stride, stride);
}

/** The whole rows in which they find their matches. */
export function sampledRowsOf<T extends DType>(image: Image<T>, stride: number): Image<T> {
  return everyNth(image, 1, stride);
}

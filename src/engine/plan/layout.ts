// How images lie in device memory. Rows are padded in pixels, so images of one size line up whatever their dtypes.

import { bytesOf } from '../../image/dtype.js';
import { type Shape, shapeOf } from '../../image/image.js';
import { ceilDivide, roundUp } from '../../image/integers.js';

/** Padded rows, and whole images, are a multiple of this many pixels: 16 bytes or more. */
export const PIXEL_ALIGNMENT = 16;

/** A buffer in a plan. It gets memory at its first use, and gives it back after its last. */
export class PlanBuffer {
  readonly bytes: number;

  constructor(bytes: number) {
    this.bytes = roundUp(Math.max(bytes, 1), 16);
  }
}

/** An image in a buffer. The images of a batch follow each other, row after row. Padding holds anything. */
export interface StoredImage extends Shape {
  readonly buffer: PlanBuffer;
  /** From one row to the next, in pixels and in elements. */
  readonly rowPixels: number;
  readonly pitch: number;
}

/** Rows narrower than the alignment stay packed, where padding would multiply their size. */
export function rowPixelsOf({ width }: Pick<Shape, 'width'>): number {
  return width < PIXEL_ALIGNMENT ? width : roundUp(width, PIXEL_ALIGNMENT);
}

export function storedPixels(shape: Shape, rowPixels = rowPixelsOf(shape)): number {
  return roundUp(rowPixels * shape.height * shape.batch, PIXEL_ALIGNMENT);
}

export function storedImage(shape: Shape, rowPixels = rowPixelsOf(shape)): StoredImage {
  const buffer = new PlanBuffer(storedPixels(shape, rowPixels) * shape.channels * bytesOf(shape.dtype));
  return { ...shapeOf(shape), buffer, rowPixels, pitch: rowPixels * shape.channels };
}

export function isPadded({ rowPixels }: Pick<StoredImage, 'rowPixels'>): boolean {
  return rowPixels % PIXEL_ALIGNMENT === 0;
}

/** An image whose rows are padded however narrow they are. */
export function paddedImage(shape: Shape): StoredImage {
  return storedImage(shape, roundUp(shape.width, PIXEL_ALIGNMENT));
}

/** Tiles that cover each image of a batch, numbered along rows. A kernel takes it as a `param.grid`. */
export interface Grid {
  readonly across: number;
  readonly down: number;
  readonly count: number;
}

export function gridOf(size: Pick<Shape, 'width' | 'height' | 'batch'>, tile: Pick<Shape, 'width' | 'height'>): Grid {
  const [across, down] = [ceilDivide(size.width, tile.width), ceilDivide(size.height, tile.height)];
  return { across, down, count: across * down * size.batch };
}

// Equal rectangles from many places in an image, as a batch.

import { type PixelFunction, Position, pixelImage, sampleWithBorder, tableImage } from '../../../engine/index.js';
import { type Image, shapeOf } from '../../../image/image.js';
import { chunksOf } from '../../../image/integers.js';
import { constant } from '../../../kernel/index.js';
import type { Size } from './search.js';

/** Bounds the memory that candidates take at one time. */
const PIXELS_PER_BATCH = 2 ** 20;

const gathered: PixelFunction = {
  name: 'findPatches',
  reads: 'many',
  compute({ at, inputs: [image, corners] }) {
    const zero = constant(0, 'i32');
    const [left, top] = corners.pixel(new Position({ x: zero, y: at.batch, batch: zero }, at.batch.lanes, [0]));
    const moved = at.move({ x: at.x.add(left), y: at.y.add(top), batch: zero });
    return sampleWithBorder(image, moved, 'replicate', constant(0, image.dtype));
  },
};

/** Edges are replicated for patches that reach outside. */
export function patchesOf(image: Image, corners: readonly { x: number; y: number }[], { width, height }: Size): Image {
  const places = Int32Array.from(corners.flatMap(({ x, y }) => [x, y]));
  const inputs = [image, tableImage({ dtype: 'i32', width: 1, height: corners.length, channels: 2, batch: 1 }, places)];
  return pixelImage(gathered, { shape: { ...shapeOf(image), width, height, batch: corners.length }, inputs });
}

export function inBatches<T>(items: readonly T[], { width, height }: Size): T[][] {
  return chunksOf(items, Math.ceil(PIXELS_PER_BATCH / (width * height)));
}

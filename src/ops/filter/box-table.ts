// The means of large boxes, from a summed-area table.

import { type Border, PIXEL_ALIGNMENT, type PixelFunction, pixelImage } from '../../engine/index.js';
import type { DType } from '../../image/dtype.js';
import type { Image } from '../../image/image.js';
import { roundUp } from '../../image/integers.js';
import type { Value } from '../../kernel/index.js';
import { pad } from '../layout/crop.js';
import { integral } from '../scan/integral.js';
import { type Mean, meanFor, meanOf, sumTypeOf } from './box-mean.js';

/** From this width plus height, the four corners of a summed-area table cost the CPU half as much as sliding sums. */
const MIN_TABLE_REACH = 128;

/** Every WebGPU adapter can bind this much. Sliding sums take larger images in bands. */
const MAX_TABLE_BYTES = 128 * 2 ** 20;

/** The table's sums may have wrapped, which cancels out where a box's own sum fits. */
const cornerMean: PixelFunction<Mean> = {
  name: 'boxBlur',
  reads: 'many',
  cost: 16,
  compute({ at, inputs: [table], variant, number }) {
    const [right, bottom] = [at.x.add(number('width', 'i32')), at.y.add(number('height', 'i32'))];
    const rowSum = (y: Value): Value => table.at(at.move({ x: right, y })).sub(table.at(at.move({ y })));
    return meanOf(rowSum(bottom).sub(rowSum(at.y)), variant, number);
  },
};

export function suitsTable(
  { dtype, width, height, channels, batch }: Image,
  boxWidth: number,
  boxHeight: number,
): boolean {
  const bytes = 4 * roundUp(width + boxWidth, PIXEL_ALIGNMENT) * (height + boxHeight) * channels * batch;
  const isExact = sumTypeOf(dtype, boxWidth * boxHeight) === 'i32';
  return isExact && boxWidth + boxHeight >= MIN_TABLE_REACH && bytes <= MAX_TABLE_BYTES;
}

export function meanFromTable<T extends DType>(
  image: Image<T>,
  width: number,
  height: number,
  border: Border,
): Image<T> {
  const [left, top, count] = [width >> 1, height >> 1, width * height];
  const padded = pad(image, { left, top, right: width - 1 - left, bottom: height - 1 - top, border });
  return pixelImage(cornerMean, {
    shape: image,
    inputs: [integral(padded, { dtype: 'i32' })],
    variant: meanFor(image.dtype, count),
    numbers: { width, height, count, reciprocal: 1 / count },
  });
}

// What reductions and scans make of each complex number first, and what they refuse.

import { type PixelFunction, pixelImage } from '../../engine/index.js';
import type { Checks } from '../../image/checks.js';
import type { DType } from '../../image/dtype.js';
import { type Axis, type Image, shapeOf } from '../../image/image.js';
import { select } from '../../kernel/index.js';
import { complexIn, hasNan } from '../../kernel/math/complex.js';
import { checkComplex } from '../arithmetic/complex.js';

/** The two parts of a number stay together: no line runs through them, and one mask or key serves both. */
export function checkComplexLines(
  check: Checks,
  image: Image,
  axes: readonly Axis[],
  [name, companion]: readonly [name: string, image: Image | undefined],
): void {
  checkComplex(check, 'image', image);
  if (axes.includes('channel')) throw check.invalid('axis', "'x', 'y' or 'batch' for a complex image", 'channel');
  if (companion) check.image(name, companion, { channels: [1] });
}

const replacingNan: PixelFunction = {
  name: 'replaceNan',
  compute({ at, inputs: [image], numberList }) {
    const isLost = hasNan(complexIn(image.at(at.withChannels([0, 1]))));
    return select(at.spread(isLost), at.pick(numberList('replacement', image.dtype)), image.at(at));
  },
};

/** Replaces the whole number where either part is NaN. */
export function replaceComplexNan<T extends DType>(image: Image<T>, replacement: readonly number[]): Image<T> {
  return pixelImage(replacingNan, { shape: image, inputs: [image], numbers: { replacement } });
}

const testing: PixelFunction = {
  name: 'nonZero',
  compute({ at, inputs: [image], number }) {
    const [real, imaginary] = image.pixel(at);
    return select(real.ne(0).or(imaginary.ne(0)), number('truth', 'u8'), 0);
  },
};

/** One channel: `truth` where either part is not 0. */
export function complexNonZero(image: Image, truth: number): Image<'u8'> {
  const shape = { ...shapeOf(image), dtype: 'u8', channels: 1 } as const;
  return pixelImage(testing, { shape, inputs: [image], numbers: { truth } });
}

// What a reduction makes of each element first. These are pixel functions, so they run inside its first pass.

import { type PixelFunction, pixelImage } from '../../engine/index.js';
import { type DType, isFloat } from '../../image/dtype.js';
import { type Image, shapeOf } from '../../image/image.js';
import { select } from '../../kernel/index.js';

const replacingNan: PixelFunction = {
  name: 'replaceNan',
  compute({ at, inputs: [image], number }) {
    const value = image.at(at);
    return select(value.isNan(), number('replacement', image.dtype), value);
  },
};

export function replaceNan<T extends DType>(image: Image<T>, replacement: number | undefined): Image<T> {
  if (replacement === undefined || !isFloat(image.dtype)) return image;
  return pixelImage(replacingNan, { shape: image, inputs: [image], numbers: { replacement } });
}

const testing: PixelFunction = {
  name: 'nonZero',
  compute: ({ at, inputs: [image], number }) => select(image.at(at).ne(0), number('truth', 'u8'), 0),
};

/** `truth` where the image is not 0, NaN included. The image is broadcast to `shape`. */
export function nonZero(image: Image, truth: number, shape = shapeOf(image)): Image<'u8'> {
  return pixelImage(testing, { shape: { ...shape, dtype: 'u8' }, inputs: [image], numbers: { truth } });
}

const masking: PixelFunction = {
  name: 'mask',
  compute({ at, inputs: [image, mask], numberList }) {
    const outside = numberList('outside', image.dtype);
    return select(mask.at(at).ne(0), image.at(at), outside.length === 1 ? outside[0] : at.pick(outside));
  },
};

/** `outside` has one number, or the two parts of a complex one. */
export function applyMask<T extends DType>(
  image: Image<T>,
  mask: Image | undefined,
  outside: readonly number[],
): Image<T> {
  return mask ? pixelImage(masking, { shape: image, inputs: [image, mask], numbers: { outside } }) : image;
}

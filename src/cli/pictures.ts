// Images as the commands show them.

import { isFloat, rangeOf } from '../image/dtype.js';
import type { Image } from '../image/image.js';
import { convert } from '../ops/arithmetic/products.js';
import { add } from '../ops/arithmetic/sums.js';
import { toRgb } from '../ops/color/rgb.js';
import { pad } from '../ops/layout/crop.js';

export function asRgbBytes(image: Image): Image<'u8'> {
  const white = isFloat(image.dtype) ? 1 : rangeOf(image.dtype).max;
  return convert(toRgb(image), 'u8', { scale: 255 / white });
}

/** The two have one dtype and channel count. Below the shorter is black. */
export function sideBySide(left: Image, right: Image): Image {
  const height = Math.max(left.height, right.height);
  return add(
    pad(left, { right: right.width, bottom: height - left.height }),
    pad(right, { left: left.width, bottom: height - right.height }),
  );
}

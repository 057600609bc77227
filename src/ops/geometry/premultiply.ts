// Colours weighted by alpha and back, so that blending gives transparent pixels no say. Alpha is the last channel.

import { type PixelFunction, pixelImage } from '../../engine/index.js';
import { type DType, isFloat } from '../../image/dtype.js';
import { type Image, shapeOf } from '../../image/image.js';
import { select, type Value } from '../../kernel/index.js';
import { precisionOf } from './weights.js';

/** Alpha is not brought to the range 0 to 1: its scale cancels in the division. */
const weighted: PixelFunction = {
  name: 'premultiply',
  compute({ at, inputs: [image], result: { dtype } }) {
    const pixel = image.pixel(at).map((value) => value.to(dtype));
    const alpha = pixel[pixel.length - 1];
    // A transparent pixel may hold NaN.
    const weigh = (color: Value): Value =>
      isFloat(image.dtype) ? select(alpha.eq(0), 0, color.mul(alpha)) : color.mul(alpha);
    return at.pick([...pixel.slice(0, -1).map(weigh), alpha]);
  },
};

const unweighted: PixelFunction = {
  name: 'unpremultiply',
  compute({ at, inputs: [image], result: { dtype } }) {
    const pixel = image.pixel(at);
    const alpha = pixel[pixel.length - 1];
    const colors = pixel.slice(0, -1).map((color) => select(alpha.le(0), 0, color.div(alpha)));
    return at.pick([...colors, alpha]).saturateTo(dtype);
  },
};

/** In a dtype that holds the products, and is blended in the same precision as the image's own. */
export function premultiplied(image: Image): Image {
  const dtype = image.dtype === 'u8' ? 'u16' : precisionOf(image.dtype);
  return pixelImage(weighted, { shape: { ...shapeOf(image), dtype }, inputs: [image] });
}

/** `blended` is of floats. */
export function unpremultiplied<T extends DType>(blended: Image, dtype: T): Image<T> {
  return pixelImage(unweighted, { shape: { ...shapeOf(blended), dtype }, inputs: [blended] });
}

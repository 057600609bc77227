import type { Area } from '../../engine/index.js';
import { stencilImage } from '../../engine/index.js';
import { Checks } from '../../image/checks.js';
import type { DType } from '../../image/dtype.js';
import type { Image } from '../../image/image.js';
import { checkElement, type MorphologyOptions, reflected } from './element.js';
import { type Extreme, extremeFilter } from './extreme.js';

/** The largest value of each channel under the element. Pixels outside the image are ignored, and so is NaN. */
export function dilate<T extends DType>(image: Image<T>, options?: MorphologyOptions): Image<T> {
  return extremeOf(image, 'max', checked('dilate', image, options));
}

/** The smallest value of each channel under the element. Pixels outside the image are ignored, and so is NaN. */
export function erode<T extends DType>(image: Image<T>, options?: MorphologyOptions): Image<T> {
  return extremeOf(image, 'min', checked('erode', image, options));
}

/** Removes bright details that the element does not fit into: `erode`, then `dilate` with the element reflected. */
export function morphOpen<T extends DType>(image: Image<T>, options?: MorphologyOptions): Image<T> {
  const element = checked('morphOpen', image, options);
  return extremeOf(extremeOf(image, 'min', element), 'max', reflected(element));
}

/** Fills dark details that the element does not fit into: `dilate`, then `erode` with the element reflected. */
export function morphClose<T extends DType>(image: Image<T>, options?: MorphologyOptions): Image<T> {
  const element = checked('morphClose', image, options);
  return extremeOf(extremeOf(image, 'max', element), 'min', reflected(element));
}

function checked(caller: string, image: Image, options: MorphologyOptions | undefined): Area[] {
  const check = new Checks(caller);
  return checkElement(check, check.image('image', image), options);
}

function extremeOf<T extends DType>(image: Image<T>, extreme: Extreme, element: readonly Area[]): Image<T> {
  return stencilImage(extremeFilter, { shape: image, input: image, settings: { extreme, element } });
}

import { Checks } from '../../image/checks.js';
import type { DType } from '../../image/dtype.js';
import type { Image } from '../../image/image.js';
import { crop } from '../layout/crop.js';

/** How one picture holds two views. */
export type StereoLayout = 'side-by-side' | 'top-bottom';

/** Options of `splitStereo`. */
export interface SplitStereoOptions {
  /** `side-by-side` by default. In `top-bottom`, the left view is on top. */
  readonly layout?: StereoLayout;
}

/** The two halves of a stereo camera's picture. Nothing is copied: each is a crop. */
export function splitStereo<T extends DType>(
  image: Image<T>,
  options?: SplitStereoOptions,
): { left: Image<T>; right: Image<T> } {
  const check = new Checks('splitStereo');
  check.image('image', image);
  const { layout = 'side-by-side' } = check.options(options, ['layout']);
  const isBeside = check.choice('layout', layout, ['side-by-side', 'top-bottom']) === 'side-by-side';
  const [axis, length] = isBeside ? (['x', 'width'] as const) : (['y', 'height'] as const);
  const half = image[length] / 2;
  // Either view could own the spare column, and a wrong guess would shift every disparity.
  if (!Number.isInteger(half)) throw check.invalid(`a ${layout} picture`, `of even ${length}`, image, 'SHAPE_MISMATCH');
  return { left: crop(image, { [length]: half }), right: crop(image, { [axis]: half }) };
}

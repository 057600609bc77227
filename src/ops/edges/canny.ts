// Canny's edges: each pixel's gradient, the ridges of its magnitude, and those of them that reach a strong pixel.

import { Checks } from '../../image/checks.js';
import type { DType } from '../../image/dtype.js';
import { type Image, type ImageAmong, shapeOf } from '../../image/image.js';
import { storedLevel } from './gradients.js';
import { hysteresis } from './hysteresis.js';
import { ridgesOf } from './ridges.js';

/** Options of `canny`. Both levels are magnitudes of the unscaled 3×3 Sobel gradient, as in OpenCV. */
export interface CannyOptions {
  /** A pixel above this is an edge if it is connected to one above `high`. */
  readonly low: number;
  readonly high: number;
  /** Takes the magnitude as √(x² + y²), not |x| + |y|. */
  readonly l2?: boolean;
}

/**
 * Finds thin, connected edges in a u8 image, and gives a mask of 0 and 255 that equals OpenCV's with a 3×3 aperture. It does
 * not blur first. In a colour image each pixel takes the channel with the strongest gradient, and alpha is ignored.
 */
export function canny<T extends DType>(image: ImageAmong<T, 'u8'>, options: CannyOptions): Image<'u8'> {
  const check = new Checks('canny');
  check.image('image', image, { dtypes: ['u8'], channels: [1, 2, 3, 4] });
  const given = check.options(options, ['low', 'high', 'l2']);
  const low = check.number('low', given.low, { min: 0 });
  const high = check.number('high', given.high, { min: low });
  const dtype = check.boolean('l2', given.l2 ?? false) ? 'i32' : 'i16';
  check.withinLimit({ ...shapeOf(image), dtype, channels: 1 });
  return hysteresis(ridgesOf(image, dtype, { low: storedLevel(low, dtype), high: storedLevel(high, dtype) }));
}

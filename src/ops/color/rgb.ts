// Conversions that only move channels. One channel is grey, two are grey and alpha, three RGB and four RGBA.

import { Checks } from '../../image/checks.js';
import type { DType } from '../../image/dtype.js';
import { type Image, shapeOf } from '../../image/image.js';
import { pickChannels } from '../layout/pick-channels.js';

/** Options of the colour conversions. */
export interface ColorOptions {
  /** The order of the input's three colours; `rgb` by default. Alpha comes last in both. */
  readonly from?: 'rgb' | 'bgr';
}

/** Gives the channels that hold red, green and blue. */
export function checkColor(check: Checks, image: Image, given: ColorOptions | undefined): number[] {
  check.image('image', image, { channels: [1, 2, 3, 4] });
  const order = check.choice('from', check.options(given, ['from']).from ?? 'rgb', ['rgb', 'bgr']);
  if (image.channels < 3) return [0, 0, 0];
  return order === 'rgb' ? [0, 1, 2] : [2, 1, 0];
}

/** Three channels from grey, grey and alpha, RGB or RGBA. Alpha is dropped. */
export function toRgb<T extends DType>(image: Image<T>, options?: ColorOptions): Image<T> {
  const check = new Checks('toRgb');
  const colors = checkColor(check, image, options);
  check.withinLimit({ ...shapeOf(image), channels: 3 });
  return pickChannels(image, colors);
}

/** Four channels from grey, grey and alpha, RGB or RGBA. A missing alpha is the dtype's largest value, or 1 for floats. */
export function toRgba<T extends DType>(image: Image<T>, options?: ColorOptions): Image<T> {
  const check = new Checks('toRgba');
  const colors = checkColor(check, image, options);
  check.withinLimit({ ...shapeOf(image), channels: 4 });
  return pickChannels(image, [...colors, image.channels % 2 === 0 ? image.channels - 1 : 'opaque']);
}

import type { Outside } from '../../engine/index.js';
import type { DType } from '../../image/dtype.js';
import type { Image } from '../../image/image.js';
import { mergeChannels, splitChannels } from '../layout/channels.js';

/** A stencil fills its border with one number, so with a colour each channel is filtered alone. */
export function withFill<T extends DType, R extends DType>(
  image: Image<T>,
  fill: Outside['fill'],
  filter: (input: Image<T>, fill: number) => Image<R>,
): Image<R> {
  if (fill.length === 1) return filter(image, fill[0]);
  return mergeChannels(splitChannels(image).map((channel, at) => filter(channel, fill[at])));
}

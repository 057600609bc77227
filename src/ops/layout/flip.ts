import { MAX_UNROLLED_CHANNELS, type PixelFunction, pixelImage } from '../../engine/index.js';
import { Checks } from '../../image/checks.js';
import type { DType } from '../../image/dtype.js';
import { AXES, type Axis, type Image } from '../../image/image.js';
import { times } from '../../image/integers.js';
import { lengthAlong, moveAlong } from './axes.js';
import { pickChannels } from './pick-channels.js';

const flipped: PixelFunction<Axis> = {
  name: 'flip',
  compute: ({ at, inputs: [image], variant: axis }) =>
    image.at(moveAlong(at, axis, (index) => lengthAlong(image, axis).sub(1).sub(index))),
};

/** Reverses an axis: `x` swaps left and right, `y` top and bottom, and `channel` turns RGB into BGR. */
export function flip<T extends DType>(image: Image<T>, axis: Axis): Image<T> {
  const check = new Checks('flip');
  const { channels } = check.image('image', image);
  if (check.choice('axis', axis, AXES) === 'channel' && channels <= MAX_UNROLLED_CHANNELS) {
    return pickChannels(image, times(channels, (channel) => channel).reverse());
  }
  return pixelImage(flipped, { shape: image, inputs: [image], variant: axis });
}

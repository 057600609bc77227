// Joining and splitting along the channels.

import { MAX_PIXEL_INPUTS, MAX_UNROLLED_CHANNELS, type PixelFunction, pixelImage } from '../../engine/index.js';
import { Checks } from '../../image/checks.js';
import type { DType } from '../../image/dtype.js';
import { type Image, shapeOf } from '../../image/image.js';
import { times } from '../../image/integers.js';
import { clamp, select } from '../../kernel/index.js';
import { channelValue, moveAlong } from './axes.js';
import { stack } from './batches.js';
import { checkJoin, checkSplit } from './join.js';
import { assembleChannels, pickChannels } from './pick-channels.js';

const oneOfMany: PixelFunction = {
  name: 'splitChannels',
  compute: ({ at, inputs: [image], number }) => image.at(at.withChannels([number('channel', 'i32')])),
};

/**
 * A one-channel image for each channel. Types do not know their number, so the first four are typed as present, for
 * `const [r, g, b] =` under `noUncheckedIndexedAccess`.
 */
export function splitChannels<T extends DType>(
  image: Image<T>,
): [Image<T>, Image<T>, Image<T>, Image<T>, ...Image<T>[]];
export function splitChannels(image: Image): Image[] {
  const count = checkSplit(new Checks('splitChannels'), image, 'channels');
  if (count <= MAX_UNROLLED_CHANNELS) return times(count, (channel) => pickChannels(image, [channel]));
  const shape = { ...shapeOf(image), channels: 1 };
  return times(count, (channel) => pixelImage(oneOfMany, { shape, inputs: [image], numbers: { channel } }));
}

/** The variant is the first channel that each input fills. An element reads every input, and keeps one. */
const concatenated: PixelFunction<readonly number[]> = {
  name: 'mergeChannels',
  cost: (starts) => 4 * starts.length,
  compute({ at, inputs, variant: starts }) {
    const values = inputs.map((image, index) =>
      image.at(moveAlong(at, 'channel', (channel) => clamp(channel.sub(starts[index]), 0, image.channels - 1))),
    );
    return values.reduce((found, value, index) => select(at.channelIndex().ge(starts[index]), value, found));
  },
};

/** Reads a stack of planes, where an element costs one load however many there are. */
const interleaved: PixelFunction = {
  name: 'mergeChannels',
  reads: 'many',
  compute: ({ at, inputs: [planes], result }) =>
    at.join((channel) => {
      const batch = channelValue(channel).mul(result.batch).add(at.batch);
      return planes.at(at.move({ batch }).withChannels([0]));
    }),
};

/** Joins images of one size and dtype, channel after channel. Each may have several channels itself. */
export function mergeChannels<T extends DType>(images: readonly Image<T>[]): Image<T> {
  const { shape, starts } = checkJoin(new Checks('mergeChannels'), images, 'channels');
  if (images.length === 1) return images[0];
  if (shape.channels <= MAX_UNROLLED_CHANNELS) {
    const origins = images.flatMap(({ channels }, input) => times(channels, (channel) => ({ input, channel })));
    return assembleChannels(images, origins);
  }
  if (images.length <= MAX_PIXEL_INPUTS) return pixelImage(concatenated, { shape, inputs: images, variant: starts });
  return pixelImage(interleaved, { shape, inputs: [stack(images.flatMap((image) => splitChannels(image)))] });
}

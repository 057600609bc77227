// Images of a few channels, each taken from some channel of an input. In a kernel this is only a shuffle.

import { type PixelFunction, pixelImage } from '../../engine/index.js';
import { whiteOf } from '../../image/color.js';
import type { DType } from '../../image/dtype.js';
import { type Image, shapeOf } from '../../image/image.js';
import { constant, deinterleave, type Value } from '../../kernel/index.js';

/** `opaque` is an alpha of the dtype's largest value, or 1 for floats. */
type Origin = { readonly input: number; readonly channel: number } | 'opaque';

const assembled: PixelFunction<readonly Origin[]> = {
  name: 'channels',
  compute({ at, inputs, result: { dtype }, variant: origins }) {
    const { channels } = at;
    const wanted = channels.every((channel) => typeof channel === 'number')
      ? channels.map((channel) => origins[channel])
      : origins;
    // One read of each input, in its own order, stays one load.
    const readFrom = (input: number): Value[] => {
      const used = wanted.flatMap((origin) => (origin !== 'opaque' && origin.input === input ? origin.channel : []));
      const order = [...new Set(used)].sort((a, b) => a - b);
      const values = order.length > 0 ? deinterleave(inputs[input].at(at.withChannels(order)), order.length) : [];
      const byChannel: Value[] = [];
      for (const [index, channel] of order.entries()) byChannel[channel] = values[index];
      return byChannel;
    };
    const read = inputs.map((_, input) => readFrom(input));
    const opaque = constant(whiteOf(dtype), dtype);
    return at.pick(origins.map((origin) => (origin === 'opaque' ? opaque : read[origin.input][origin.channel])));
  },
};

/** Each list of origins compiles a kernel. The images have one size and dtype. */
export function assembleChannels<T extends DType>(images: readonly Image<T>[], origins: readonly Origin[]): Image<T> {
  const shape = { ...shapeOf(images[0]), channels: origins.length };
  return pixelImage(assembled, { shape, inputs: images, variant: origins });
}

export function pickChannels<T extends DType>(image: Image<T>, channels: readonly (number | 'opaque')[]): Image<T> {
  if (channels.length === image.channels && channels.every((channel, index) => channel === index)) return image;
  return assembleChannels(
    [image],
    channels.map((channel) => (channel === 'opaque' ? channel : { input: 0, channel })),
  );
}

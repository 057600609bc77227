// Grey levels: the scale on which the matcher judges edges and noise. A u8 image has 256. Cameras put 10 to 16 bits in a
// u16, often on an offset, so there the span that each image uses is divided into 256.

import { type Input, type PixelFunction, type Position, pixelImage } from '../../../engine/index.js';
import { type Image, shapeOf } from '../../../image/image.js';
import { constant, max, type Value } from '../../../kernel/index.js';
import { spanOf, WHITE } from './span.js';

const LEVELS = 256;

/** Fine levels have this many bits of fraction. */
export const FINE_BITS = 10;

/** Channel 0 is the middle of the span, and channel 1 the fine levels in one of the image's units. */
const scaleOfSpan: PixelFunction = {
  name: 'levels',
  compute({ at, inputs: [span] }) {
    const [low, headroom] = span.pixel(at).map((end) => end.to('i32'));
    const high = headroom.neg().add(WHITE);
    return at.pick([low.add(high).shr(1), constant(LEVELS << FINE_BITS, 'i32').div(max(high.sub(low), LEVELS))]);
  },
};

function fineAt(at: Position, [image, scale]: readonly Input[]): Value {
  const [middle, gain] = scale.pixel(at).map((value) => at.spread(value));
  return image.at(at).to('i32').sub(middle).mul(gain);
}

const inFineLevels: PixelFunction = {
  name: 'levels',
  reads: 'same',
  cost: 4,
  compute: ({ at, inputs }) => fineAt(at, inputs),
};

const inLevels: PixelFunction = {
  name: 'levels',
  reads: 'same',
  cost: 7,
  compute: ({ at, inputs }) =>
    fineAt(at, inputs)
      .shr(FINE_BITS)
      .add(LEVELS / 2)
      .saturateTo('u8'),
};

export interface Levels {
  /** The grey image with all its precision: u8 as it is, and u16 as i32 fine levels. */
  readonly exact: Image;
  /** That image, or another from its camera, as u8. */
  toBytes(image: Image): Image;
}

export function levelsOf(gray: Image): Levels {
  if (gray.dtype === 'u8') return { exact: gray, toBytes: (image) => image };
  const span = spanOf(gray);
  const scale = pixelImage(scaleOfSpan, { shape: { ...shapeOf(span), dtype: 'i32' }, inputs: [span] });
  return {
    exact: pixelImage(inFineLevels, { shape: { ...shapeOf(gray), dtype: 'i32' }, inputs: [gray, scale] }),
    toBytes: (image) => pixelImage(inLevels, { shape: { ...shapeOf(image), dtype: 'u8' }, inputs: [image, scale] }),
  };
}

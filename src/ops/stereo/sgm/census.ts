// The census transform: each pixel as the pattern of which neighbours it outshines.

import {
  type Input,
  type Neighbourhood,
  type PixelFunction,
  type Position,
  pixelImage,
} from '../../../engine/index.js';
import { Checks } from '../../../image/checks.js';
import { type Image, shapeOf } from '../../../image/image.js';
import { chunksOf, times } from '../../../image/integers.js';
import { constant, interleave, select, type Value } from '../../../kernel/index.js';
import { toGray } from '../../color/gray.js';

export type Offset = readonly [x: number, y: number];

/** How far the 9×7 window reaches from its centre. */
const REACH = { x: 4, y: 3 };

/** In row order, without the centre. */
function windowOffsets(): Offset[] {
  const columns = 2 * REACH.x + 1;
  const all = times(
    columns * (2 * REACH.y + 1),
    (at): Offset => [(at % columns) - REACH.x, Math.floor(at / columns) - REACH.y],
  );
  return all.filter(([x, y]) => x !== 0 || y !== 0);
}

export const STEREO_INPUT = { dtypes: ['u8', 'u16'], channels: [1, 2, 3, 4] } as const;

/** The pixels up to a distance away along each axis, with the image's edges replicated. */
export function withinReach(x: number, y = x): Neighbourhood {
  return { area: { x: -x, y: -y, width: 2 * x + 1, height: 2 * y + 1 }, rule: 'replicate' };
}

export function grayAt(gray: Input, at: Position, [x, y]: Offset): Value {
  return gray.near(at.withChannels([0]), x, y);
}

/** The last neighbour is bit 0. Bits are gathered a byte at a time, where lanes are narrowest. */
function describe(gray: Input, at: Position, neighbours: readonly Offset[]): Value {
  const centre = grayAt(gray, at, [0, 0]);
  const bytes = chunksOf(neighbours.toReversed(), 8).map((group) =>
    group
      .map((offset, bit) => select(centre.gt(grayAt(gray, at, offset)), constant(1 << bit, 'u8'), 0))
      .reduce((byte, bit) => byte.or(bit)),
  );
  return interleave(bytes).bitcast('u32');
}

const wholeWindow: PixelFunction = {
  name: 'census',
  reads: /* @__PURE__ */ withinReach(REACH.x, REACH.y),
  cost: 190,
  compute: ({ at, inputs: [gray] }) => at.pick(chunksOf(windowOffsets(), 31).map((half) => describe(gray, at, half))),
};

/**
 * The 9×7 census transform of a grey, RGB or RGBA image of u8 or u16. A bit is 1 where the centre is brighter than the
 * neighbour. Channel 0 holds the 31 neighbours before the centre in row order and channel 1 the 31 after, each with its
 * first in bit 30. Edges are replicated.
 */
export function census(image: Image): Image<'u32'> {
  new Checks('census').image('image', image, STEREO_INPUT);
  return pixelImage(wholeWindow, {
    shape: { ...shapeOf(image), dtype: 'u32', channels: 2 },
    inputs: [toGray(image)],
  });
}

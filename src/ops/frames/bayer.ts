// From a sensor's mosaic to RGB: each missing colour is the mean of its nearest samples.

import { type PixelFunction, pixelImage } from '../../engine/index.js';
import { type Image, shapeOf } from '../../image/image.js';
import { constant, lanePattern, select, type Value } from '../../kernel/index.js';
import type { BayerPacking } from './formats.js';

/** Two samples: their mean, rounded up, and in bit 0 whether it was. */
interface Couple {
  readonly mean: Value;
  readonly odd: Value;
}

function coupleOf(a: Value, b: Value): Couple {
  return { mean: a.average(b), odd: a.xor(b) };
}

/** Exactly `(sum + 2) >> 2` without leaving bytes: a mean of means is one too high where both steps rounded. */
function meanOfFour(a: Couple, b: Couple): Value {
  return a.mean.average(b.mean).subInRange(a.odd.or(b.odd).and(a.mean.xor(b.mean)).and(1));
}

/** Whether each pixel's coordinate has the parity of `red`. Along a row, it is found in bytes from one scalar. */
function isInLineWith(red: Value, coordinate: Value, pixels: number): Value {
  const { base, offsets } = lanePattern(coordinate) ?? { base: coordinate, offsets: [0] };
  const parities = constant(
    offsets.map((offset) => offset & 1),
    'u8',
  );
  return base.xor(red).and(1).fitTo('u8').splat(pixels).eq(parities);
}

const demosaiced: PixelFunction = {
  name: 'fromFrame',
  // A mirror keeps the pattern's parity.
  reads: { area: { x: -1, y: -1, width: 3, height: 3 }, rule: 'mirror' },
  cost: 16,
  compute({ at, inputs: [mosaic], number }) {
    const near = (dx: number, dy: number): Value => mosaic.near(at.withChannels([0]), dx, dy);
    const [above, beside, below] = [-1, 0, 1].map((dy) => coupleOf(near(-1, dy), near(1, dy)));
    const upright = coupleOf(near(0, -1), near(0, 1));
    const [own, cross, corners] = [near(0, 0), meanOfFour(beside, upright), meanOfFour(above, below)];
    const inRedColumn = isInLineWith(number('redX', 'i32'), at.x, at.pixels);
    const inRedRow = isInLineWith(number('redY', 'i32'), at.y, at.pixels);
    const bySite = (red: Value, besideRed: Value, besideBlue: Value, blue: Value): Value =>
      select(inRedRow, select(inRedColumn, red, besideRed), select(inRedColumn, besideBlue, blue));
    return at.pick([
      bySite(own, beside.mean, upright.mean, corners),
      bySite(cross, own, own, cross),
      bySite(corners, upright.mean, beside.mean, own),
    ]);
  },
};

export function demosaic(mosaic: Image, { redX, redY }: BayerPacking): Image<'u8'> {
  const shape = { ...shapeOf(mosaic), dtype: 'u8', channels: 3 } as const;
  return pixelImage(demosaiced, { shape, inputs: [mosaic], numbers: { redX, redY } });
}

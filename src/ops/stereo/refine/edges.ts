// Moves a dense map's edges onto the left image's, by weighted medians among pixels of similar colour.

import { type PixelContext, type PixelFunction, pixelImage } from '../../../engine/index.js';
import type { Image } from '../../../image/image.js';
import { times } from '../../../image/integers.js';
import { branch, constant, max, select, type Value } from '../../../kernel/index.js';
import { withinReach } from '../sgm/census.js';
import { UNKNOWN } from '../sgm/path-cost.js';
import type { DisparityMap } from './maps.js';
import { weightedQuantile } from './quantile.js';

/**
 * Each pass takes 3×3 taps this far apart, so that few taps reach far. The first changes only what was filled. Between
 * samples, the same reach takes fewer passes.
 */
const SPACINGS = { pixels: [12, 6, 3, 1], samples: [6, 3, 1] };

/** A tap weighs this, less its spacing and its largest difference from the centre's colour. */
const FULL_WEIGHT = 40;
const CENTRE_WEIGHT = 32;

/** In 32nds of the weight. Just under half favours the background, into which the census window spreads near objects. */
const QUANTILE = 15;

type Pass = { readonly spacing: number };

function medianAround({ at, inputs: [map, guide], variant: { spacing } }: PixelContext<Pass>): Value {
  const colorAt = (x: number, y: number): Value[] =>
    times(guide.channels, (channel) => guide.near(at.withChannels([channel]), x, y));
  const centre = colorAt(0, 0);
  const weightAt = (x: number, y: number): Value => {
    if (x === 0 && y === 0) return constant(CENTRE_WEIGHT, 'u16');
    const differences = colorAt(x, y).map((value, channel) => value.absDiff(centre[channel]));
    return constant(FULL_WEIGHT - spacing, 'u8')
      .subSat(max(...differences))
      .to('u16');
  };
  const steps = [-spacing, 0, spacing];
  const taps = steps.flatMap((y) =>
    steps.map((x) => ({ value: map.near(at, x, y).to('i16'), weight: weightAt(x, y) })),
  );
  return weightedQuantile(taps, (total) => total.mul(QUANTILE).shr(5)).to('u16');
}

const everywhere: PixelFunction<Pass> = {
  name: 'stereoMatch',
  reads: ({ spacing }) => withinReach(spacing),
  cost: 280,
  compute: medianAround,
};

const inHoles: PixelFunction<Pass> = {
  name: 'stereoMatch',
  reads: ({ spacing }, input) => (input < 2 ? withinReach(spacing) : 'same'),
  cost: 280,
  compute(context) {
    const { at, inputs } = context;
    const [own, wasHole] = [inputs[0].near(at, 0, 0), inputs[2].at(at).eq(UNKNOWN)];
    return branch(
      wasHole.any(),
      () => select(wasHole, medianAround(context), own),
      () => own,
    );
  },
};

/** `holed` is the map before it was filled, and `guide` the left image's grey or colour, as u8. */
export function refineEdges(dense: DisparityMap, holed: DisparityMap, guide: Image, stride: number): DisparityMap {
  const [widest, ...others] = SPACINGS[stride > 1 ? 'samples' : 'pixels'];
  return others.reduce(
    (previous, spacing) => pixelImage(everywhere, { shape: dense, inputs: [previous, guide], variant: { spacing } }),
    pixelImage(inHoles, { shape: dense, inputs: [dense, guide, holed], variant: { spacing: widest } }),
  );
}

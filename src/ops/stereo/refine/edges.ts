// Moves a dense map's edges onto the left image's, by weighted medians among pixels of similar colour.

import { type PixelFunction, pixelImage } from '../../../engine/index.js';
import type { Image } from '../../../image/image.js';
import { times } from '../../../image/integers.js';
import { constant, max, min, select, type Value } from '../../../kernel/index.js';
import { withinReach } from '../sgm/census.js';
import { UNKNOWN } from '../sgm/path-cost.js';
import type { DisparityMap } from './maps.js';

/** Each pass takes 3×3 taps this far apart. Together they reach as far as a 21×21 window, at a sixteenth of the taps. */
const SPACINGS = [6, 3, 1];

/** A tap weighs this, less its spacing and its largest difference from the centre's colour. */
const FULL_WEIGHT = 32;

/** In 32nds of the weight. Just under half favours the background, into which the census window spreads near objects. */
const QUANTILE = 15;

const weightedMedian: PixelFunction<{ spacing: number }> = {
  name: 'stereoMatch',
  reads: ({ spacing }) => withinReach(spacing),
  cost: 280,
  compute({ at, inputs: [map, guide], variant: { spacing } }) {
    const colorAt = (x: number, y: number): Value[] =>
      times(guide.channels, (channel) => guide.near(at.withChannels([channel]), x, y));
    const centre = colorAt(0, 0);
    const weightAt = (x: number, y: number): Value => {
      if (x === 0 && y === 0) return constant(FULL_WEIGHT, 'u16');
      const differences = colorAt(x, y).map((value, channel) => value.absDiff(centre[channel]));
      return constant(FULL_WEIGHT - spacing, 'u8')
        .subSat(max(...differences))
        .to('u16');
    };
    const steps = [-spacing, 0, spacing];
    // Signed lanes compare in one instruction, and a dense map's values fit them.
    const taps = steps.flatMap((y) =>
      steps.map((x) => ({ value: map.near(at, x, y).to('i16'), weight: weightAt(x, y) })),
    );
    const sum = (weights: Value[]): Value => weights.reduce((total, weight) => total.addInRange(weight));
    const needed = sum(taps.map(({ weight }) => weight))
      .mul(QUANTILE)
      .shr(5);
    const candidates = taps.map(({ value }) => {
      const weightUpTo = sum(
        taps.map((tap) => (tap.value === value ? tap.weight : select(tap.value.le(value), tap.weight, 0))),
      );
      return select(weightUpTo.to('i16').gt(needed.to('i16')), value.to('u16'), UNKNOWN);
    });
    return min(...candidates);
  },
};

/** `guide` is the left image's grey or colour, as u8. */
export function refineEdges(map: DisparityMap, guide: Image): DisparityMap {
  return SPACINGS.reduce(
    (previous, spacing) => pixelImage(weightedMedian, { shape: map, inputs: [previous, guide], variant: { spacing } }),
    map,
  );
}

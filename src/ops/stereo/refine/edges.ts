// Moves a dense map's edges onto the left image's, by weighted medians among pixels of similar colour.

import { type PixelFunction, pixelImage } from '../../../engine/index.js';
import type { Image } from '../../../image/image.js';
import { constant, max, min, select, type Value } from '../../../kernel/index.js';
import { pad } from '../../layout/crop.js';
import { UNKNOWN } from '../sgm/path-cost.js';
import type { DisparityMap } from './maps.js';

/** Each pass takes 3×3 taps this far apart. Together they reach as far as a 21×21 window, at a sixteenth of the taps. */
const SPACINGS = [6, 3, 1];

const MARGIN = Math.max(...SPACINGS);

/** A tap weighs this, less its spacing and its largest difference from the centre's colour. */
const FULL_WEIGHT = 32;

/** In 32nds of the weight. Just under half favours the background, into which the census window spreads near objects. */
const QUANTILE = 15;

function padBy(image: Image, margin: number): Image {
  return pad(image, { left: margin, right: margin, top: margin, bottom: margin, border: 'replicate' });
}

const weightedMedian: PixelFunction<{ spacing: number }> = {
  name: 'stereoMatch',
  reads: 'many',
  cost: 280,
  compute({ at, inputs: [map, ...planes], variant: { spacing } }) {
    const offset = (x: number, y: number, margin: number) =>
      at.move({ x: at.x.add(margin + x), y: at.y.add(margin + y) });
    const weightAt = (x: number, y: number): Value => {
      if (x === 0 && y === 0) return constant(FULL_WEIGHT, 'u16');
      const differences = planes.map((plane) => plane.at(offset(x, y, MARGIN)).absDiff(plane.at(offset(0, 0, MARGIN))));
      return constant(FULL_WEIGHT - spacing, 'u8')
        .subSat(max(...differences))
        .to('u16');
    };
    const steps = [-spacing, 0, spacing];
    // Signed lanes compare in one instruction, and a dense map's values fit them.
    const taps = steps.flatMap((y) =>
      steps.map((x) => ({ value: map.at(offset(x, y, spacing)).to('i16'), weight: weightAt(x, y) })),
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

/** `planes` are the left image's colour channels, as u8. */
export function refineEdges(map: DisparityMap, planes: readonly Image[]): DisparityMap {
  const guides = planes.map((plane) => padBy(plane, MARGIN));
  return SPACINGS.reduce(
    (previous, spacing) =>
      pixelImage(weightedMedian, { shape: map, inputs: [padBy(previous, spacing), ...guides], variant: { spacing } }),
    map,
  );
}

// Tempers the network's choices where it is unsure.

import { type PixelFunction, pixelImage } from '../../../engine/index.js';
import { type Image, shapeOf } from '../../../image/image.js';
import { min, select } from '../../../kernel/index.js';
import { median3x3 } from '../../filter/median.js';
import type { DisparityMap } from '../refine/maps.js';
import { SUBPIXELS } from '../sgm/path-cost.js';
import { fieldsOf, type Surface } from './inputs/surface.js';
import { CHANCES, type Choices, oddsOf } from './refiner.js';

/**
 * The network readily takes glass and dark panels for holes, and a false hole hides an obstacle. So to put a pixel this
 * far behind the standard map, it must be this sure.
 */
const FAR_BEHIND = 3 * SUBPIXELS;
const SURE_OF_HOLE = 0.7;

const cautious: PixelFunction = {
  name: 'neuralStereoMatch',
  reads: 'same',
  compute({ at, inputs: [choices, surface] }) {
    const [value, odds] = choices.pixel(at);
    const standard = fieldsOf(surface.pixel(at)[0]).value.fitTo('u16');
    return select(
      standard
        .subSat(value)
        .gt(FAR_BEHIND)
        .and(odds.lt(oddsOf(SURE_OF_HOLE))),
      standard,
      value,
    );
  },
};

/** A value that is not the network's own can be right only if that is wrong. */
const oddsOfSettled: PixelFunction = {
  name: 'neuralStereoMatch',
  reads: 'same',
  compute({ at, inputs: [choices, map] }) {
    const [value, odds] = choices.pixel(at);
    return select(map.at(at).absDiff(value).le(SUBPIXELS), odds, min(odds, odds.xor(CHANCES.length - 1)));
  },
};

/** The odds are indices into `CHANCES`. */
export function settle(choices: Choices, surface: Surface): { map: DisparityMap; odds: Image<'u16'> } {
  const shape = { ...shapeOf(choices), channels: 1 };
  const map = median3x3(pixelImage(cautious, { shape, inputs: [choices, surface] }));
  return { map, odds: pixelImage(oddsOfSettled, { shape, inputs: [choices, map] }) };
}

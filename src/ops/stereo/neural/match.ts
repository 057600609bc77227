// neuralStereoMatch: from the refiner's choices to the maps that a caller gets.

import { type PixelFunction, pixelImage, tableImage } from '../../../engine/index.js';
import { Checks } from '../../../image/checks.js';
import { type Image, shapeOf } from '../../../image/image.js';
import { constant, select } from '../../../kernel/index.js';
import type { StereoMaps } from '../match.js';
import { applyMask, toDisparities } from '../refine/maps.js';
import { STEREO_INPUT } from '../sgm/census.js';
import { UNKNOWN } from '../sgm/path-cost.js';
import { refinerInputsOf } from './inputs/index.js';
import { checkNeuralOptions, type NeuralStereoOptions } from './options.js';
import { CHANCES, oddsOf, refine } from './refiner.js';
import { settle } from './settle.js';

const keptIfLikely: PixelFunction = {
  name: 'neuralStereoMatch',
  reads: 'same',
  compute: ({ at, inputs: [map, odds], number }) =>
    select(odds.at(at).lt(number('leastOdds', 'u16')), UNKNOWN, map.at(at)),
};

const asChance: PixelFunction = {
  name: 'neuralStereoMatch',
  reads: ['same', 'same', 'many'],
  compute({ at, inputs: [map, odds, chances] }) {
    const zero = constant(0, 'i32');
    const chance = chances.at(at.move({ x: odds.at(at).to('i32'), y: zero, batch: zero }));
    return select(map.at(at).eq(UNKNOWN), 0, chance);
  },
};

/**
 * `stereoMatch` with `fill`, refined by a small network. The map is dense, but for `mask` and `minConfidence`, and the
 * confidence estimates the chance that a disparity is within a pixel of the truth. Every device gives the same maps.
 */
export function neuralStereoMatch(left: Image, right: Image, options?: NeuralStereoOptions): StereoMaps {
  const check = new Checks('neuralStereoMatch');
  check.image('left', left, STEREO_INPUT);
  check.image('right', right, STEREO_INPUT);
  check.sameSize('right', right, 'left', left);
  const checked = checkNeuralOptions(check, options, left);

  const inputs = refinerInputsOf(left, right, checked);
  const settled = settle(refine(inputs, checked), inputs.surface);
  const [map, odds] = [applyMask(settled.map, checked), settled.odds];
  const numbers = { leastOdds: oddsOf(checked.minConfidence) };
  const kept = pixelImage(keptIfLikely, { shape: map, inputs: [map, odds], numbers });
  const chances = tableImage({ dtype: 'f32', width: CHANCES.length, height: 1, channels: 1, batch: 1 }, CHANCES);
  return {
    disparity: toDisparities(kept, checked.minDisparity),
    confidence: pixelImage(asChance, { shape: { ...shapeOf(map), dtype: 'f32' }, inputs: [map, odds, chances] }),
  };
}

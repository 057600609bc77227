// What the trainer needs of each pixel, from the very kernels that `neuralStereoMatch` runs.

import { defineItemKernel, param, type Routine, routineImage } from '../modules/engine/index.js';
import { Checks } from '../modules/image/checks.js';
import type { Image } from '../modules/image/image.js';
import { concat } from '../modules/kernel/index.js';
import { CANDIDATE_SOURCES, CANDIDATES, candidatesAt } from '../modules/ops/stereo/neural/candidates.js';
import { CLUE_SOURCES, FEATURES, featuresAt } from '../modules/ops/stereo/neural/features.js';
import { refinerInputsOf } from '../modules/ops/stereo/neural/inputs/index.js';
import { checkNeuralOptions } from '../modules/ops/stereo/neural/options.js';
import { imagesOf, PIXELS, placeOf, sourcesOf } from '../modules/ops/stereo/neural/refiner.js';

/** The features, and then the candidates' values as i16, their colour gaps and their trusts. */
export const EXAMPLE_BYTES = FEATURES + 4 * CANDIDATES;

const writeExamples = defineItemKernel({
  name: 'examples',
  parameters: { pixels: PIXELS, sources: CANDIDATE_SOURCES, clues: CLUE_SOURCES, examples: param.output('i8') },
  item(index, { pixels, sources, clues, examples }) {
    const place = placeOf(index, pixels);
    const { values, colorGaps, trusts } = candidatesAt(sources, place);
    const traits = [values.fitTo('i16').bitcast('i8'), colorGaps.fitTo('i8'), trusts.fitTo('i8')];
    examples.store(index.mul(EXAMPLE_BYTES), concat([featuresAt(clues, place, values), ...traits]));
  },
});

const routine: Routine<undefined, { minDisparity: number }> = {
  name: 'examples',
  plan(plan) {
    const [{ width, height, batch }] = plan.inputShapes;
    const args = { ...sourcesOf(plan), pixels: { firstRow: 0, width, height }, examples: plan.output().buffer };
    plan.forEach(writeExamples, undefined, width * height * batch, args, 1500);
  },
};

export function examplesOf(left: Image, right: Image, disparities: number): Image<'i8'> {
  const options = checkNeuralOptions(new Checks('examples'), { disparities }, left);
  const { width, height, batch } = left;
  return routineImage(routine, {
    shape: { dtype: 'i8', width: width * EXAMPLE_BYTES, height, batch, channels: 1 },
    inputs: imagesOf(refinerInputsOf(left, right, options)),
    numbers: { minDisparity: options.minDisparity },
  });
}

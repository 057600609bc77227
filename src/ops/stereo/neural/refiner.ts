// The refiner as one routine: features, the network, and its choice.

import {
  defineItemKernel,
  param,
  type Routine,
  type RoutinePlan,
  routineImage,
  type Seen,
} from '../../../engine/index.js';
import { type Image, shapeOf } from '../../../image/image.js';
import { laneOf, type Value } from '../../../kernel/index.js';
import type { CheckedOptions } from '../options.js';
import { CANDIDATE_SOURCES, CANDIDATES, candidatesAt, type Place } from './candidates.js';
import { choose, OUTPUTS } from './choice.js';
import { CLUE_SOURCES, FEATURES, featuresAt } from './features.js';
import { highestValue, type RefinerInputs } from './inputs/index.js';
import { trainedLayers } from './model.js';
import { planNetwork } from './network/plan.js';
import { INPUT_TENSOR, OUTPUT_TENSOR } from './network/tensor.js';

/** For each pixel and disparity: what matching itself takes. */
const BUDGET_BYTES = { gpu: 9, cpu: 2 };

export const PIXELS = param.group({ firstRow: param.i32, width: param.divisor, height: param.divisor });

export function placeOf(index: Value, { firstRow, width, height }: Seen<typeof PIXELS>): Place & { row: Value } {
  const { quotient: rowInBand, remainder: x } = width.divide(index);
  const row = firstRow.add(rowInBand);
  const y = height.divide(row).remainder;
  return { x, y, row, top: row.sub(y) };
}

const writeFeatures = defineItemKernel({
  name: 'neuralFeatures',
  parameters: { pixels: PIXELS, sources: CANDIDATE_SOURCES, clues: CLUE_SOURCES, features: OUTPUT_TENSOR },
  item(index, { pixels, sources, clues, features }) {
    const place = placeOf(index, pixels);
    features.store(place.row, place.x, featuresAt(clues, place, candidatesAt(sources, place).values));
  },
});

const writeChoices = defineItemKernel({
  name: 'neuralChoice',
  parameters: {
    pixels: PIXELS,
    sources: CANDIDATE_SOURCES,
    features: INPUT_TENSOR,
    outputs: INPUT_TENSOR,
    choices: param.outputImage,
    highest: param.i32,
  },
  item(index, { pixels, sources, features, outputs, choices, highest }) {
    const place = placeOf(index, pixels);
    const { x, row } = place;
    const said = outputs.load(row, x, OUTPUTS.count);
    const value = choose(
      candidatesAt(sources, place),
      features.load(row, x, 4 * CANDIDATES),
      said,
      highest,
      outputs.layout.schedule,
    );
    const odds = laneOf(said, OUTPUTS.confidence).to('i32').add(128);
    choices.elements.as('i32').store(row.mul(choices.rowPixels).add(x), value.or(odds.shl(16)));
  },
});

export function imagesOf({ surface, proposals, leftClues, ownFeatures, rightClues }: RefinerInputs): Image[] {
  return [surface, ...proposals, leftClues, ownFeatures, rightClues];
}

/** The arguments for the images of `imagesOf`. */
export function sourcesOf(plan: RoutinePlan<{ minDisparity: number }>) {
  return {
    sources: { surface: plan.input(0), proposals: [plan.input(1), plan.input(2)] },
    clues: {
      left: plan.input(3),
      own: plan.input(4),
      right: plan.input(5),
      minDisparity: plan.numbers.get('minDisparity'),
    },
  };
}

/** The network gives the log of the odds that its choice is right, in sixteenths. These are from the least byte up. */
export const CHANCES = Float32Array.from({ length: 256 }, (_, at) => 1 / (1 + Math.exp((128 - at) / 16)));

/** The first index into `CHANCES` that reaches a chance. */
export function oddsOf(chance: number): number {
  return CHANCES.filter((each) => each < chance).length;
}

/** Channel 0 is the chosen value, and channel 1 an index into `CHANCES`. */
export type Choices = Image<'u16'>;

const refiner: Routine<{ disparities: number }, { minDisparity: number }> = {
  name: 'neuralStereoMatch',
  plan(plan, settings) {
    const { sources, clues } = sourcesOf(plan);
    const { width, height, batch } = plan.shape;
    const [choices, highest] = [plan.output(), highestValue(settings)];
    planNetwork(plan, {
      layers: trainedLayers(),
      image: plan.shape,
      inputChannels: FEATURES,
      budgetBytes: BUDGET_BYTES[plan.traits.schedule] * width * height * batch * settings.disparities,
      writeInput(features, { firstRow, rows }) {
        const pixels = { firstRow, width, height };
        plan.forEach(writeFeatures, undefined, rows * width, { pixels, sources, clues, features }, 1500);
      },
      readOutput(outputs, features, { firstRow, rows }) {
        const args = { pixels: { firstRow, width, height }, sources, features, outputs, choices, highest };
        plan.forEach(writeChoices, undefined, rows * width, args, 2000);
      },
    });
  },
};

export function refine(inputs: RefinerInputs, { disparities, minDisparity }: CheckedOptions): Choices {
  return routineImage(refiner, {
    shape: { ...shapeOf(inputs.surface), dtype: 'u16' },
    inputs: imagesOf(inputs),
    settings: { disparities },
    numbers: { minDisparity },
  });
}

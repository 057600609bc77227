import { type Routine, routineImage, slowdownOf } from '../../engine/index.js';
import { Checks } from '../../image/checks.js';
import { bytesOf, type DType, isFloat, rangeOf } from '../../image/dtype.js';
import type { Image, Shape } from '../../image/image.js';
import { clampNumber } from '../../image/integers.js';
import { floatDType } from '../arithmetic/dtypes.js';
import { seedsPerItem, shiftSeeds } from './mean-shift-kernel.js';

/** Options of `meanShift`. */
export interface MeanShiftOptions {
  /** The window reaches `floor(1.5 · spatialSigma)` pixels each way, and at least 1. */
  readonly spatialSigma: number;
  /** The greatest distance between similar colours, in the image's own units. */
  readonly colorSigma: number;
  /** The most steps that a pixel takes; 5 by default. */
  readonly iterations?: number;
  /** Whether the channels make one colour, or are filtered each alone. True by default for 3 channels. */
  readonly joint?: boolean;
}

interface Settings {
  readonly radius: number;
  readonly seedChannels: number;
  readonly work: DType;
  /** About how many steps the slowest of neighbouring pixels takes. */
  readonly steps: number;
}

type Limits = Readonly<Record<'squaredSigma' | 'iterations', number>>;

const MAX_ITERATIONS = 1000;

/** Nearly all pixels settle within `many` steps. Two classes keep the count of iterations out of the plan. */
const STEPS = { few: 8, many: 32 };

const MAX_JOINT_CHANNELS = 64;

/** Whole numbers below this, and the sum of any two, are exact in f32. */
const F32_EXACT = 2 ** 23;

/** f32 only where it holds the sums of positions exactly, and of colours too if those are integers. */
function workType({ dtype, width, height }: Shape, radius: number, colorSigma: number, seedChannels: number): DType {
  const count = Math.min(2 * radius + 1, width) * Math.min(2 * radius + 1, height);
  const { min, max } = rangeOf(dtype);
  const difference = isFloat(dtype) ? 0 : Math.min(colorSigma, Math.sqrt(seedChannels) * (max - min));
  const largest = Math.max(count * radius, count * difference, difference ** 2);
  return largest < F32_EXACT ? floatDType([dtype]) : 'f64';
}

const shifting: Routine<Settings, Limits> = {
  name: 'meanShift',
  plan(plan, { radius, seedChannels, work, steps }) {
    const source = plan.input(0);
    const { dtype, height, channels, batch, rowPixels, pitch } = source;
    const variant = { channels, seedChannels, work, lanes: plan.traits.schedule === 'cpu' ? 16 / bytesOf(work) : 1 };
    const itemElements = seedsPerItem(dtype, seedChannels) * seedChannels;
    const args = {
      source,
      target: plan.output(),
      seedsPerPixel: channels / seedChannels,
      locate: { across: rowPixels, down: height },
      radius,
      iterations: plan.numbers.get('iterations'),
      squaredSigma: plan.numbers.get('squaredSigma'),
    };
    const window = Math.min(2 * radius + 1, source.width) * Math.min(2 * radius + 1, height);
    const cost = 8 * itemElements * window * steps * slowdownOf(work, plan.traits);
    plan.forEach(shiftSeeds, variant, (pitch * height * batch) / itemElements, args, cost);
  },
};

/**
 * Smooths an image and keeps its edges. Each pixel moves, step by step, to the mean position and colour of the similar
 * pixels in a square around it, and takes the colour at which it settles.
 */
export function meanShift<T extends DType>(image: Image<T>, options: MeanShiftOptions): Image<T> {
  const check = new Checks('meanShift');
  const { width, height, channels } = check.image('image', image);
  const given = check.options(options, ['spatialSigma', 'colorSigma', 'iterations', 'joint']);
  const spatialSigma = check.number('spatialSigma', given.spatialSigma, { min: 0 });
  const colorSigma = check.number('colorSigma', given.colorSigma, { min: 0 });
  const iterations = check.length('iterations', given.iterations ?? 5);
  if (iterations > MAX_ITERATIONS) {
    throw check.invalid('iterations', `at most ${MAX_ITERATIONS}`, iterations, 'LIMIT_EXCEEDED');
  }
  const seedChannels = check.boolean('joint', given.joint ?? channels === 3) ? channels : 1;
  if (seedChannels > MAX_JOINT_CHANNELS) {
    throw check.invalid('image', `of at most ${MAX_JOINT_CHANNELS} channels for joint: true`, image, 'LIMIT_EXCEEDED');
  }
  const radius = clampNumber(Math.floor(1.5 * spatialSigma), 1, Math.max(width, height));
  return routineImage(shifting, {
    shape: image,
    inputs: [image],
    settings: {
      radius,
      seedChannels,
      work: workType(image, radius, colorSigma, seedChannels),
      steps: iterations > STEPS.few ? STEPS.many : STEPS.few,
    },
    numbers: { iterations, squaredSigma: isFloat(image.dtype) ? colorSigma ** 2 : Math.floor(colorSigma ** 2) },
  });
}

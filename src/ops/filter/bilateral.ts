// The bilateral filter. Weights are computed, not looked up, because Wasm has no gather.

import {
  type Border,
  type BorderRule,
  checkBorder,
  type PixelContext,
  type PixelFunction,
  pixelImage,
} from '../../engine/index.js';
import { Checks } from '../../image/checks.js';
import { type DType, isFloat, saturateNumber } from '../../image/dtype.js';
import { type Image, shapeOf } from '../../image/image.js';
import { clampNumber, times } from '../../image/integers.js';
import { breakIf, constant, forRange, max, select, type Value, variable } from '../../kernel/index.js';
import { floatDType } from '../arithmetic/dtypes.js';
import { convert } from '../arithmetic/products.js';
import { crop, pad } from '../layout/crop.js';
import { checkOddSize } from './gaussian.js';

/** Options of `bilateralFilter`. */
export interface BilateralOptions {
  /** The diameter of the disc of neighbours: odd, from 3 to 201. By default it reaches 1.5 `spatialSigma` each way. */
  readonly size?: number;
  /** In pixels. */
  readonly spatialSigma: number;
  /** In the image's units. Neighbours that differ by much more than this are not mixed in. */
  readonly colorSigma: number;
  /** `'mirror'` by default. */
  readonly border?: Border;
}

interface Disc {
  readonly radius: number;
  readonly rule: BorderRule;
}

const MAX_SIZE = 201;

/** Neighbours whose weight is below e⁻ˣ of this are as good as left out. */
const LARGEST_EXPONENT = 32;

/** Keeps the squares of scaled distances within f32. */
const GAINS = { min: 1e-18, max: 1e12 };

/**
 * e⁻ˣ is the nth power of e^(−x/n), which is near ((1 − x/n)² + 1) / 2. That is within 0.3 / n² everywhere, and uses only
 * steps that every device rounds alike. This is n.
 */
function powerFor(dtype: DType): number {
  return dtype === 'u8' ? 32 : floatDType([dtype]) === 'f32' ? 2 ** 8 : 2 ** 16;
}

/** A distance times this, squared, is its share of x/n. */
function gainFor(sigma: number, dtype: DType): number {
  const gain = clampNumber(1 / (sigma * Math.sqrt(2 * powerFor(dtype))), GAINS.min, GAINS.max);
  return saturateNumber(gain, floatDType([dtype]));
}

/** `nearness` is 1 − x/n. For bytes the halving is left out, so their weights run from 1 to 2³². */
function weightOf(nearness: Value, dtype: DType): Value {
  let weight = nearness.mul(nearness).add(1).pin();
  if (dtype !== 'u8') weight = weight.mul(0.5).pin();
  for (let power = 1; power < powerFor(dtype); power *= 2) weight = weight.mul(weight).pin();
  return weight;
}

/** By Newton's steps from an estimate in the bits, because WebGPU's f32 division would round integers its own way. */
function reciprocalOf(value: Value): Value {
  if (value.element === 'f64') return constant(1, 'f64').div(value);
  let estimate = constant(0x7ef311c7, 'i32').sub(value.bitcast('i32')).bitcast('f32');
  for (let step = 0; step < 3; step++) estimate = estimate.mul(constant(2, 'f32').sub(value.mul(estimate)).pin());
  return estimate;
}

/** For each channel, the weighted mean of the neighbours' differences from the centre, in scaled units. */
function meanDifferences({ at, inputs: [scaled], result, variant: { radius }, number }: PixelContext<Disc>): Value[] {
  const { dtype } = scaled;
  const pixelAt = (dx: Value | number, dy: Value | number): Value[] =>
    times(scaled.channels, (channel) => scaled.near(at.withChannels([channel]), dx, dy));
  const centre = pixelAt(0, 0);
  const sums = centre.map(() => variable(constant(0, dtype).splat(at.pixels)));
  const total = variable(weightOf(constant(1, dtype), result.dtype).splat(at.pixels));
  const least = 1 - LARGEST_EXPONENT / powerFor(result.dtype);

  const addNeighbour = (dx: Value, dy: Value, closeness: Value): void => {
    const differences = pixelAt(dx, dy).map((value, channel) => value.sub(centre[channel]).pin());
    const distance =
      differences.length === 1 ? differences[0] : differences.map((d) => d.abs()).reduce((a, b) => a.add(b).pin());
    const nearness = closeness.sub(distance.mul(distance)).pin();
    // Bytes are never so far apart that the least weight matters.
    const counts = result.dtype === 'u8' ? undefined : nearness.gt(least).and(distance.isNan().not());
    const weight = weightOf(counts ? select(counts, nearness, least) : max(nearness, least), result.dtype);
    total.update((sum) => sum.add(weight).pin());
    for (const [channel, difference] of differences.entries()) {
      const counted = counts ? select(counts, difference, 0) : difference;
      sums[channel].update((sum) => sum.add(weight.mul(counted)).pin());
    }
  };

  // A quarter of the disc, with each offset turned four ways.
  forRange(0, radius, (dy) =>
    forRange(1, radius + 1, (dx) => {
      const square = dx.mul(dx).add(dy.mul(dy));
      breakIf(square.gt(radius ** 2));
      const closeness = constant(1, dtype)
        .sub(square.to(dtype).mul(number('falloff', dtype)))
        .pin();
      addNeighbour(dx, dy, closeness);
      addNeighbour(dy.neg(), dx, closeness);
      addNeighbour(dx.neg(), dy.neg(), closeness);
      addNeighbour(dy, dx.neg(), closeness);
    }),
  );
  const share = reciprocalOf(total.get());
  return sums.map((sum) => sum.get().mul(share));
}

const smoothed: PixelFunction<Disc> = {
  name: 'bilateralFilter',
  reads: ({ radius, rule }, input) =>
    input === 0
      ? { area: { x: -radius, y: -radius, width: 2 * radius + 1, height: 2 * radius + 1 }, rule, fill: 'fill' }
      : 'same',
  cost: ({ radius }) => 400 + 45 * radius ** 2,
  compute(context) {
    const { at, inputs, result, number } = context;
    const [{ dtype }, image] = inputs;
    const change = at.pick(meanDifferences(context)).mul(number('unit', dtype));
    const value = image.at(at).to(dtype).add(change);
    return isFloat(result.dtype) ? value : value.pin().saturateTo(result.dtype);
  },
};

/**
 * Smooths an image of up to four channels, and keeps its edges. Each neighbour weighs a Gaussian of its distance, times
 * one of its difference in colour, which is the sum of the channels' absolute differences. NaN stays, and does not spread.
 */
export function bilateralFilter<T extends DType>(image: Image<T>, options: BilateralOptions): Image<T> {
  const check = new Checks('bilateralFilter');
  check.image('image', image, { channels: [1, 2, 3, 4] });
  const given = check.options(options, ['size', 'spatialSigma', 'colorSigma', 'border']);
  const spatialSigma = check.positive('spatialSigma', given.spatialSigma);
  const gain = gainFor(check.positive('colorSigma', given.colorSigma), image.dtype);
  const radius =
    given.size === undefined
      ? Math.max(1, saturateNumber(1.5 * spatialSigma, 'i32'))
      : checkOddSize(check, 'size', check.integer('size', given.size, { min: 3 })) >> 1;
  if (2 * radius + 1 > MAX_SIZE) {
    const name = given.size === undefined ? 'size, which follows from spatialSigma unless given,' : 'size';
    throw check.invalid(name, `at most ${MAX_SIZE}`, 2 * radius + 1, 'LIMIT_EXCEEDED');
  }
  const { rule, fill } = checkBorder(check, given.border ?? 'mirror', image);
  if (fill.length > 1) {
    // A tile's border is one number, and the channels cannot be filtered apart.
    const padded = pad(image, { left: radius, top: radius, right: radius, bottom: radius, border: fill });
    const { width, height } = image;
    return crop(bilateralFilter(padded, { ...options, border: 0 }), { x: radius, y: radius, width, height });
  }
  const working = floatDType([image.dtype]);
  check.withinLimit({ ...shapeOf(image), dtype: working });
  return pixelImage(smoothed, {
    shape: image,
    inputs: [convert(image, working, { scale: gain }), image],
    variant: { radius, rule },
    numbers: { fill: fill[0] * gain, unit: 1 / gain, falloff: gainFor(spatialSigma, image.dtype) ** 2 },
  });
}

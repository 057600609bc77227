// Reads an image between its pixels, inside a pixel function. Whole coordinates are pixel centres.
//
// A function that samples declares `reads: 'many'` for the image, `cost: samplingCost(…)`, and is `slanted` if it rotates.

import type { Position, Source } from '../../engine/index.js';
import { type Border, type BorderRule, checkBorder, isOutside, sampleAnywhere } from '../../engine/index.js';
import type { Checks } from '../../image/checks.js';
import type { DType } from '../../image/dtype.js';
import type { Shape } from '../../image/image.js';
import { times } from '../../image/integers.js';
import { branch, clamp, constant, max, select, type Value } from '../../kernel/index.js';
import {
  CUBIC_WEIGHTS,
  INTERPOLATIONS,
  type Interpolation,
  precisionOf,
  weightedSum,
  weightedSumOver,
} from './weights.js';

/** How an operation reads between and beyond pixels. */
export interface SamplingOptions {
  /** `linear` by default. */
  readonly interpolation?: Interpolation;
  /** What lies outside the image; 0 by default. */
  readonly border?: Border;
}

/** The structural part of the options, for a variant. */
export interface Sampling {
  readonly interpolation: Interpolation;
  readonly rule: BorderRule;
}

/** Floats of one type, with a lane for each pixel or one for all. f32 suits axes of up to 2²² pixels. */
export interface Point {
  readonly x: Value;
  readonly y: Value;
}

/** The pixels along one axis that a coordinate draws on. */
interface Footprint {
  readonly first: Value;
  readonly weights: readonly Value[];
}

/** A coordinate beyond this counts as this, which leaves room in an i32. */
export const FAR = 2 ** 31 - 128;

const TAPS = { nearest: 1, linear: 2, cubic: 4 };

/** Adding this to a whole f32 below 2²² leaves it in the low bits. Any other f32 leaves a number outside 0…2²². */
const INTEGER_BIAS = 1.5 * 2 ** 23;
const INTEGER_BIAS_BITS = 0x4b400000;

export function checkSampling(
  check: Checks,
  { interpolation = 'linear', border = 0 }: SamplingOptions,
  image: Shape,
): { sampling: Sampling; fill: readonly number[] } {
  const { rule, fill } = checkBorder(check, border, image);
  const sampling = { interpolation: check.choice('interpolation', interpolation, INTERPOLATIONS), rule };
  return { sampling, fill };
}

export function samplingCost({ interpolation }: Sampling): number {
  return 40 + 8 * TAPS[interpolation] ** 2;
}

function anyInteger(whole: Value): Value {
  return clamp(select(whole.isNan(), -FAR, whole), -FAR, FAR).to('i32');
}

/** Right for a coordinate inside the image, and outside the image for any other. */
function integerIfInside(whole: Value): Value {
  return whole.element === 'f32' ? whole.add(INTEGER_BIAS).bitcast('i32').sub(INTEGER_BIAS_BITS) : anyInteger(whole);
}

function weightsAt(fraction: Value, interpolation: Interpolation): Value[] {
  const number = (value: number): Value => constant(value, fraction.element);
  if (interpolation === 'linear') return [number(1).sub(fraction), fraction];
  return CUBIC_WEIGHTS.map(([highest, ...lower]) =>
    lower.reduce((sum, coefficient) => sum.mulAdd(fraction, coefficient), number(highest)),
  );
}

function footprintOf(coordinate: Value, interpolation: Interpolation, dtype: DType, isInside: boolean): Footprint {
  const toInteger = isInside ? integerIfInside : anyInteger;
  if (interpolation === 'nearest') return { first: toInteger(coordinate.add(0.5).floor()), weights: [] };
  const whole = coordinate.floor();
  const past = coordinate.sub(whole);
  const fraction = (isInside ? past : select(past.isNan(), 0, past)).to(precisionOf(dtype));
  return { first: toInteger(whole).sub(TAPS[interpolation] / 2 - 1), weights: weightsAt(fraction, interpolation) };
}

function sampleInterior(image: Source, at: Position, x: Footprint, y: Footprint): Value {
  const { dtype } = image;
  const corner = at.move({ x: x.first, y: y.first });
  if (x.weights.length === 0) return image.at(corner);
  const blend = (values: readonly Value[], { weights }: Footprint): Value =>
    weightedSum(
      values.map((value, tap) => ({ value: value.to(precisionOf(dtype)), weight: at.spread(weights[tap]) })),
      dtype,
    );
  const rowAt = (step: number): Value =>
    blend(image.neighbours(corner.move({ y: y.first.add(step) }), x.weights.length), x);
  return blend(times(y.weights.length, rowAt), y).saturateTo(dtype);
}

/** Few pixels come here, so it loops to stay small. */
function sampleAtEdge(image: Source, at: Position, x: Footprint, y: Footprint, rule: BorderRule, fill: Value): Value {
  const { dtype } = image;
  if (x.weights.length === 0) return sampleAnywhere(image, at.move({ x: x.first, y: y.first }), rule, fill);
  const like = { element: precisionOf(dtype), lanes: at.lanes };
  const blend = ({ first, weights }: Footprint, valueAt: (index: Value) => Value): Value =>
    weightedSumOver(weights.length, like, dtype, (step) => ({
      value: valueAt(first.add(step)),
      weight: at.spread(weights.reduce((found, weight, tap) => select(step.eq(tap), weight, found))),
    }));
  const valueAt = (column: Value, row: Value): Value =>
    sampleAnywhere(image, at.move({ x: column, y: row }), rule, fill).to(like.element);
  return blend(y, (row) => blend(x, (column) => valueAt(column, row))).saturateTo(dtype);
}

/**
 * The image's value at a point for each of `at`'s pixels, in `at`'s channels and batch, rounded to the image's dtype.
 * `fill`, of that dtype, is the value outside under that rule, and at a NaN coordinate under every rule.
 */
export function sampleAt(image: Source, at: Position, point: Point, sampling: Sampling, fill: Value): Value {
  const { interpolation, rule } = sampling;
  const taps = TAPS[interpolation];
  const footprints = (isInside: boolean): Footprint[] =>
    [point.x, point.y].map((coordinate) => footprintOf(coordinate, interpolation, image.dtype, isInside));
  /** Whether the footprints leave the image, if it were `margin` larger on each side. */
  const leaves = ([x, y]: Footprint[], margin: number): Value => {
    const past = (first: Value, length: Value): Value =>
      isOutside(first.add(margin), max(length.add(2 * margin + 1 - taps), 0));
    return past(x.first, image.width).or(past(y.first, image.height));
  };

  const inside = footprints(true);
  const nearEdge = (): Value => {
    const [x, y] = footprints(false);
    const value = sampleAtEdge(image, at, x, y, rule, fill);
    return rule === 'fill' ? value : select(at.spread(point.x.isNan().or(point.y.isNan())), fill, value);
  };
  const notInside = (): Value => {
    if (rule !== 'fill') return nearEdge();
    const touches = leaves(inside, taps - 1).not();
    const blended = (): Value => select(at.spread(touches), nearEdge(), fill);
    return branch(touches.any(), blended, () => fill.splat(at.lanes));
  };
  return branch(leaves(inside, 0).any(), notInside, () => sampleInterior(image, at, inside[0], inside[1]));
}

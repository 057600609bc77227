// Which bin an element falls in.

import { type PixelFunction, param, pixelImage, type Seen } from '../../engine/index.js';
import { type DType, isFloat, LARGEST_F32, rangeOf } from '../../image/dtype.js';
import { AXES, type Image } from '../../image/image.js';
import { clampNumber, greatestCommonDivisor } from '../../image/integers.js';
import { constant, min, select, type Value } from '../../kernel/index.js';
import { wordOf } from './operators.js';
import { reduce } from './reductions.js';

/** 32-bit arithmetic: the bin is `(value − low) · factor / divisor`, for values up to `low + reach`. */
export type IntegerScale = Readonly<Record<'low' | 'reach' | 'factor' | 'divisor', number>>;

export interface IntegerBinning {
  readonly bins: number;
  /** Each value of the dtype has a bin of its own, so there is nothing to compute. */
  readonly isExhaustive: boolean;
  readonly scale: IntegerScale;
}

/** Float arithmetic that every device rounds alike. */
export interface FloatBinning {
  readonly bins: number;
  /** It may come from the data: the four channels of `describingRange`. */
  readonly range: Image<'f32' | 'f64'>;
}

export type Binning = IntegerBinning | FloatBinning;

/** Of the bins. One that is missing is that of the finite elements under the mask. */
export type Ends = readonly [low: number | undefined, high: number | undefined];

export function binningOf(image: Image, bins: number, ends: Ends, mask: Image | undefined): Binning {
  const [low, high] = ends;
  const hasIntegers = !isFloat(image.dtype) && low !== undefined && high !== undefined;
  return (hasIntegers && integerBinning(image.dtype, bins, low, high)) || floatBinning(image, bins, ends, mask);
}

function integerBinning(dtype: DType, bins: number, low: number, high: number): IntegerBinning | undefined {
  const limits = rangeOf(dtype);
  if (!Number.isInteger(low) || !Number.isInteger(high) || low < limits.min || low > limits.max) return undefined;
  const span = high - low;
  const isExhaustive = low === limits.min && span === bins && high > limits.max;
  const common = greatestCommonDivisor(bins, span);
  const [factor, divisor, reach] = [bins / common, span / common, Math.min(high, limits.max) - low];
  if (reach * factor >= 2 ** 32 || divisor >= 2 ** 32) return undefined;
  return { bins, isExhaustive, scale: { low, reach, factor, divisor } };
}

function largestOf(dtype: DType): number {
  return dtype === 'f32' ? LARGEST_F32 : Number.MAX_VALUE;
}

const keepingFinite: PixelFunction = {
  name: 'finite',
  compute({ at, inputs: [image] }) {
    const value = image.at(at);
    return select(value.abs().le(largestOf(image.dtype)), value, Number.NaN);
  },
};

/**
 * Where the bins start and end, and a power of two by which to shrink values so that a huge range does not overflow. The
 * last channel is the shrunk range's length in f64, and in f32 the bins in each unit of it.
 */
const describingRange: PixelFunction<{ given: readonly boolean[] }> = {
  name: 'histogramRange',
  cost: 32,
  compute({ at, inputs, result: { dtype }, variant: { given }, number, numberList }) {
    const measured = inputs.map((end) => end.pixel(at)[0].to(dtype));
    const [low, high] = given.map((isGiven, end) =>
      isGiven ? numberList('ends', dtype)[end] : (measured.shift() as Value),
    );
    const [start, end] = [low, high].map((value) => value.to('f64'));
    const shrink = select(end.sub(start).gt(1e30), constant(2 ** -32, 'f64'), 1);
    const length = end.mul(shrink).sub(start.mul(shrink));
    const divisor = select(length.gt(0), length, 1);
    const last = dtype === 'f64' ? divisor : roundUpToF32(number('bins', 'f64').div(divisor));
    return at.pick([low, high, shrink.to(dtype), last]);
  },
};

/** With a scale that is never too small, a value exactly on an edge is in the bin that starts there. */
function roundUpToF32(scale: Value): Value {
  const finite = min(scale, largestOf('f32'));
  const nearest = finite.to('f32');
  return nearest.bitcast('u32').add(nearest.to('f64').lt(finite).to('u32')).bitcast('f32');
}

export function floatBinning(image: Image, bins: number, ends: Ends, mask: Image | undefined): FloatBinning {
  const dtype = image.dtype === 'f32' ? 'f32' : 'f64';
  const given = ends.map((end) => end !== undefined);
  const finite = (): Image =>
    isFloat(image.dtype) ? pixelImage(keepingFinite, { shape: image, inputs: [image] }) : image;
  const missing = (['min', 'max'] as const).filter((_, end) => !given[end]);
  const range = pixelImage(describingRange, {
    shape: { dtype, width: 1, height: 1, channels: 4, batch: 1 },
    inputs: missing.map((end) => reduce(end, { image: finite(), axes: AXES, mask }, image.dtype)),
    variant: { given },
    numbers: { bins, ends: ends.map((end = 0) => clampNumber(end, -largestOf(dtype), largestOf(dtype))) },
  });
  return { bins, range };
}

/** An exhaustive binning has neither a scale nor a range. */
export const BINNING = param.group({
  bins: param.i32,
  scale: param.optional(param.group({ low: param.u32, reach: param.u32, factor: param.u32, divisor: param.divisor })),
  range: param.optional(param.inputImage),
});

/** Gives each lane's bin as an i32, and `bins` for a value that has none. */
export function binnerOf({ bins, scale, range }: Seen<typeof BINNING>, dtype: DType): (values: Value) => Value {
  const within = (isInside: Value, bin: Value): Value => select(isInside, min(bin, bins.sub(1)), bins);
  if (scale) {
    return (values) => {
      const offset = values.to(wordOf(dtype)).to('u32').sub(scale.low);
      const scaled = offset.mul(scale.factor).to('i32');
      return within(offset.le(scale.reach), scale.divisor.divide(scaled).quotient);
    };
  }
  if (!range) return (values) => values.to('i32').sub(rangeOf(dtype).min);
  const [low, high, shrink, last] = [0, 1, 2, 3].map((at) => range.elements.load(at));
  return (values) => {
    const value = values.to(range.dtype);
    const isInside = value.ge(low).and(value.le(high)).and(value.isNan().not());
    const offset = select(isInside, value, low).mul(shrink).sub(low.mul(shrink)).pin();
    const bin = range.dtype === 'f32' ? offset.mul(last) : offset.mul(bins.to('f64')).div(last);
    return within(isInside, bin.to('i32'));
  };
}

// Products, quotients and weighted sums. Each step rounds on its own, so that devices agree.

import { bytesOf, type DType, isFloat, rangeOf } from '../../image/dtype.js';
import { Image } from '../../image/image.js';
import { integerOf, select, type Value } from '../../kernel/index.js';
import { ElementCall, type ResultOptions } from './call.js';
import type { CommonDType, FloatDType } from './dtypes.js';
import { type Feeds, type Formula, feed, type Operand, type PerChannel } from './formula.js';

/** Options of `multiply` and `divide`. */
export interface ScaleOptions<D extends DType = DType> extends ResultOptions<D> {
  /** Multiplies the result before it is rounded. */
  readonly scale?: PerChannel;
}

/** Options of `addWeighted`. */
export interface AddWeightedOptions<D extends DType = DType> extends ResultOptions<D> {
  /** Added before the result is rounded; 0 by default. */
  readonly gamma?: PerChannel;
}

/** Options of `convert`, which gives `element × scale + offset`. */
export interface ConvertOptions {
  readonly scale?: PerChannel;
  readonly offset?: PerChannel;
}

const scaled = (value: Value, scale?: Value): Value => (scale ? value.mul(scale) : value);

const product: Formula<DType> = {
  name: 'multiply',
  cost: 4,
  compute: ({ a, b, scale }, working) => scaled(a.to(working).mul(b.to(working)), scale),
};

const quotient: Formula<DType> = {
  name: 'divide',
  cost: 6,
  compute({ a, b, scale }, working, result) {
    const divisor = b.to(working);
    const value = scaled(a.to(working), scale).div(divisor);
    return isFloat(result) ? value : select(divisor.eq(0), 0, value);
  },
};

const weightedSum: Formula<DType> = {
  name: 'addWeighted',
  cost: 6,
  compute: ({ a, alpha, b, beta, gamma }, working) =>
    a.to(working).mul(alpha).add(b.to(working).mul(beta)).pin().add(gamma),
};

const converted: Formula = {
  name: 'convert',
  compute({ image, scale, offset }) {
    const value = scale ? image.to(scale.element).mul(scale) : image;
    return offset ? value.to(offset.element).add(offset) : value;
  },
};

/** A feed for each option that was given. */
function optionFeeds(call: ElementCall, working: DType, options: Record<string, unknown>): Feeds {
  const given = Object.entries(options).filter(([, value]) => value !== undefined);
  return Object.fromEntries(given.map(([name, value]) => [name, feed(call.numbers(name, value), working)]));
}

/** The integer that holds every product of two narrow images. */
function productDType(a: Operand, b: Operand): DType | undefined {
  if (!(a instanceof Image && b instanceof Image)) return undefined;
  const bytes = Math.max(bytesOf(a.dtype), bytesOf(b.dtype));
  const isSigned = rangeOf(a.dtype).min < 0 || rangeOf(b.dtype).min < 0;
  return bytes <= 2 ? (integerOf(16 * bytes, isSigned) as DType) : undefined;
}

/** `a × b × scale`, saturating. */
export function multiply<A extends DType = never, B extends DType = never, D extends DType = CommonDType<A, B>>(
  a: Operand<A>,
  b: Operand<B>,
  options?: ScaleOptions<D>,
): Image<NoInfer<D>> {
  const call = new ElementCall('multiply');
  const [left, right] = call.pair(a, b);
  const { dtype: asked, scale } = call.options(options, ['dtype', 'scale']);
  const dtype = call.resultDType(asked);
  const working = (scale === undefined && productDType(left, right)) || call.workingFloat(dtype);
  const feeds = { a: feed(left, working), b: feed(right, working), ...optionFeeds(call, working, { scale }) };
  return call.apply(product, dtype, feeds, working);
}

/** `a × scale / b`, as floats unless `dtype` says otherwise. An integer result of a division by 0 is 0. */
export function divide<A extends DType = never, B extends DType = never, D extends DType = FloatDType<A, B>>(
  a: Operand<A>,
  b: Operand<B>,
  options?: ScaleOptions<D>,
): Image<NoInfer<D>> {
  const call = new ElementCall('divide');
  const [left, right] = call.pair(a, b);
  const { dtype: asked, scale } = call.options(options, ['dtype', 'scale']);
  const dtype = call.floatResultDType(asked);
  const working = call.workingFloat(dtype);
  const feeds = { a: feed(left, working), b: feed(right, working), ...optionFeeds(call, working, { scale }) };
  return call.apply(quotient, dtype, feeds, working);
}

/** `a × alpha + b × beta + gamma`, converted to the result's dtype once. */
export function addWeighted<A extends DType = never, B extends DType = never, D extends DType = CommonDType<A, B>>(
  a: Operand<A>,
  alpha: PerChannel,
  b: Operand<B>,
  beta: PerChannel,
  options?: AddWeightedOptions<D>,
): Image<NoInfer<D>> {
  const call = new ElementCall('addWeighted');
  const [left, right] = call.pair(a, b);
  const { dtype: asked, gamma = 0 } = call.options(options, ['dtype', 'gamma']);
  const dtype = call.resultDType(asked);
  const working = call.workingFloat(dtype);
  const feeds = {
    a: feed(left, working),
    alpha: feed(call.numbers('alpha', alpha), working),
    b: feed(right, working),
    beta: feed(call.numbers('beta', beta), working),
    gamma: feed(call.numbers('gamma', gamma), working),
  };
  return call.apply(weightedSum, dtype, feeds, working);
}

/** `element × scale + offset` in another dtype. An integer is rounded half to even and saturated, and NaN becomes 0. */
export function convert<D extends DType>(image: Image, dtype: D, options?: ConvertOptions): Image<D> {
  const call = new ElementCall('convert');
  call.source('image', image);
  call.dtype('dtype', dtype);
  const { scale, offset } = call.options(options, ['scale', 'offset']);
  const feeds = { image, ...optionFeeds(call, call.workingFloat(dtype), { scale, offset }) };
  return call.apply(converted, dtype, feeds, undefined);
}

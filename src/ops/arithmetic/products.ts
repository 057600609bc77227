// Products, quotients and weighted sums. Each step rounds on its own, so that devices agree.

import { bytesOf, type DType, isFloat, rangeOf } from '../../image/dtype.js';
import { Image } from '../../image/image.js';
import { integerOf, select, type Value } from '../../kernel/index.js';
import { ElementCall, type ResultOptions } from './call.js';
import { type ComplexOptions, complexPair, isComplexAsked } from './complex.js';
import type { CommonDType, FloatDType } from './dtypes.js';
import type { Formula, Operand, PerChannel } from './formula.js';

/** Options of `multiply` and `divide`. */
export interface ScaleOptions<D extends DType = DType> extends ResultOptions<D>, ComplexOptions {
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

const product: Formula = { name: 'multiply', cost: 4, compute: ({ a, b, scale }) => scaled(a.mul(b), scale) };

const quotient: Formula = {
  name: 'divide',
  cost: 6,
  compute({ a, b, scale }, _, result) {
    const value = scaled(a, scale).div(b);
    return isFloat(result) ? value : select(b.eq(0), 0, value);
  },
};

const weightedSum: Formula = {
  name: 'addWeighted',
  cost: 6,
  compute: ({ a, alpha, b, beta, gamma }) => a.mul(alpha).add(b.mul(beta)).pin().add(gamma),
};

const converted: Formula = {
  name: 'convert',
  compute: ({ image, scale, offset }) => (offset ? scaled(image, scale).add(offset) : scaled(image, scale)),
};

/** The integer that holds every product of two narrow images. */
function productDType(a: Operand, b: Operand): DType | undefined {
  if (!(a instanceof Image && b instanceof Image)) return undefined;
  const bytes = Math.max(bytesOf(a.dtype), bytesOf(b.dtype));
  const isSigned = rangeOf(a.dtype).min < 0 || rangeOf(b.dtype).min < 0;
  return bytes <= 2 ? (integerOf(16 * bytes, isSigned) as DType) : undefined;
}

/** `a × b × scale`, saturating. With `complex`, an operand may also be real, or `[real, imaginary]`. */
export function multiply<A extends DType = never, B extends DType = never, D extends DType = CommonDType<A, B>>(
  a: Operand<A>,
  b: Operand<B>,
  options?: ScaleOptions<D>,
): Image<NoInfer<D>> {
  const call = new ElementCall('multiply');
  const [left, right] = call.pair(a, b);
  const given = call.options(options, ['dtype', 'scale', 'complex']);
  if (isComplexAsked(call, given)) return complexPair(call, 'multiply', [left, right], given);
  const { dtype: asked, scale } = given;
  const dtype = call.resultDType(asked);
  const working = (scale === undefined && productDType(left, right)) || call.workingFloat(dtype);
  return call.applyIn(working, product, dtype, { a: left, b: right, scale: call.optionalNumbers('scale', scale) });
}

/**
 * `a × scale / b`, as floats unless `dtype` says otherwise. An integer result of a division by 0 is 0. With `complex`, an
 * operand may also be real, or `[real, imaginary]`.
 */
export function divide<A extends DType = never, B extends DType = never, D extends DType = FloatDType<A, B>>(
  a: Operand<A>,
  b: Operand<B>,
  options?: ScaleOptions<D>,
): Image<NoInfer<D>> {
  const call = new ElementCall('divide');
  const [left, right] = call.pair(a, b);
  const given = call.options(options, ['dtype', 'scale', 'complex']);
  if (isComplexAsked(call, given)) return complexPair(call, 'divide', [left, right], given);
  const { dtype: asked, scale } = given;
  const dtype = call.floatResultDType(asked);
  const operands = { a: left, b: right, scale: call.optionalNumbers('scale', scale) };
  return call.applyIn(call.workingFloat(dtype), quotient, dtype, operands);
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
  return call.applyIn(call.workingFloat(dtype), weightedSum, dtype, {
    a: left,
    alpha: call.numbers('alpha', alpha),
    b: right,
    beta: call.numbers('beta', beta),
    gamma: call.numbers('gamma', gamma),
  });
}

/** `element × scale + offset` in another dtype. An integer is rounded half to even and saturated, and NaN becomes 0. */
export function convert<D extends DType>(image: Image, dtype: D, options?: ConvertOptions): Image<D> {
  const call = new ElementCall('convert');
  call.source('image', image);
  call.dtype('dtype', dtype);
  const { scale, offset } = call.options(options, ['scale', 'offset']);
  if (scale === undefined && offset === undefined) return call.apply(converted, dtype, { image });
  return call.applyIn(call.workingFloat(dtype), converted, dtype, {
    image,
    scale: call.optionalNumbers('scale', scale),
    offset: call.optionalNumbers('offset', offset),
  });
}

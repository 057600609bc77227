// Powers, roots and logarithms.

import type { DType } from '../../image/dtype.js';
import type { Image } from '../../image/image.js';
import { branch, constant, forRange, type Value, variable } from '../../kernel/index.js';
import * as math from '../../kernel/math/index.js';
import { ElementCall, type ResultOptions } from './call.js';
import type { CommonDType, FloatDType } from './dtypes.js';
import type { Formula, Operand } from './formula.js';

/** Up to here, multiplying is both faster and as accurate. */
const MAX_MULTIPLIED_POWER = 4;

const root: Formula = { name: 'sqrt', cost: 4, compute: ({ image }) => image.sqrt() };
const exponential: Formula = { name: 'exp', cost: 24, compute: ({ image }) => math.exp(image) };
const logarithm: Formula = { name: 'log', cost: 28, compute: ({ image }) => math.log(image) };

function repeatedProduct(base: Value, count: Value): Value {
  const product = variable(constant(1, base.element).splat(base.lanes));
  forRange(0, count, () => product.set(product.get().mul(base)));
  return product.get();
}

/** Its mode says whether the exponent is one number for all elements. */
const power: Formula<boolean> = {
  name: 'pow',
  cost: 80,
  compute({ base, exponent }, isUniform) {
    if (!isUniform) return math.pow(base, exponent);
    // The kernel chooses, so that a new exponent compiles nothing.
    const isSmall = exponent.floor().eq(exponent).and(exponent.ge(0)).and(exponent.le(MAX_MULTIPLIED_POWER));
    return branch(
      isSmall,
      () => repeatedProduct(base, exponent.to('i32')),
      () => math.pow(base, exponent),
    );
  },
};

function floatFunction<D extends DType>(formula: Formula, image: Image, options?: ResultOptions<D>): Image<D> {
  const call = new ElementCall(formula.name);
  call.source('image', image);
  const dtype = call.floatResultDType(call.options(options, ['dtype']).dtype);
  return call.applyIn(call.workingFloat(dtype), formula, dtype, { image });
}

/** The square root; NaN for a negative element. */
export function sqrt<T extends DType, D extends DType = FloatDType<T>>(
  image: Image<T>,
  options?: ResultOptions<D>,
): Image<NoInfer<D>> {
  return floatFunction(root, image, options);
}

/** e to the power of each element. */
export function exp<T extends DType, D extends DType = FloatDType<T>>(
  image: Image<T>,
  options?: ResultOptions<D>,
): Image<NoInfer<D>> {
  return floatFunction(exponential, image, options);
}

/** The natural logarithm; −∞ for 0, and NaN for a negative element. */
export function log<T extends DType, D extends DType = FloatDType<T>>(
  image: Image<T>,
  options?: ResultOptions<D>,
): Image<NoInfer<D>> {
  return floatFunction(logarithm, image, options);
}

/**
 * Each element to a power, in the image's dtype unless `dtype` is given. As in IEEE 754, any element to the power 0
 * is 1, and a negative one to a fractional power is NaN.
 */
export function pow<T extends DType, E extends DType = never, D extends DType = CommonDType<T, E>>(
  image: Image<T>,
  exponent: Operand<E>,
  options?: ResultOptions<D>,
): Image<NoInfer<D>> {
  const call = new ElementCall('pow');
  call.source('image', image);
  const operand = call.operand('exponent', exponent);
  const dtype = call.resultDType(call.options(options, ['dtype']).dtype);
  const operands = { base: image, exponent: operand };
  return call.applyIn(call.workingFloat(dtype), power, dtype, operands, typeof operand === 'number');
}

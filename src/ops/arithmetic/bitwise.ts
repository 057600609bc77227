// Logic on the stored bits of any dtype.

import { bytesOf, type DType, isFloat, rangeOf } from '../../image/dtype.js';
import { Image } from '../../image/image.js';
import { bitsOf, integerOf, type Value } from '../../kernel/index.js';
import { ElementCall, type ResultOptions } from './call.js';
import { type CommonDType, commonDType } from './dtypes.js';
import { everyNumber, type Formula, mapNumbers, type Operand } from './formula.js';

type Logic = 'and' | 'or' | 'xor';

function bitsIn(value: Value): Value {
  return isFloat(value.element) ? value.bitcast(integerOf(bitsOf(value.element), true)) : value;
}

const inverted: Formula = {
  name: 'bitwiseNot',
  compute: ({ image }) => bitsIn(image).not().bitcast(image.element),
};

const combined: Formula<Logic> = {
  name: 'bitwise',
  compute: ({ a, b }, logic) => bitsIn(a)[logic](bitsIn(b)).bitcast(a.element),
};

/** For an integer image a number is a pattern of bits, written signed or unsigned: `0xfe` and `~1` are alike. */
function asPattern(call: ElementCall, name: string, operand: Operand, dtype: DType): Operand {
  if (operand instanceof Image || isFloat(dtype)) return operand;
  const count = 256 ** bytesOf(dtype);
  if (!everyNumber(operand, (value) => Number.isInteger(value) && value >= -count / 2 && value < count)) {
    throw call.invalid(name, `whole and from ${-count / 2} to ${count - 1} for an image of ${dtype}`, operand);
  }
  const { min } = rangeOf(dtype);
  return mapNumbers(operand, (value) => ((value - min + count) % count) + min);
}

function combine<D extends DType>(
  caller: string,
  logic: Logic,
  [a, b]: readonly unknown[],
  options?: ResultOptions<D>,
): Image<D> {
  const call = new ElementCall(caller);
  const [left, right] = call.pair(a, b);
  const common = commonDType(call.dtypes);
  // Converting to a float would keep an operand's value, and lose its bits.
  if (isFloat(common) && call.dtypes.some((dtype) => dtype !== common)) {
    throw call.invalid('b', `of dtype ${call.dtypes[0]}, as a is, since no integer holds both`, b);
  }
  const operands = { a: asPattern(call, 'a', left, common), b: asPattern(call, 'b', right, common) };
  return call.applyIn(common, combined, call.resultDType(call.options(options, ['dtype']).dtype), operands, logic);
}

/** Flips every stored bit. */
export function bitwiseNot<T extends DType, D extends DType = T>(
  image: Image<T>,
  options?: ResultOptions<D>,
): Image<NoInfer<D>> {
  const call = new ElementCall('bitwiseNot');
  call.source('image', image);
  return call.apply(inverted, call.resultDType(call.options(options, ['dtype']).dtype), { image });
}

/** The bits that are set in both operands. Mixed integer images are first widened to a dtype that holds both. */
export function bitwiseAnd<A extends DType = never, B extends DType = never, D extends DType = CommonDType<A, B>>(
  a: Operand<A>,
  b: Operand<B>,
  options?: ResultOptions<D>,
): Image<NoInfer<D>> {
  return combine('bitwiseAnd', 'and', [a, b], options);
}

/** The bits that are set in either operand. Mixed integer images are first widened to a dtype that holds both. */
export function bitwiseOr<A extends DType = never, B extends DType = never, D extends DType = CommonDType<A, B>>(
  a: Operand<A>,
  b: Operand<B>,
  options?: ResultOptions<D>,
): Image<NoInfer<D>> {
  return combine('bitwiseOr', 'or', [a, b], options);
}

/** The bits that are set in just one operand. Mixed integer images are first widened to a dtype that holds both. */
export function bitwiseXor<A extends DType = never, B extends DType = never, D extends DType = CommonDType<A, B>>(
  a: Operand<A>,
  b: Operand<B>,
  options?: ResultOptions<D>,
): Image<NoInfer<D>> {
  return combine('bitwiseXor', 'xor', [a, b], options);
}

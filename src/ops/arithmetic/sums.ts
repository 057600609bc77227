// Sums and differences. Integers stay in their own narrow lanes wherever the numbers allow.

import { type DType, isFloat, rangeOf, saturateNumber } from '../../image/dtype.js';
import { Image } from '../../image/image.js';
import { ElementCall, type ResultOptions } from './call.js';
import { type ComplexOptions, complexAbs, isComplexAsked } from './complex.js';
import type { CommonDType } from './dtypes.js';
import { everyNumber, type Formula, mapNumbers, type Operand } from './formula.js';

type Sum = 'addSat' | 'subSat' | 'absDiff';

const sum: Formula<Sum> = { name: 'sum', compute: ({ a, b }, operation) => a[operation](b) };

/** Adds a whole number of either sign to unsigned elements. One of `up` and `down` has saturated to 0. */
const offset: Formula = { name: 'offset', compute: ({ a, up, down }) => a.addSat(up).subSat(down) };

function sumOf<D extends DType>(call: ElementCall, operation: Sum, a: Operand, b: Operand, asked?: D): Image<D> {
  const dtype = call.resultDType(asked);
  const exact = call.workingDType(dtype);
  const isOffset = operation !== 'absDiff' && !(b instanceof Image) && everyNumber(b, Number.isInteger);
  if (isOffset && rangeOf(exact).min === 0) {
    const negated = mapNumbers(b, (value) => -value);
    const [up, down] = operation === 'addSat' ? [b, negated] : [negated, b];
    return call.applyIn(exact, offset, dtype, { a, up, down });
  }
  const fits = (value: number): boolean => saturateNumber(value, exact) === value;
  const working = isFloat(exact) || (everyNumber(a, fits) && everyNumber(b, fits)) ? exact : call.workingFloat(dtype);
  return call.applyIn(working, sum, dtype, { a, b }, operation);
}

/** `a + b`, saturating. A fractional number is added as it is, and the sum is rounded. */
export function add<A extends DType = never, B extends DType = never, D extends DType = CommonDType<A, B>>(
  a: Operand<A>,
  b: Operand<B>,
  options?: ResultOptions<D>,
): Image<NoInfer<D>> {
  const call = new ElementCall('add');
  const [left, right] = call.pair(a, b);
  const { dtype } = call.options(options, ['dtype']);
  return left instanceof Image ? sumOf(call, 'addSat', left, right, dtype) : sumOf(call, 'addSat', right, left, dtype);
}

/** `a − b`, saturating. */
export function subtract<A extends DType = never, B extends DType = never, D extends DType = CommonDType<A, B>>(
  a: Operand<A>,
  b: Operand<B>,
  options?: ResultOptions<D>,
): Image<NoInfer<D>> {
  const call = new ElementCall('subtract');
  return sumOf(call, 'subSat', ...call.pair(a, b), call.options(options, ['dtype']).dtype);
}

/** `|a − b|`, saturating. */
export function absdiff<A extends DType = never, B extends DType = never, D extends DType = CommonDType<A, B>>(
  a: Operand<A>,
  b: Operand<B>,
  options?: ResultOptions<D>,
): Image<NoInfer<D>> {
  const call = new ElementCall('absdiff');
  return sumOf(call, 'absDiff', ...call.pair(a, b), call.options(options, ['dtype']).dtype);
}

/** The absolute value, saturating: that of an i8 −128 is 127. With `complex`, the magnitude, in one channel. */
export function abs<T extends DType, D extends DType = T>(
  image: Image<T>,
  options?: ResultOptions<D> & ComplexOptions,
): Image<NoInfer<D>> {
  const call = new ElementCall('abs');
  call.source('image', image);
  const given = call.options(options, ['dtype', 'complex']);
  if (isComplexAsked(call, given)) return complexAbs(call, image, call.resultDType(given.dtype));
  return sumOf(call, 'absDiff', image, 0, given.dtype);
}

// From the sum of a box to its mean.

import { bytesOf, type DType, isFloat, rangeOf } from '../../image/dtype.js';
import { select, type Value } from '../../kernel/index.js';
import { weightedInterval, wholeTypeFor } from './precision.js';

export interface Mean {
  readonly dtype: DType;
  /** Whether an f32 estimate can round the wrong way. */
  readonly needsCorrection: boolean;
}

/** Below this, the error of a sum times an f32 reciprocal is too small to cross a half. */
const LARGEST_SAFE_SUM = 2 ** 22;

export function sumTypeOf(dtype: DType, count: number): DType {
  if (isFloat(dtype)) return dtype;
  const type = bytesOf(dtype) < 4 ? wholeTypeFor(weightedInterval(rangeOf(dtype), [count])) : 'f64';
  // Unsigned lanes add without a guard against carries.
  return dtype === 'u8' && type === 'i16' ? 'u16' : type;
}

export function meanFor(dtype: DType, count: number): Mean {
  const { min, max } = rangeOf(dtype);
  return { dtype, needsCorrection: count % 2 === 0 || count * Math.max(max, -min) >= LARGEST_SAFE_SUM };
}

/** `number` gives the launch's `count` and its `reciprocal`. */
export function meanOf(
  sum: Value,
  { dtype, needsCorrection }: Mean,
  number: (name: 'count' | 'reciprocal', dtype: DType) => Value,
): Value {
  if (isFloat(sum.element)) return sum.div(number('count', sum.element)).saturateTo(dtype);
  const estimate = sum.to('f32').mul(number('reciprocal', 'f32'));
  if (!needsCorrection) return estimate.saturateTo(dtype);
  const [near, count] = [estimate.round().to('i32'), number('count', 'i32')];
  const excess = sum.to('i32').sub(near.mul(count)).mul(2);
  // An odd estimate gives way at a tie too.
  const isOff = excess.abs().add(near.and(1)).gt(count);
  return select(isOff, near.add(excess.shr(31).or(1)), near).fitTo(dtype);
}

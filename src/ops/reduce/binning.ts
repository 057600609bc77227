// Which bin an element falls in.

import type { Numbers } from '../../engine/index.js';
import { type DType, isFloat, rangeOf } from '../../image/dtype.js';
import { greatestCommonDivisor } from '../../image/integers.js';
import { argument, Divisor, divisorArgument, input, min, select, type Value } from '../../kernel/index.js';
import { wordOf } from './operators.js';

/**
 * - `own`: each value of an integer dtype has a bin of its own.
 * - `whole`: exact integer arithmetic.
 * - `f32`, `f64`: a subtraction and a multiplication, which every device rounds alike.
 * - `exact`: a division in f64, for integers whose range is too awkward for `whole`.
 */
export type Binning = 'own' | 'whole' | 'f32' | 'f64' | 'exact';

/** For integers. The range of floats is in a buffer, because it may come from the data. */
export function integerBinning(dtype: DType, bins: number, low: number, high: number) {
  const limits = rangeOf(dtype);
  const span = high - low;
  const choose = (binning: Binning, numbers: Numbers) => ({ binning, numbers });
  if (low === limits.min && span === bins && high > limits.max) return choose('own', {});
  if (Number.isInteger(low) && Number.isInteger(high) && low >= limits.min && low <= limits.max) {
    const common = greatestCommonDivisor(bins, span);
    const [factor, divisor, reach] = [bins / common, span / common, Math.min(high, limits.max) - low];
    if (reach * factor < 2 ** 32 && divisor < 2 ** 32) {
      return choose('whole', { low, reach, factor, byBinWidth: divisorArgument(divisor) });
    }
  }
  return choose('exact', { low, high });
}

/** Gives each lane's bin as an i32, and `bins` for a value that has none. */
export function binnerOf(binning: Binning, dtype: DType): (values: Value) => Value {
  const bins = argument('bins');
  const within = (isInside: Value, bin: Value): Value => select(isInside, min(bin, bins.sub(1)), bins);
  if (binning === 'own') return (values) => values.to('i32').sub(rangeOf(dtype).min);
  if (binning === 'whole') {
    return (values) => {
      const offset = values.to(wordOf(dtype)).to('u32').sub(argument('low', 'u32'));
      const scaled = offset.mul(argument('factor', 'u32')).to('i32');
      return within(offset.le(argument('reach', 'u32')), new Divisor('byBinWidth').divide(scaled).quotient);
    };
  }

  const element = isFloat(binning) ? binning : 'f64';
  const [low, high, shrink, scale] = isFloat(binning)
    ? [0, 1, 2, 3].map((at) => input('range', element).load(at))
    : [argument('low', 'f64'), argument('high', 'f64')];
  return (values) => {
    const value = values.to(element);
    const isInside = value.ge(low).and(value.le(high)).and(value.isNan().not());
    const kept = select(isInside, value, low);
    const place = scale
      ? kept.mul(shrink).sub(low.mul(shrink)).pin().mul(scale)
      : kept.sub(low).mul(bins.to('f64')).div(high.sub(low));
    return within(isInside, place.to('i32'));
  };
}

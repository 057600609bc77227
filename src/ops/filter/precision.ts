// Which type a filter keeps its sums in.

import { type DType, rangeOf } from '../../image/dtype.js';

export interface Interval {
  readonly min: number;
  readonly max: number;
}

/** The narrowest type in which whole numbers in this interval are exact; or f64, which is exact up to 2⁵³. */
export function wholeTypeFor({ min, max }: Interval): DType {
  const fits = (dtype: DType): boolean => min >= rangeOf(dtype).min && max <= rangeOf(dtype).max;
  return (['i16', 'u16', 'i32'] as const).find(fits) ?? 'f64';
}

/** Where a weighted sum of values in the interval can lie, and every part of that sum. */
export function weightedInterval({ min, max }: Interval, weights: readonly number[]): Interval {
  const positive = weights.reduce((total, weight) => total + Math.max(weight, 0), 0);
  const negative = weights.reduce((total, weight) => total + Math.min(weight, 0), 0);
  return { min: positive * min + negative * max, max: positive * max + negative * min };
}

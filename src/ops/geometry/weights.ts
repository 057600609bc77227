// What warps and resizing share: the working precision, and weighted sums.

import { type DType, isFloat } from '../../image/dtype.js';
import { constant, forRange, type Operand, select, type Value, variable } from '../../kernel/index.js';
import { floatDType } from '../arithmetic/dtypes.js';

/** How to find a value between pixels. `cubic` is Keys' kernel with a = −0.75, as in OpenCV. */
export type Interpolation = 'nearest' | 'linear' | 'cubic';

export type Precision = 'f32' | 'f64';

export const INTERPOLATIONS = ['nearest', 'linear', 'cubic'] as const;

const SHARPNESS = -0.75;

/** The cubic weights of four pixels, as polynomials in the distance past the second, highest power first. */
export const CUBIC_WEIGHTS = [
  [SHARPNESS, -2 * SHARPNESS, SHARPNESS, 0],
  [SHARPNESS + 2, -SHARPNESS - 3, 0, 1],
  [-SHARPNESS - 2, 2 * SHARPNESS + 3, -SHARPNESS, 0],
  [-SHARPNESS, SHARPNESS, 0, 0],
];

export function precisionOf(dtype: DType): Precision {
  return floatDType([dtype]);
}

export interface Tap {
  readonly value: Value;
  readonly weight: Value;
}

/** A tap of no weight takes no part, even where an image of floats holds NaN or infinity. */
function contribution({ value, weight }: Tap, dtype: DType): Value {
  return isFloat(dtype) ? select(weight.eq(0), 0, value) : value;
}

export function weightedSum(taps: readonly Tap[], dtype: DType): Value {
  const [first, ...rest] = taps;
  return rest.reduce(
    (sum, tap) => contribution(tap, dtype).mulAdd(tap.weight, sum),
    contribution(first, dtype).mul(first.weight),
  );
}

/** `weightedSum` as a loop, which rounds alike in less code. `like` has the sum's type. */
export function weightedSumOver(
  count: Operand,
  like: { element: Precision; lanes: number },
  dtype: DType,
  tapAt: (index: Value) => Tap,
): Value {
  const sum = variable(constant(-0, like.element).splat(like.lanes));
  forRange(0, count, (index) => {
    const tap = tapAt(index);
    sum.update((total) => contribution(tap, dtype).mulAdd(tap.weight, total));
  });
  return sum.get();
}

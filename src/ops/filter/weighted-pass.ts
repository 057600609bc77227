// One pass of a convolution.

import type { Area } from '../../engine/index.js';
import { type DType, isFloat } from '../../image/dtype.js';
import type { Value } from '../../kernel/index.js';

export interface WeightedPass {
  readonly area: Area;
  /** What the sum is computed in, and what it is rounded to. */
  readonly sum: DType;
  readonly result: DType;
  /** The weights read the same backwards, so opposite elements can be added first. */
  readonly symmetric: boolean;
  /** They are whole, and from 0 to 255. */
  readonly hasByteWeights: boolean;
  /** The bits after the point of a fixed-point sum, which are rounded off half up. */
  readonly fractionBits?: number;
}

export function halfOf({ fractionBits }: WeightedPass): number {
  return fractionBits ? 2 ** (fractionBits - 1) : 0;
}

/** Of a sum to which `halfOf` has been added. */
export function truncated(raised: Value, { sum, result, fractionBits }: WeightedPass): Value {
  if (fractionBits) return raised.shr(fractionBits).fitTo(result);
  return !isFloat(sum) && sum === result ? raised.fitTo(result) : raised.saturateTo(result);
}

export function rounded(total: Value, pass: WeightedPass): Value {
  return truncated(pass.fractionBits ? total.add(halfOf(pass)) : total, pass);
}

// Division by a number that is fixed for a launch, as a multiplication and two shifts (Granlund and Montgomery).

import type { Value } from './value.js';

/** The numbers that a `Divisor` is made of, each a u32. */
export function divisorFactors(divisor: number): number[] {
  const bits = 32 - Math.clz32(divisor - 1);
  const magic = Number((BigInt(2 ** bits - divisor) << 32n) / BigInt(divisor)) + 1;
  return [divisor, magic, Math.min(bits, 1), Math.max(bits - 1, 0)];
}

export interface Division {
  readonly quotient: Value;
  readonly remainder: Value;
}

export class Divisor {
  readonly value: Value;
  private readonly factors: Value[];

  constructor([value, ...factors]: readonly Value[]) {
    this.value = value.to('i32');
    this.factors = factors;
  }

  /** Takes i32 lanes, and reads them as unsigned. */
  divide(dividend: Value): Division {
    const [magic, firstShift, secondShift] = this.factors;
    const unsigned = dividend.to('u32');
    const high = unsigned.mulHigh(magic);
    const quotient = unsigned.sub(high).shr(firstShift).add(high).shr(secondShift).to('i32');
    return { quotient, remainder: dividend.sub(quotient.mul(this.value)) };
  }
}

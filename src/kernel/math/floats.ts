// The two float formats, and exact work on their bits.

import { LARGEST_F32 } from '../../image/dtype.js';
import type { Element } from '../ir.js';
import { deinterleave } from '../lanes.js';
import { clamp, constant, max, type Value } from '../value.js';

export interface FloatFormat {
  readonly fractionBits: number;
  readonly bias: number;
  readonly largest: number;
  /** Two numbers of this many bits have an exact product. */
  readonly headBits: number;
  /** The integer of the same width. */
  readonly integer: Element;
}

export const FLOAT_FORMATS: Readonly<Record<string, FloatFormat>> = {
  f32: { fractionBits: 23, bias: 127, largest: LARGEST_F32, headBits: 12, integer: 'i32' },
  f64: { fractionBits: 52, bias: 1023, largest: Number.MAX_VALUE, headBits: 26, integer: 'i64' },
};

export type AngleUnit = 'radians' | 'degrees';

export const HALF_TURN: Readonly<Record<AngleUnit, number>> = { radians: Math.PI, degrees: 180 };

export function formatOf({ element }: Value): FloatFormat {
  return FLOAT_FORMATS[element];
}

export function bitsIn(value: Value): Value {
  return value.bitcast(formatOf(value).integer);
}

/** The i32 that holds the exponent, without the sign. It grows with the magnitude, and is largest for NaN. */
export function magnitudeWordOf(value: Value): Value {
  const words = value.bitcast('i32');
  return (value.element === 'f32' ? words : deinterleave(words, 2)[1]).and(0x7fffffff);
}

/** By its bits, because a shader compiler may assume that every float is finite. */
export function isFiniteFloat(value: Value): Value {
  const { bias, fractionBits } = formatOf(value);
  return bitsIn(value.abs()).lt((2 * bias + 1) * 2 ** fractionBits);
}

/** The leading `headBits` of a value. */
export function headOf(value: Value): Value {
  const { fractionBits, headBits } = formatOf(value);
  return bitsIn(value)
    .and(-(2 ** (fractionBits + 1 - headBits)))
    .bitcast(value.element);
}

/** The leading bits of a positive number. */
export function leadingBits(value: number, bits: number): number {
  const unit = 2 ** (Math.floor(Math.log2(value)) + 1 - bits);
  return Math.floor(value / unit) * unit;
}

/** An integer whose low bits are those of a small whole float. Adding is faster than converting. */
export function lowBitsOf(whole: Value): Value {
  return bitsIn(whole.add(1.5 * 2 ** formatOf(whole).fractionBits));
}

/** For a whole exponent within the normal range. */
export function powerOfTwo(exponent: Value): Value {
  const { bias, fractionBits } = formatOf(exponent);
  return lowBitsOf(exponent).add(bias).shl(fractionBits).bitcast(exponent.element);
}

/** A normal power of two near a size, and its inverse. Measured in it, nothing overflows or is flushed to 0. */
export function unitNear(size: Value): { unit: Value; inverse: Value } {
  const { bias, fractionBits, integer } = formatOf(size);
  const bits = bitsIn(clamp(size, 2 ** (1 - bias), 2 ** (bias - 1))).and(-(2 ** fractionBits));
  const inverseBits = constant(2 * bias * 2 ** fractionBits, integer).sub(bits);
  return { unit: bits.bitcast(size.element), inverse: inverseBits.bitcast(size.element) };
}

/** √(x² + y²) */
export function hypot(x: Value, y: Value): Value {
  const { unit, inverse } = unitNear(max(x.abs(), y.abs()));
  const [a, b] = [x.mul(inverse), y.mul(inverse)];
  return a.mul(a).add(b.mul(b)).sqrt().mul(unit);
}

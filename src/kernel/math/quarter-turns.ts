// Splits an angle of any size into whole quarter turns and a small rest.

import { times } from '../../image/integers.js';
import { variable, when } from '../control.js';
import { constant, select, type Value } from '../value.js';
import { type AngleUnit, bitsIn, formatOf, HALF_TURN, leadingBits, lowBitsOf } from './floats.js';

export interface Reduced {
  /** An integer as wide as the angle. Only its two lowest bits count. */
  readonly quarters: Value;
  /** In radians, within an eighth of a turn of 0. */
  readonly rest: Value;
}

/** What `Math.PI / 2` lacks of the true value. */
const QUARTER_TURN_ERROR = 6.123233995736766e-17;

/** A quarter turn as a sum. All parts but the last are short, so that their multiples are exact. */
function quarterTurnParts(unit: AngleUnit, headBits: number): number[] {
  if (unit === 'degrees') return [90];
  const first = leadingBits(Math.PI / 2, headBits);
  const second = leadingBits(Math.PI / 2 - first, headBits);
  return [first, second, Math.PI / 2 - first - second + QUARTER_TURN_ERROR];
}

function reduceSmall(angle: Value, unit: AngleUnit): Reduced {
  const count = angle.mul(2 / HALF_TURN[unit]).round();
  const parts = quarterTurnParts(unit, formatOf(angle).headBits);
  const rest = parts.reduce((left, part) => left.sub(count.mul(part)).pin(), angle);
  return { quarters: lowBitsOf(count), rest: unit === 'degrees' ? rest.mul(Math.PI / 180) : rest };
}

/** π × `one`, by Machin's formula. */
function longPi(one: bigint): bigint {
  const arcCotangent = (x: bigint): bigint => {
    let sum = 0n;
    for (let power = one / x, odd = 1n; power !== 0n; power /= -x * x, odd += 2n) sum += power / odd;
    return sum;
  };
  return 16n * arcCotangent(5n) - 4n * arcCotangent(239n);
}

/** The turns in one unit, as words: the whole part, which is 0, and then the fraction. */
function turnWords(unit: AngleUnit, count: number): number[] {
  const one = 1n << BigInt(32 * (count + 1));
  const turns = (one * one) / (unit === 'degrees' ? 360n * one : 2n * longPi(one));
  return times(count, (at) => Number(BigInt.asUintN(32, turns >> BigInt(32 * (count + 1 - at)))));
}

/** Four words of the fraction of 2^exponent units, in turns. The exponent is −32 or more. */
function turnsInPowerOfTwo(exponent: Value, largest: number, unit: AngleUnit): Value[] {
  const starts = (largest >> 5) + 2;
  const table = turnWords(unit, starts + 4);
  const [start, shift] = [exponent.shr(5).add(1), exponent.and(31)];
  const words = times(5, (offset) =>
    table
      .slice(offset, offset + starts)
      .reduce((found, word, at) => select(start.eq(at), word, found), constant(0, 'u32')),
  );
  return times(4, (at) => words[at].shl(shift).or(words[at + 1].shr(1).shr(shift.xor(31))));
}

/** Payne and Hanek's way: whole turns fall off the top of an integer product, which leaves 64 bits of the last turn. */
function reduceLarge(angle: Value, unit: AngleUnit): Reduced {
  const { bias, fractionBits, integer } = formatOf(angle);
  const bits = bitsIn(angle.abs());
  const exponent = bits
    .shr(fractionBits)
    .to('i32')
    .sub(bias + fractionBits);
  const significand = bits
    .and(2 ** fractionBits - 1)
    .or(2 ** fractionBits)
    .to('i64');
  const [high, low] = [significand.shr(32).to('u32'), significand.to('u32')];
  const [first, second, third, fourth] = turnsInPowerOfTwo(exponent, bias - fractionBits, unit);
  const size = significand
    .mul(first.to('i64').shl(32).or(second.to('i64')))
    .add(high.to('i64').mul(third.to('i64')))
    .add(low.mulHigh(third).to('i64'))
    .add(high.mulHigh(fourth).to('i64'));
  const turn = select(angle.lt(0), size.neg(), size);
  return {
    quarters: turn
      .add(2 ** 61)
      .shr(62)
      .to(integer),
    rest: turn
      .shl(2)
      .to(angle.element)
      .mul(Math.PI * 2 ** -65),
  };
}

export function reduceAngle(angle: Value, unit: AngleUnit): Reduced {
  const small = reduceSmall(angle, unit);
  const [quarters, rest] = [variable(small.quarters), variable(small.rest)];
  const isLarge = angle.abs().gt(2 ** formatOf(angle).headBits * (unit === 'degrees' ? 64 : 1));
  when(isLarge.any(), () => {
    const large = reduceLarge(angle, unit);
    quarters.set(select(isLarge, large.quarters, small.quarters));
    rest.set(select(isLarge, large.rest, small.rest));
  });
  return { quarters: quarters.get(), rest: rest.get() };
}

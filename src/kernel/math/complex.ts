// Complex arithmetic. No step is a fused multiply-add, so devices agree wherever their quotients and roots do.

import { deinterleave, interleave } from '../lanes.js';
import { max, select, type Value } from '../value.js';
import { isFiniteFloat, unitNear } from './floats.js';

export type Complex = readonly [real: Value, imaginary: Value];

/** From lanes that alternate between real and imaginary parts. */
export function complexIn(run: Value): Complex {
  const [real, imaginary] = deinterleave(run, 2);
  return [real, imaginary];
}

export function complexRun(parts: Complex): Value {
  return interleave(parts);
}

export function complexProduct([a, b]: Complex, [c, d]: Complex): Complex {
  return [a.mul(c).sub(b.mul(d)), a.mul(d).add(b.mul(c))];
}

export function hasNan([real, imaginary]: Complex): Value {
  return real.isNan().or(imaginary.isNan());
}

function longerPart([real, imaginary]: Complex): Value {
  return max(real.abs(), imaginary.abs());
}

export function scaledBy([real, imaginary]: Complex, factor: Value): Complex {
  return [real.mul(factor), imaginary.mul(factor)];
}

function squaredLength([real, imaginary]: Complex): Value {
  return real.mul(real).add(imaginary.mul(imaginary));
}

/** Each side is measured in a power of two near its own size, so nothing overflows unless the result does. */
export function complexQuotient(dividend: Complex, divisor: Complex, scale?: Value): Complex {
  const [over, under] = [unitNear(longerPart(dividend)), unitNear(longerPart(divisor))];
  const [top, [c, d]] = [scaledBy(dividend, over.inverse), scaledBy(divisor, under.inverse)];
  const norm = squaredLength([c, d]);
  // Dividing each part by 0 or by infinity gives the usual infinities and zeros.
  const isOrdinary = isFiniteFloat(norm).and(norm.ne(0));
  const turned = complexProduct(top, [c, d.neg()]);
  const ratio = (part: 0 | 1): Value => select(isOrdinary, turned[part], top[part]).div(norm);
  const quotient: Complex = scale ? scaledBy([ratio(0), ratio(1)], scale) : [ratio(0), ratio(1)];
  // Factors that pull the same way go one at a time, as their product may not fit. Opposed ones must go together.
  const pullAlike = over.unit
    .ge(1)
    .and(under.inverse.ge(1))
    .or(over.unit.lt(1).and(under.inverse.lt(1)));
  const first = select(pullAlike, over.unit, over.unit.mul(under.inverse));
  return scaledBy(scaledBy(quotient, first), select(pullAlike, under.inverse, 1));
}

/** By magnitude, then by real part, then by imaginary part, so the order of comparisons cannot change an extreme. */
export function complexPrecedes(a: Complex, b: Complex): Value {
  const { inverse } = unitNear(max(longerPart(a), longerPart(b)));
  const [first, second] = [a, b].map((side) => squaredLength(scaledBy(side, inverse)));
  const byParts = a[0].lt(b[0]).or(a[0].eq(b[0]).and(a[1].lt(b[1])));
  return first.lt(second).or(first.eq(second).and(byParts));
}

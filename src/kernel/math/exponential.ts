// exp, log and pow. A `pin` marks a sum whose order matters: regrouped, it would lose the bits that it is there to keep.

import { clamp, constant, select, type Value } from '../value.js';
import { bitsIn, formatOf, headOf, isFiniteFloat, leadingBits, powerOfTwo } from './floats.js';
import { factorial, type Series, sumSeries } from './series.js';

/** (eʳ − 1 − r) / r² */
const EXP_TAIL: Series = {
  coefficient: (power) => 1 / factorial(power + 2),
  interval: [-0.35, 0.35],
  terms: { f32: 5, f64: 11 },
};

/** (log((1 + s) / (1 − s)) − 2s) / s³, in powers of s². */
const LOG_TAIL: Series = {
  coefficient: (power) => 2 / (2 * power + 3),
  interval: [0, 0.0295],
  terms: { f32: 4, f64: 8 },
};

/** What `Math.LN2` lacks of the true value. */
const LN2_ERROR = 2.3190468138462996e-17;

/** Nearly √2, with few bits. */
const ROOT_TWO = 1.4140625;

/** log 2 as a head, whose multiples by exponents are exact, and the rest. */
function ln2Parts(like: Value): [head: number, rest: number] {
  const head = leadingBits(Math.LN2, formatOf(like).headBits);
  return [head, Math.LN2 - head + LN2_ERROR];
}

/** Past this, the exponential is 0 or infinite. */
function expLimit(like: Value): number {
  const { bias, fractionBits } = formatOf(like);
  return (bias + fractionBits + 3) * Math.LN2;
}

/** e to the power of `high + low`, which is within `expLimit`. */
function expOfSum(high: Value, low?: Value): Value {
  const [ln2Head, ln2Rest] = ln2Parts(high);
  const doublings = (low ? high.add(low) : high).mul(Math.LOG2E).round();
  const excess = low ? doublings.mul(ln2Rest).sub(low).pin() : doublings.mul(ln2Rest);
  const r = high.sub(doublings.mul(ln2Head)).pin().sub(excess).pin();
  const growth = r.mul(r).mulAdd(sumSeries(EXP_TAIL, r), r).pin();
  // In two steps, since the power of two may be out of range where the result is not.
  const half = doublings.mul(0.5).floor();
  return growth
    .add(1)
    .mul(powerOfTwo(half))
    .mul(powerOfTwo(doublings.sub(half)));
}

export function exp(x: Value): Value {
  return select(x.isNan(), x, expOfSum(clamp(x, -expLimit(x), expLimit(x))));
}

/** A positive x as `(1 + f) × 2^exponent` with 1 + f between √½ and √2. Then log(1 + f) is `s × (2 + tail)`. */
function logTerms(x: Value): { exponent: Value; f: Value; s: Value; tail: Value } {
  const { bias, fractionBits } = formatOf(x);
  const isSubnormal = x.lt(2 ** (1 - bias));
  const bits = bitsIn(select(isSubnormal, x.mul(2 ** fractionBits), x));
  const rootHalfBits = (bias - 2 + ROOT_TWO) * 2 ** fractionBits;
  const steps = bits.sub(rootHalfBits).shr(fractionBits);
  const f = bits.sub(steps.shl(fractionBits)).bitcast(x.element).sub(1).pin();
  const exponent = steps.to('i32').to(x.element);
  const s = f.div(f.add(2));
  const square = s.mul(s);
  const tail = square.mul(sumSeries(LOG_TAIL, square));
  return { exponent: select(isSubnormal, exponent.sub(fractionBits), exponent), f, s, tail };
}

export function log(x: Value): Value {
  const { exponent, f, s, tail } = logTerms(x);
  const [ln2Head, ln2Rest] = ln2Parts(x);
  // As 2s = f − sf, the exact f can lead, and the error of s touches only a small correction.
  const correction = s.mul(f.sub(tail)).sub(exponent.mul(ln2Rest)).pin();
  const finite = exponent.mul(ln2Head).add(f.sub(correction).pin());
  return select(x.eq(0), -Infinity, select(x.lt(0), Number.NaN, select(isFiniteFloat(x), finite, x)));
}

/** The logarithm as a head and a rest, together several bits more precise than one float. */
function longLog(x: Value): [head: Value, rest: Value] {
  const { exponent, f, s, tail } = logTerms(x);
  const [ln2Head, ln2Rest] = ln2Parts(x);
  const [sHead, fHead] = [headOf(s), headOf(f)];
  const doubled = sHead.mul(2);
  // What the division of f by 2 + f leaves over after sHead. Each product is exact.
  const remainder = f
    .sub(doubled)
    .pin()
    .sub(sHead.mul(fHead))
    .pin()
    .sub(sHead.mul(f.sub(fHead)));
  const small = remainder.mul(s.neg().add(1)).add(s.mul(tail)).add(exponent.mul(ln2Rest)).pin();
  const whole = exponent.mul(ln2Head);
  const head = headOf(whole.add(doubled).add(small));
  return [head, whole.sub(head).pin().add(doubled).pin().add(small).pin()];
}

/** For a positive, finite base. */
function positivePower(base: Value, exponent: Value): Value {
  // Any exponent this large already gives 0 or infinity, unless the base is 1.
  const largest = 2 ** (formatOf(base).fractionBits + 12);
  const y = clamp(exponent, -largest, largest);
  const [logHead, logRest] = longLog(base);
  const yHead = headOf(y);
  const high = yHead.mul(logHead);
  const low = y.sub(yHead).mul(logHead).add(y.mul(logRest)).pin();
  const limit = expLimit(base);
  return expOfSum(clamp(high, -limit, limit), select(high.abs().lt(limit), low, 0));
}

/** With the special cases of IEEE 754: x⁰ and 1ʸ are 1 even for NaN, and a negative base needs a whole exponent. */
export function pow(base: Value, exponent: Value): Value {
  const size = base.abs();
  const isOrdinary = isFiniteFloat(base).and(size.eq(0).not());
  const extreme = select(size.eq(0).xor(exponent.lt(0)), 0, constant(Infinity, base.element));
  const magnitude = select(isOrdinary, positivePower(size, exponent), extreme);

  const isWhole = exponent.floor().eq(exponent);
  const half = exponent.mul(0.5);
  const isOdd = isWhole.and(half.floor().ne(half));
  const isNegative = bitsIn(base).lt(0);
  const signed = select(isNegative.and(isOdd), magnitude.neg(), magnitude);
  const isUndefined = isNegative.and(isOrdinary).and(isWhole.not()).or(base.isNan()).or(exponent.isNan());
  return select(exponent.eq(0).or(base.eq(1)), 1, select(isUndefined, Number.NaN, signed));
}

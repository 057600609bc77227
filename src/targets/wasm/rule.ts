// What Wasm lacks, and the best way around each gap.

import { isFloat } from '../../image/dtype.js';
import { builder } from '../../kernel/builder.js';
import { breakIf, loop, variable } from '../../kernel/control.js';
import { bitsOf, integerOf, isNarrow, isSigned, type Request } from '../../kernel/ir.js';
import { concat, laneOf } from '../../kernel/lanes.js';
import { type Rule, roundedFrom, scalarize } from '../../kernel/lower/fallbacks.js';
import { constant, dot, max, min, select, Value } from '../../kernel/value.js';

export const wasmRule: Rule = (request, args) => {
  const { 0: a, 1: b, 2: c } = args;
  switch (request.op) {
    case 'pin':
    case 'mulAdd':
    case 'polynomial':
    case 'isNan':
    case 'weighPairs':
      return 'fallback';
    case 'minSkipNan':
    case 'maxSkipNan': {
      // As printed, `min` and `max` give their second operand if either is NaN.
      const extreme = request.op === 'minSkipNan' ? min(a, b) : max(a, b);
      const { op, immediates } = b.instruction;
      const isNumber = op === 'assume' || (op === 'constant' && !immediates.some(Number.isNaN));
      return isNumber ? extreme : select(b.isNan(), a, extreme);
    }
    case 'atomicMin':
    case 'atomicMax':
      return atomicExtreme(request, a, b);
    case 'dot':
      if (c.lanes === 1) return laneOf(dot(concat([a, a]), concat([b, b]), c.splat(2)), 0);
      return a.element === 'i16' ? 'native' : dotOfBytes(a, b, c);
    case 'swizzle':
      return b.lanes === 1 ? 'fallback' : 'native';
    default:
      return request.lanes === 1 ? scalarRule(request, args) : vectorRule(request, args);
  }
};

/** Relaxed SIMD fuses a product with a sum where the CPU can. Scalars take the same way, so that they round alike. */
export const relaxedRule: Rule = (request, args) => {
  if (request.op !== 'mulAdd' || !isFloat(request.element)) return wasmRule(request, args);
  if (request.lanes > 1) return 'native';
  const [a, b, c] = args.map((arg) => arg.splat(128 / bitsOf(request.element)));
  return laneOf(a.mulAdd(b, c), 0);
};

const scalarRule: Rule = ({ op, element }, { 0: a, 1: b }) => {
  switch (op) {
    case 'min':
    case 'max':
    case 'not':
    case 'saturate':
      return 'fallback';
    case 'abs':
      return isFloat(element) ? 'native' : 'fallback';
    case 'mulHigh':
      return element === 'u32' ? a.to('i64').mul(b.to('i64')).shr(32).to('u32') : 'native';
    default:
      return 'native';
  }
};

const vectorRule: Rule = (request, args) => {
  const { op, element } = request;
  const { 0: a, 1: b } = args;
  const bits = bitsOf(element);
  switch (op) {
    case 'mul':
      return bits === 8 ? a.to('u16').mul(b.to('u16')).to(element) : 'native';
    case 'mulHigh':
      return bits === 8 ? 'fallback' : 'native';
    case 'absDiff':
      return isSigned(element) ? 'fallback' : a.subSat(b).or(b.subSat(a));
    case 'abs':
      // V8 rebuilds the instruction's mask on each use, whereas a constant stays in a register.
      return element === 'f32' ? a.bitcast('i32').and(0x7fffffff).bitcast(element) : 'native';
    case 'min':
    case 'max':
      return element === 'i64' ? 'fallback' : 'native';
    case 'div':
    case 'rem':
    case 'leadingZeros':
      return isFloat(element) ? 'native' : scalarize(request, args);
    case 'shl':
    case 'shr':
      return b.lanes > 1 ? scalarize(request, args) : 'native';
    case 'popcount':
      if (bits === 8) return 'native';
      return bits === 64 ? scalarize(request, args) : wideBitCount(a);
    case 'saturate':
      if (a.element === 'f32' && isNarrow(element)) return roundedFrom(a, element).saturateTo(element);
      // Narrowing saturates, but reads its lanes as signed.
      return (a.element === 'i16' || a.element === 'i32') && bits < bitsOf(a.element) ? 'native' : 'fallback';
    case 'convert': {
      const between = [element, a.element];
      return between.includes('i64') && between.some(isFloat) ? scalarize(request, args) : 'native';
    }
    default:
      return 'native';
  }
};

function wideBitCount(value: Value): Value {
  const unsigned = integerOf(bitsOf(value.element), false);
  const counts = value.bitcast('u8').popcount().bitcast(unsigned);
  const total = isNarrow(unsigned) ? counts.mul(0x0101).shr(8) : counts.mul(0x01010101).shr(24);
  return total.to(value.element);
}

/** As two dot products of 16-bit lanes: the even bytes, and the odd. */
function dotOfBytes(a: Value, b: Value, sum: Value): Value {
  const pairs = (bytes: Value): Value => bytes.bitcast(integerOf(16, isSigned(a.element)));
  const even = (bytes: Value): Value =>
    isSigned(a.element) ? pairs(bytes).shl(8).shr(8) : pairs(bytes).and(0xff).to('i16');
  const odd = (bytes: Value): Value => pairs(bytes).shr(8).to('i16');
  return dot(odd(a), odd(b), dot(even(a), even(b), sum.to('i32'))).to(sum.element);
}

function atomicExtreme(request: Request, index: Value, value: Value): Value {
  const access = (op: 'atomicOr' | 'atomicCompareExchange', ...operands: Value[]): Value =>
    new Value(builder().emit({ ...request, op, args: [index, ...operands].map((arg) => arg.instruction) }));
  const seen = variable(access('atomicOr', constant(0, value.element)));
  loop(() => {
    const expected = seen.get();
    breakIf(request.op === 'atomicMin' ? expected.le(value) : expected.ge(value));
    seen.set(access('atomicCompareExchange', expected, value));
    breakIf(seen.get().eq(expected));
  });
  return seen.get();
}

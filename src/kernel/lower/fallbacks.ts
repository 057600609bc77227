// Operations in terms of simpler ones, at any number of lanes, for targets that lack them.

import { isFloat } from '../../image/dtype.js';
import { internalError } from '../../image/errors.js';
import { builder, type Rewrite } from '../builder.js';
import { barrier } from '../control.js';
import {
  bitsOf,
  describeType,
  type Element,
  integerOf,
  integerRange,
  isNarrow,
  isSigned,
  type Request,
} from '../ir.js';
import { localIndex } from '../kernel.js';
import { concat, deinterleave, lanesOf, perLane, slice } from '../lanes.js';
import { shared } from '../memory.js';
import { Team } from '../team.js';
import { clamp, constant, max, maxSkipNan, min, operation, select, Value } from '../value.js';

/** A target's say on an instruction: it has it, it needs the fallback, or here is a better replacement. */
export type Rule = (request: Request, args: Value[]) => 'native' | 'fallback' | Value;

export function rewriteWith(rule: Rule): Rewrite {
  return (request) => {
    if (request.args.length === 0) return undefined;
    const args = request.args.map((arg) => new Value(arg));
    const verdict = normalize(request, args) ?? rule(request, args);
    if (verdict === 'native') return undefined;
    return (verdict === 'fallback' ? fallback(request, args) : verdict).instruction;
  };
}

/** The same operation on one lane at a time. */
export function scalarize({ op, element, immediates }: Request, args: Value[]): Value {
  return perLane(args, (...lanes) => operation(op, { element, lanes: 1 }, lanes, immediates));
}

/** Removes the forms that no target has. */
function normalize({ op, element, lanes }: Request, { 0: a, 1: b, 2: c }: Value[]): Value | 'fallback' | undefined {
  if (a.element === 'bool') {
    if (op === 'select' && element === 'bool') return b.and(a).or(c.and(a.not()));
    if (op === 'eq' || op === 'ne') return op === 'ne' ? a.xor(b) : a.xor(b).not();
  }
  switch (op) {
    case 'addInRange':
    case 'subInRange':
      if (isNarrow(element) && !isSigned(element)) return undefined;
      return op === 'addInRange' ? a.add(b) : a.sub(b);
    case 'addSat':
    case 'subSat':
    case 'absDiff':
    case 'average':
      return isNarrow(element) ? undefined : 'fallback';
  }
  if (isFloat(a.element)) {
    return op === 'convert' && isNarrow(element) ? a.to('i32').fitTo(element) : undefined;
  }
  switch (op) {
    case 'floor':
    case 'ceil':
    case 'trunc':
    case 'round':
    case 'pin':
      return a;
    case 'abs':
      return isSigned(element) ? undefined : a;
    case 'neg':
    case 'mulAdd':
      return op === 'neg' ? constant(0, element).sub(a) : a.mul(b).add(c);
    case 'minSkipNan':
    case 'maxSkipNan':
      return op === 'minSkipNan' ? min(a, b) : max(a, b);
    case 'isNan':
      return constant(0, 'bool').splat(lanes);
    default:
      return undefined;
  }
}

function fallback(request: Request, args: Value[]): Value {
  const { op, element, immediates = [] } = request;
  const [a, b, c] = args;
  switch (op) {
    case 'addSat':
    case 'subSat':
      return saturatingSum(op, a, b);
    case 'absDiff':
      if (isFloat(element)) return a.sub(b).abs();
      return isSigned(element) ? max(a, b).subSat(min(a, b)) : max(a, b).subInRange(min(a, b));
    case 'average':
      return a.or(b).sub(a.xor(b).shr(1));
    case 'mulHigh':
      return mulHigh(a, b);
    case 'mulAdd':
      return a.mul(b).add(c);
    case 'polynomial': {
      const terms = immediates.map((coefficient) => constant(coefficient, element));
      return terms.reduceRight((sum, term) => a.mulAdd(sum, term));
    }
    case 'min':
      return select(a.lt(b), a, b);
    case 'max':
      return select(a.gt(b), a, b);
    case 'minSkipNan':
    case 'maxSkipNan':
      return select(a.isNan(), b, select(b.isNan(), a, op === 'minSkipNan' ? min(a, b) : max(a, b)));
    case 'abs':
      return select(a.lt(0), a.neg(), a);
    case 'not':
      return a.xor(element === 'bool' ? 1 : -1);
    case 'isNan':
      return a.ne(a);
    case 'pin':
      return a;
    case 'saturate':
      return isFloat(a.element) ? saturateFloat(a, element) : saturateInteger(a, element);
    case 'dot': {
      const products = a.to(element).mul(b.to(element));
      return deinterleave(products, a.lanes / c.lanes).reduce((sum, product) => sum.add(product), c);
    }
    case 'weighPairs':
      return deinterleave(a.to('u32'), 2).reduce((sum, half, at) => sum.add(half.mul(b.shr(8 * at).and(0xff))), c);
    case 'swizzle':
      return lanesOf(a).reduce((found, entry, index) => select(b.eq(index), entry, found), constant(0, 'u8'));
    case 'exchange':
      return exchangeThroughMemory(a, b, immediates[0]);
    case 'teamMin':
      return new Team(immediates[0]).reduce(a, min);
    case 'teamMax':
      return new Team(immediates[0]).reduce(a, max);
    case 'teamAdd':
      return new Team(immediates[0]).reduce(a, (left, right) => left.add(right));
    default:
      throw internalError(`there is no fallback for ${op} of ${describeType(request)}`);
  }
}

function saturatingSum(op: 'addSat' | 'subSat', a: Value, b: Value): Value {
  const { element } = a;
  const wrapped = op === 'addSat' ? a.add(b) : a.sub(b);
  if (isFloat(element)) return wrapped;
  if (!isSigned(element)) return op === 'addSat' ? a.add(min(b, a.not())) : max(a, b).sub(b);
  const mayOverflow = op === 'addSat' ? a.xor(b).not() : a.xor(b);
  const limit = a.shr(bitsOf(element) - 1).xor(integerRange(element).max);
  return select(mayOverflow.and(a.xor(wrapped)).lt(0), limit, wrapped);
}

function mulHigh(a: Value, b: Value): Value {
  const bits = bitsOf(a.element);
  if (bits < 32) {
    const wide = integerOf(2 * bits, false);
    return a.to(wide).mul(b.to(wide)).shr(bits).fitTo(a.element);
  }
  const [aLow, aHigh, bLow, bHigh] = [a.and(0xffff), a.shr(16), b.and(0xffff), b.shr(16)];
  const first = aHigh.mul(bLow).add(aLow.mul(bLow).shr(16));
  const second = aLow.mul(bHigh).add(first.and(0xffff));
  return aHigh.mul(bHigh).add(first.shr(16)).add(second.shr(16));
}

function saturateInteger(value: Value, element: Element): Value {
  const [from, to] = [integerRange(value.element), integerRange(element)];
  const raised = to.min > from.min ? max(value, to.min) : value;
  return (to.max < from.max ? min(raised, to.max) : raised).fitTo(element);
}

/** Adding this to an f32 below 2²² leaves the nearest even integer in the low bits. */
const ROUNDING_BIAS = 1.5 * 2 ** 23;
const ROUNDING_BIAS_BITS = 0x4b400000;

function raisedTo(value: Value, element: Element): Value {
  const { min: low } = integerRange(element);
  return low === 0 ? maxSkipNan(value, 0) : max(select(value.isNan(), 0, value), low);
}

function nearestInteger(value: Value): Value {
  return value.add(ROUNDING_BIAS).bitcast('i32').sub(ROUNDING_BIAS_BITS);
}

/** An f32 as an i32 that saturates to the same narrow integer: past 2²² it is wrong, but still too large. */
export function roundedFrom(value: Value, narrow: Element): Value {
  return nearestInteger(raisedTo(value, narrow));
}

function saturateFloat(value: Value, element: Element): Value {
  const { min: low, max: high } = integerRange(element);
  const raised = raisedTo(value, element);
  if (value.element === 'f64') return min(raised, high).round().to(element);
  if (isNarrow(element)) return nearestInteger(min(raised, high)).fitTo(element);
  const largestBelow = (high + 1) * (1 - 2 ** -24);
  return select(raised.gt(largestBelow), high, clamp(raised, low, largestBelow).round().to(element));
}

/** One word at a time, so that a kernel needs only one word of shared memory for each thread. */
function exchangeThroughMemory(value: Value, member: Value, size: number): Value {
  const perWord = 32 / bitsOf(value.element);
  const spare = (perWord - (value.lanes % perWord)) % perWord;
  const padded = spare > 0 ? concat([value, constant(0, value.element).splat(spare)]) : value;
  const mailbox = shared('exchange', 'u32', builder().groupSize);
  const source = localIndex().and(-size).add(member.to('i32'));
  const words = perLane([padded.bitcast('u32')], (word) => {
    mailbox.store(localIndex(), word);
    barrier();
    const received = mailbox.load(source);
    barrier();
    return received;
  });
  return slice(words.bitcast(value.element), 0, value.lanes);
}

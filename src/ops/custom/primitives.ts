// The kernel code of the steps that work on each channel alone.

import { type DType, isFloat } from '../../image/dtype.js';
import { constant, isSigned, maxSkipNan, minSkipNan, select, type Value } from '../../kernel/index.js';
import * as math from '../../kernel/math/index.js';
import type { Primitive, Step } from './step.js';

function negated(a: Value): Value {
  return isFloat(a.element) ? a.neg() : constant(0, a.element).sub(a);
}

/** Devices disagree on a divisor of 0, and on the most negative integer over −1. */
function quotient(a: Value, b: Value): Value {
  if (isFloat(a.element)) return a.div(b);
  const isZero = b.eq(0);
  if (!isSigned(a.element)) return select(isZero, 0, a.div(select(isZero, 1, b)));
  const negates = b.eq(-1);
  return select(isZero, 0, select(negates, negated(a), a.div(select(isZero.or(negates), 1, b))));
}

const CODE: Record<Exclude<Primitive, 'to' | 'select'>, (a: Value, b: Value) => Value> = {
  add: (a, b) => a.add(b),
  sub: (a, b) => a.sub(b),
  mul: (a, b) => a.mul(b),
  div: quotient,
  min: minSkipNan,
  max: maxSkipNan,
  neg: negated,
  abs: (a) => (isFloat(a.element) || isSigned(a.element) ? a.abs() : a),
  floor: (a) => a.floor(),
  round: (a) => a.round(),
  sqrt: (a) => a.sqrt(),
  exp: math.exp,
  log: math.log,
  pow: (a, b) => math.pow(a.splat(Math.max(a.lanes, b.lanes)), b.splat(Math.max(a.lanes, b.lanes))),
  sin: (a) => math.sin(a, 'radians'),
  cos: (a) => math.cos(a, 'radians'),
  eq: (a, b) => a.eq(b),
  ne: (a, b) => a.ne(b),
  lt: (a, b) => a.lt(b),
  le: (a, b) => a.le(b),
  gt: (a, b) => a.gt(b),
  ge: (a, b) => a.ge(b),
  and: (a, b) => a.and(b),
  or: (a, b) => a.or(b),
  not: (a) => a.not(),
};

/** An argument may come in any type that holds its value exactly. */
export function emitPrimitive(op: Primitive, { type, working = type }: Step, args: readonly Value[]): Value {
  if (op === 'to') return args[0].element === 'bool' ? args[0].to(type) : args[0].saturateTo(type as DType);
  const [a, b] = args.slice(op === 'select' ? 1 : 0).map((arg) => arg.to(working));
  if (op !== 'select') return b ? CODE[op](a, b) : (CODE[op] as (a: Value) => Value)(a);
  const [test] = args;
  return working === 'bool' ? test.and(a).or(test.not().and(b)) : select(test, a, b);
}

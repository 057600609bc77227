// Bounds on whole numbers. They give the area that `at` reads, and let exact f32 arithmetic run in narrower integers.

import { type DType, isFloat, rangeOf } from '../../image/dtype.js';
import type { Primitive, Range, Step, StepType } from './step.js';

const EXACT_IN_F32: Range = { min: -(2 ** 24), max: 2 ** 24 };

export function spanOf(numbers: readonly number[]): Range {
  return { min: Math.min(...numbers), max: Math.max(...numbers) };
}

const RULES: Partial<Record<Primitive, (a: Range, b: Range, c: Range) => Range>> = {
  add: (a, b) => ({ min: a.min + b.min, max: a.max + b.max }),
  sub: (a, b) => ({ min: a.min - b.max, max: a.max - b.min }),
  mul: (a, b) => spanOf([a.min * b.min, a.min * b.max, a.max * b.min, a.max * b.max]),
  neg: (a) => ({ min: -a.max, max: -a.min }),
  abs: (a) => ({ min: Math.max(0, a.min, -a.max), max: Math.max(a.max, -a.min) }),
  min: (a, b) => ({ min: Math.min(a.min, b.min), max: Math.min(a.max, b.max) }),
  max: (a, b) => ({ min: Math.max(a.min, b.min), max: Math.max(a.max, b.max) }),
  select: (_, b, c) => spanOf([b.min, b.max, c.min, c.max]),
  to: (a) => a,
};

function isWithin(range: Range | undefined, { min, max }: Range): boolean {
  return range !== undefined && range.min >= min && range.max <= max;
}

/** What the type alone says. */
export function wholeRangeOf(type: StepType): Range | undefined {
  if (type === 'bool') return { min: 0, max: 1 };
  return isFloat(type) ? undefined : rangeOf(type);
}

/** Integers have no −0. */
function mayGiveNegativeZero(op: Primitive, ranges: readonly Range[]): boolean {
  return op === 'neg' || (op === 'mul' && ranges.some(({ min }) => min < 0));
}

/** The integer that gives the same results as f32 for these steps, if one is faster. */
export function integerFor(steps: readonly Pick<Step, 'whole' | 'isUniform'>[]): DType | undefined {
  if (steps.every(({ whole, isUniform }) => isUniform && isWithin(whole, EXACT_IN_F32))) return 'i32';
  return steps.every(({ whole }) => isWithin(whole, rangeOf('i16'))) ? 'i16' : undefined;
}

export function boundsOf(
  op: Primitive,
  type: StepType,
  args: readonly Step[],
): Pick<Step, 'whole' | 'isUniform' | 'working'> {
  const isUniform = args.every((arg) => arg.isUniform);
  const limits = wholeRangeOf(type) ?? EXACT_IN_F32;
  const ranges = args.map(({ whole }, at) => (op === 'select' && at === 0 ? limits : whole)) as Range[];
  const areExact = ranges.every((range) => isWithin(range, limits));
  const whole = areExact ? RULES[op]?.(ranges[0], ranges[1], ranges[2]) : undefined;
  if (!isWithin(whole, limits)) return { whole: wholeRangeOf(type), isUniform };
  if (!isFloat(type) || op === 'to') return { whole, isUniform };
  if (mayGiveNegativeZero(op, ranges)) return { whole: isUniform ? whole : undefined, isUniform };
  return { whole, isUniform, working: integerFor([...args.slice(op === 'select' ? 1 : 0), { whole, isUniform }]) };
}

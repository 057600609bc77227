// What the author of an operation sees.

import type { Border } from '../../engine/index.js';
import type { DType } from '../../image/dtype.js';
import type { Image } from '../../image/image.js';
import type { Operand } from '../arithmetic/formula.js';
import type { Interpolation } from '../geometry/weights.js';

/** A value or a constant. An array of them makes channels. */
export type TracedOperand = Traced | number | boolean | readonly TracedOperand[];

/**
 * Stands for a number in each channel of a pixel while `defineOperation` traces its function. Arithmetic is in f32
 * unless a value was converted with `to`. One channel broadcasts against several.
 */
export interface Traced {
  readonly channels: number;
  /** Of an image operand: the pixel's column. */
  readonly x: Traced;
  /** Of an image operand: the pixel's row. */
  readonly y: Traced;
  /** Of an image operand. */
  readonly width: Traced;
  /** Of an image operand. */
  readonly height: Traced;
  /** Of an image operand: a neighbour. Offsets are whole constants, or made from those and the counters of loops. */
  at(dx: number | Traced, dy: number | Traced): Traced;
  /** Of an image operand: its value at any coordinates, `linear` by default. Pixel centres are whole numbers. */
  sample(x: TracedOperand, y: TracedOperand, options?: { readonly interpolation?: Interpolation }): Traced;
  channel(index: number): Traced;
  sumChannels(): Traced;
  /** Rounds half to even and saturates. Integers then wrap when they overflow. */
  to(dtype: DType): Traced;
  add(other: TracedOperand): Traced;
  sub(other: TracedOperand): Traced;
  mul(other: TracedOperand): Traced;
  /** Integers truncate, and give 0 for a divisor of 0. */
  div(other: TracedOperand): Traced;
  /** Where one is NaN, the other. */
  min(other: TracedOperand): Traced;
  /** Where one is NaN, the other. */
  max(other: TracedOperand): Traced;
  pow(exponent: TracedOperand): Traced;
  neg(): Traced;
  abs(): Traced;
  floor(): Traced;
  /** Half to even. */
  round(): Traced;
  sqrt(): Traced;
  exp(): Traced;
  log(): Traced;
  /** Of radians. */
  sin(): Traced;
  /** Of radians. */
  cos(): Traced;
  /** A comparison gives a condition, which counts as 1 or 0 in arithmetic. */
  eq(other: TracedOperand): Traced;
  ne(other: TracedOperand): Traced;
  lt(other: TracedOperand): Traced;
  le(other: TracedOperand): Traced;
  gt(other: TracedOperand): Traced;
  ge(other: TracedOperand): Traced;
  /** Logical, as are `or` and `not`. Any value but 0 is true. */
  and(other: TracedOperand): Traced;
  or(other: TracedOperand): Traced;
  not(): Traced;
  /** `yes` where this value is not 0, and `no` elsewhere. */
  select(yes: TracedOperand, no: TracedOperand): Traced;
}

/** A number of turns, counted from 0, which may be a number operand; or the counter's first and last values. */
export type LoopRange = number | Traced | { readonly from: number; readonly to: number };

/** Options of `defineOperation`. */
export interface OperationOptions<D extends DType = DType> {
  /** The result's dtype; by default the first image's. */
  readonly dtype?: D;
  /** What `at` and `sample` find outside an image; `mirror` by default. */
  readonly border?: Exclude<Border, readonly number[]>;
}

/** The dtype of the first image among some operands. */
export type FirstDType<Operands extends readonly unknown[]> = Operands extends readonly [infer First, ...infer Rest]
  ? First extends Image<infer T>
    ? T
    : FirstDType<Rest>
  : Extract<Operands[number], Image>['dtype'];

/** What `defineOperation` gives. It takes an image, a number or an array of numbers for each parameter. */
export type Operation<Values extends readonly unknown[] = Traced[], D extends DType = never> = <
  Operands extends { [K in keyof Values]: Operand } & readonly unknown[],
>(
  ...operands: Operands
) => Image<[D] extends [never] ? FirstDType<Operands> : D>;

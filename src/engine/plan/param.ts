// The kinds of parameter that kernels declare, as `param.i32`, `param.input('u8')` and so on.

import type { DType } from '../../image/dtype.js';
import { times } from '../../image/integers.js';
import { Divisor, divisorFactors } from '../../kernel/divisor.js';
import type { Element, Region } from '../../kernel/ir.js';
import { argument } from '../../kernel/kernel.js';
import { input as inputMemory, type Memory, output as outputMemory } from '../../kernel/memory.js';
import type { Value } from '../../kernel/value.js';
import type { Coordinates } from '../graph/position.js';
import type { Deferred } from './deferred.js';
import type { Expression, FusedInput } from './expression.js';
import { type Grid, isPadded, PIXEL_ALIGNMENT, PlanBuffer, type StoredImage } from './layout.js';
import { type Given, givenAs, group, list, type Parameter, type Seen, seenAs } from './parameter.js';
import { openExpression, type Reader } from './reader.js';

export { givenAs, group, list, optional, seenAs } from './parameter.js';

export type NumberArgument = number | Deferred<number>;

/** A number or a buffer whose type depends on the variant. */
export interface Untyped<View> {
  as(element: View extends Memory ? Element : DType): View;
}

/** One number or one buffer. */
export interface Single<Argument, View> extends Parameter<Argument, View> {
  /** What devices are given for it by a launch that has none. */
  blank(): Argument;
}

function singleNumber<View>(open: (name: string) => View): Single<NumberArgument, View> {
  return { bind: (name, given, bindings) => void bindings.set(name, given), open, blank: () => 0 };
}

function singleBuffer(open: (name: string) => Memory): Single<PlanBuffer, Memory> {
  return { bind: (name, given, bindings) => void bindings.set(name, given), open, blank: () => new PlanBuffer(0) };
}

function scalar(dtype: DType): Single<NumberArgument, Value> {
  return singleNumber((name) => argument(name, dtype));
}

/** A number must fit its type. */
export const u8 = scalar('u8');
export const u16 = scalar('u16');
export const i32 = scalar('i32');
export const u32 = scalar('u32');
export const f32 = scalar('f32');
export const f64 = scalar('f64');

export const number: Parameter<NumberArgument, Untyped<Value>> = singleNumber((name) => ({
  as: (dtype) => argument(name, dtype),
}));

/** A choice made at run time, unlike one in the variant. */
export const flag: Parameter<boolean, Value> = givenAs(
  seenAs(i32, (value) => value.ne(0)),
  Number,
);

/** Plain data about structure, as in a variant, for a group to bring with it. Each new value compiles a kernel. */
export function fixed<T>(): Parameter<T, T, T> {
  return { bind: (_name, value) => value, open: (_name, value) => value };
}

/** An i32 from which loads and stores learn their alignment. */
export function multipleOf(multiple: number): Parameter<NumberArgument, Value> {
  return seenAs(i32, (value) => value.assumeMultipleOf(multiple));
}

/** A whole number above 0, to divide by without a division. */
export const divisor: Parameter<NumberArgument, Divisor> = givenAs(
  seenAs(list(u32), (factors) => new Divisor(factors)),
  (given) => (typeof given === 'number' ? divisorFactors(given) : times(4, (at) => given.map(divisorFactors).get(at))),
);

/** A buffer that nothing writes during the launch. */
export function input(): Parameter<PlanBuffer, Untyped<Memory>>;
export function input(element: Element): Single<PlanBuffer, Memory>;
export function input(element: Element = 'u8'): Single<PlanBuffer, Memory> {
  return singleBuffer((name) => inputMemory(name, element));
}

/** A buffer to write and read. */
export function output(): Parameter<PlanBuffer, Untyped<Memory>>;
export function output(element: Element, options?: Pick<Region, 'streaming'>): Single<PlanBuffer, Memory>;
export function output(element: Element = 'u8', options?: Pick<Region, 'streaming'>): Single<PlanBuffer, Memory> {
  return singleBuffer((name) => outputMemory(name, element, options));
}

/**
 * A group that some launches leave out. Unlike with `optional`, one kernel serves them all: it then sees the numbers as
 * 0, and must not touch the buffers.
 */
export function sometimes<P extends Record<string, Single<NumberArgument, Value> | Single<PlanBuffer, Memory>>>(
  members: P,
): Parameter<Given<P> | undefined, Seen<P>> {
  const blanks = () => Object.fromEntries(Object.entries(members).map(([name, member]) => [name, member.blank()]));
  return givenAs(group(members), (given) => given ?? (blanks() as Given<P>));
}

/** A stored image in a kernel. Its dtype, and whether its rows are padded, are known when the kernel is built. */
export interface ImageView {
  readonly dtype: DType;
  readonly elements: Memory;
  readonly width: Value;
  readonly height: Value;
  readonly channels: Value;
  readonly batch: Value;
  /** From one row to the next, in pixels and in elements. */
  readonly rowPixels: Value;
  readonly pitch: Value;
  /** The index of a row's first element. Without `batch`, y counts the rows of all images. */
  rowStart(y: Value, batch?: Value): Value;
}

const LENGTHS = ['width', 'height', 'channels', 'batch', 'rowPixels', 'pitch'] as const;

function image(memoryOf: (name: string, dtype: DType) => Memory): Parameter<StoredImage, ImageView> {
  return {
    bind(name, stored, bindings) {
      bindings.set(name, stored.buffer);
      for (const length of LENGTHS) bindings.set(`${name}.${length}`, stored[length]);
      return [stored.dtype, isPadded(stored) ? PIXEL_ALIGNMENT : 1];
    },
    open(name, [dtype, alignment]: [DType, number]) {
      const [width, height, channels, batch, ...steps] = LENGTHS.map((length) => argument(`${name}.${length}`));
      const [rowPixels, pitch] = steps.map((step) => step.assumeMultipleOf(alignment));
      const rowStart = (y: Value, within?: Value): Value => (within ? within.mul(height).add(y) : y).mul(pitch);
      return { dtype, elements: memoryOf(name, dtype), width, height, channels, batch, rowPixels, pitch, rowStart };
    },
  };
}

export const inputImage = image(inputMemory);
export const outputImage = image(outputMemory);

/** An image that the kernel computes as it reads. */
export const fused: Parameter<FusedInput, Reader> = {
  bind(name, { expression, bindings: own }, bindings) {
    for (const [field, value] of own) bindings.set(`${name}.${field}`, value);
    return expression;
  },
  open: (name, expression: Expression) => openExpression(expression, name),
};

/** Seen as the way from a tile's number to its column and row in the grid, and its image. */
export const grid: Parameter<Pick<Grid, 'across' | 'down'>, (index: Value) => Coordinates> = seenAs(
  group({ across: divisor, down: divisor }),
  ({ across, down }) =>
    (index) => {
      const { quotient: row, remainder: x } = across.divide(index);
      const { quotient: batch, remainder: y } = down.divide(row);
      return { x, y, batch };
    },
);

// The two ways to define an operation: a pixel function, or a routine with a schedule of its own.

import type { Traits } from '../../devices/backend.js';
import type { DType } from '../../image/dtype.js';
import type { Shape } from '../../image/image.js';
import type { Kernel } from '../../kernel/kernel.js';
import type { Value } from '../../kernel/value.js';
import type { FusedInput } from '../plan/expression.js';
import type { PlanBuffer, StoredImage } from '../plan/layout.js';
import type { ItemKernel } from '../schedules/items.js';
import type { Position } from './position.js';

export type Numbers = Readonly<Record<string, number | readonly number[]>>;

/** An image inside a kernel. Its dtype and channel count are known when the kernel is built; its size is not. */
export interface Extent {
  readonly dtype: DType;
  readonly channels: number;
  readonly width: Value;
  readonly height: Value;
  readonly batch: Value;
}

/** An image that a kernel can read, whether it is stored or computed on the spot. */
export interface Source extends Extent {
  /** A one-channel image answers for any channel. Outside the image, values are unspecified. */
  at(position: Position): Value;
  /** `at` for pixels known to lie inside the image, which spares a stored one its bounds checks. */
  within(position: Position): Value;
  /** Every channel at the position's pixels, as a value for each channel. */
  pixel(position: Position): Value[];
  /** `at` for each of `count` pixels from x on. A stored image gives each pixel's neighbours in one load. */
  neighbours(position: Position, count: number): Value[];
}

export interface PixelContext<Variant> {
  readonly at: Position;
  readonly inputs: readonly Source[];
  readonly result: Extent;
  readonly variant: Variant;
  /** One of the image's `numbers`, which must fit the type asked for. */
  number(name: string, dtype: DType): Value;
  numberList(name: string, dtype: DType): Value[];
}

/**
 * How a pixel function reads an input, which decides whether that input is fused or stored:
 * - `same`: at the pixels asked for, in any channels. Axes of length 1 broadcast.
 * - `moved`: each element about once, elsewhere.
 * - `bordered`: as `moved`, but in two branches, which doubles the input's code.
 * - `many`: each element several times, so the input is stored.
 * - `transposed`: each element once, with x and y swapped, so the kernel takes square blocks (see `Place.block`).
 */
export type Reads = 'same' | 'moved' | 'bordered' | 'many' | 'transposed';

/** Says what an image's elements are. `compute` must depend on nothing but its context. */
export interface PixelFunction<Variant = undefined> {
  readonly name: string;
  /** For all inputs, or for each. */
  readonly reads: Reads | readonly Reads[];
  /** The size of its code in simple operations; 2 unless given. From 32, a GPU thread takes as few pixels as it can. */
  readonly cost?: number | ((variant: Variant) => number);
  /** Each element comes from the same element of each input, with no loads but those. */
  readonly elementwise?: boolean;
  /** Whether it computes in f64 even where its images have other dtypes. */
  worksInF64?(variant: Variant): boolean;
  /** It may read along slanted lines, so neighbouring GPU threads should take a patch of pixels, not part of a row. */
  readonly slanted?: boolean;
  /** Gives the result's dtype, in `at.lanes` lanes or in one for all. */
  compute(context: PixelContext<Variant>): Value;
}

/** A launch's buffers and numbers, by the names that the kernel asks for. Those it does not use are ignored. */
export type LaunchArguments = Readonly<Record<string, PlanBuffer | number | readonly number[]>>;

/** Records a routine's launches. It runs once for each graph, not once for each evaluation. */
export interface RoutinePlan {
  readonly traits: Traits;
  /** The shape of the result, and of each input. */
  readonly shape: Shape;
  readonly inputShapes: readonly Shape[];
  /** An input, or the result, with rows padded to a multiple of 16 pixels. A narrower image costs a copy. */
  input(index: number): StoredImage;
  output(): StoredImage;
  /** The same as they are stored: rows of fewer than 16 pixels are packed. */
  inputAsStored(index: number): StoredImage;
  outputAsStored(): StoredImage;
  /** One of the routine's `fusedInputs`. */
  fused(index: number): FusedInput;
  /** Scratch memory with unspecified contents. */
  temporary(bytes: number): PlanBuffer;
  /** A scratch image with padded rows. */
  temporaryImage(shape: Shape): StoredImage;
  /** A small table, uploaded on each evaluation. */
  constant(data: ArrayBufferView): PlanBuffer;
  /** Sets every word of a buffer. */
  fill(buffer: PlanBuffer, word: number): void;
  launch<Variant>(kernel: Kernel<Variant>, variant: Variant, groups: number, args: LaunchArguments): void;
  /** Runs a kernel for each of `count` items, on any device. `cost` is about how many instructions an item takes. */
  forEach<Variant>(
    kernel: ItemKernel<Variant>,
    variant: Variant,
    count: number,
    args: LaunchArguments,
    cost?: number,
  ): void;
}

/** Computes an image with launches of its own. `plan` must depend on nothing but its parameters. */
export interface Routine<Settings = undefined> {
  readonly name: string;
  /** Inputs to compute inside the routine's kernels, not store. Those kernels may bind four other buffers. */
  readonly fusedInputs?: readonly number[];
  plan(plan: RoutinePlan, settings: Settings): void;
}

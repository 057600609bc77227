// The commonest way to define an operation: by saying what one element of its result is.

import type { DType } from '../../image/dtype.js';
import type { Operand, Value } from '../../kernel/value.js';
import type { Position } from './position.js';

/** What may change from one evaluation to the next without a new plan or kernel. A list's length may not. */
export type Numbers = Readonly<Record<string, number | ArrayLike<number>>>;

/** How an index past an edge is answered. The number to fill with is no part of the rule. */
export type BorderRule = 'replicate' | 'reflect' | 'mirror' | 'wrap' | 'fill';

/** A rectangle of offsets from a pixel. */
export interface Area {
  readonly x: number;
  readonly y: number;
  readonly width: number;
  readonly height: number;
}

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

export interface Input extends Source {
  /** Whether rows are a multiple of `PIXEL_ALIGNMENT`. Then `within` may also read their padding. */
  readonly padded?: boolean;
  /**
   * For an input whose `reads` is a `Neighbourhood`: the pixels asked for, in any channels, moved by an offset within its
   * area. An offset that is a value has one lane.
   */
  near(position: Position, dx: Operand, dy: Operand): Value;
}

export interface PixelContext<Variant> {
  readonly at: Position;
  readonly inputs: readonly Input[];
  readonly result: Extent;
  readonly variant: Variant;
  /** One of the image's `numbers`, which must fit the type asked for. */
  number(name: string, dtype: DType): Value;
  numberList(name: string, dtype: DType): Value[];
}

/** The surroundings of each pixel in an input of the result's size, which a stencil holds in a tile. */
export interface Neighbourhood {
  readonly area: Area;
  readonly rule: BorderRule;
  /** Under the rule `fill`, which of the `numbers` lies outside. It must fit the input's dtype. */
  readonly fill?: string;
}

/**
 * How a pixel function reads an input, which decides whether that input is fused or stored:
 * - `same`: at the pixels asked for, in any channels. Axes of length 1 broadcast.
 * - `moved`: each element about once, elsewhere.
 * - `bordered`: as `moved`, but in two branches, which doubles the input's code.
 * - `many`: each element several times, so the input is stored.
 * - `transposed`: each element once, with x and y swapped, as `transposing` declares.
 * - a `Neighbourhood`: through `near` only.
 */
export type Reads = 'same' | 'moved' | 'bordered' | 'many' | 'transposed' | Neighbourhood;

/** Says what an image's elements are. `compute` must depend on nothing but its context. */
export interface PixelFunction<Variant = undefined> {
  readonly name: string;
  /** For all inputs, or for each. Left out, it is found from a trace to be `same`, `moved` or `many`. */
  readonly reads?: Reads | readonly Reads[] | ((variant: Variant, input: number) => Reads);
  /** Its simple operations, counted from a trace unless given. From 32, a GPU thread takes as few pixels as it can. */
  readonly cost?: number | ((variant: Variant) => number);
  /** Each element comes from the same element of each input, with no loads but those. */
  readonly elementwise?: boolean;
  /** Whether it computes in f64 even where its images have other dtypes. A trace shows this too, if there is one. */
  worksInF64?(variant: Variant): boolean;
  /** Set by `slanted`, for which neighbouring GPU threads take a patch of pixels, not part of a row. */
  readonly slanted?: boolean;
  /** Gives the result's dtype, in `at.lanes` lanes or in one for all. */
  compute(context: PixelContext<Variant>): Value;
}

/** A pixel function as one image uses it. */
export interface PixelCall {
  readonly pixelFunction: PixelFunction<unknown>;
  readonly variant: unknown;
}

/** What fusion and the schedules go by. */
export interface Profile {
  /** For each input. */
  readonly reads: readonly Reads[];
  readonly cost: number;
  /** In its images or in its arithmetic. */
  readonly usesF64: boolean;
}

export function transposes({ reads }: Profile): boolean {
  return reads[0] === 'transposed';
}

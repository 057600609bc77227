// What a pass reads: runs of consecutive elements, of a fused image or of an earlier pass's results.
// A run is a whole number of units. A unit is a pixel, or one element where there are too many channels to unroll.

import {
  type FusedInput,
  type Launcher,
  MAX_UNROLLED_CHANNELS,
  type Parameter,
  PIXEL_ALIGNMENT,
  type PlanBuffer,
  type Position,
  param,
  type Reader,
} from '../../engine/index.js';
import { internalError } from '../../image/errors.js';
import { roundUp } from '../../image/integers.js';
import { bitsOf, type Element, type Value } from '../../kernel/index.js';

/** A launch gives it for a `RUN_SOURCE`. It has an `image` or a `buffer`. */
export interface RunSource {
  readonly element: Element;
  /** Elements in a unit. */
  readonly unitLength: number;
  /** A multiple of 16. */
  readonly unitCount: number;
  /** Of reading, as an expression's. */
  readonly cost: number;
  readonly image?: FusedInput;
  readonly buffer?: PlanBuffer;
}

export interface ScratchSource extends RunSource {
  readonly buffer: PlanBuffer;
}

export interface RunReader {
  readonly element: Element;
  readonly unitLength: number;
  read(firstUnit: Value, units: number): Value;
}

/** Beyond this cost, reading ahead is not worth the copies of the code. */
const MAX_READ_AHEAD_COST = 32;

export function unitLengthOf(channels: number): number {
  return channels > MAX_UNROLLED_CHANNELS ? 1 : channels;
}

export function runOfUnits(image: Reader, firstUnit: Value, units: number): Position {
  const arePixels = unitLengthOf(image.channels) === image.channels;
  return arePixels ? image.pixelRun(firstUnit, units) : image.elementRun(firstUnit, units);
}

export function fusedSource(image: FusedInput): RunSource {
  const { result, cost } = image.expression;
  const unitLength = unitLengthOf(result.channels);
  const unitCount = (image.storedPixels * result.channels) / unitLength;
  return { element: result.dtype, unitLength, unitCount, cost, image };
}

/** A buffer of `count` elements, for one pass to write and the next to read. */
export function scratchSource(
  plan: Launcher,
  { element, channels, count }: { element: Element; channels: number; count: number },
): ScratchSource {
  const unitLength = unitLengthOf(channels);
  const unitCount = roundUp(count / unitLength, PIXEL_ALIGNMENT);
  const buffer = plan.temporary((unitCount * unitLength * bitsOf(element)) / 8);
  return { element, unitLength, unitCount, cost: 1, buffer };
}

/** How many runs to read before using the first. `cost` is a source's or an expression's. */
export function readAheadOf({ cost }: { readonly cost: number }, most: number): number {
  return cost <= MAX_READ_AHEAD_COST ? most : 1;
}

export const RUN_SOURCE: Parameter<RunSource, RunReader> = param.seenAs(
  param.group({
    element: param.fixed<Element>(),
    unitLength: param.fixed<number>(),
    image: param.optional(param.fused),
    buffer: param.optional(param.input()),
  }),
  ({ element, unitLength, image, buffer }) => ({
    element,
    unitLength,
    read(first, units) {
      if (buffer) return buffer.as(element).load(first.mul(unitLength), units * unitLength);
      if (image) return image.at(runOfUnits(image, first, units));
      throw internalError('a source has neither an image nor a buffer');
    },
  }),
);

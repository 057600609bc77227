// What a pass reads and writes: runs of consecutive elements, of a fused image or of an earlier pass's results.

import {
  type Expression,
  type FusedInput,
  type ItemKernel,
  type LaunchArguments,
  MAX_UNROLLED_CHANNELS,
  openExpression,
  PIXEL_ALIGNMENT,
  type PlanBuffer,
  type RoutinePlan,
} from '../../engine/index.js';
import type { DType } from '../../image/dtype.js';
import { roundUp } from '../../image/integers.js';
import { bitsOf, type Element, input, isNarrow, output, type Value } from '../../kernel/index.js';
import { wordOf } from './operators.js';

/** Runs are whole cells. A cell is a pixel, or one element where there are too many channels to unroll. */
export interface RunSource {
  readonly element: Element;
  readonly cellLength: number;
  /** The expression to compute, or the name of the buffer to load from. */
  readonly from: Expression | string;
}

/** A source with what a launch must pass for it. */
export interface BoundSource {
  readonly source: RunSource;
  readonly args: LaunchArguments;
  /** A multiple of 16. */
  readonly cellCount: number;
}

export function cellLengthOf(channels: number): number {
  return channels > MAX_UNROLLED_CHANNELS ? 1 : channels;
}

export function fusedSource({ expression, arguments: args, storedPixels }: FusedInput): BoundSource {
  const { dtype, channels } = expression.result;
  const cellLength = cellLengthOf(channels);
  const source = { element: dtype, cellLength, from: expression };
  return { source, args, cellCount: (storedPixels * channels) / cellLength };
}

/** A buffer for one pass to write, and for the next to read under `name`. */
export function scratchSource(
  plan: RoutinePlan,
  name: string,
  { element, channels, count }: { element: Element; channels: number; count: number },
): BoundSource & { readonly buffer: PlanBuffer } {
  const cellLength = cellLengthOf(channels);
  const cellCount = roundUp(count / cellLength, PIXEL_ALIGNMENT);
  const buffer = plan.temporary((cellCount * cellLength * bitsOf(element)) / 8);
  return { source: { element, cellLength, from: name }, args: { [name]: buffer }, cellCount, buffer };
}

/** Gives the function that reads `cells` cells from a first one. */
export function openRuns({ element, cellLength, from }: RunSource, cells: number): (first: Value) => Value {
  if (typeof from === 'string') return (first) => input(from, element).load(first.mul(cellLength), cells * cellLength);
  const image = openExpression(from);
  return (first) =>
    image.at(image.channels === cellLength ? image.pixelRun(first, cells) : image.elementRun(first, cells));
}

/** How many runs to read before using the first. A long chain is not worth its copies. */
export function readAheadOf({ from }: RunSource, most: number): number {
  return typeof from === 'string' || from.cost <= 32 ? most : 1;
}

const narrowing: ItemKernel<DType> = {
  name: 'narrow',
  item(index, dtype) {
    const first = index.mul(4);
    output('target', dtype).store(first, input('source', wordOf(dtype)).load(first, 4).fitTo(dtype));
  },
};

/** Lets `write` store the routine's result `lanes` at a time: by way of 32 bits, if that would split a GPU's words. */
export function writeResult(plan: RoutinePlan, lanes: number, write: (target: PlanBuffer, as: Element) => void): void {
  const { buffer: target, dtype } = plan.outputAsStored();
  if (plan.traits.schedule === 'cpu' || !isNarrow(dtype) || lanes % 4 === 0) {
    write(target, dtype);
    return;
  }
  const source = plan.temporary((target.bytes * 32) / bitsOf(dtype));
  write(source, wordOf(dtype));
  plan.forEach(narrowing, dtype, source.bytes / 16, { source, target });
}

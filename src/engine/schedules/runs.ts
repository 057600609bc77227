// How much of an expression a GPU thread, or one turn of a CPU's loop, takes at a time.

import { bytesOf, isFloat } from '../../image/dtype.js';
import { ceilDivide, nextPowerOfTwo } from '../../image/integers.js';
import { type Expression, isUnmoved, type Term } from '../plan/expression.js';
import { PIXEL_ALIGNMENT } from '../plan/layout.js';
import { isEmulated, type Machine } from '../plan/machine.js';

/** With more channels, a kernel runs along elements, so that its size does not grow with their number. */
export const MAX_UNROLLED_CHANNELS = 4;

/** A step of this cost leaves a GPU thread registers for one pixel, or for four elements. */
const HEAVY = { cost: 32, pixels: 1, elements: 4 };

/** A CPU waits on each step of a long calculation, unless it has four registers' worth of them to overlap. */
const OVERLAPPED_BYTES = 64;
const LONG_CHAIN_COST = 10;

export interface RunShape {
  /** Pixels in a run, or elements. */
  readonly length: number;
  readonly ofElements: boolean;
}

/**
 * `mayCutPixels` is for kernels that do not care where pixels end. On a GPU they run along elements if the expression
 * allows, because whole pixels of three channels spread a warp's accesses apart.
 */
export function runShapeOf(expression: Expression, machine: Machine, { mayCutPixels = false } = {}): RunShape {
  const hasManyChannels = expression.result.channels > MAX_UNROLLED_CHANNELS;
  if (machine.schedule === 'cpu')
    return { ofElements: hasManyChannels, length: cpuLength(expression, hasManyChannels) };

  const emulates = expression.terms.some(({ dtype }) => isEmulated(dtype, machine));
  const cutsPixels = mayCutPixels && !emulates && mayRunAlongElements(expression);
  const ofElements = cutsPixels || hasManyChannels;
  const isHeavy = emulates || expression.computations.some((step) => step.cost >= HEAVY.cost);
  const most = isHeavy ? HEAVY[cutsPixels ? 'elements' : 'pixels'] : Infinity;
  return { ofElements, length: gpuLength(expression, ofElements, most) };
}

/** The fewest pixels, or elements, that make a whole number of blocks. */
export function filling(blockBytes: number, { dtype, channels }: Term, ofElements = false): number {
  const bytes = bytesOf(dtype) * (ofElements ? 1 : channels);
  return Math.max(1, blockBytes / (bytes & -bytes));
}

/** Whole vectors of every image. */
function cpuLength({ terms, computations, result, results }: Expression, ofElements: boolean): number {
  const isLongChain =
    isFloat(result.dtype) &&
    computations.every(({ inputs }) => inputs.every(({ broadcast }) => broadcast)) &&
    computations.reduce((total, step) => total + step.cost, 0) >= LONG_CHAIN_COST;
  const pixelBytes = results.length * bytesOf(result.dtype) * (ofElements ? 1 : result.channels);
  const overlapping = isLongChain ? nextPowerOfTwo(ceilDivide(OVERLAPPED_BYTES, pixelBytes)) : 1;
  return Math.max(4, Math.min(overlapping, PIXEL_ALIGNMENT), ...terms.map((term) => filling(16, term, ofElements)));
}

/** 16 bytes of the widest image in memory, as more would spread a warp's accesses apart, and whole words of the result. */
function gpuLength({ terms, result }: Expression, ofElements: boolean, most: number): number {
  const inMemory = terms.filter((term) => !term.computed || term === result);
  const widest = Math.min(...inMemory.map((term) => filling(16, term, ofElements)));
  return Math.max(Math.min(widest, most), filling(4, result, ofElements));
}

export function isElementwise({ terms, computations, result }: Expression): boolean {
  return (
    computations.every(({ pixelFunction, inputs }) => pixelFunction.elementwise && inputs.every(isUnmoved)) &&
    terms.every(({ channels }) => channels === result.channels)
  );
}

/** A list of numbers costs a selection for each element, which only three wide channels repay. */
function mayRunAlongElements(expression: Expression): boolean {
  const hasLists = expression.computations.some(({ listLengths }) => Object.keys(listLengths).length > 0);
  const repaysLists = expression.result.channels === 3 && gpuLength(expression, true, Infinity) <= 4;
  return isElementwise(expression) && (!hasLists || repaysLists);
}

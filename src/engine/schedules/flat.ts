// The engine's own kernels: storing an expression, changing a row pitch, and filling a buffer.

import type { Traits } from '../../devices/backend.js';
import { bytesOf, isFloat } from '../../image/dtype.js';
import { ceilDivide, nextPowerOfTwo } from '../../image/integers.js';
import { branch, forRange, forStep, variable } from '../../kernel/control.js';
import { Divisor } from '../../kernel/divisor.js';
import { bitsOf, integerOf } from '../../kernel/ir.js';
import { argument, integerArguments } from '../../kernel/kernel.js';
import { input, output } from '../../kernel/memory.js';
import { constant, type Value } from '../../kernel/value.js';
import { consecutive } from '../graph/position.js';
import { type Expression, isUnmoved, type Term } from '../plan/expression.js';
import { costOf, usesF64 } from '../plan/fusion.js';
import { PIXEL_ALIGNMENT } from '../plan/layout.js';
import { openExpression } from '../plan/reader.js';
import type { ItemKernel } from './items.js';

/** With more channels, a kernel runs along elements, so that its size does not grow with their number. */
export const MAX_UNROLLED_CHANNELS = 4;

const HEAVY_COST = 32;

/** A CPU waits on each step of a long calculation, unless it has four registers' worth of them to overlap. */
const OVERLAPPED_BYTES = 64;
const LONG_CHAIN_COST = 10;

function isLongChain(terms: readonly Term[]): boolean {
  const steps = terms.flatMap(({ computed }) => computed ?? []);
  const cost = steps.reduce((total, step) => total + costOf(step), 0);
  const isInPlace = steps.every(({ pixelFunction }) => pixelFunction.reads === 'same');
  return cost >= LONG_CHAIN_COST && isInPlace && isFloat(terms[terms.length - 1].dtype);
}

export interface RunShape {
  /** Pixels in a run, or elements. */
  readonly length: number;
  readonly ofElements: boolean;
}

/** How much of an expression one thread should take at a time. */
export function runShapeOf({ terms, result, results }: Expression, { schedule, emulatesF64 }: Traits): RunShape {
  const ofElements = result.channels > MAX_UNROLLED_CHANNELS;
  /** The fewest pixels that make a whole number of blocks. */
  const filling = (blockBytes: number, { dtype, channels }: Term): number => {
    const bytes = bytesOf(dtype) * (ofElements ? 1 : channels);
    return Math.max(1, blockBytes / (bytes & -bytes));
  };
  if (schedule === 'cpu') {
    const pixelBytes = results.length * bytesOf(result.dtype) * (ofElements ? 1 : result.channels);
    const overlapping = isLongChain(terms) ? nextPowerOfTwo(ceilDivide(OVERLAPPED_BYTES, pixelBytes)) : 1;
    const length = Math.max(4, Math.min(overlapping, PIXEL_ALIGNMENT), ...terms.map((term) => filling(16, term)));
    return { ofElements, length };
  }

  const isHeavy = terms.some(
    ({ dtype, computed }) => (emulatesF64 && dtype === 'f64') || (computed && costOf(computed) >= HEAVY_COST),
  );
  // The widest image moves 16 bytes for each thread. More would spread a warp's accesses apart.
  const moved = terms.filter((term) => !term.computed || term === result);
  const widest = isHeavy ? 1 : Math.min(...moved.map((term) => filling(16, term)));
  return { ofElements, length: Math.max(widest, filling(4, result)) };
}

/**
 * As `runShapeOf`, for storing. Where every step is elementwise, a GPU thread can take 16 bytes wherever pixels end:
 * whole pixels of three channels would spread a warp's accesses apart. Nor is it short of registers for four elements.
 */
export function storedRunOf(expression: Expression, traits: Traits): RunShape {
  const { terms, result } = expression;
  const run = runShapeOf(expression, traits);
  const steps = terms.flatMap(({ computed }) => computed ?? []);
  const isElementwise =
    steps.every(({ pixelFunction, inputs }) => pixelFunction.elementwise && inputs.every(isUnmoved)) &&
    terms.every(({ channels, dtype }) => channels === result.channels && !(traits.emulatesF64 && dtype === 'f64'));
  if (traits.schedule === 'cpu' || !isElementwise) return run;
  const moved = terms.filter((term) => !term.computed || term === result);
  const length = Math.max(16 / Math.max(...moved.map(({ dtype }) => bytesOf(dtype))), 4 / bytesOf(result.dtype));
  // A list of numbers costs a selection for each element, which only wide elements can afford.
  const hasLists = steps.some(({ listLengths }) => Object.keys(listLengths).length > 0);
  if (hasLists && (length > 4 || result.channels !== 3)) return run;
  const isHeavy = steps.some((step) => costOf(step) >= HEAVY_COST);
  return { ofElements: true, length: isHeavy ? Math.min(length, 4) : length };
}

export const storeExpression: ItemKernel<RunShape & { expression: Expression }> = {
  name: 'pixels',
  item(index, { expression, length, ofElements }) {
    const image = openExpression(expression);
    const first = index.mul(length);
    const at = ofElements ? image.elementRun(first, length) : image.pixelRun(first, length);
    const values = image.results.map((result) => result.at(at));
    for (const [result, value] of values.entries())
      output(`target${result}`, image.dtype).store(index.mul(at.lanes), value);
  },
};

/** Emulated f64 of this cost takes seconds to compile if each of a thread's elements has its own copy of the code. */
const MAX_UNROLLED_EMULATION = 10;

export function suitsSingleElements({ terms }: Expression, { emulatesF64 }: Traits): boolean {
  const emulatedCost = (term: Term): number => {
    const { computed } = term;
    const inputs = computed?.inputs.map((edge) => terms[edge.term]) ?? [];
    return computed && usesF64(computed, [term, ...inputs]) ? costOf(computed) : 0;
  };
  return emulatesF64 && terms.reduce((cost, term) => cost + emulatedCost(term), 0) > MAX_UNROLLED_EMULATION;
}

/** Each item is one element, or a word of narrow ones, which a loop fills. */
export const storeSingleElements: ItemKernel<Expression> = {
  name: 'elements',
  item(index, expression) {
    const image = openExpression(expression);
    const bits = bitsOf(image.dtype);
    if (bits >= 32) return output('target', image.dtype).store(index, image.at(image.elementRun(index, 1)));
    const word = variable(constant(0, 'u32'));
    forRange(0, 32 / bits, (lane) => {
      const element = image.at(image.elementRun(index.mul(32 / bits).add(lane), 1));
      word.set(word.get().or(element.to(integerOf(bits, false)).to('u32').shl(lane.mul(bits))));
    });
    output('target', 'u32').store(index, word.get());
  },
};

/** Each item is 16 bytes of the target. */
export const repack: ItemKernel = {
  name: 'repack',
  item(index) {
    const targetPitch = new Divisor('targetPitch');
    const start = index.mul(16);
    const copyFrom = ({ quotient: row, remainder: column }: ReturnType<Divisor['divide']>, run: number) =>
      input('source', 'u8').gatherLoosely(consecutive(row.mul(argument('sourcePitch')).add(column), run));
    const place = targetPitch.divide(start);
    const bytes = branch(
      place.remainder.add(16).to('u32').le(targetPitch.value.to('u32')),
      () => copyFrom(place, 16),
      () => copyFrom(targetPitch.divide(consecutive(start, 16)), 1),
    );
    output('target', 'u8').store(start, bytes);
  },
};

/** The CPU's `repack` for long rows. Each item is a row, whose last vector may overlap the one before it. */
export const repackRows: ItemKernel = {
  name: 'repack',
  item(row) {
    const { sourcePitch, targetPitch, rowBytes } = integerArguments('sourcePitch', 'targetPitch', 'rowBytes');
    const [from, to, last] = [row.mul(sourcePitch), row.mul(targetPitch), rowBytes.sub(16)];
    const copy = (at: Value): void =>
      output('target', 'u8').store(to.add(at), input('source', 'u8').load(from.add(at), 16));
    forStep(0, last, 16, copy);
    copy(last);
  },
};

export const fillWords: ItemKernel = {
  name: 'fill',
  item(index) {
    output('target', 'u32').store(index.mul(4), argument('word', 'u32').splat(4));
  },
};

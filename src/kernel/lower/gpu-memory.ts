// Loads and stores on a GPU, as aligned runs of one, two or four words. Lowered indices count words.

import { internalError } from '../../image/errors.js';
import { ceilDivide, times } from '../../image/integers.js';
import { builder } from '../builder.js';
import { bitsOf, type Element, peelConstant, type Region, uniformConstant } from '../ir.js';
import { byteLengthOf } from '../memory.js';
import { constant, min, operation, Value } from '../value.js';
import { byteAt, funnelShift, type GpuFeatures, packBytes, WORD } from './gpu-words.js';
import { extractLane, registerElement } from './scalar-lanes.js';

export interface Access {
  readonly region: Region;
  readonly element: Element;
  readonly lanes: number;
  readonly index: Value;
  /** The run may reach outside the buffer, where it must not read. */
  readonly loose?: boolean;
}

/** An access as `lead` bytes past `firstWord`, which is a multiple of `width` words. */
interface Placement {
  readonly firstWord: Value;
  readonly width: number;
  readonly lead: number;
}

function sizeOf(element: Element): number {
  return bitsOf(element) / 8;
}

function wordIndex(index: Value, element: Element): Value {
  const size = sizeOf(element);
  return size >= 4
    ? index.mul(size / 4)
    : index
        .to('u32')
        .shr(Math.log2(4 / size))
        .to('i32');
}

function place({ region, index, element }: Access): Placement | undefined {
  const known = uniformConstant(index.instruction);
  const { base, offset } =
    known === undefined ? peelConstant(index.instruction) : { base: constant(0, 'i32').instruction, offset: known };
  const size = sizeOf(element);
  const alignment = Math.min(16, base.multiple * size);
  if (alignment < 4) return undefined;
  const lead = (offset * size) & (alignment - 1);
  const [start, elements] = [new Value(base), offset - lead / size];
  // Indices into shared memory are small enough to shift with their sign, so accesses near each other share the shift.
  const firstWord =
    region.sharedBytes && size < 4
      ? start
          .to('i32')
          .shr(Math.log2(4 / size))
          .add((elements * size) / 4)
      : wordIndex(start.add(elements), element);
  return { firstWord, width: alignment / 4, lead };
}

/** Covers words `start` to `end` with the widest aligned runs. */
function runs(start: number, end: number, widest: number): { at: number; width: number }[] {
  const found = [];
  for (let at = start; at < end; ) {
    let width = widest;
    while (at % width !== 0 || at + width > end) width /= 2;
    found.push({ at, width });
    at += width;
  }
  return found;
}

function loadRun({ region, element, loose }: Access, word: Value, width: number): Value[] {
  let index = word;
  if (loose) {
    // A narrow index just below 0 was shifted as unsigned, so the words after it must wrap back to 0.
    const wrapped = sizeOf(element) < 4 ? word.and(2 ** 30 * sizeOf(element) - 1) : word;
    index = min(wrapped.to('u32'), byteLengthOf(region).shr(2).sub(width)).to('i32');
  }
  const run = new Value(
    builder().emit({ op: 'load', element: 'u32', lanes: width, region, args: [index.instruction] }),
  );
  return width === 1 ? [run] : times(width, (lane) => operation('extract', WORD, [run], [lane]));
}

export function loadWords(access: Access, features: GpuFeatures): Value[] {
  const bytes = access.lanes * sizeOf(access.element);
  const placement = place(access);
  if (!placement) return loadUnaligned(access, features);
  const { firstWord, width, lead } = placement;
  const words = runs(lead >> 2, ceilDivide(lead + bytes, 4), width).flatMap((run) =>
    loadRun(access, firstWord.add(run.at), run.width),
  );
  const wanted = times(bytes, (byte) => byteAt(words, (lead & 3) + byte));
  return packBytes(wanted, features);
}

function bitsIntoWord({ index, element }: Access): Value {
  return index.to('u32').mul(bitsOf(element)).and(31);
}

function loadUnaligned(access: Access, features: GpuFeatures): Value[] {
  const { index, element, lanes } = access;
  const count = ceilDivide(lanes * sizeOf(element), 4);
  const indices = [
    ...times(count, (at) => wordIndex(index, element).add(at)),
    wordIndex(index.add(lanes - 1), element),
  ];
  const words = indices.map((word) => loadRun(access, word, 1)[0]);
  return times(count, (at) => funnelShift(words[at], words[at + 1], bitsIntoWord(access), features));
}

/** One 8-bit or 16-bit element, extended. Where the GPU has narrow loads, it may lie `step` elements past the index. */
export function loadNarrowLane(access: Access, features: GpuFeatures, step = 0): Value {
  const { region, element, index, loose } = access;
  if (features.narrowLoads && !loose) {
    const type = { element: registerElement(element), lanes: 1 };
    const immediates = [bitsOf(element), step];
    return new Value(builder().emit({ op: 'load', ...type, region, args: [index.instruction], immediates }));
  }
  const [word] = loadRun(access, wordIndex(index, element), 1);
  return extractLane(word.shr(bitsIntoWord(access)), element);
}

export function storeWords(access: Access, words: readonly Value[]): void {
  const { region, element, lanes } = access;
  const placement = place(access);
  if (!placement || placement.lead % 4 !== 0 || (lanes * sizeOf(element)) % 4 !== 0) {
    throw internalError(`a store to ${region.name} is not known to be of whole, aligned words`);
  }
  const start = placement.lead / 4;
  for (const { at, width } of runs(start, start + words.length, placement.width)) {
    const run = words.slice(at - start, at - start + width);
    const value = width === 1 ? run[0] : operation('combine', { element: 'u32', lanes: width }, run);
    const index = placement.firstWord.add(at).instruction;
    builder().statement({ kind: 'store', region, index, value: value.instruction });
  }
}

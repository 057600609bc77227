// What a compiled kernel needs from a launch. All targets take numbers as the same run of 32-bit words.

import { internalError } from '../image/errors.js';
import { type Block, bitsOf, type Element, type Region } from './ir.js';
import type { LoweredKernel } from './lower/split.js';

export interface NumberParameter {
  readonly name: string;
  readonly element: Element;
  /** Its place among the words. */
  readonly word: number;
}

export interface Signature {
  readonly name: string;
  readonly groupSize: number;
  readonly buffers: readonly Region[];
  readonly shared: readonly Region[];
  readonly numbers: readonly NumberParameter[];
  readonly wordCount: number;
}

/** A kernel in a target's language. */
export interface Compiled<Code> {
  readonly code: Code;
  readonly signature: Signature;
}

export function* storesIn(block: Block): Generator<Extract<Block[number], { kind: 'store' }>> {
  for (const statement of block) {
    if (statement.kind === 'store') yield statement;
    else if (statement.kind === 'loop') yield* storesIn(statement.body);
    else if (statement.kind === 'if') yield* storesIn([...statement.yes, ...statement.no]);
  }
}

export function signatureOf({ name, groupSize, body, instructions }: LoweredKernel): Signature {
  const used = [...instructions, ...storesIn(body)].flatMap(({ region }) => region ?? []);
  const regions = [...new Map(used.map((region) => [region.name, region])).values()];
  // The 64-bit numbers go first, where they are aligned.
  const parameters = instructions
    .filter(({ op }) => op === 'argument')
    .sort((a, b) => bitsOf(b.element) - bitsOf(a.element));
  let wordCount = 0;
  const numbers = parameters.map(({ name = '', element }) => {
    const word = wordCount;
    wordCount += bitsOf(element) / 32;
    return { name, element, word };
  });
  const buffers = regions.filter((region) => !region.sharedBytes);
  return { name, groupSize, buffers, shared: regions.filter((region) => region.sharedBytes), numbers, wordCount };
}

export function wordOf({ numbers }: Signature, { name, element }: { name?: string; element: Element }): number {
  const parameter = numbers.find((number) => number.name === name && number.element === element);
  if (!parameter) throw internalError(`there is no argument ${name}`);
  return parameter.word;
}

/** Gives the function that encodes one number among a launch's words. */
export function numberWriter(words: Uint32Array, { element, word }: NumberParameter): (value: number) => void {
  const View = element === 'f64' ? Float64Array : element === 'f32' ? Float32Array : Uint32Array;
  const view = new View(words.buffer as ArrayBuffer, 4 * word, 1);
  return (value) => {
    view[0] = value;
  };
}

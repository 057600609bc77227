// Bytes within the 32-bit registers of a GPU.

import { chunksOf } from '../../image/integers.js';
import { uniformConstant } from '../ir.js';
import { constant, operation, type Value } from '../value.js';

/** The optional instructions that a GPU target has. */
export interface GpuFeatures {
  /** Any four bytes of two words, and a shift across two words. */
  readonly permutes: boolean;
  /** Add, min and max of two 16-bit lanes. Without them, such lanes are cheaper one to a register. */
  readonly packedHalves: boolean;
  readonly packedAbsDiff: boolean;
  readonly narrowLoads: boolean;
}

export const WORD = { element: 'u32', lanes: 1 } as const;

export interface Byte {
  readonly word: Value;
  readonly index: number;
  /** Set where the word is this byte alone, or this byte and the next, with zeros above. */
  readonly clean?: boolean;
}

export function byteAt(words: readonly Value[], index: number): Byte {
  return { word: words[index >> 2], index: index & 3 };
}

export function zeroByte(): Byte {
  return { word: constant(0, 'u32'), index: 0 };
}

/** Four bytes to a word. The last word's spare bytes are unspecified. */
export function packBytes(bytes: readonly Byte[], features: GpuFeatures): Value[] {
  return chunksOf(bytes, 4).map((group) => {
    const [{ word }] = group;
    if (group.every((byte, at) => byte.word.instruction === word.instruction && byte.index === at)) return word;
    const isConstant = group.every((byte) => uniformConstant(byte.word.instruction) !== undefined);
    return features.permutes && !isConstant ? permute(group) : shiftAndMask(group);
  });
}

/** One permute merges two words, so each further source word costs one more. */
function permute(bytes: readonly Byte[]): Value {
  const sources = [...new Map(bytes.map(({ word }) => [word.instruction, word])).values()];
  const selector = bytes.map((byte) => byte.index);
  let merged = sources[0];
  for (const source of sources.length > 1 ? sources.slice(1) : sources) {
    let control = 0;
    for (const [at, { word }] of bytes.entries()) {
      control |= (selector[at] + (word.instruction === source.instruction ? 4 : 0)) << (4 * at);
      if (sources.findIndex((other) => other.instruction === word.instruction) <= sources.indexOf(source)) {
        selector[at] = at;
      }
    }
    merged = operation('permuteBytes', WORD, [merged, source], [control]);
  }
  return merged;
}

function shiftAndMask(bytes: readonly Byte[]): Value {
  const moves = new Map<string, { word: Value; distance: number; mask: number; clean: boolean }>();
  for (const [at, { word, index, clean = false }] of bytes.entries()) {
    const key = `${word.instruction.id} ${at - index}`;
    const move = moves.get(key) ?? { word, distance: 8 * (at - index), mask: 0, clean };
    moves.set(key, { ...move, mask: move.mask | (0xff << (8 * at)) });
  }
  return [...moves.values()]
    .map(({ word, distance, mask, clean }) => {
      const moved = distance >= 0 ? word.shl(distance) : word.shr(-distance);
      const survivors = distance >= 0 ? -1 << distance : -1 >>> -distance;
      return clean || mask === survivors ? moved : moved.and(mask);
    })
    .reduce((all, part) => all.or(part));
}

/** The 32 bits that start `count` bits into `low`, for a count below 32. */
export function funnelShift(low: Value, high: Value, count: Value, features: GpuFeatures): Value {
  if (features.permutes) return operation('funnelShift', WORD, [low, high, count]);
  return low.shr(count).or(high.shl(1).shl(count.xor(31)));
}

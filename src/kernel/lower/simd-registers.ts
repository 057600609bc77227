// 128-bit SIMD registers: rearranging their bytes, and changing the width of their lanes.

import { ceilDivide, chunksOf, times } from '../../image/integers.js';
import { bitsOf, type Element, integerOf, isSigned, type Type } from '../ir.js';
import { constant, operation, type Value } from '../value.js';

export const BYTES: Type = { element: 'u8', lanes: 16 };

/** A bool register has lanes of `bits`, all ones or all zeros. */
export function registerType(element: Element, bits = bitsOf(element)): Type {
  return { element, lanes: 128 / bits };
}

export function registerCount(lanes: number, bits: number): number {
  return ceilDivide(lanes * bits, 128);
}

export function retype(register: Value, type: Type): Value {
  return operation('bitcast', type, [register]);
}

export interface ByteSource {
  readonly register: Value;
  readonly index: number;
}

/** A swizzle's index that gives 0. */
const ZERO_BYTE = 0x80;

/** A register of up to 16 chosen bytes; the others are unspecified. */
export function gatherBytes(bytes: readonly (ByteSource | undefined)[]): Value {
  const ids = bytes.map((byte) => byte?.register.instruction);
  const sources = bytes.flatMap((byte, at) => (byte && ids.indexOf(ids[at]) === at ? byte.register : []));
  if (sources.length <= 2) {
    for (const order of [sources, sources.toReversed()]) {
      const wanted = bytes.map((byte, at) => byte && byte.index + (ids[at] === order[0].instruction ? 0 : 16));
      const pattern = cheapPattern(wanted);
      if (!pattern) continue;
      if (pattern.every((index, at) => index === at)) return order[0];
      return operation('shuffle', BYTES, [order[0], order.at(-1) as Value], pattern);
    }
  }
  // V8 rebuilds the mask of an irregular shuffle on each use, whereas a swizzle's stays in a register.
  const swizzled = sources.map((source) => {
    const mask = times(16, (at) => (ids[at] === source.instruction ? (bytes[at] as ByteSource).index : ZERO_BYTE));
    return operation('swizzle', BYTES, [source, constant(mask, 'u8')]);
  });
  return swizzled.reduce((all, part) => operation('or', BYTES, [all, part]));
}

function zipPattern(size: number, half: number, second: number): number[] {
  return times(
    16,
    (at) => half + Math.floor(at / (2 * size)) * size + (at % size) + (at % (2 * size) < size ? 0 : second),
  );
}

const SLIDES_AND_ZIPS = [
  ...times(16, (start) => times(16, (at) => start + at)),
  ...times(16, (start) => times(16, (at) => (start + at) % 16)),
  ...[8, 4, 2, 1].flatMap((size) => [16, 0].flatMap((second) => [0, 8].map((half) => zipPattern(size, half, second)))),
];

/** Completes the wanted bytes to a shuffle that is one instruction on x86 and Arm: a slide, a zip or a word shuffle. */
function cheapPattern(wanted: readonly (number | undefined)[]): number[] | undefined {
  const fits = (pattern: readonly number[]): boolean =>
    wanted.every((index, at) => index === undefined || index === pattern[at]);
  const regular = SLIDES_AND_ZIPS.find(fits);
  if (regular) return regular;
  const words = times(
    4,
    (word) => (wanted.slice(4 * word, 4 * word + 4).find((index) => index !== undefined) ?? 4 * word) & ~3,
  );
  const ofWords = times(16, (at) => words[at >> 2] + (at & 3));
  return fits(ofWords) ? ofWords : undefined;
}

export function byteOf(registers: readonly Value[], index: number): ByteSource {
  return { register: registers[index >> 4], index: index & 15 };
}

export function rearrange(bytes: readonly (ByteSource | undefined)[], type: Type): Value[] {
  return chunksOf(bytes, 16).map((group) => retype(gatherBytes(group), type));
}

/** Picks unsigned bytes and widens them in one swizzle for each register, unless one would draw on several. */
export function widenBytes(bytes: readonly ByteSource[], to: Element): Value[] | undefined {
  const size = bitsOf(to) / 8;
  const groups = chunksOf(bytes, 16 / size);
  const isMixed = (group: ByteSource[]): boolean =>
    group.some(({ register }) => register.instruction !== group[0].register.instruction);
  if (size === 1 || groups.some(isMixed)) return undefined;
  return groups.map((group) => {
    const mask = times(16, (byte) => (byte % size === 0 ? (group[byte / size]?.index ?? ZERO_BYTE) : ZERO_BYTE));
    return retype(operation('swizzle', BYTES, [group[0].register, constant(mask, 'u8')]), registerType(to));
  });
}

/** How to narrow: keep the low bits, or saturate lanes that are read as signed. */
export type Narrowing = 'wrap' | 'saturate';

/** Converts between integers, halving or doubling the lane width at each step. */
export function resize(registers: readonly Value[], lanes: number, to: Element, narrowing: Narrowing): Value[] {
  const from = registers[0].element;
  const [fromBits, toBits] = [bitsOf(from), bitsOf(to)];
  if (fromBits === toBits) return registers.map((register) => retype(register, registerType(to)));
  if (from === 'u8' && toBits === 32) {
    // One swizzle for each register, where extending takes two steps.
    return widenBytes(
      times(lanes, (lane) => byteOf(registers, lane)),
      to,
    ) as Value[];
  }
  if (fromBits < toBits) {
    const wider = registerType(integerOf(2 * fromBits, isSigned(from)));
    const count = registerCount(lanes, 2 * fromBits);
    const extended = times(count, (at) => operation('extend', wider, [registers[at >> 1]], [at & 1]));
    return resize(extended, lanes, to, narrowing);
  }
  if (fromBits === 64) {
    const lowHalves = times(4 * lanes, (byte) => byteOf(registers, (byte >> 2) * 8 + (byte & 3)));
    return resize(rearrange(lowHalves, registerType('i32')), lanes, to, narrowing);
  }
  if (narrowing === 'wrap') {
    const mask = constant(2 ** toBits - 1, from).splat(registers[0].lanes);
    const masked = registers.map((register) => operation('and', register, [register, mask]));
    return resize(resize(masked, lanes, integerOf(toBits, false), 'saturate'), lanes, to, narrowing);
  }
  const narrower = registerType(fromBits === 2 * toBits ? to : 'i16');
  const pairs = chunksOf(registers, 2).map(([low, high = low]) => operation('narrow', narrower, [low, high]));
  return resize(pairs, lanes, to, narrowing);
}

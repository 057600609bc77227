// Loads and stores in Wasm's one linear memory. Lowered indices are byte addresses.

import { chunksOf, times } from '../../image/integers.js';
import { builder } from '../builder.js';
import { bitsOf, type Element, type Instruction, integerOf, peelConstant, type Region, type Type } from '../ir.js';
import { byteLengthOf } from '../memory.js';
import { min, operation, Value } from '../value.js';
import { registerElement } from './scalar-lanes.js';
import { BYTES, registerCount, registerType, retype } from './simd-registers.js';

/**
 * The memory has this many spare bytes before the first buffer and after the last. Address offsets do not wrap, so the
 * rest of an address must stay above 0; and a loose load may read a little outside its buffer.
 */
export const MEMORY_MARGIN = 0x10000;

export interface Address {
  readonly base: Instruction;
  readonly offset: number;
}

export function addressOf(region: Region, index: Value, element: Element): Address {
  const start = new Value(builder().emit({ op: 'address', element: 'i32', lanes: 1, args: [], region }));
  const { base, offset } = peelConstant(start.add(index.shl(Math.log2(bitsOf(element) / 8))).instruction);
  // Accesses near each other share what an offset cannot hold, and so one addition.
  const held = offset & (MEMORY_MARGIN / 2 - 1);
  return { base: new Value(base).add(offset - held).instruction, offset: held };
}

/** Loose loads within a block of this many elements share one test, as those of an unrolled loop do. */
const LOOSE_BLOCK = 256;

/** Moves a run that lies far outside its buffer to the buffer's end. */
function nearBuffer(region: Region, index: Value, element: Element, lanes: number): Value {
  const length = byteLengthOf(region).shr(Math.log2(bitsOf(element) / 8));
  const inBlock = peelConstant(index.instruction).offset & (LOOSE_BLOCK - 1);
  const reach = LOOSE_BLOCK + lanes;
  return min(index.add(reach - inBlock).to('u32'), length.add(reach))
    .to('i32')
    .add(inBlock - reach);
}

export function loadRegisters({ op, element, lanes, region }: Instruction, index: Value): Value[] {
  const memory = region as Region;
  const { base, offset } = addressOf(
    memory,
    op === 'load' ? index : nearBuffer(memory, index, element, lanes),
    element,
  );
  const bytes = (lanes * bitsOf(element)) / 8;
  const type = lanes > 1 ? registerType(element) : { element: registerElement(element), lanes };
  return times(registerCount(lanes, bitsOf(element)), (at) => {
    const immediates = [offset + 16 * at, Math.min(16, bytes - 16 * at)];
    return new Value(builder().emit({ op: 'load', ...type, region, args: [base], immediates }));
  });
}

function isReloadable({ op, region }: Instruction): boolean {
  return op === 'load' && !region?.writable;
}

/** A scalar that comes from an input goes straight from memory to its lane. */
export function withLane(register: Value, lane: number, scalar: Value): Value {
  const { region, args, immediates } = scalar.instruction;
  const { element, lanes } = register;
  if (!isReloadable(scalar.instruction) || immediates[1] !== 16 / lanes) {
    return operation('insert', register, [register, scalar], [lane]);
  }
  const load = { region, args: [args[0], register.instruction], immediates: [...immediates, lane] };
  return new Value(builder().emit({ op: 'loadLane', element, lanes, ...load }));
}

/** A register whose first lane is the scalar, and whose others are unspecified. */
export function startingWith(scalar: Value, type: Type): Value {
  const { instruction } = scalar;
  if (!isReloadable(instruction)) return operation('splat', type, [scalar]);
  const { region, args, immediates } = instruction;
  return new Value(builder().emit({ op: 'load', ...type, region, args, immediates }));
}

/** Runs end to end. Each is a power of two of bytes, or whole registers. */
export function gatherRegisters(gather: Instruction, starts: readonly Value[]): Value[] {
  const { element, region } = gather;
  const lanes = gather.lanes / starts.length;
  const bytes = (lanes * bitsOf(element)) / 8;
  if (bytes >= 8) {
    const runs = starts.flatMap((start) => loadRegisters({ ...gather, op: 'load', lanes }, start));
    const lowHalves = times(16, (byte) => (byte < 8 ? byte : byte + 8));
    const zip = ([low, high = low]: Value[]): Value => operation('shuffle', BYTES, [low, high], lowHalves);
    return bytes > 8 ? runs : chunksOf(runs, 2).map((pair) => retype(zip(pair), registerType(element)));
  }
  const loadWhole = (start: Value): Value => {
    const { base, offset } = addressOf(region as Region, start, element);
    return new Value(
      builder().emit({ op: 'load', element: 'u32', lanes: 1, region, args: [base], immediates: [offset, bytes] }),
    );
  };
  const type = registerType(integerOf(8 * bytes, false));
  return chunksOf(starts, type.lanes).map(([first, ...others]) => {
    const insert = (register: Value, start: Value, at: number): Value => withLane(register, at + 1, loadWhole(start));
    return retype(others.reduce(insert, startingWith(loadWhole(first), type)), registerType(element));
  });
}

export function storeRegisters(
  region: Region,
  { base, offset }: Address,
  registers: readonly Value[],
  length: number,
): void {
  for (let at = 0; at < length; ) {
    const bytes = 2 ** Math.floor(Math.log2(Math.min(16, length - at)));
    const part = { offset: offset + at, firstByte: at & 15, bytes };
    builder().statement({ kind: 'store', region, index: base, value: registers[at >> 4].instruction, part });
    at += bytes;
  }
}

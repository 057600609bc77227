// Loads and stores in Wasm's one linear memory. Lowered indices are byte addresses.

import { times } from '../../image/integers.js';
import { builder } from '../builder.js';
import { bitsOf, type Element, type Instruction, peelConstant, type Region } from '../ir.js';
import { byteLengthOf } from '../memory.js';
import { min, Value } from '../value.js';
import { registerElement } from './scalar-lanes.js';
import { registerCount, registerType } from './simd-registers.js';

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
  const address = start.add(index.shl(Math.log2(bitsOf(element) / 8))).instruction;
  const peeled = peelConstant(address);
  return peeled.offset >= 0 && peeled.offset < MEMORY_MARGIN ? peeled : { base: address, offset: 0 };
}

/** Moves a run that lies wholly outside its buffer to the buffer's end. */
function nearBuffer(region: Region, index: Value, element: Element, lanes: number): Value {
  const length = byteLengthOf(region).shr(Math.log2(bitsOf(element) / 8));
  return min(index.add(lanes).to('u32'), length.add(lanes)).to('i32').sub(lanes);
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

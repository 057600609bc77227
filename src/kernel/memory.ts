// A kernel's view of buffers and shared memory. Indices count elements, and are i32 or u32.

import { internalError } from '../image/errors.js';
import { nextPowerOfTwo, roundUp } from '../image/integers.js';
import { builder } from './builder.js';
import { type AtomicOp, bitsOf, describeType, type Element, type Op, type Region } from './ir.js';
import { argument } from './kernel.js';
import { lanePattern } from './lane-pattern.js';
import { perLane, shuffle } from './lanes.js';
import { constant, min, type Operand, Value } from './value.js';

/** A gather becomes one load while that load is at most this many times as long. */
const SPARSEST_LOAD = 4;

export class Memory {
  readonly element: Element;
  private readonly region: Region;

  constructor(region: Region, element: Element) {
    this.region = builder().region(region);
    this.element = element;
  }

  /** The same bytes as elements of another type. */
  as(element: Element): Memory {
    return new Memory(this.region, element);
  }

  /** Consecutive elements, all inside the memory. A GPU loads up to 16 bytes at once if the index is known aligned. */
  load(index: Operand, lanes = 1): Value {
    return this.access('load', lanes, [scalarIndex(index)]);
  }

  /** On a GPU, the value must be whole 32-bit words at an index known to be word-aligned. */
  store(index: Operand, value: Value): void {
    const { region, element } = this;
    if (!region.writable || value.element !== element) {
      throw internalError(`a ${describeType(value)} cannot be stored in ${region.name}`);
    }
    builder().statement({ kind: 'store', region, index: scalarIndex(index).instruction, value: value.instruction });
  }

  /** One element for each lane of the index, all inside the memory. Regular indices become a load and a shuffle. */
  gather(index: Value): Value {
    return this.gatherRegular(index, 'load') ?? perLane([index], (lane) => this.load(lane));
  }

  /** `gather` from a buffer, where a lane whose index is outside it gets an unspecified value. */
  gatherLoosely(index: Value): Value {
    return this.gatherRegular(index, 'loadLoosely') ?? this.gather(this.keptInside(index, 1));
  }

  /**
   * From an input, `length` consecutive elements at each lane of the index, each run padded to a length that suits
   * registers. The padding, and a run that is not wholly inside, are unspecified.
   */
  gatherRuns(index: Value, length: number): Value {
    const { element, region } = this;
    const perRegister = 128 / bitsOf(element);
    const padded = length < perRegister ? nextPowerOfTwo(length) : roundUp(length, perRegister);
    const alignment = Math.min(index.instruction.multiple, length & -length, perRegister);
    const args = [this.keptInside(index, length).to('i32').instruction];
    const type = { element, lanes: padded * index.lanes };
    return new Value(builder().emit({ op: 'gatherRuns', ...type, region, args, immediates: [length, alignment] }));
  }

  /** Atomics take u32 or i32, and give the old value. Plain loads of the same memory then see other threads' updates. */
  atomicAdd(index: Operand, value: Operand): Value {
    return this.atomic('atomicAdd', index, value);
  }
  atomicMin(index: Operand, value: Operand): Value {
    return this.atomic('atomicMin', index, value);
  }
  atomicMax(index: Operand, value: Operand): Value {
    return this.atomic('atomicMax', index, value);
  }
  atomicOr(index: Operand, value: Operand): Value {
    return this.atomic('atomicOr', index, value);
  }

  private atomic(op: AtomicOp, index: Operand, operand: Operand): Value {
    const value = typeof operand === 'number' ? constant(operand, this.element) : operand;
    if (value.element !== this.element || value.lanes > 1) throw internalError(`an ${op} of ${describeType(value)}`);
    return this.access(op, 1, [scalarIndex(index), value]);
  }

  private keptInside(index: Value, length: number): Value {
    const elements = byteLengthOf(this.region).shr(Math.log2(bitsOf(this.element) / 8));
    return min(index.to('u32'), elements.sub(length));
  }

  private gatherRegular(index: Value, op: 'load' | 'loadLoosely'): Value | undefined {
    const pattern = lanePattern(index);
    if (!pattern) return undefined;
    const first = Math.min(...pattern.offsets);
    const span = Math.max(...pattern.offsets) - first + 1;
    if (span > SPARSEST_LOAD * index.lanes) return undefined;
    const picks = pattern.offsets.map((offset) => offset - first);
    return shuffle([this.access(op, span, [pattern.base.add(first)])], picks);
  }

  private access(op: Op, lanes: number, args: readonly Value[]): Value {
    const { element, region } = this;
    return new Value(builder().emit({ op, element, lanes, region, args: args.map((arg) => arg.instruction) }));
  }
}

function scalarIndex(index: Operand): Value {
  if (typeof index === 'number') return constant(index, 'i32');
  if (index.lanes > 1 || (index.element !== 'i32' && index.element !== 'u32')) {
    throw internalError(`an index of type ${describeType(index)}`);
  }
  return index.to('i32');
}

/** After a buffer's name, names the argument that is its size. */
export const BYTE_LENGTH = '#byteLength';

/** The size of a buffer, a multiple of 16. The planner passes it without being asked. */
export function byteLengthOf({ name }: Region): Value {
  return argument(name + BYTE_LENGTH, 'u32');
}

/** A buffer that the launch gives by name, and that nothing writes meanwhile. */
export function input(name: string, element: Element): Memory {
  return new Memory({ name, writable: false }, element);
}

/** A buffer that the launch gives by name, to write and read. It starts with unspecified contents. */
export function output(name: string, element: Element, { streaming }: Pick<Region, 'streaming'> = {}): Memory {
  return new Memory({ name, writable: true, streaming }, element);
}

/** GPUs: memory that the threads of a group share. */
export function shared(name: string, element: Element, length: number): Memory {
  return new Memory({ name, writable: true, sharedBytes: roundUp((length * bitsOf(element)) / 8, 16) }, element);
}

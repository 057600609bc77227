// Splits values for a GPU: a register for each lane, or narrow lanes packed into words where operations allow it.

import { chunksOf, times } from '../../image/integers.js';
import { builder } from '../builder.js';
import {
  bitsOf,
  constantLane,
  type Instruction,
  isAtomic,
  isCompare,
  isNarrow,
  isSigned,
  type Region,
  type Type,
} from '../ir.js';
import { shuffleSource } from '../lanes.js';
import { constant, operation, select, Value } from '../value.js';
import { loadNarrowLane, loadWords, storeWords } from './gpu-memory.js';
import { blend, packedOperation, packedShift } from './gpu-packed.js';
import { type Byte, byteAt, type GpuFeatures, packBytes, WORD, zeroByte } from './gpu-words.js';
import { computeLane, extractLane, registerElement } from './scalar-lanes.js';
import type { Splitter } from './split.js';

interface Parts {
  readonly type: Type;
  readonly registers: readonly Value[];
  /** Set where the registers are words of lanes this wide, and not one for each lane. */
  readonly packedBits?: number;
  /** A constant or a splat, which costs little in either form. */
  readonly flexible?: boolean;
}

export class GpuSplitter implements Splitter<Parts> {
  private readonly features: GpuFeatures;

  constructor(features: GpuFeatures) {
    this.features = features;
  }

  define(instruction: Instruction, args: Parts[]): Parts {
    const { op, element, lanes, immediates } = instruction;
    const type = instruction;
    if (op === 'constant') {
      const registers = times(lanes, (lane) => constant(constantLane(instruction, lane), registerElement(element)));
      return { type, registers, flexible: true };
    }
    if (args.length === 0 || isAtomic(op)) {
      const operands = args.map((arg) => arg.registers[0].instruction);
      return { type, registers: [new Value(builder().emit({ ...instruction, args: operands }))] };
    }
    const { 0: a, 1: b, 2: c } = args;
    switch (op) {
      case 'splat':
        return { type, registers: times(lanes, () => a.registers[0]), flexible: true };
      case 'shuffle':
        return this.shuffle(instruction, args);
      case 'bitcast':
        return this.fromWords(this.words(a), type);
      case 'load':
      case 'loadLoosely':
        return this.load(instruction, a.registers[0]);
      case 'gatherRuns':
        return { type, registers: a.registers.flatMap((start) => this.loadRun(instruction, start)) };
      case 'any':
        return { type, registers: [this.lanes(a).reduce((all, lane) => all.or(lane))] };
      case 'bitMask':
        return { type, registers: [this.bitMask(a)] };
      case 'dot': {
        const [left, right] = [this.words(a), this.words(b)];
        return { type, registers: c.registers.map((sum, at) => operation(op, sum, [left[at], right[at], sum])) };
      }
      case 'weighPairs': {
        const pairs = this.words(a);
        return { type, registers: c.registers.map((sum, at) => operation(op, sum, [pairs[at], b.registers[0], sum])) };
      }
      case 'exchange': {
        const moved = a.registers.map((register) => operation(op, register, [register, b.registers[0]], immediates));
        return { ...a, registers: moved };
      }
      default:
        return this.packed(instruction, args) ?? this.laneByLane(instruction, args);
    }
  }

  store(region: Region, index: Value, value: Parts): void {
    storeWords({ region, index, element: value.type.element, lanes: value.type.lanes }, this.words(value));
  }

  toRegisters(parts: Parts): Value[] {
    return this.isHeldPacked(parts.type) ? this.words(parts) : this.lanes(parts);
  }

  fromRegisters(registers: Value[], type: Type): Parts {
    return this.isHeldPacked(type) ? this.fromWords(registers, type) : { type, registers };
  }

  private isHeldPacked({ element, lanes }: Type): boolean {
    return lanes > 1 && (bitsOf(element) === 8 || (bitsOf(element) === 16 && this.features.packedHalves));
  }

  private lanes({ type, registers, packedBits }: Parts): Value[] {
    if (!packedBits) return [...registers];
    return times(type.lanes, (lane) => {
      const word = registers[(lane * packedBits) >> 5];
      const firstBit = (lane * packedBits) & 31;
      return type.element === 'bool' ? word.and(2 ** firstBit).ne(0) : extractLane(word, type.element, firstBit);
    });
  }

  /** The value's bytes. Bools become lanes of `bits`. */
  private words(parts: Parts, bits = bitsOf(parts.type.element)): Value[] {
    if (parts.packedBits === bits) return [...parts.registers];
    const lanes = this.lanes(parts);
    if (bits === 32) return lanes.map((lane) => lane.bitcast('u32'));
    if (bits === 64)
      return lanes.flatMap((lane) => [0, 1].map((at) => operation('extract', WORD, [lane.bitcast('u32')], [at])));
    const clean = !isSigned(parts.type.element);
    const bytes = lanes.flatMap((lane) => {
      const word = lane.element === 'bool' ? select(lane, constant(2 ** bits - 1, 'u32'), 0) : lane.to('u32');
      return times(bits / 8, (index) => ({ word, index, clean }));
    });
    return packBytes(bytes, this.features);
  }

  private fromWords(words: Value[], type: Type): Parts {
    const bits = bitsOf(type.element);
    if (bits === 32) return { type, registers: words.map((word) => word.bitcast(type.element)) };
    if (bits === 64) {
      const pairs = chunksOf(words, 2).map((pair) => operation('combine', { element: 'u32', lanes: 2 }, pair));
      return { type, registers: pairs.map((pair) => pair.bitcast(type.element)) };
    }
    const packed = { type, registers: words, packedBits: bits };
    return type.lanes > 1 ? packed : { type, registers: this.lanes(packed) };
  }

  private bitMask(parts: Parts): Value {
    // The product adds a word's four bytes in its top one.
    const nibbleOf = (word: Value): Value => word.and(0x08040201).mul(0x01010101).shr(24);
    const pieces =
      parts.packedBits === 8
        ? parts.registers.map((word, at) => nibbleOf(word).shl(4 * at))
        : this.lanes(parts).map((lane, at) => select(lane, constant(2 ** at, 'u32'), 0));
    return pieces.reduce((all, bits) => all.or(bits)).and(2 ** parts.type.lanes - 1);
  }

  private load(instruction: Instruction, index: Value): Parts {
    const { element, lanes } = instruction;
    const access = { region: instruction.region as Region, element, lanes, index, loose: instruction.op !== 'load' };
    if (lanes === 1 && isNarrow(element))
      return { type: instruction, registers: [loadNarrowLane(access, this.features)] };
    return this.fromWords(loadWords(access, this.features), instruction);
  }

  /** One run of a `gatherRuns`, a register for each lane. */
  private loadRun(gather: Instruction, start: Value): Value[] {
    const { element, args } = gather;
    const [lanes, alignment] = gather.immediates;
    const access = { region: gather.region as Region, element, lanes, index: start.assumeMultipleOf(alignment) };
    // A pair that may straddle two words takes two loads either way, and narrow ones need no unpacking.
    const run =
      lanes === 2 && alignment === 1 && isNarrow(element) && this.features.narrowLoads
        ? times(lanes, (lane) => loadNarrowLane(access, this.features, lane))
        : this.lanes(this.fromWords(loadWords(access, this.features), access));
    return times(gather.lanes / args[0].lanes, (lane) => run[lane % lanes]);
  }

  private shuffle(instruction: Instruction, args: Parts[]): Parts {
    const picks = instruction.immediates.map((index) => shuffleSource(instruction.args, index));
    const flexible = args.every((arg) => arg.flexible || arg.type.lanes === 1);
    const packedBits = instruction.lanes > 1 ? sharedPacking(args.filter((arg) => arg.type.lanes > 1)) : undefined;
    if (!packedBits) {
      const lanes = args.map((arg) => this.lanes(arg));
      return { type: instruction, registers: picks.map(({ arg, lane }) => lanes[arg][lane]), flexible };
    }
    const words = args.map((arg) => this.words(arg, packedBits));
    const size = packedBits / 8;
    const bytes = picks.flatMap(({ arg, lane }) => times(size, (byte) => byteAt(words[arg], lane * size + byte)));
    return { type: instruction, registers: packBytes(bytes, this.features), packedBits };
  }

  private laneByLane(instruction: Instruction, args: Parts[]): Parts {
    const lanes = args.map((arg) => this.lanes(arg));
    const operands = (lane: number): Value[] => lanes.map((registers) => registers[registers.length > 1 ? lane : 0]);
    const registers = times(instruction.lanes, (lane) => computeLane(instruction, operands(lane)));
    return { type: instruction, registers, flexible: args.every((arg) => arg.flexible) };
  }

  private packed(instruction: Instruction, args: Parts[]): Parts | undefined {
    const { op, element } = instruction;
    const wide = args.filter((arg) => arg.type.lanes > 1);
    const packedBits = sharedPacking(wide);
    if (!packedBits) return undefined;
    if (op === 'convert' || op === 'fit') return this.convertPacked(instruction, args[0], packedBits);
    if (element !== 'bool' && bitsOf(element) !== packedBits) return undefined;

    const compute = this.wordOperation(instruction, args);
    if (!compute) return undefined;
    const words = wide.map((arg) => this.words(arg, packedBits));
    const registers = words[0].map((_, at) => compute(...words.map((operand) => operand[at])));
    return { type: instruction, registers, packedBits };
  }

  private wordOperation(instruction: Instruction, [a, b]: Parts[]): ((...words: Value[]) => Value) | undefined {
    const { op, element } = instruction;
    if (op === 'select') return a.type.lanes > 1 ? blend : (yes, no) => select(a.registers[0], yes, no);
    if (op === 'shl' || op === 'shr') {
      return b.type.lanes > 1 ? undefined : packedShift(op, element, b.registers[0], this.features);
    }
    return packedOperation(instruction, element === 'bool' && !isCompare(op) ? 'u8' : a.type.element, this.features);
  }

  private convertPacked(type: Type, { type: from, registers }: Parts, fromBits: number): Parts | undefined {
    const packedBits = bitsOf(type.element);
    if (packedBits === fromBits) return { type, registers, packedBits };
    let bytes: Byte[];
    if (packedBits === 8) bytes = times(type.lanes, (lane) => byteAt(registers, 2 * lane));
    else if (from.element === 'u8' && this.isHeldPacked(type)) {
      bytes = times(type.lanes, (lane) => [byteAt(registers, lane), zeroByte()]).flat();
    } else return undefined;
    return { type, registers: packBytes(bytes, this.features), packedBits };
  }
}

/** The lane width, if at least half of the operands that have a fixed form are packed. */
function sharedPacking(operands: readonly Parts[]): number | undefined {
  const fixed = operands.filter((parts) => !parts.flexible);
  const packed = fixed.filter((parts) => parts.packedBits);
  return 2 * packed.length >= fixed.length ? packed.at(-1)?.packedBits : undefined;
}

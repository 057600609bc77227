// Splits values into 128-bit registers. A one-lane value stays scalar, and a last register's spare lanes are unspecified.

import { isFloat } from '../../image/dtype.js';
import { chunksOf, times } from '../../image/integers.js';
import { builder } from '../builder.js';
import {
  bitsOf,
  constantLane,
  type Element,
  type Instruction,
  integerOf,
  isAtomic,
  isCompare,
  isNarrow,
  type Region,
  type Type,
  uniformConstant,
} from '../ir.js';
import { shuffleSource } from '../lanes.js';
import { constant, operation, Value } from '../value.js';
import { computeLane, extractLane, registerElement } from './scalar-lanes.js';
import { addressOf, gatherRegisters, loadRegisters, startingWith, storeRegisters, withLane } from './simd-memory.js';
import {
  type ByteSource,
  byteOf,
  gatherBytes,
  type Narrowing,
  rearrange,
  registerCount,
  registerType,
  resize,
  retype,
  widenBytes,
} from './simd-registers.js';
import type { Splitter } from './split.js';
import { copiesOnCpu } from './unroll.js';

interface Parts {
  readonly type: Type;
  readonly registers: readonly Value[];
  /** For a shuffle of u8 vectors: where each lane came from. */
  readonly origins?: readonly ByteSource[];
}

export const simdSplitter: Splitter<Parts> = {
  define: (instruction, args) => ({
    type: instruction,
    registers: define(instruction, args),
    origins: originsOf(instruction, args),
  }),
  store(region, index, { type: { element, lanes }, registers }) {
    storeRegisters(region, addressOf(region, index, element), registers, (lanes * bitsOf(element)) / 8);
  },
  toRegisters: (parts) =>
    parts.type.element === 'bool' && parts.type.lanes > 1 ? mask(parts, 32) : [...parts.registers],
  fromRegisters: (registers, type) => ({ type, registers }),
  copiesOf: copiesOnCpu,
};

/** The width of a vector's lanes. That of a bool depends on what was compared. */
function laneBits({ registers }: Parts): number {
  return 128 / registers[0].lanes;
}

function define(instruction: Instruction, args: Parts[]): readonly Value[] {
  const { op, element, lanes } = instruction;
  if (op === 'constant') return constantRegisters(instruction);
  if (args.length === 0) return [new Value(builder().emit(instruction))];
  const a = args[0];
  if (isAtomic(op)) {
    const { base, offset } = addressOf(instruction.region as Region, a.registers[0], element);
    const operands = [base, ...args.slice(1).map((arg) => arg.registers[0].instruction)];
    return [new Value(builder().emit({ ...instruction, args: operands, immediates: [offset] }))];
  }
  switch (op) {
    case 'assume':
      return a.registers;
    case 'load':
    case 'loadLoosely':
      return loadRegisters(instruction, a.registers[0]);
    case 'gatherRuns':
      return gatherRegisters(
        instruction,
        a.type.lanes > 1 ? times(a.type.lanes, (lane) => extract(a, lane)) : a.registers,
      );
    case 'splat':
      return splat(a.registers[0], element, lanes);
    case 'shuffle':
      return shuffle(instruction, args);
    case 'bitcast':
      return bitcast(a, instruction);
    case 'any':
      return [anyLane(a)];
    case 'bitMask':
      return [bitMask(a)];
  }
  const scalars = args.map((arg) => arg.registers[0]);
  if (lanes === 1 && op !== 'dot') return [computeLane(instruction, scalars)];
  if (op === 'convert' || op === 'fit' || op === 'saturate') return convert(a, element, op === 'convert');
  return op === 'select' && a.type.lanes > 1 ? selectLanes(args) : lanewise(instruction, args);
}

function originsOf({ op, element, args: sources, immediates }: Instruction, args: Parts[]): ByteSource[] | undefined {
  if (op !== 'shuffle' || element !== 'u8' || sources.some(({ lanes }) => lanes === 1)) return undefined;
  return immediates.map((index) => {
    const { arg, lane } = shuffleSource(sources, index);
    return byteOf(args[arg].registers, lane);
  });
}

function constantRegisters(instruction: Instruction): Value[] {
  const { element, lanes } = instruction;
  if (lanes === 1) return [constant(constantLane(instruction, 0), registerElement(element))];
  const type = registerType(element, Math.max(8, bitsOf(element)));
  return times(registerCount(lanes, 128 / type.lanes), (at) => {
    const numbers = times(type.lanes, (lane) => constantLane(instruction, at * type.lanes + lane));
    return constant(numbers, element);
  });
}

function splat(scalar: Value, element: Element, lanes: number): Value[] {
  const register =
    element === 'bool'
      ? retype(operation('splat', registerType('i8'), [scalar.to('i32').neg()]), registerType('bool', 8))
      : operation('splat', registerType(element), [scalar]);
  return times(registerCount(lanes, 128 / register.lanes), () => register);
}

function mask(parts: Parts, bits: number): Value[] {
  const integers = parts.registers.map((register) => retype(register, registerType(integerOf(laneBits(parts), true))));
  const resized = resize(integers, parts.type.lanes, integerOf(bits, true), 'saturate');
  return resized.map((register) => retype(register, registerType('bool', bits)));
}

function extract(parts: Parts, lane: number): Value {
  const { element } = parts.type;
  const bits = laneBits(parts);
  const register = parts.registers[Math.floor((lane * bits) / 128)];
  const stored = element === 'bool' ? integerOf(bits, true) : element;
  const type = { element: registerElement(stored), lanes: 1 };
  return operation('extract', type, [retype(register, registerType(stored))], [lane % register.lanes]).to(
    element === 'bool' ? 'bool' : type.element,
  );
}

function shuffle(instruction: Instruction, args: Parts[]): Value[] {
  const { element, immediates } = instruction;
  const picks = immediates.map((index) => shuffleSource(instruction.args, index));
  if (picks.length === 1) return [extract(args[picks[0].arg], picks[0].lane)];

  const isBool = element === 'bool';
  const vector = args.find((arg) => arg.type.lanes > 1);
  const bits = isBool ? (vector ? laneBits(vector) : 32) : bitsOf(element);
  const type = registerType(isBool ? integerOf(bits, true) : element);
  const sources = args.map((arg) => (isBool && arg.type.lanes > 1 ? mask(arg, bits) : arg.registers));
  const isScalar = (arg: number): boolean => args[arg].type.lanes === 1;
  const scalar = (arg: number): Value =>
    isBool ? sources[arg][0].to(registerElement(type.element)).neg() : sources[arg][0];

  return chunksOf(picks, type.lanes).map((group) => {
    const size = bits / 8;
    const bytes = group.flatMap(({ arg, lane }) =>
      times(size, (byte) => (isScalar(arg) ? undefined : byteOf(sources[arg], lane * size + byte))),
    );
    const first = bytes.some(Boolean) ? undefined : group[0].arg;
    const isRepeated = group.findLastIndex(({ arg }) => arg === first) > 0;
    let register: Value;
    if (first === undefined) register = retype(gatherBytes(bytes), type);
    else register = isRepeated ? operation('splat', type, [scalar(first)]) : startingWith(scalar(first), type);
    for (const [lane, { arg }] of group.entries()) {
      if (isScalar(arg) && arg !== first) register = withLane(register, lane, scalar(arg));
    }
    return retype(register, registerType(element, bits));
  });
}

function bitcast({ type: from, registers }: Parts, to: Type): Value[] {
  if (from.lanes === 1 && to.lanes === 1) {
    return [isNarrow(to.element) ? extractLane(registers[0], to.element) : registers[0].bitcast(to.element)];
  }
  const vectors = from.lanes === 1 ? splat(registers[0], from.element, 1) : registers;
  const retyped = vectors.map((register) => retype(register, registerType(to.element)));
  return to.lanes === 1 ? [extract({ type: to, registers: retyped }, 0)] : retyped;
}

function anyLane(parts: Parts): Value {
  const { lanes } = parts.registers[0];
  const inUse = parts.registers.map((register, at) => {
    const used = times(lanes, (lane) => Number(at * lanes + lane < parts.type.lanes));
    return operation('and', register, [register, constant(used, 'bool')]);
  });
  const merged = inUse.reduce((all, register) => operation('or', all, [all, register]));
  return operation('any', { element: 'bool', lanes: 1 }, [merged]);
}

function bitMask(parts: Parts): Value {
  return mask(parts, 8)
    .map((register, at) => operation('bitMask', { element: 'u32', lanes: 1 }, [register]).shl(16 * at))
    .reduce((all, bits) => all.or(bits))
    .and(2 ** parts.type.lanes - 1);
}

function convertIntegers({ type, registers, origins }: Parts, to: Element, narrowing: Narrowing): Value[] {
  return (origins && widenBytes(origins, to)) ?? resize(registers, type.lanes, to, narrowing);
}

function convert(parts: Parts, to: Element, wraps: boolean): Value[] {
  const { element: from, lanes } = parts.type;
  if (!isFloat(from) && !isFloat(to)) return convertIntegers(parts, to, wraps ? 'wrap' : 'saturate');
  const sources = isNarrow(from) ? convertIntegers(parts, 'i32', 'wrap') : parts.registers;
  const converted = (register: Value): Value => operation('convert', registerType(to), [register]);
  const fromBits = bitsOf(sources[0].element);
  if (fromBits === bitsOf(to)) return sources.map(converted);
  // These instructions read or write only the low half of the register that has the narrower lanes.
  if (fromBits === 32) {
    const half = (at: number): Value =>
      rearrange(
        times(8, (byte) => byteOf(sources, 8 * at + byte)),
        sources[0],
      )[0];
    return times(registerCount(lanes, 64), (at) => converted(half(at)));
  }
  const halves = sources.map(converted);
  const bytes = times(4 * lanes, (byte) => ({ register: halves[byte >> 3], index: byte & 7 }));
  return rearrange(bytes, registerType(to));
}

function selectLanes([condition, yes, no]: Parts[]): Value[] {
  return mask(condition, laneBits(yes)).map((bits, at) => {
    const [a, b] = [yes.registers[at], no.registers[at]];
    const isZero = Object.is(uniformConstant(b.instruction), 0);
    return isZero ? operation('and', a, [retype(bits, a), a]) : operation('select', a, [bits, a, b]);
  });
}

function lanewise({ op, element, lanes }: Instruction, args: Parts[]): Value[] {
  const isLogic = element === 'bool' && !isCompare(op);
  const bits = isLogic ? Math.min(...args.map(laneBits)) : laneBits(args[op === 'select' ? 1 : 0]);
  const operands = args.map((arg) => (isLogic ? mask(arg, bits) : arg.registers));
  const type = registerType(element, op === 'dot' ? 32 : bits);
  return times(registerCount(lanes, 128 / type.lanes), (at) => {
    const registers = operands.map((operand, index) => {
      const isShared = args[index].type.lanes === 1 || (op === 'swizzle' && index === 0);
      return operand[isShared ? 0 : at];
    });
    return operation(op, type, registers);
  });
}

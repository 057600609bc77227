// The Wasm for operations on values: code that leaves the result on the stack.

import { isFloat } from '../../image/dtype.js';
import { times } from '../../image/integers.js';
import { bitsOf, constantBytes, type Instruction, isSigned, type Op, type Type } from '../../kernel/ir.js';
import { signedLeb, type VALUE_TYPES } from './module.js';
import { opcode } from './opcodes.js';

export type Code = number[];

const NAMES: Partial<Record<Op, string>> = {
  addInRange: 'add',
  subInRange: 'sub',
  addSat: 'add_sat',
  subSat: 'sub_sat',
  average: 'avgr',
  round: 'nearest',
  mulAdd: 'relaxed_madd',
  popcount: 'popcnt',
  leadingZeros: 'clz',
  insert: 'replace_lane',
  extract: 'extract_lane',
};

export function valueTypeOf({ element, lanes }: Type): keyof typeof VALUE_TYPES {
  if (lanes > 1) return 'v128';
  return isFloat(element) || element === 'i64' ? element : 'i32';
}

/** What an instruction's name starts with: `i32`, `f32x4`. */
function shapeOf(type: Type): string {
  if (type.lanes === 1) return valueTypeOf(type);
  return `${isFloat(type.element) ? 'f' : 'i'}${128 / type.lanes}x${type.lanes}`;
}

function signOf({ element }: Type): string {
  return isSigned(element) ? 's' : 'u';
}

function integer(value: number): Code {
  return [...opcode('i32.const'), ...signedLeb(BigInt(value | 0))];
}

export function constantCode(value: Instruction): Code {
  const type = valueTypeOf(value);
  if (type === 'i32') return integer(value.immediates[0]);
  const bytes = type === 'i64' ? signedLeb(BigInt(value.immediates[0])) : constantBytes(value, 128 / value.lanes);
  return [...opcode(`${type}.const`), ...bytes];
}

const lanewiseOpcodes = new Map<string, Code>();

function lanewiseOpcode(name: string, type: Type): Code {
  const key = name + type.element + type.lanes;
  if (!lanewiseOpcodes.has(key)) {
    const plain = `${shapeOf(type)}.${name}`;
    lanewiseOpcodes.set(key, opcode(plain, `${plain}_${signOf(type)}`, `v128.${name}`));
  }
  return lanewiseOpcodes.get(key) as Code;
}

export function operationCode(instruction: Instruction, operands: Code[]): Code {
  const { op, element, lanes, args, immediates } = instruction;
  const { 0: a, 1: b, 2: c } = operands;
  const source = args[0];
  const shape = shapeOf(instruction);
  const apply = (code: Code): Code => a.concat(b ?? [], c ?? [], code);
  const lanewise = (type: Type): Code => lanewiseOpcode(NAMES[op] ?? op, type);

  switch (op) {
    case 'select':
      return [...b, ...c, ...a, ...opcode(source.lanes > 1 ? 'v128.bitselect' : 'select')];
    case 'bitcast':
      return valueTypeOf(source) === valueTypeOf(instruction)
        ? a
        : apply(opcode(`${shape}.reinterpret_${shapeOf(source)}`));
    case 'convert':
      return shape === shapeOf(source) ? a : apply(opcode(...conversions(source, instruction)));
    case 'extend':
      return apply(opcode(`${shape}.extend_${immediates[0] ? 'high' : 'low'}_${shapeOf(source)}_${signOf(source)}`));
    case 'narrow':
      return apply(opcode(`${shape}.narrow_${shapeOf(source)}_${signOf(instruction)}`));
    case 'any':
      return apply(opcode('v128.any_true'));
    case 'bitMask':
      return apply(opcode('i8x16.bitmask'));
    case 'dot':
      return [...a, ...b, ...opcode('i32x4.dot_i16x8_s'), ...c, ...opcode('i32x4.add')];
    case 'mulHigh':
      return upperProducts(instruction, [...a, ...b]);
    case 'min':
    case 'max':
      return isFloat(element) ? [...b, ...a, ...opcode(`${shape}.p${op}`)] : apply(lanewise(instruction));
    case 'shl':
    case 'shr':
      return [...a, ...b, ...(shape === 'i64' ? opcode('i64.extend_i32_u') : []), ...lanewise(instruction)];
    case 'div':
    case 'rem':
      return [...a, ...(lanes === 1 && shape === 'i32' ? safeDivisor(instruction, a, b) : b), ...lanewise(instruction)];
    case 'eq':
    case 'ne':
    case 'lt':
    case 'le':
    case 'extract':
      return apply(lanewise(source)).concat(immediates);
    default:
      return apply(lanewise(instruction)).concat(immediates);
  }
}

function conversions(from: Type, to: Type): string[] {
  const [source, result] = [shapeOf(from), shapeOf(to)];
  const sign = signOf(isFloat(from.element) ? to : from);
  const verbs = ['wrap', 'extend', 'convert', 'convert_low', 'trunc_sat', 'promote', 'promote_low', 'demote'];
  const endings = ['', `_${sign}`, '_zero', `_${sign}_zero`];
  return verbs.flatMap((verb) => endings.map((ending) => `${result}.${verb}_${source}${ending}`));
}

function upperProducts(type: Type, operands: Code): Code {
  const size = bitsOf(type.element) / 8;
  const wide = `i${16 * size}x${type.lanes / 2}`;
  const products = ['low', 'high'].flatMap((half) => [
    ...operands,
    ...opcode(`${wide}.extmul_${half}_${shapeOf(type)}_u`),
  ]);
  const upperHalves = times(16, (byte) => 2 * byte - (byte % size) + size);
  return [...products, ...opcode('i8x16.shuffle'), ...upperHalves];
}

/** Lanes in a row's padding divide whatever they hold, and must not trap: 0, and −1 under −2³¹, become 1. */
function safeDivisor({ element, args }: Instruction, dividend: Code, divisor: Code): Code {
  if (args[1].op === 'constant' && args[1].immediates[0] > 0) return divisor;
  const equals = (value: Code, number: number): Code => [...value, ...integer(number), ...opcode('i32.eq')];
  const overflows = [...equals(dividend, -(2 ** 31)), ...equals(divisor, -1), ...opcode('i32.and')];
  const traps = [...equals(divisor, 0), ...(isSigned(element) ? [...overflows, ...opcode('i32.or')] : [])];
  return [...integer(1), ...divisor, ...traps, ...opcode('select')];
}

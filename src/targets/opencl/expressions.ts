// The OpenCL C for operations on values. Whatever C leaves undefined, and a compiler may exploit, is spelled around.

import { isFloat } from '../../image/dtype.js';
import { internalError } from '../../image/errors.js';
import {
  bitsOf,
  constantBytes,
  describeType,
  type Element,
  type Instruction,
  isNarrow,
  isSigned,
  type Op,
  type Type,
  uniformConstant,
} from '../../kernel/ir.js';
import { INFIX, nameOf, expressionOf as wgslExpressionOf } from '../wgsl/expressions.js';
import { fromWgsl } from './emulation.js';
import type { OpenClFeatures } from './features.js';

const SCALARS: Partial<Record<Element, string>> = {
  bool: 'bool',
  i32: 'int',
  i64: 'long',
  f32: 'float',
  f64: 'double',
};

const OF_FLOATS: Partial<Record<Op, string>> = {
  min: 'fmin',
  max: 'fmax',
  minSkipNan: 'fmin',
  maxSkipNan: 'fmax',
  abs: 'fabs',
  neg: '-',
  sqrt: 'sqrt',
  floor: 'floor',
  ceil: 'ceil',
  trunc: 'trunc',
  round: 'rint',
  mulAdd: 'fma',
  isNan: 'isnan',
};

const OF_INTEGERS: Partial<Record<Op, string>> = {
  min: 'min',
  max: 'max',
  mulHigh: 'mul_hi',
  popcount: 'popcount',
  leadingZeros: 'clz',
  not: '~',
};

/** Narrow lanes lie packed in one word. */
export function typeOf({ element, lanes }: Type, { has64Bits }: OpenClFeatures): string {
  if (bitsOf(element) === 64 && !has64Bits) return 'uint2';
  return (SCALARS[element] ?? 'uint') + (lanes > 1 && !isNarrow(element) ? lanes : '');
}

/** A scalar from the expressions of its one or two words. */
export function fromWords(type: string, words: readonly string[]): string {
  return `as_${type}(${words.length > 1 ? `(uint2)(${words.join(', ')})` : words[0]})`;
}

export function constantExpression(value: Instruction, features: OpenClFeatures): string {
  if (value.element === 'bool') return String(value.immediates[0] === 1);
  const words = Array.from(new Uint32Array(constantBytes(value).buffer), (word) => `0x${word.toString(16)}u`);
  return fromWords(typeOf(value, features), words);
}

export function expressionOf(instruction: Instruction, features: OpenClFeatures): string {
  const { op, element, args, immediates } = instruction;
  const operands = args.map(nameOf);
  const [a, b, c] = operands;
  const from = args[0].element;
  const type = typeOf(instruction, features);
  switch (op) {
    case 'select':
      return `${a} ? ${b} : ${c}`;
    case 'bitcast':
      return `as_${type}(${a})`;
    case 'assume':
      return a;
    case 'extract':
      return `${a}.s${immediates[0]}`;
    case 'combine':
      return `(${type})(${operands.join(', ')})`;
    case 'exchange':
      return `sub_group_shuffle(${a}, (get_sub_group_local_id() & ${-immediates[0] >>> 0}u) | ${b})`;
  }
  if (!features.has64Bits && (bitsOf(from) === 64 || bitsOf(element) === 64)) {
    return fromWgsl(wgslExpressionOf(instruction));
  }
  if (op === 'convert') return isFloat(from) && !isFloat(element) ? `convert_${type}_sat(${a})` : `(${type})${a}`;
  if (op === 'not' && element === 'bool') return `!${a}`;
  const special = isFloat(from) ? undefined : integerExpression(instruction, type);
  if (special) return special;
  if (INFIX[op]) return `${a} ${INFIX[op]} ${b}`;
  const builtIn = (isFloat(from) ? OF_FLOATS : OF_INTEGERS)[op];
  if (builtIn) return `${builtIn}(${operands.join(', ')})`;
  throw internalError(`OpenCL C has no ${op} of ${describeType(instruction)}`);
}

/** Signed integers wrap as unsigned ones do, and no divisor is one that would trap. */
function integerExpression({ op, element, args }: Instruction, type: string): string | undefined {
  const [a, b] = args.map(nameOf);
  const signed = isSigned(element);
  const negated = `(${type})-(u${type})${a}`;
  switch (op) {
    case 'add':
    case 'sub':
    case 'mul':
    case 'shl':
      return signed ? `(${type})((u${type})${a} ${INFIX[op]} (u${type})${b})` : undefined;
    case 'abs':
      return `${a} < 0 ? ${negated} : ${a}`;
    case 'div':
    case 'rem': {
      if ((uniformConstant(args[1]) ?? 0) > 0) return undefined;
      if (!signed) return `${a} ${INFIX[op]} max(${b}, 1u)`;
      return `(${b} == -1 ? ${negated} : ${a}) ${INFIX[op]} (${b} == 0 || ${b} == -1 ? 1 : ${b})`;
    }
    default:
      return undefined;
  }
}

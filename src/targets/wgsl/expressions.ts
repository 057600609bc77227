// The WGSL for operations on values. Every value is a `let`, so nothing is evaluated, or refused, as a constant.

import { internalError } from '../../image/errors.js';
import { times } from '../../image/integers.js';
import { bitsOf, constantBytes, describeType, type Instruction, type Op, type Type } from '../../kernel/ir.js';

/** The length of the array that `f64_polynomial` takes. */
const MAX_TERMS = 12;

export const INFIX: Partial<Record<Op, string>> = {
  add: '+',
  sub: '-',
  mul: '*',
  div: '/',
  rem: '%',
  and: '&',
  or: '|',
  xor: '^',
  shl: '<<',
  shr: '>>',
  eq: '==',
  ne: '!=',
  lt: '<',
  le: '<=',
};

const BUILT_IN: Partial<Record<Op, string>> = {
  min: 'min',
  max: 'max',
  abs: 'abs',
  sqrt: 'sqrt',
  floor: 'floor',
  ceil: 'ceil',
  trunc: 'trunc',
  round: 'round',
  mulAdd: 'fma',
  popcount: 'countOneBits',
  leadingZeros: 'countLeadingZeros',
  teamMin: 'subgroupMin',
  teamMax: 'subgroupMax',
};

export function typeOf({ element, lanes }: Type): string {
  if (bitsOf(element) === 64) return 'vec2u';
  return lanes > 1 ? `vec${lanes}u` : element;
}

export function nameOf({ id }: Instruction): string {
  return `v${id}`;
}

/** `zero` is a uniform, so the compiler can neither fold nor see through what is combined with it. */
function opaque(float: string): string {
  return `bitcast<f32>(bitcast<u32>(${float}) | zero)`;
}

export function constantExpression(value: Instruction): string {
  const [number] = value.immediates;
  if (value.element === 'bool') return String(number === 1);
  if (value.element === 'i32') return `i32(${number})`;
  const words = Array.from(new Uint32Array(constantBytes(value).buffer), (word) => `0x${word.toString(16)}u`);
  if (value.element !== 'f32') return words.length > 1 ? `vec2u(${words.join(', ')})` : words[0];
  return `bitcast<f32>(${words[0]}${Number.isFinite(number) ? '' : ' | zero'})`;
}

export function expressionOf(instruction: Instruction): string {
  const { op, element, args, immediates } = instruction;
  const operands = args.map(nameOf);
  const [a, b, c] = operands;
  const from = args[0].element;
  const type = typeOf(instruction);
  switch (op) {
    case 'select':
      return `select(${c}, ${b}, ${a})`;
    case 'bitcast':
      return type === typeOf(args[0]) ? a : `bitcast<${type}>(${a})`;
    case 'assume':
      return a;
    case 'extract':
      return `${a}[${immediates[0]}]`;
    case 'combine':
      return `${type}(${operands.join(', ')})`;
    case 'not':
      return element === 'bool' ? `!${a}` : `~${a}`;
    case 'polynomial': {
      const term = (power: number): string =>
        constantExpression({ ...instruction, immediates: [immediates[power] ?? 0] });
      return `f64_polynomial(${a}, array(${times(MAX_TERMS, term).join(', ')}), ${immediates.length})`;
    }
    case 'convert':
      return bitsOf(from) === 64 || bitsOf(element) === 64 ? `${from}_to_${element}(${a})` : `${type}(${a})`;
  }
  if (bitsOf(from) === 64 && op !== 'and' && op !== 'or' && op !== 'xor')
    return `${from}_${op}(${operands.join(', ')})`;

  // Hiding each product keeps the compiler from contracting it with a sum, which would round differently.
  if (op === 'mul' && element === 'f32') return opaque(`${a} * ${b}`);
  // Seeing both operands, a compiler turns a comparison and a selection into `min`, which treats NaN differently.
  if ((op === 'lt' || op === 'le') && from === 'f32') {
    return args[0].op === 'constant' ? `${a} ${INFIX[op]} ${opaque(b)}` : `${opaque(a)} ${INFIX[op]} ${b}`;
  }
  if (op === 'pin') return opaque(a);
  if (op === 'xor' && element === 'bool') return `${a} != ${b}`;
  if (op === 'neg') return `-${a}`;
  // The compiler may assume that no float is NaN, so this test is on the bits.
  if (op === 'isNan') return `(bitcast<u32>(${a}) & 0x7fffffffu) > 0x7f800000u`;
  if (op === 'dot') return `dot4${element === 'i32' ? 'I' : 'U'}8Packed(${a}, ${b}) + ${c}`;
  if (op === 'exchange') return `subgroupShuffle(${a}, (subgroupLane & ${-immediates[0] >>> 0}u) | u32(${b}))`;
  if (INFIX[op]) return `${a} ${INFIX[op]} ${b}`;
  if (BUILT_IN[op]) return `${BUILT_IN[op]}(${operands.join(', ')})`;
  throw internalError(`WGSL has no ${op} of ${describeType(instruction)}`);
}

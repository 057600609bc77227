// The PTX for operations on registers. Every float operation names its rounding, so that none is contracted.

import { isFloat } from '../../image/dtype.js';
import { internalError } from '../../image/errors.js';
import { bitsOf, describeType, type Instruction, isNarrow, type Type } from '../../kernel/ir.js';

const ALL_THREADS = '0xffffffff';

const ROUNDING = { floor: 'rmi', ceil: 'rpi', trunc: 'rzi', round: 'rni' };

const REDUCTION = { teamMin: 'min', teamMax: 'max', teamAdd: 'add' };

/** The bits of a `prmt` selector that fill a byte with its sign. ptxas 13.0 gives zeros when it folds a mask into one. */
const SPREADS_SIGN = 0x8888;

/** Declares a 1 that the assembler cannot know: every grid is one group deep. Operations may use it. */
export const HIDDEN_ONE = '.reg .b32 %one; mov.u32 %one, %nctaid.z;';

/** The suffix that says how to read a register. */
export function typeOf({ element, lanes }: Type): string {
  if (element === 'bool') return 'pred';
  return element.replace('i', 's') + (isNarrow(element) ? `x${lanes}` : '');
}

/** The suffix for a register as plain bits. A run of words is a register for each. */
export function bitsTypeOf({ element }: Type): string {
  if (element === 'bool') return 'pred';
  return bitsOf(element) === 64 ? 'b64' : 'b32';
}

export function registersOf({ id, element, lanes }: Instruction): string[] {
  return lanes > 1 && !isNarrow(element) ? Array.from({ length: lanes }, (_, lane) => `%v${id}_${lane}`) : [`%v${id}`];
}

export function operandOf(value: Instruction): string {
  const registers = registersOf(value);
  return registers.length > 1 ? `{${registers.join(', ')}}` : registers[0];
}

export function printOperation(instruction: Instruction): string {
  const { op, element, args, immediates } = instruction;
  const result = operandOf(instruction);
  const operands = args.map(operandOf);
  const [a, b, c] = operands;
  const [type, bits] = [typeOf(instruction), bitsTypeOf(instruction)];
  const plain = (name: string, ...extra: (string | number)[]): string =>
    `${name} ${[result, ...operands, ...extra].join(', ')};`;
  const rounded = isFloat(element) ? '.rn' : '';

  switch (op) {
    case 'add':
    case 'sub':
    case 'div':
    case 'sqrt':
      return plain(`${op}${rounded}.${type}`);
    case 'mul':
      return plain(`mul${rounded || '.lo'}.${type}`);
    case 'mulHigh':
      return plain(`mul.hi.${type}`);
    case 'mulAdd':
      return plain(`fma.rn.${type}`);
    case 'rem':
    case 'min':
    case 'max':
    case 'neg':
    case 'abs':
    case 'shr':
      return plain(`${op}.${type}`);
    case 'minSkipNan':
    case 'maxSkipNan':
      return plain(`${op.slice(0, 3)}.${type}`);
    case 'floor':
    case 'ceil':
    case 'trunc':
    case 'round':
      return plain(`cvt.${ROUNDING[op]}.${type}.${type}`);
    case 'and':
    case 'or':
    case 'xor':
    case 'not':
    case 'shl':
      return plain(`${op}.${bits}`);
    case 'popcount':
      if (bits === 'b32') return plain('popc.b32');
      return `{ .reg .b32 %count; popc.b64 %count, ${a}; cvt.u64.u32 ${result}, %count; }`;
    case 'leadingZeros':
      return plain('clz.b32');
    case 'absDiff':
      return `{ .reg .b32 %zero; mov.b32 %zero, 0; ${plain('vabsdiff4.u32.u32.u32', '%zero')} }`;
    case 'eq':
    case 'lt':
    case 'le':
      return plain(`setp.${op}.${typeOf(args[0])}`);
    case 'ne':
      return plain(`setp.${isFloat(args[0].element) ? 'neu' : 'ne'}.${typeOf(args[0])}`);
    case 'isNan':
      return plain(`setp.nan.${typeOf(args[0])}`, a);
    case 'select':
      return `selp.${bits} ${result}, ${b}, ${c}, ${a};`;
    case 'convert':
      return plain(`cvt${conversionRounding(args[0], instruction)}.${type}.${typeOf(args[0])}`);
    case 'saturate':
      return plain(`cvt.rni.${type[0]}${immediates[0]}.f32`);
    case 'assume':
      return plain('mov.b32');
    case 'bitcast':
      return plain(`mov.b${bitsOf(element) * instruction.lanes}`);
    case 'extract':
      return `mov.b32 ${result}, ${registersOf(args[0])[immediates[0]]};`;
    case 'combine':
      return registersOf(instruction)
        .map((register, lane) => `mov.b32 ${register}, ${operands[lane]};`)
        .join(' ');
    case 'permuteBytes':
      if ((immediates[0] & SPREADS_SIGN) === 0) return plain('prmt.b32', immediates[0]);
      return `{ .reg .b32 %selector; mul.lo.u32 %selector, %one, ${immediates[0]}; ${plain('prmt.b32', '%selector')} }`;
    case 'funnelShift':
      return plain('shf.r.wrap.b32');
    case 'dot':
      return plain(`dp4a.${type}.${type}`);
    case 'weighPairs':
      return plain('dp2a.lo.u32.u32');
    case 'exchange':
      return plain('shfl.sync.idx.b32', ((32 - immediates[0]) << 8) | 31, ALL_THREADS);
    case 'teamMin':
    case 'teamMax':
    case 'teamAdd':
      return plain(`redux.sync.${REDUCTION[op]}.${type}`, ALL_THREADS);
    default:
      throw internalError(`PTX has no ${op} of ${describeType(instruction)}`);
  }
}

function conversionRounding(from: Type, to: Type): string {
  if (!isFloat(to.element)) return isFloat(from.element) ? '.rzi' : '';
  return from.element === 'f32' ? '' : '.rn';
}

// A lowered kernel as one OpenCL kernel. Its parameters are the buffers, then the numbers if there are any.

import { times } from '../../image/integers.js';
import {
  type Block,
  bitsOf,
  type Instruction,
  isAtomic,
  isFloating,
  isSigned,
  peelConstant,
  type Region,
  type Statement,
} from '../../kernel/ir.js';
import type { LoweredKernel } from '../../kernel/lower/split.js';
import { type Signature, wordOf } from '../../kernel/signature.js';
import { entryName } from '../ptx/printer.js';
import { nameOf } from '../wgsl/expressions.js';
import { emulationFor } from './emulation.js';
import { constantExpression, expressionOf, fromWords, typeOf } from './expressions.js';
import type { OpenClFeatures } from './features.js';
import { inlinePtx, needsPtx } from './inline-ptx.js';

/** Numbers that do not fit among the arguments come in one more buffer. */
export function takesNumbersByValue({ buffers, wordCount }: Signature, { parameterBytes }: OpenClFeatures): boolean {
  return 8 * buffers.length + 4 * wordCount <= parameterBytes;
}

export function printOpenCl(kernel: LoweredKernel, signature: Signature, features: OpenClFeatures): string {
  const { buffers, shared, wordCount } = signature;
  const names = new Map([...buffers, ...shared].map(({ name }, at) => [name, `memory${at}`]));
  const atomicRegions = new Set(kernel.instructions.filter(({ op }) => isAtomic(op)).map(({ region }) => region?.name));
  const byValue = takesNumbersByValue(signature, features);

  const pointer = ({ name, sharedBytes }: Region, type: string, to: string): string =>
    `(${atomicRegions.has(name) ? 'volatile ' : ''}${sharedBytes ? '__local' : '__global'} ${type} *)${to}`;

  /** A constant that is added in the width of an address becomes part of the instruction. */
  const words = (region: Region, index: Instruction, type: string): string => {
    const { base, offset } = peelConstant(index);
    const widened = `${region.sharedBytes ? '' : '(ptrdiff_t)'}${nameOf(base)} + ${offset}`;
    return pointer(
      region,
      type,
      `(${names.get(region.name)} + (${Math.abs(offset) < 2 ** 20 ? widened : nameOf(index)}))`,
    );
  };

  /** The index is unsigned, as it may pass 2³¹. Halves are read as pairs of bytes, which may alias words. */
  const narrowLoad = ({ region, element, args: [index], immediates: [bits, step] }: Instruction): string => {
    const start = pointer(region as Region, bits === 8 ? 'uchar' : 'uchar2', names.get(region?.name ?? '') as string);
    const type = `${isSigned(element) ? '' : 'u'}${bits === 8 ? 'char' : 'short'}`;
    return `as_${type}((${start} + (uint)${nameOf(index)})[${step}])`;
  };

  const expression = (value: Instruction): string => {
    const { op, args, immediates } = value;
    const [region, type] = [value.region as Region, typeOf(value, features)];
    if (isAtomic(op)) {
      return `atomic_${op.slice('atomic'.length).toLowerCase()}(${words(region, args[0], type)}, ${nameOf(args[1])})`;
    }
    switch (op) {
      case 'constant':
        return constantExpression(value, features);
      case 'argument': {
        const word = (at: number): string => `numbers${byValue ? '.' : '->'}words[${wordOf(signature, value) + at}]`;
        return fromWords(type, times(bitsOf(value.element) / 32, word));
      }
      case 'groupIndex':
        return 'get_group_id(0)';
      case 'localIndex':
        return 'get_local_id(0)';
      case 'get':
        return `s${value.slot?.id}`;
      case 'load':
        return immediates.length > 0 ? narrowLoad(value) : `*${words(region, args[0], type)}`;
      default:
        return expressionOf(value, features);
    }
  };
  const definition = (value: Instruction): string => {
    const declared = `${typeOf(value, features)} ${nameOf(value)}`;
    return features.capability && needsPtx(value)
      ? `${declared}; ${inlinePtx(value)}`
      : `${declared} = ${expression(value)};`;
  };

  const print = (statement: Statement): string => {
    switch (statement.kind) {
      case 'define':
        return definition(statement.value);
      case 'assign':
        return `s${statement.slot.id} = ${nameOf(statement.value)};`;
      case 'store': {
        const { region, index, value } = statement;
        return `*${words(region, index, typeOf(value, features))} = ${nameOf(value)};`;
      }
      case 'if':
        return `if (${nameOf(statement.condition)}) ${braced(statement.yes)} else ${braced(statement.no)}`;
      case 'loop':
        return `for (;;) ${braced(statement.body)}`;
      case 'break':
        return `if (${nameOf(statement.condition)}) break;`;
      case 'barrier':
        return 'barrier(CLK_LOCAL_MEM_FENCE);';
    }
  };
  const braced = (block: Block): string => ['{', ...block.map(print), '}'].join('\n');

  const parameters = [
    ...buffers.map(({ name, writable }) => `__global ${writable ? '' : 'const '}uint *restrict ${names.get(name)}`),
    ...(wordCount > 0 ? [byValue ? 'Numbers numbers' : '__global const Numbers *restrict numbers'] : []),
  ];
  const main = [
    `__kernel __attribute__((reqd_work_group_size(${kernel.groupSize}, 1, 1)))`,
    `void ${entryName(signature)}(${parameters.join(', ') || 'void'}) {`,
    ...shared.map(
      ({ name, sharedBytes = 0 }) =>
        `__local uint ${names.get(name)}[${sharedBytes / 4}] __attribute__((aligned(16)));`,
    ),
    ...kernel.instructions.filter(isFloating).map(definition),
    ...kernel.slots.map((slot) => `${typeOf(slot, features)} s${slot.id} = 0;`),
    braced(kernel.body),
    '}',
  ].join('\n');

  return [
    '#pragma OPENCL FP_CONTRACT OFF',
    features.has64Bits ? '#pragma OPENCL EXTENSION cl_khr_fp64 : enable' : emulationFor(main),
    wordCount > 0 ? `typedef struct { uint words[${wordCount}]; } Numbers;` : '',
    main,
  ].join('\n');
}

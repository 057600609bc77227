// NVIDIA's OpenCL has no subgroups and no names for packed arithmetic, but its compiler takes PTX inline.

import { isFloat } from '../../image/dtype.js';
import { bitsOf, type Instruction, isNarrow, type Op } from '../../kernel/ir.js';
import { HIDDEN_ONE, operandOf, printOperation } from '../ptx/instructions.js';
import { nameOf } from '../wgsl/expressions.js';

/** These involve other threads, so the compiler must leave them where they stand. */
const AMONG_THREADS = new Set<Op>(['exchange', 'teamMin', 'teamMax', 'teamAdd']);

const NOT_IN_C = new Set<Op>([...AMONG_THREADS, 'permuteBytes', 'funnelShift', 'dot', 'weighPairs', 'saturate']);

export function needsPtx({ op, element, args }: Instruction): boolean {
  switch (op) {
    case 'add':
    case 'min':
    case 'max':
    case 'absDiff':
      return isNarrow(element);
    // Their rounding is then named, and the assembler contracts no product whatever the compiler makes of the pragma.
    case 'mul':
    case 'div':
    case 'sqrt':
      return isFloat(element);
    case 'convert':
      return isFloat(args[0].element) && !isFloat(element);
    default:
      return NOT_IN_C.has(op);
  }
}

function constraintOf({ element }: Instruction): string {
  return (isFloat(element) ? 'fd' : 'rl')[bitsOf(element) === 64 ? 1 : 0];
}

/** The statement that sets a variable which has been declared. */
export function inlinePtx(instruction: Instruction): string {
  const { op, args } = instruction;
  const registers = [instruction, ...args].map(operandOf);
  const printed = printOperation(instruction);
  const text = (printed.includes('%one') ? `{ ${HIDDEN_ONE} ${printed} }` : printed).replace(/%\w+/g, (name) =>
    registers.includes(name) ? `%${registers.indexOf(name)}` : `%${name}`,
  );
  const result = `"=${constraintOf(instruction)}"(${nameOf(instruction)})`;
  const inputs = args.map((arg) => `"${constraintOf(arg)}"(${nameOf(arg)})`);
  return `__asm__${AMONG_THREADS.has(op) ? ' volatile' : ''}("${text}" : ${result} : ${inputs.join(', ')});`;
}

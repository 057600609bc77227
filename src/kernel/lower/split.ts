// Rebuilds a kernel with every value split into machine registers. A splitter says how; this keeps the structure.

import { internalError } from '../../image/errors.js';
import { Builder, builder, type Rewrite, trace } from '../builder.js';
import { barrier, breakIf, loop, Variable, when } from '../control.js';
import type { Block, Instruction, Loop, Region, Slot, Type } from '../ir.js';
import type { KernelSource } from '../kernel.js';
import type { Value } from '../value.js';
import { type LiveCode, removeDeadCode } from './dead-code.js';
import { type Rule, rewriteWith } from './fallbacks.js';
import { bodyWithoutTest } from './unroll.js';

export interface Splitter<Parts> {
  define(instruction: Instruction, args: Parts[]): Parts;
  store(region: Region, index: Value, value: Parts): void;
  /** The fixed form in which a variable holds a value. A scalar is one register. */
  toRegisters(parts: Parts): Value[];
  fromRegisters(registers: Value[], type: Type): Parts;
  /** How many turns of a counted loop to take at once. */
  copiesOf?(loop: Loop): number;
}

export interface LoweredKernel extends LiveCode {
  readonly name: string;
  readonly groupSize: number;
}

/** Traces a kernel with only the operations that the rule accepts, then splits it. */
export function lowerKernel<Parts>(kernel: KernelSource, rule: Rule, splitter: Splitter<Parts>): LoweredKernel {
  const { groupSize } = kernel;
  const rewrite = rewriteWith(rule);
  const portable = removeDeadCode(trace(new Builder(groupSize, rewrite), kernel.body));
  // Splitting spells narrow lanes with 32-bit operations, which the target may lack in turn.
  const rewriteScalars: Rewrite = (request) =>
    request.lanes === 1 && request.args.every((arg) => arg.lanes === 1) ? rewrite(request) : undefined;
  const body = trace(new Builder(groupSize, rewriteScalars), () => rebuild(portable.body, splitter));
  return { name: kernel.name, groupSize, ...removeDeadCode(body) };
}

function rebuild<Parts>(body: Block, splitter: Splitter<Parts>): void {
  const defined = new Map<Instruction, Parts>();
  const variables = new Map<Slot, Variable[]>();
  const substitutes = new Map<Slot, Value[]>();
  // A floating value may need instructions to split, so it is split anew in whichever block uses it. A constant does not.
  const partsOf = (value: Instruction): Parts => {
    const parts = defined.get(value) ?? splitter.define(value, []);
    if (value.op === 'constant') defined.set(value, parts);
    return parts;
  };
  const scalar = (value: Instruction): Value => splitter.toRegisters(partsOf(value))[0];

  const define = (value: Instruction): Parts => {
    if (!value.slot) return splitter.define(value, value.args.map(partsOf));
    const registers = substitutes.get(value.slot) ?? variables.get(value.slot)?.map((variable) => variable.get());
    if (!registers) throw internalError('a variable is read before it is set');
    return splitter.fromRegisters(registers, value);
  };

  const assign = (slot: Slot, value: Instruction): void => {
    const registers = splitter.toRegisters(partsOf(value));
    const targets = variables.get(slot) ?? registers.map((register) => new Variable(register));
    variables.set(slot, targets);
    for (const [index, target] of targets.entries()) target.set(registers[index]);
  };

  /** Takes all but the last few turns of a loop. The copies share one index, so their steps become address offsets. */
  const unroll = (original: Loop, copies: number): void => {
    if (!original.counter || copies === 1) return;
    const { slot, step, end } = original.counter;
    const [counter] = variables.get(slot) as Variable[];
    loop(() => {
      const first = counter.get();
      breakIf(
        scalar(end)
          .sub(first)
          .le((copies - 1) * step),
      );
      for (let copy = 0; copy < copies; copy++) {
        substitutes.set(slot, [first.add(copy * step)]);
        visit(bodyWithoutTest(original))();
      }
      substitutes.delete(slot);
    });
  };

  const visit = (block: Block) => (): void => {
    for (const statement of block) {
      switch (statement.kind) {
        case 'define':
          defined.set(statement.value, define(statement.value));
          break;
        case 'assign':
          assign(statement.slot, statement.value);
          break;
        case 'store':
          splitter.store(builder().region(statement.region), scalar(statement.index), partsOf(statement.value));
          break;
        case 'if':
          when(scalar(statement.condition), visit(statement.yes), visit(statement.no));
          break;
        case 'loop':
          unroll(statement, splitter.copiesOf?.(statement) ?? 1);
          loop(visit(statement.body));
          break;
        case 'break':
          breakIf(scalar(statement.condition));
          break;
        case 'barrier':
          barrier();
      }
    }
  };
  visit(body)();
}

// Variables and structured control flow. A value made inside a block is gone after it; a variable carries one out.

import { internalError } from '../image/errors.js';
import { builder } from './builder.js';
import { describeType, type Instruction, type Slot, type Type, uniformConstant } from './ir.js';
import { constant, type Operand, Value } from './value.js';

export class Variable {
  readonly slot: Slot;

  /** Holds nothing until it is set; `variable` makes one with a value. */
  constructor(type: Type) {
    this.slot = builder().slot(type);
  }

  get(): Value {
    const { slot } = this;
    return new Value(builder().emit({ op: 'get', element: slot.element, lanes: slot.lanes, args: [], slot }));
  }

  set(operand: Operand): void {
    const { slot } = this;
    const value = typeof operand === 'number' ? constant(operand, slot.element) : operand;
    if (value.element !== slot.element) {
      throw internalError(`a ${describeType(value)} is assigned to a ${describeType(slot)} variable`);
    }
    builder().statement({ kind: 'assign', slot, value: value.splat(slot.lanes).instruction });
  }

  update(change: (value: Value) => Value): void {
    this.set(change(this.get()));
  }
}

export function variable(initial: Value): Variable {
  const result = new Variable(initial);
  result.set(initial);
  return result;
}

function conditionOf(value: Value): Instruction {
  if (value.element !== 'bool' || value.lanes > 1) throw internalError(`a condition of type ${describeType(value)}`);
  return value.instruction;
}

export function when(test: Value, yes: () => void, no: () => void = () => {}): void {
  const condition = conditionOf(test);
  const known = uniformConstant(condition);
  if (known !== undefined) (known ? yes : no)();
  else builder().statement({ kind: 'if', condition, yes: builder().block(yes), no: builder().block(no) });
}

/** `select` that computes only the side it needs. */
export function branch(test: Value, yes: () => Value, no: () => Value): Value {
  let result!: Variable;
  const keep = (compute: () => Value) => (): void => {
    const value = compute();
    result ??= new Variable(value);
    result.set(value);
  };
  when(test, keep(yes), keep(no));
  return result.get();
}

/** Repeats until a `breakIf` in the body fires. */
export function loop(body: () => void): void {
  builder().statement({ kind: 'loop', body: builder().block(body) });
}

/** Leaves the innermost loop. */
export function breakIf(test: Value): void {
  builder().statement({ kind: 'break', condition: conditionOf(test) });
}

function indexValue(operand: Operand): Value {
  return typeof operand === 'number' ? constant(operand, 'i32') : operand;
}

/** A loop from `start` up to, but without, `end`. To unroll, write a JavaScript loop instead. */
export function forRange(start: Operand, end: Operand, body: (index: Value) => void): void {
  forStep(start, end, 1, body);
}

export function forStep(start: Operand, end: Operand, step: Operand, body: (index: Value) => void): void {
  const multiple = Math.min(indexValue(start).instruction.multiple, indexValue(step).instruction.multiple);
  const [counter, limit] = [variable(indexValue(start)), indexValue(end)];
  const turn = builder().block(() => {
    const index = counter.get().assumeMultipleOf(multiple);
    breakIf(index.ge(end));
    body(index);
    counter.set(index.add(step));
  });
  const isCounted = typeof step === 'number' && counter.slot.element === 'i32';
  const counted = isCounted ? { slot: counter.slot, step, end: limit.instruction } : undefined;
  builder().statement({ kind: 'loop', body: turn, counter: counted });
}

/** GPUs: waits for the whole group, whose writes to shared memory are then visible. Every thread must reach it. */
export function barrier(): void {
  builder().statement({ kind: 'barrier' });
}

// Runs a user's function once, on values that record what is done with them.

import type { BorderRule } from '../../engine/index.js';
import type { DType } from '../../image/dtype.js';
import { FovealError, messageOf } from '../../image/errors.js';
import { convert, record } from './calculate.js';
import { Program } from './program.js';
import { mistake, Recorder, recordWith } from './recorder.js';
import type { OperandKind, Step } from './step.js';
import { stepOf, traced } from './traced.js';
import type { Traced } from './types.js';

export type Compute = (...operands: Traced[]) => unknown;

function operandStep({ dtype, channels }: OperandKind, operand: number): Step {
  return record({ op: dtype ? 'read' : 'number', operand }, { type: dtype ?? 'f64', channels, isLoose: true });
}

function run(compute: Compute, operands: readonly Traced[]): unknown {
  try {
    return compute(...operands);
  } catch (cause) {
    if (cause instanceof FovealError) throw cause;
    throw new FovealError('INVALID_ARGUMENT', `defineOperation: the function threw: ${messageOf(cause)}`, { cause });
  }
}

function resultOf(returned: unknown, dtype: DType): Step {
  if (returned === undefined) throw mistake('the function returned nothing; is a return missing?');
  if (returned instanceof Promise) {
    // The rest of the function will fail on its stale values, and this error is the one to see.
    returned.catch(() => {});
    throw mistake('the function cannot be async; await what it needs before defining it');
  }
  return stepOf("the function's result", returned, (step) => convert(step, dtype));
}

export function trace(compute: Compute, operands: readonly OperandKind[], dtype: DType, rule: BorderRule): Program {
  const recorder = new Recorder(operands);
  const result = recordWith(recorder, () => resultOf(run(compute, operands.map(operandStep).map(traced)), dtype));
  const [idle] = recorder.idleConditions;
  if (idle) {
    throw mistake(
      `the result of ${idle.action.op} is never used. JavaScript's if, ?:, &&, || and ! cannot test a value, which differs from pixel to pixel; use select, and, or and not`,
    );
  }
  return new Program(recorder.steps, result, operands, rule);
}

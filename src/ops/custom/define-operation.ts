// Users' own operations.

import { checkBorder } from '../../engine/index.js';
import type { DType } from '../../image/dtype.js';
import { Image } from '../../image/image.js';
import type { Operand } from '../arithmetic/formula.js';
import { applyProgram, operandName } from './call.js';
import type { Program } from './program.js';
import { check, mistake } from './recorder.js';
import type { OperandKind } from './step.js';
import { type Compute, trace } from './trace.js';
import { isTraced } from './traced.js';
import type { Operation, OperationOptions, Traced, TracedOperand } from './types.js';

function checkOperand(value: unknown, index: number): Operand {
  if (value instanceof Image || typeof value === 'number') return value;
  if (isTraced(value)) throw mistake('an operation takes images, not values; inside another, call its plain function');
  const list: unknown[] = Array.isArray(value) ? Array.from(value) : [];
  if (list.length === 0 || !list.every((item) => typeof item === 'number')) {
    throw check.invalid(operandName(index), 'an image, a number, or an array with a number for each channel', value);
  }
  return list.length === 1 ? list[0] : list;
}

function kindOf(operand: Operand): OperandKind {
  if (operand instanceof Image) return { dtype: operand.dtype, channels: operand.channels };
  return { channels: typeof operand === 'number' ? 1 : operand.length };
}

/**
 * Makes an operation on images and numbers from a function that computes one pixel. It runs on every device, and fuses
 * with the built-in operations. `compute` is traced once for each combination of dtypes and channel counts, and gets a
 * value for each operand. What it returns is rounded and saturated to the result's dtype; an array makes channels.
 */
export function defineOperation<Values extends Traced[], D extends DType = never>(
  compute: (...operands: Values) => TracedOperand,
  options?: OperationOptions<D>,
): Operation<Values, NoInfer<D>> {
  if (typeof compute !== 'function') throw check.invalid('compute', 'a function', compute);
  const { dtype, border = 'mirror' } = check.options(options, ['dtype', 'border']);
  if (dtype !== undefined) check.dtype('dtype', dtype);
  if (Array.isArray(border)) throw check.invalid('border', 'a name or one number, as it serves every operand', border);
  const { rule } = checkBorder(check, border, { dtype: 'f64', channels: 1 });
  const programs = new Map<string, Program>();

  const operation = (...given: unknown[]): Image => {
    if (given.length < compute.length) {
      throw mistake(
        `the function takes ${compute.length} ${compute.length > 1 ? 'operands' : 'operand'}, but got ${given.length}`,
      );
    }
    const operands = given.map(checkOperand);
    const first = operands.find((operand) => operand instanceof Image);
    if (!first) throw mistake('at least one operand must be an image, which gives the result its size');
    const kinds = operands.map(kindOf);
    const signature = kinds.map((kind) => `${kind.dtype}×${kind.channels}`).join();
    const program = programs.get(signature) ?? trace(compute as unknown as Compute, kinds, dtype ?? first.dtype, rule);
    programs.set(signature, program);
    return applyProgram(program, operands, border);
  };
  return operation as unknown as Operation<Values, D>;
}

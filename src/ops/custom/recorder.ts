// Collects steps while a user's function runs.

import { Checks } from '../../image/checks.js';
import type { FovealError } from '../../image/errors.js';
import { MAX_NESTING, MAX_STEPS } from './limits.js';
import type { OperandKind, Step } from './step.js';

export const check = new Checks('defineOperation');

export function mistake(message: string): FovealError {
  return check.error('INVALID_ARGUMENT', message);
}

export function tooMuch(message: string): FovealError {
  return check.error('LIMIT_EXCEEDED', message);
}

export class Recorder {
  readonly operands: readonly OperandKind[];
  /** Conditions that nothing has used: all that shows of a JavaScript `if` on one. */
  readonly idleConditions = new Set<Step>();
  /** The function's own steps, and then those of each open loop. */
  private readonly blocks: Step[][] = [[]];
  private readonly homes = new Map<Step, Step[]>();

  constructor(operands: readonly OperandKind[]) {
    this.operands = operands;
  }

  get steps(): readonly Step[] {
    return this.blocks[0];
  }

  add(step: Step): Step {
    if (this.homes.size >= MAX_STEPS) {
      throw tooMuch(
        `the function takes more than ${MAX_STEPS} steps; a JavaScript loop is unrolled, and loop() is not`,
      );
    }
    const block = this.blocks[this.blocks.length - 1];
    block.push(step);
    this.homes.set(step, block);
    return step;
  }

  /** Every step that comes back from the user passes through here. */
  use(step: Step): Step {
    const home = this.homes.get(step);
    if (!home) throw mistake('a value was kept from another call or another operation, and has no meaning in this one');
    if (!this.blocks.includes(home)) {
      throw mistake("a value made in a loop's body is used outside it; return it from the body to carry it out");
    }
    this.idleConditions.delete(step);
    return step;
  }

  /** Records a loop's body apart. */
  nested<T>(record: (steps: readonly Step[]) => T): T {
    if (this.blocks.length > MAX_NESTING) throw tooMuch(`loops are nested more than ${MAX_NESTING} deep`);
    const steps: Step[] = [];
    this.blocks.push(steps);
    try {
      return record(steps);
    } finally {
      this.blocks.pop();
    }
  }
}

let active: Recorder | undefined;

export function recorder(): Recorder {
  if (active) return active;
  throw mistake('values, loop() and constant() work only inside the function given to defineOperation, while it runs');
}

export function recordWith<T>(target: Recorder, record: () => T): T {
  const outer = active;
  active = target;
  try {
    return record();
  } finally {
    active = outer;
  }
}

// Drops what no store or atomic depends on. Kernel code can therefore compute values that only some variants use.

import { type Block, type Instruction, isAtomic, type Slot, type Statement } from '../ir.js';

export interface LiveCode {
  readonly body: Block;
  /** Every instruction in use, floating ones included, in the order built. */
  readonly instructions: readonly Instruction[];
  readonly slots: readonly Slot[];
}

export function removeDeadCode(body: Block): LiveCode {
  const live = new Set<Instruction>();
  const slots = new Set<Slot>();
  const dropped = new Set<Slot>();
  const use = (value: Instruction): true => {
    live.add(value);
    return true;
  };

  const keep = (statement: Statement): Statement | false => {
    switch (statement.kind) {
      case 'define': {
        const { value } = statement;
        if (!live.has(value) && !isAtomic(value.op)) return false;
        if (value.slot) slots.add(value.slot);
        return use(value) && value.args.every(use) && statement;
      }
      case 'assign':
        if (!slots.has(statement.slot)) dropped.add(statement.slot);
        return slots.has(statement.slot) && use(statement.value) && statement;
      case 'store':
        return use(statement.index) && use(statement.value) && statement;
      case 'break':
        return use(statement.condition) && statement;
      case 'barrier':
        return statement;
      case 'loop':
        return { ...statement, body: sweep(statement.body) };
      case 'if': {
        const [yes, no] = [sweep(statement.yes), sweep(statement.no)];
        return yes.length + no.length > 0 && use(statement.condition) && { ...statement, yes, no };
      }
    }
  };
  const sweep = (block: Block): Block => block.toReversed().map(keep).filter(Boolean).reverse() as Block;

  // A loop can read a variable above its assignment, so sweep again if one that was dropped turns out to be read.
  for (;;) {
    dropped.clear();
    const swept = sweep(body);
    if ([...dropped].some((slot) => slots.has(slot))) continue;
    return { body: swept, instructions: [...live].sort((a, b) => a.id - b.id), slots: [...slots] };
  }
}

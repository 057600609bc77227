// Moves what a loop does not change to before the loop. Recent versions of V8 leave that to whoever makes the Wasm.

import { type Block, type Instruction, isAtomic } from '../ir.js';

/** A load may be guarded by the loop's test. Nothing else traps, so it can run even where it was in a branch not taken. */
function canMove({ op }: Instruction): boolean {
  return op !== 'get' && op !== 'load' && !isAtomic(op);
}

export function hoistInvariants(block: Block): Block {
  return block.flatMap((statement): Block => {
    if (statement.kind === 'if') {
      return [{ ...statement, yes: hoistInvariants(statement.yes), no: hoistInvariants(statement.no) }];
    }
    if (statement.kind !== 'loop') return [statement];
    const before: Block = [];
    const body = withoutInvariants(hoistInvariants(statement.body), new Set(), before);
    return [...before, { ...statement, body }];
  });
}

function withoutInvariants(block: Block, varying: Set<Instruction>, moved: Block): Block {
  const rest = (inner: Block): Block => withoutInvariants(inner, varying, moved);
  return block.flatMap((statement): Block => {
    if (statement.kind === 'if') return [{ ...statement, yes: rest(statement.yes), no: rest(statement.no) }];
    if (statement.kind !== 'define') return [statement];
    const { value } = statement;
    if (canMove(value) && !value.args.some((arg) => varying.has(arg))) {
      moved.push(statement);
      return [];
    }
    varying.add(value);
    return [statement];
  });
}

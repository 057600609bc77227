// Moves what a loop does not change to before the loop. Recent versions of V8 leave that to whoever makes the Wasm.

import { type Block, type Instruction, isAtomic } from '../ir.js';

/** A load may be guarded by the loop's test. Nothing else traps, so it can run even where it was in a branch not taken. */
function canMove({ op }: Instruction): boolean {
  return op !== 'get' && op !== 'load' && op !== 'loadLane' && !isAtomic(op);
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

/**
 * The vectors that are made before a loop and used in a branch within it. V8 moves such a value back into the branch,
 * and builds a constant anew each time, unless something with an effect uses it where it is made.
 */
export function vectorsForBranches(body: Block): Set<Instruction> {
  const found = new Set<Instruction>();
  const loopDepths = new Map<Instruction, number>();
  const visit = (block: Block, loopDepth: number, branchDepth: number): void => {
    const use = (value: Instruction): void => {
      if (value.lanes > 1 && (loopDepths.get(value) ?? 0) < branchDepth) found.add(value);
    };
    for (const statement of block) {
      if (statement.kind === 'loop') visit(statement.body, loopDepth + 1, branchDepth);
      else if (statement.kind === 'if') visit([...statement.yes, ...statement.no], loopDepth, loopDepth);
      else if (statement.kind === 'assign' || statement.kind === 'store') use(statement.value);
      else if (statement.kind === 'define') {
        loopDepths.set(statement.value, loopDepth);
        statement.value.args.forEach(use);
      }
    }
  };
  visit(body, 0, 0);
  return found;
}

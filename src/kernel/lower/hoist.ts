// Moves what a loop does not change to before the loop. Recent versions of V8 leave that to whoever makes the Wasm.

import { isFloat } from '../../image/dtype.js';
import { type Block, type Instruction, isAtomic, type Slot, type Statement } from '../ir.js';

/** A load may be guarded by the loop's test. Nothing else traps, so it can run even where it was in a branch not taken. */
function canMove({ op }: Instruction): boolean {
  return op !== 'get' && op !== 'load' && op !== 'loadLane' && !isAtomic(op);
}

function assignedSlots(block: Block): Slot[] {
  return block.flatMap((statement) => {
    if (statement.kind === 'if') return assignedSlots([...statement.yes, ...statement.no]);
    if (statement.kind === 'loop') return assignedSlots(statement.body);
    return statement.kind === 'assign' ? [statement.slot] : [];
  });
}

export function hoistInvariants(block: Block): Block {
  const assignments = new Map<Slot, number>();
  for (const slot of assignedSlots(block)) assignments.set(slot, (assignments.get(slot) ?? 0) + 1);
  const hoist = (inner: Block): Block =>
    inner.flatMap((statement): Block => {
      if (statement.kind === 'if') return [{ ...statement, yes: hoist(statement.yes), no: hoist(statement.no) }];
      if (statement.kind !== 'loop') return [statement];
      const { before, body } = splitInvariants(hoist(statement.body), assignments);
      return [...before, { ...statement, body }];
    });
  return hoist(block);
}

/** `assignments` counts each variable's in the whole kernel. */
function splitInvariants(loopBody: Block, assignments: ReadonlyMap<Slot, number>): Record<'before' | 'body', Block> {
  const [before, varying, settled] = [[] as Block, new Set<Instruction>(), new Set<Slot | undefined>()];
  /** What is left of a `branch` between invariants: each side sets the same variables, which nothing else sets. */
  const isInvariantChoice = (condition: Instruction, yes: Block, no: Block): boolean =>
    !varying.has(condition) &&
    yes.length === no.length &&
    yes.every((one, at) => {
      const other = no[at];
      if (one.kind !== 'assign' || other.kind !== 'assign' || one.slot !== other.slot) return false;
      return assignments.get(one.slot) === 2 && !varying.has(one.value) && !varying.has(other.value);
    });

  const remainderOf = (statement: Statement): Block => {
    if (statement.kind === 'if') {
      const choice = { ...statement, yes: statement.yes.flatMap(remainderOf), no: statement.no.flatMap(remainderOf) };
      if (!isInvariantChoice(choice.condition, choice.yes, choice.no)) return [choice];
      for (const slot of assignedSlots(choice.yes)) settled.add(slot);
      before.push(choice);
      return [];
    }
    if (statement.kind !== 'define') return [statement];
    const { value } = statement;
    if (settled.has(value.slot) || (canMove(value) && !value.args.some((arg) => varying.has(arg)))) {
      before.push(statement);
      return [];
    }
    varying.add(value);
    return [statement];
  };
  return { body: loopBody.flatMap(remainderOf), before };
}

/** Vectors, and the computed integers that addresses and tests are made of. */
function isWorthAnchoring({ element, lanes, args }: Instruction): boolean {
  return lanes > 1 || (args.length > 0 && !isFloat(element) && element !== 'i64');
}

/**
 * Those of them that are made before a loop and used in a branch within it. V8 moves such a value back into the branch,
 * and builds a constant anew each time, unless something with an effect uses it where it is made.
 */
export function valuesForBranches(body: Block): Set<Instruction> {
  const found = new Set<Instruction>();
  const loopDepths = new Map<Instruction, number>();
  const visit = (block: Block, loopDepth: number, branchDepth: number): void => {
    const use = (value: Instruction): void => {
      if (isWorthAnchoring(value) && (loopDepths.get(value) ?? 0) < branchDepth) found.add(value);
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

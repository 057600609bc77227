// Repeats the bodies of short counted loops. V8 spends about six instructions on each turn of a loop, and unrolls few.

import { type Block, bitsOf, type Loop, type Statement, type Type } from '../ir.js';
import { registerCount } from './simd-registers.js';

/** An unrolled body holds at most this many vector instructions. */
const MAX_WORK = 48;

/** A bare load and store waits on memory, where a tighter loop keeps more loads in flight. */
const MAX_COPIES = { ofMove: 8, other: 4 };

function registersOf({ element, lanes }: Type): number {
  return lanes > 1 ? registerCount(lanes, bitsOf(element)) : 0;
}

function workOf(statement: Statement): number {
  if (statement.kind === 'assign') return 0;
  return statement.kind === 'define' || statement.kind === 'store' ? registersOf(statement.value) : Infinity;
}

/** A counted loop's body without its test, which is its first `break`. */
export function bodyWithoutTest({ body }: Loop): Block {
  return body.toSpliced(
    body.findIndex(({ kind }) => kind === 'break'),
    1,
  );
}

/** How many turns of a loop to take at once, for a CPU. Only straight vector code is worth repeating. */
export function copiesOnCpu(loop: Loop): number {
  if (!loop.counter) return 1;
  const work = bodyWithoutTest(loop).reduce((total, statement) => total + workOf(statement), 0);
  const most = work > 2 ? MAX_COPIES.other : MAX_COPIES.ofMove;
  return work > 0 ? Math.min(2 ** Math.max(0, Math.floor(Math.log2(MAX_WORK / work))), most) : 1;
}

// What a kernel is, and what it can ask about its launch.

import { builder } from './builder.js';
import { type Element, isNarrow } from './ir.js';
import { operation, Value } from './value.js';

/** What a target compiles. The body finds its buffers and numbers by name, which the engine's parameters do for it. */
export interface KernelSource {
  readonly name: string;
  /** Threads in a GPU group. */
  readonly groupSize: number;
  readonly body: () => void;
}

/** A number that the launch gives by name. */
export function argument(name: string, element: Exclude<Element, 'i64'> = 'i32'): Value {
  if (element === 'bool' || isNarrow(element)) return argument(name).fitTo(element);
  return new Value(builder().emit({ op: 'argument', element, lanes: 1, args: [], name }));
}

function launchIndex(op: 'groupIndex' | 'localIndex' | 'workerIndex'): Value {
  return operation(op, { element: 'i32', lanes: 1 }, []);
}

/** Grids have one axis, of any length. The CPU starts groups in this order. */
export function groupIndex(): Value {
  const first = builder().firstGroupArgument;
  return first ? launchIndex('groupIndex').add(argument(first)) : launchIndex('groupIndex');
}

/** GPUs: the thread's place in its group. */
export function localIndex(): Value {
  return launchIndex('localIndex');
}

/** GPUs: the thread's place in the grid. */
export function globalIndex(): Value {
  return groupIndex().mul(builder().groupSize).add(localIndex());
}

/** CPU: which worker runs this group, for finding its share of a scratch buffer. */
export function workerIndex(): Value {
  return launchIndex('workerIndex');
}

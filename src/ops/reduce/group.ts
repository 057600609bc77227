// Combining what the threads of a GPU group hold.

import { barrier, breakIf, localIndex, loop, type Operand, shared, type Value, variable } from '../../kernel/index.js';

export const GROUP_SIZE = 256;

/** The most that one thread can bring, in the shared memory that every device has. */
export const MAX_SHARED_BYTES = 64;

/**
 * Gives each thread the combination of its values and those of the other threads that are a multiple of `spacing` away
 * within the same `span` threads. Both are powers of two.
 */
export function combineInGroup(
  values: readonly Value[],
  combine: (own: Value[], other: Value[]) => Value[],
  span: Value,
  spacing: Operand,
): Value[] {
  const held = values.map(variable);
  const mailboxes = values.map(({ element, lanes }, at) => shared(`mailbox${at}`, element, GROUP_SIZE * lanes));
  const distance = variable(span.shr(1));
  loop(() => {
    breakIf(distance.get().lt(spacing));
    const own = held.map((value) => value.get());
    for (const [at, value] of own.entries()) mailboxes[at].store(localIndex().mul(value.lanes), value);
    barrier();
    const partner = localIndex().xor(distance.get());
    const other = own.map(({ lanes }, at) => mailboxes[at].load(partner.mul(lanes), lanes));
    barrier();
    for (const [at, value] of combine(own, other).entries()) held[at].set(value);
    distance.set(distance.get().shr(1));
  });
  return held.map((value) => value.get());
}

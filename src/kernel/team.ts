// Exchanges among neighbouring threads of a GPU group.

import { bitsOf } from './ir.js';
import { localIndex } from './kernel.js';
import { constant, type Operand, operation, type Value } from './value.js';

/**
 * `size` consecutive threads, a power of two up to 32. Where a team does not fit a warp or subgroup, it works through
 * shared memory and barriers, so every thread of the group must reach each call.
 */
export class Team {
  readonly size: number;
  /** This thread's place in its team. */
  readonly member: Value;

  constructor(size: number) {
    this.size = size;
    this.member = localIndex().and(size - 1);
  }

  /** The value that another member holds. Members count modulo the size. */
  from(member: Operand, value: Value): Value {
    if (this.size === 1) return value;
    if (value.element === 'bool') return this.from(member, value.to('u32')).ne(0);
    if (bitsOf(value.element) === 64) return this.from(member, value.bitcast('u32')).bitcast(value.element);
    const source = typeof member === 'number' ? constant(member, 'i32') : member;
    return operation('exchange', value, [value, source.and(this.size - 1)], [this.size]);
  }

  /** Gives every member the combination of all members' values. `combine` must be commutative. */
  reduce(value: Value, combine: (a: Value, b: Value) => Value): Value {
    let total = value;
    for (let distance = 1; distance < this.size; distance *= 2) {
      total = combine(total, this.from(this.member.xor(distance), total));
    }
    return total;
  }

  /** `reduce` with one instruction where the device has it, as are `max` and `sum`. */
  min(value: Value): Value {
    return operation('teamMin', value, [value], [this.size]);
  }
  max(value: Value): Value {
    return operation('teamMax', value, [value], [this.size]);
  }
  sum(value: Value): Value {
    return operation('teamAdd', value, [value], [this.size]);
  }
}

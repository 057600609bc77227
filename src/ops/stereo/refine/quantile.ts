// A weighted quantile of a few values, without sorting them.

import { min, select, type Value } from '../../../kernel/index.js';

export interface Vote {
  /** An i16 or i32 that is not negative. Signed lanes compare in one instruction. */
  readonly value: Value;
  readonly weight: Value;
}

const LARGEST = { i16: 2 ** 15 - 1, i32: 2 ** 31 - 1 };

/** The least value that, with those below it, weighs more than `share` of the total. */
export function weightedQuantile(votes: readonly Vote[], share: (total: Value) => Value): Value {
  const needed = share(votes.map(({ weight }) => weight).reduce((total, weight) => total.addInRange(weight)));
  const weightsUpTo = votes.map(({ weight }) => weight);
  // One comparison serves both of a pair. It ranks equal values by their order, which picks the same value.
  const candidates = votes.map(({ value, weight }, first) => {
    for (let second = first + 1; second < votes.length; second++) {
      const isAbove = value.gt(votes[second].value);
      weightsUpTo[first] = weightsUpTo[first].addInRange(select(isAbove, votes[second].weight, 0));
      weightsUpTo[second] = weightsUpTo[second].addInRange(select(isAbove, 0, weight));
    }
    const isEnough = weightsUpTo[first].to(value.element).gt(needed.to(value.element));
    return select(isEnough, value, LARGEST[value.element as keyof typeof LARGEST]);
  });
  return min(...candidates);
}

// Keeps a plan's encoded arguments and tables in step with the numbers of the graph that it is about to run.

import type { ImageNode } from '../graph/node.js';
import type { Numbers } from '../graph/pixel-function.js';
import type { Deferred } from './deferred.js';

interface Watched {
  readonly node: number;
  readonly updates: ((numbers: Numbers) => void)[];
  last?: Numbers;
}

export class NumberWatch {
  private readonly watched: Watched[] = [];
  private readonly byNode = new Map<number, Watched>();

  add<T>({ node, derive }: Deferred<T>, write: (value: T) => void): void {
    let entry = this.byNode.get(node);
    if (!entry) {
      entry = { node, updates: [] };
      this.byNode.set(node, entry);
      this.watched.push(entry);
    }
    entry.updates.push((numbers) => write(derive(numbers)));
  }

  /** Runs for every evaluation. Devices copy arguments as they queue a launch, so those may change under earlier ones. */
  update(nodes: readonly ImageNode[]): void {
    for (let at = 0; at < this.watched.length; at++) {
      const entry = this.watched[at];
      const { numbers } = nodes[entry.node].recipe as { numbers: Numbers };
      if (entry.last && areEqual(entry.last, numbers)) continue;
      entry.last = undefined;
      for (let update = 0; update < entry.updates.length; update++) entry.updates[update](numbers);
      entry.last = numbers;
    }
  }
}

/** Graphs with one key have the same names and lengths. */
function areEqual(a: Numbers, b: Numbers): boolean {
  for (const name in a) {
    const [first, second] = [a[name], b[name] as ArrayLike<number>];
    if (Object.is(first, second)) continue;
    if (typeof first === 'number') return false;
    for (let at = 0; at < first.length; at++) if (!Object.is(first[at], second[at])) return false;
  }
  return true;
}

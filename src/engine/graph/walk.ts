// From the images asked for to the list of all that they need.

import type { ImageNode } from './node.js';

export interface Graph {
  readonly roots: readonly ImageNode[];
  /** Every node that the roots need, each after its inputs. */
  readonly nodes: readonly ImageNode[];
  /** Has the same data for graphs that differ only in their pixels and numbers. */
  readonly structure: readonly unknown[];
}

let walks = 0;

/** Walks without recursion, because chains can be long. */
export function graphOf(roots: readonly ImageNode[]): Graph {
  const walk = ++walks;
  const nodes: ImageNode[] = [];
  const structure: unknown[] = [];
  const pending = roots.toReversed();
  while (pending.length > 0) {
    const before = pending.length;
    const node = pending[before - 1];
    if (node.indexIn(walk) < 0) {
      const { inputs } = node;
      for (let at = inputs.length - 1; at >= 0; at--) if (inputs[at].indexIn(walk) < 0) pending.push(inputs[at]);
      if (pending.length > before) continue;
      node.placeIn(walk, nodes.push(node) - 1);
      const start = structure.length;
      for (let at = 0; at < inputs.length; at++) structure.push(inputs[at].indexIn(walk));
      node.describe(structure);
      // Read from its end, the list then parts into nodes in one way only.
      structure.push(start);
    }
    pending.pop();
  }
  for (let at = 0; at < roots.length; at++) structure.push(roots[at].indexIn(walk));
  structure.push(roots.length);
  return { roots, nodes, structure };
}

// From the images asked for to the list of all that they need.

import type { ImageNode } from './node.js';

export interface Graph {
  readonly roots: readonly ImageNode[];
  /** Every node that the roots need, each after its inputs. */
  readonly nodes: readonly ImageNode[];
  /** Equal for graphs that differ only in their pixels and numbers. */
  readonly key: string;
}

/** Walks without recursion, because chains can be long. */
export function graphOf(roots: readonly ImageNode[]): Graph {
  const nodes: ImageNode[] = [];
  const indices = new Map<ImageNode, number>();
  const pending = roots.toReversed();
  let key = '';
  while (pending.length > 0) {
    const before = pending.length;
    const node = pending[before - 1];
    if (!indices.has(node)) {
      const { inputs } = node;
      let edges = '';
      for (let at = inputs.length - 1; at >= 0; at--) {
        const index = indices.get(inputs[at]);
        if (index === undefined) pending.push(inputs[at]);
        else edges += ` ${index}`;
      }
      if (pending.length > before) continue;
      indices.set(node, nodes.push(node) - 1);
      key += `${node.key}${edges}\n`;
    }
    pending.pop();
  }
  for (let at = 0; at < roots.length; at++) key += ` ${indices.get(roots[at])}`;
  return { roots, nodes, key };
}

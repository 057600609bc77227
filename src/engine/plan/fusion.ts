// Decides which images are stored. The others are computed inside the one kernel that reads them.

import type { Traits } from '../../devices/backend.js';
import type { Shape } from '../../image/image.js';
import type { ImageNode, PixelRecipe } from '../graph/node.js';
import { costOf, readsOf, transposes, usesF64 } from '../graph/pixel-function.js';

/** Caps a kernel's code, in the units of `PixelFunction.cost`, and with that its compile time and its arguments. */
const MAX_COST = 320;

/** A kernel that transposes holds its code once for each row of a block, so it fuses far less. */
const MAX_BLOCK_COST = 24;

/** What a routine's kernels may bind besides their fused inputs. */
const ROUTINE_BINDINGS = 4;

const EMULATION_FACTOR = 4;

/** The nodes of one kernel, which grows from its result toward its inputs. */
interface Group {
  readonly maxLeaves: number;
  leaves: Set<ImageNode>;
  cost: number;
  maxCost: number;
}

/** A set of pixels at which a kernel evaluates nodes. A node that is read at one site only is computed once. */
interface Site {
  readonly group: Group;
  /** How many times the code for this site appears. */
  readonly copies: number;
  /** Each element is read many times, so only what needs no loads is worth recomputing. */
  readonly repeated?: boolean;
  /** The pixels that the kernel stores, which it is free to take in blocks. */
  readonly isResult?: boolean;
}

function maxCostWith(group: Group, recipe: PixelRecipe): number {
  return transposes(recipe) ? MAX_BLOCK_COST : group.maxCost;
}

function isSameSize(a: Shape, b: Shape): boolean {
  return a.width === b.width && a.height === b.height && a.batch === b.batch;
}

export function chooseStored(nodes: readonly ImageNode[], roots: readonly ImageNode[], traits: Traits): Set<ImageNode> {
  const stored = new Set(roots);
  const sites = new Map<ImageNode, Set<Site>>();
  const readAt = (node: ImageNode, site: Site): void => {
    sites.set(node, (sites.get(node) ?? new Set<Site>()).add(site));
    site.group.leaves.add(node);
  };

  const weigh = (node: ImageNode, recipe: PixelRecipe): number => {
    const emulated = traits.emulatesF64 && usesF64(recipe, [node, ...node.inputs]);
    return costOf(recipe) * (emulated ? EMULATION_FACTOR : 1) + Object.values(recipe.numbers).flat().length;
  };

  const canInline = (node: ImageNode, recipe: PixelRecipe, readers: readonly Site[]): boolean => {
    if (node.inputs.length > 0 && (readers.length > 1 || readers[0].repeated)) return false;
    if (transposes(recipe) && !readers[0].isResult) return false;
    return readers.every(({ group, copies }) => {
      const leaves = new Set([...group.leaves, ...node.inputs]).size - 1;
      return leaves <= group.maxLeaves && group.cost + copies * weigh(node, recipe) <= maxCostWith(group, recipe);
    });
  };

  const evaluateAt = (node: ImageNode, recipe: PixelRecipe, site: Site): void => {
    const { group, copies } = site;
    group.leaves.delete(node);
    group.maxCost = maxCostWith(group, recipe);
    group.cost += copies * weigh(node, recipe);
    for (const [index, input] of node.inputs.entries()) {
      const reads = readsOf(recipe, index);
      if (reads === 'same') readAt(input, isSameSize(node, input) ? site : { group, copies, repeated: true });
      else
        readAt(input, {
          group,
          copies: reads === 'moved' || reads === 'transposed' ? copies : 2 * copies,
          repeated: reads === 'many' || typeof reads === 'object',
        });
    }
  };

  const newSite = (maxLeaves: number, isResult = false): Site => ({
    group: { maxLeaves, leaves: new Set(), cost: 0, maxCost: MAX_COST },
    copies: 1,
    isResult,
  });

  for (const node of nodes.toReversed()) {
    const { recipe } = node;
    if (recipe.kind === 'pixels') {
      const readers = [...(sites.get(node) ?? [])];
      if (stored.has(node) || !canInline(node, recipe, readers)) stored.add(node);
      for (const site of stored.has(node) ? [newSite(traits.maxBindings - 1, true)] : readers)
        evaluateAt(node, recipe, site);
      continue;
    }
    stored.add(node);
    const fused =
      (recipe.kind === 'routine' && recipe.routine.fusedInputs?.filter((index) => node.inputs[index])) || [];
    for (const [index, input] of node.inputs.entries()) {
      if (!fused.includes(index)) stored.add(input);
      else readAt(input, newSite(Math.floor((traits.maxBindings - ROUTINE_BINDINGS) / fused.length)));
    }
  }
  return stored;
}

// A display's GPU is reset if one launch takes seconds, and an abort waits for it too. So a long one goes in pieces.

import type { LaunchLimit, Traits } from '../../devices/backend.js';
import { ceilDivide, times } from '../../image/integers.js';
import { builder } from '../../kernel/builder.js';
import type { KernelSource } from '../../kernel/kernel.js';
import { slowdownOf } from './machine.js';
import type { Bindings } from './parameter.js';

export interface LaunchStep {
  readonly kind: 'launch';
  readonly source: KernelSource;
  /** Equal for launches of the same code. */
  readonly key: string;
  readonly groups: number;
  readonly bindings: Bindings;
  /** Its share of what a GPU may be given at once, from 0 to 1. */
  readonly load: number;
}

/** For a GPU of unknown speed. An integrated one takes some tenths of a second. */
const MODEST_GPU: LaunchLimit = { cost: 2 ** 35, leastThreads: 2 ** 13 };

/** A fused image binds the instructions that computing all of it takes under these names, which no kernel reads. */
export const FUSED_COSTS = { plain: '#cost', f64: '#costInF64' };

const FIRST_GROUP = 'firstGroup';

function fusedCostOf(bindings: Bindings, traits: Traits): number {
  let total = 0;
  for (const [name, cost] of bindings) {
    if (name.endsWith(FUSED_COSTS.plain)) total += cost as number;
    else if (name.endsWith(FUSED_COSTS.f64)) total += (cost as number) * slowdownOf('f64', traits);
  }
  return total;
}

/** `threadCost` is in instructions. Fused images speak for themselves. Groups keep their numbers and their order. */
export function piecesOfLaunch(whole: Omit<LaunchStep, 'load'>, threadCost: number, traits: Traits): LaunchStep[] {
  if (traits.schedule === 'cpu') return [{ ...whole, load: 0 }];
  const { source, groups, bindings } = whole;
  const limit = traits.launchLimit ?? MODEST_GPU;
  const cost = Math.max(groups * source.groupSize * threadCost, fusedCostOf(bindings, traits));
  const mostPieces = Math.floor((groups * source.groupSize) / limit.leastThreads);
  const pieces = Math.min(Math.ceil(cost / limit.cost), mostPieces);
  if (pieces <= 1) return [{ ...whole, load: Math.min(cost / limit.cost, 1) }];

  const body = (): void => {
    builder().firstGroupArgument = FIRST_GROUP;
    source.body();
  };
  const perPiece = ceilDivide(groups, pieces);
  return times(ceilDivide(groups, perPiece), (piece) => ({
    kind: 'launch',
    source: { ...source, body },
    key: `${whole.key} in pieces`,
    groups: Math.min(perPiece, groups - piece * perPiece),
    bindings: new Map(bindings).set(FIRST_GROUP, piece * perPiece),
    load: 1,
  }));
}

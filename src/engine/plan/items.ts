// Deals an item kernel's items out to groups.

import type { Traits } from '../../devices/backend.js';
import { ceilDivide, clampNumber } from '../../image/integers.js';
import { forRange, when } from '../../kernel/control.js';
import { globalIndex, groupIndex } from '../../kernel/kernel.js';
import { min, type Value } from '../../kernel/value.js';
import { group, i32 } from './param.js';
import type { Seen } from './parameter.js';

export const GPU_GROUP_SIZE = 256;

/** Instructions in one CPU group: enough to be worth a wake-up, and few enough that optimised code takes over soon. */
const CPU_GROUP_COST = { min: 20_000, max: 400_000 };

export const ITEM_COUNTS = group({ count: i32, perGroup: i32 });

export function itemsPerGroup({ schedule, threads }: Traits, count: number, cost: number): number {
  if (schedule === 'gpu') return GPU_GROUP_SIZE;
  const fairShare = ceilDivide(count, 4 * threads);
  return clampNumber(fairShare, ceilDivide(CPU_GROUP_COST.min, cost), ceilDivide(CPU_GROUP_COST.max, cost));
}

export function forOwnItems(
  schedule: Traits['schedule'],
  { count, perGroup }: Seen<typeof ITEM_COUNTS>,
  visit: (index: Value) => void,
): void {
  if (schedule === 'gpu') {
    when(globalIndex().lt(count), () => visit(globalIndex()));
    return;
  }
  const first = groupIndex().mul(perGroup);
  forRange(first, first.add(min(perGroup, count.sub(first))), visit);
}

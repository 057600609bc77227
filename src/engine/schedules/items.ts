// Kernels over independent items, written once: a GPU thread takes one item, and a CPU worker a run of them.

import type { Traits } from '../../devices/backend.js';
import { ceilDivide, clampNumber } from '../../image/integers.js';
import { forRange, when } from '../../kernel/control.js';
import { argument, globalIndex, groupIndex, type Kernel } from '../../kernel/kernel.js';
import { min, type Value } from '../../kernel/value.js';

/** As `Kernel`, for one item. */
export interface ItemKernel<Variant = undefined> {
  readonly name: string;
  item(index: Value, variant: Variant): void;
}

const GPU_GROUP = 256;

/** Instructions in one CPU group: enough to be worth a wake-up, and few enough that optimised code takes over soon. */
const CPU_GROUP_COST = { min: 20_000, max: 400_000 };

const kernels = new WeakMap<object, Record<Traits['schedule'], unknown>>();

export function kernelOf<Variant>(items: ItemKernel<Variant>, schedule: Traits['schedule']): Kernel<Variant> {
  const onGpu = (variant: Variant): void =>
    when(globalIndex().lt(argument('#items')), () => items.item(globalIndex(), variant));
  const onCpu = (variant: Variant): void => {
    const first = groupIndex().mul(argument('#itemsPerGroup'));
    const end = first.add(min(argument('#itemsPerGroup'), argument('#items').sub(first)));
    forRange(first, end, (index) => items.item(index, variant));
  };
  const { name } = items;
  const both = kernels.get(items) ?? { gpu: { name, groupSize: GPU_GROUP, body: onGpu }, cpu: { name, body: onCpu } };
  kernels.set(items, both);
  return both[schedule] as Kernel<Variant>;
}

export function itemsPerGroup({ schedule, threads }: Traits, count: number, cost: number): number {
  if (schedule === 'gpu') return GPU_GROUP;
  const fairShare = ceilDivide(count, 4 * threads);
  return clampNumber(fairShare, ceilDivide(CPU_GROUP_COST.min, cost), ceilDivide(CPU_GROUP_COST.max, cost));
}

// A pass for many lines that are shorter than a few runs, such as channels. It has a kernel for their exact length.

import { defineItemKernel, type Launcher, param } from '../../engine/index.js';
import { ceilDivide, times } from '../../image/integers.js';
import { concat, min, shuffle } from '../../kernel/index.js';
import { combineRuns } from './accumulators.js';
import type { Operator } from './operators.js';
import { hasEmulatedTotals, type PassJob, type PlannedPass, preferredUnits } from './pass.js';
import { RUN_SOURCE } from './run-source.js';
import { RUN_TARGET } from './run-target.js';

/** The kernel is unrolled, so these bound its code. */
const MAX_STRIDE = 16;
const MAX_COST = 256;

/** Fewer lines do not repay a kernel of their own. */
const MIN_OUTER = 512;

/** With this many, even byte totals make whole words. */
const MIN_UNITS = 4;

interface ShortPass {
  readonly operator: Operator;
  /** In one run. */
  readonly units: number;
  /** As in `Lines`. */
  readonly length: number;
  readonly inner: number;
}

/** An item takes `units` strides, and shuffles them so that each line has a lane, and each step a vector. */
const reduceShortLines = defineItemKernel({
  name: 'reduceShort',
  parameters: { source: RUN_SOURCE, target: RUN_TARGET, lastRun: param.i32 },
  item(index, { source, target, lastRun }, { operator, units, length, inner }: ShortPass) {
    const runs = (length * inner) / source.unitLength;
    const block = concat(times(runs, (run) => source.read(min(index.mul(runs).add(run), lastRun).mul(units), units)));
    const laneAt = (step: number) => (line: number) =>
      (Math.floor(line / inner) * length + step) * inner + (line % inner);
    const steps = times(length, (step) => shuffle([block], times(units * inner, laneAt(step))));
    target.store(index, combineRuns(operator, steps));
  },
});

export function suitsShortPass(job: PassJob): boolean {
  const { source, lines } = job;
  const hasNoGaps = lines.stride === lines.length * lines.inner;
  const isShort = lines.stride <= MAX_STRIDE && lines.stride * source.cost <= MAX_COST;
  const stepFitsUnit = lines.inner === 1 || lines.inner === source.unitLength;
  return hasNoGaps && isShort && stepFitsUnit && lines.outer >= MIN_OUTER && !hasEmulatedTotals(job);
}

export function planShortPass(plan: Launcher, job: PassJob): PlannedPass {
  const { operator, source, lines, traits } = job;
  const { outer, stride, length, inner } = lines;
  const units = traits.schedule === 'gpu' ? MIN_UNITS : Math.max(MIN_UNITS, preferredUnits(job));
  const variant = { operator, units, length, inner };
  const [items, itemCost] = [ceilDivide(outer, units), 8 * stride * source.cost];
  const lastRun = source.unitCount / units - 1;
  return {
    length: 1,
    lanes: units * inner,
    launch: (target) => plan.forEach(reduceShortLines, variant, items, { source, target, lastRun }, itemCost),
  };
}

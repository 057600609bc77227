// Semi-global matching on the CPU, in thin bands that every worker shares: down through all of them, then back up.
// Only the costs and the downward sums wait in memory for the way back, a byte each.

import type { PlanBuffer } from '../../../../engine/index.js';
import { chunksOf } from '../../../../image/integers.js';
import type { Band } from '../bands.js';
import type { MatchPlan, MatchSettings } from '../search.js';
import { CpuStages, type SummedBand, type Sweep } from './stages.js';

/** Each launch sweeps a band, and finds the costs of the next. `start` is the paths' states above the first. */
function descend(stages: CpuStages, bands: readonly Band[], start: PlanBuffer): Sweep[] {
  const sweeps: Sweep[] = [];
  for (const band of bands) {
    const above = sweeps.at(-1);
    const costed = { ...band, costs: stages.newVolume(band) };
    stages.launchDown({ sweep: above, toCost: costed });
    sweeps.push(stages.newSweep(costed, above?.after ?? start));
  }
  stages.launchDown({ sweep: sweeps.at(-1) });
  return sweeps;
}

/** Each launch sweeps a band, and finishes the last. Takes the paths' states below the bands, and gives those above. */
function ascend(stages: CpuStages, descent: readonly Sweep[], start: PlanBuffer): PlanBuffer {
  let states = start;
  let below: SummedBand | undefined;
  for (const { firstRow, rows, costs, sums: downward } of descent.toReversed()) {
    const sweep = stages.newSweep({ firstRow, rows, costs }, states);
    stages.launchUp({ sweep, toFinish: below });
    below = { firstRow, rows, costs, downward, upward: sweep.sums };
    states = sweep.after;
  }
  stages.launchUp({ toFinish: below });
  return states;
}

export function planOnCpu(plan: MatchPlan, settings: MatchSettings): void {
  const stages = new CpuStages(plan, settings);
  const sections = chunksOf(stages.layout.bands, stages.layout.bandsInBudget);

  // Where the volumes would pass the budget, a first descent keeps only the states at the top of each section.
  const tops = [stages.newStates()];
  for (const [at, section] of sections.slice(0, -1).entries()) {
    tops.push(descend(stages, section, tops[at])[section.length - 1].after);
  }

  let rising = stages.newStates();
  for (let at = sections.length - 1; at >= 0; at--) {
    rising = ascend(stages, descend(stages, sections[at], tops[at]), rising);
  }
}

// A launch sweeps one band, and works on the rows of its neighbour. Workers that finish their strips early take more of
// the rows, so a slow core holds the others up far less than if each had a launch of its own.

import { defineKernel, type Given, type PlanBuffer, param, type StoredImage } from '../../../../engine/index.js';
import { ceilDivide, times } from '../../../../image/integers.js';
import { groupIndex, type Value, when } from '../../../../kernel/index.js';
import type { Band } from '../bands.js';
import { type MatchPlan, type MatchSettings, searchOf } from '../search.js';
import type { CpuVariant } from './chunks.js';
import { COSTING, costRow } from './costs.js';
import { type CpuLayout, cpuLayout } from './layout.js';
import { SWEEPING, stateBytes, sweepStrip } from './sweep.js';
import { FINISHING, finishRow, listLengthOf } from './winners.js';

function stripOrRow(strips: Value, onStrip: (strip: Value) => void, onRow: (row: Value) => void): void {
  when(
    groupIndex().lt(strips),
    () => onStrip(groupIndex()),
    () => onRow(groupIndex().sub(strips)),
  );
}

const descending = defineKernel({
  name: 'stereoDown',
  parameters: { strips: param.i32, ...SWEEPING, ...COSTING },
  body: (parameters, variant: CpuVariant) =>
    stripOrRow(
      parameters.strips,
      (strip) => sweepStrip(strip, parameters, { ...variant, sign: 1 }),
      (row) => costRow(row, parameters, variant),
    ),
});

const ascending = defineKernel({
  name: 'stereoUp',
  parameters: { strips: param.i32, ...SWEEPING, ...FINISHING },
  body: (parameters, variant: CpuVariant) =>
    stripOrRow(
      parameters.strips,
      (strip) => sweepStrip(strip, parameters, { ...variant, sign: -1 }),
      (row) => finishRow(row, parameters, variant),
    ),
});

export interface CostedBand extends Band {
  readonly costs: PlanBuffer;
}

/** The paths that cross a band one way: their states as they enter and leave it, and their transition costs' sums. */
export interface Sweep extends CostedBand {
  readonly before: PlanBuffer;
  readonly after: PlanBuffer;
  readonly sums: PlanBuffer;
}

/** A band with the sums of both its sweeps. */
export interface SummedBand extends CostedBand {
  readonly downward: PlanBuffer;
  readonly upward: PlanBuffer;
}

/** Records the launches of one match. Either half of a launch may be left out. */
export class CpuStages {
  readonly layout: CpuLayout;
  private readonly plan: MatchPlan;
  private readonly census: readonly StoredImage[];
  private readonly evidence: StoredImage | undefined;
  private readonly common: Omit<Given<typeof SWEEPING>, 'sweep'>;

  constructor(plan: MatchPlan, settings: MatchSettings) {
    this.plan = plan;
    this.layout = cpuLayout(plan.shape, settings, plan.traits);
    this.census = times(2, plan.input);
    this.evidence = settings.givesEvidence ? plan.output(1) : undefined;
    const { stripWidth, workerBytes } = this.layout;
    const scratch = { buffer: plan.temporary(plan.traits.threads * workerBytes), workerBytes };
    this.common = { search: searchOf(plan, settings), penalties: plan.input(2), scratch, stripWidth };
  }

  /** A byte for each of the band's pixels and disparities. */
  newVolume({ rows }: Band): PlanBuffer {
    return this.plan.temporary(rows * this.plan.shape.width * this.layout.variant.depth);
  }

  /** The paths' states along a row. Those outside the image may hold anything, because a penalty of 0 ignores them. */
  newStates(): PlanBuffer {
    return this.plan.temporary(this.plan.shape.width * stateBytes(this.layout.variant));
  }

  newSweep(band: CostedBand, before: PlanBuffer): Sweep {
    return { ...band, before, after: this.newStates(), sums: this.newVolume(band) };
  }

  /** Sweeps one band downward, and finds the costs of another. */
  launchDown({ sweep, toCost }: { sweep?: Sweep; toCost?: CostedBand }): void {
    const [left, right] = this.census;
    const strips = this.stripsOf(sweep);
    const args = { ...this.common, strips, sweep, toCost, left, right };
    this.plan.launch(descending, this.layout.variant, strips + (toCost?.rows ?? 0), args);
  }

  /** Sweeps one band upward, and finds the winners of another. */
  launchUp({ sweep, toFinish }: { sweep?: Sweep; toFinish?: SummedBand }): void {
    const winners = this.plan.output();
    const strips = this.stripsOf(sweep);
    const listLength = listLengthOf(winners.width, this.layout.variant);
    const args = { ...this.common, strips, sweep, toFinish, winners, evidence: this.evidence, listLength };
    this.plan.launch(ascending, this.layout.variant, strips + (toFinish?.rows ?? 0), args);
  }

  private stripsOf(sweep: Sweep | undefined): number {
    return sweep ? ceilDivide(this.plan.shape.width, this.layout.stripWidth) : 0;
  }
}

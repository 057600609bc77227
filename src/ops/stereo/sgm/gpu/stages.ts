// The launches of each stage on a GPU.

import type { Given, PlanBuffer, StoredImage } from '../../../../engine/index.js';
import { ceilDivide, times } from '../../../../image/integers.js';
import type { Band } from '../bands.js';
import { DISPARITY_ALIGNMENT } from '../path-cost.js';
import { type MatchPlan, type MatchSettings, type SEARCH, searchOf } from '../search.js';
import { costVolume, PIXELS_PER_ITEM } from './costs.js';
import { type GpuLayout, gpuLayout } from './layout.js';
import { aggregatePaths, groupsFor, PATH_GROUP_SIZE } from './paths.js';
import { addRightView, NO_KEY, pickWinners, WINNER_GROUP_SIZE } from './winners.js';

/** Where the paths that cross rows wait between a band and its neighbours. */
export interface Boundaries {
  readonly above: PlanBuffer;
  readonly below: PlanBuffer;
}

/** A band's path costs: a volume for each forward direction, and one for each of their opposites. */
export interface PathVolumes {
  readonly forward: PlanBuffer;
  readonly backward: PlanBuffer;
}

interface PathOptions {
  /** Left out if there is only one band. */
  readonly boundaries?: Boundaries;
  /** Runs just enough to fill in the boundary above the band. */
  readonly upwardOnly?: boolean;
}

export class GpuStages {
  readonly layout: GpuLayout;
  private readonly plan: MatchPlan;
  private readonly settings: MatchSettings;
  private readonly search: Given<typeof SEARCH>;
  private readonly inputs: Readonly<Record<'left' | 'right' | 'penalties', StoredImage>>;

  constructor(plan: MatchPlan, settings: MatchSettings) {
    const [left, right, penalties] = times(3, plan.input);
    this.layout = gpuLayout(left, settings, plan.traits);
    this.plan = plan;
    this.settings = settings;
    this.search = searchOf(plan, settings);
    this.inputs = { left, right, penalties };
  }

  newBoundary(): PlanBuffer {
    const { axes, depth } = this.layout;
    return this.plan.temporary(2 * (axes - 1) * this.plan.shape.width * depth);
  }

  /** The best key that each pixel of the right view has been offered. */
  newRightKeys(): PlanBuffer {
    const keys = this.plan.temporary(this.plan.output().buffer.bytes);
    this.plan.fill(keys, NO_KEY);
    return keys;
  }

  costs(band: Band): PlanBuffer {
    const { plan, search } = this;
    const { depth, rowBytes } = this.layout;
    const { left, right } = this.inputs;
    const costs = plan.temporary(band.rows * rowBytes);
    const runs = depth / DISPARITY_ALIGNMENT;
    const items = (band.rows * left.rowPixels * runs) / PIXELS_PER_ITEM;
    const args = { search, band, depth, left, right, costs, rowPixels: left.rowPixels, runs };
    plan.forEach(costVolume, this.settings.stride, items, args);
    return costs;
  }

  paths(band: Band, costs: PlanBuffer, { boundaries, upwardOnly }: PathOptions = {}): PathVolumes {
    const { plan, search } = this;
    const { depth, axes, rowBytes, alongRows, acrossRows } = this.layout;
    const { penalties } = this.inputs;
    const [forward, backward] = times(2, () => plan.temporary(axes * band.rows * rowBytes));

    const [rowGroups, columnGroups] = [groupsFor(band.rows, alongRows), groupsFor(penalties.width, acrossRows)];
    const firstDownward = 2 * rowGroups;
    const firstUpward = firstDownward + (axes - 1) * columnGroups;
    const end = firstUpward + (axes - 1) * columnGroups;
    // Directions share costs through the cache only while all their groups run at once. Crowded ones take turns.
    const crowded = end * PATH_GROUP_SIZE > plan.traits.threads / 2;
    const starts = upwardOnly ? [firstUpward] : crowded ? [0, firstDownward, firstUpward] : [0];

    const variant = { alongRows, acrossRows, crowded, hasBarriers: alongRows.size > plan.traits.teamSize };
    const volumes = { forward, backward };
    for (const [at, first] of starts.entries()) {
      const groups = { first, alongRows: rowGroups, acrossRows: columnGroups };
      const args = { search, band, depth, axes, penalties, costs, volumes, boundaries, groups };
      plan.launch(aggregatePaths, variant, (starts[at + 1] ?? end) - first, args);
    }
    return volumes;
  }

  /** Stores the left view's winners, and offers keys to the right view. */
  winners(band: Band, volumes: PathVolumes, rightKeys: PlanBuffer): void {
    const { plan, search } = this;
    const { depth, axes, acrossRows: shape } = this.layout;
    const { stride, givesEvidence } = this.settings;
    const [winners, evidence] = [plan.output(), givesEvidence ? plan.output(1) : undefined];
    // Each stretch ends with an atomic for every disparity, so deep volumes take longer ones.
    const stretch = Math.min(Math.max(16, depth / (4 * stride)), winners.width);
    const stretches = ceilDivide(winners.width, stretch);
    const groups = ceilDivide(band.rows * stretches * shape.size, WINNER_GROUP_SIZE);
    const args = { search, band, depth, volumes, winners, evidence, rightKeys, stretch, stretches };
    plan.launch(pickWinners, { shape, axes, stride }, groups, args);
  }

  /** Follows the last band's winners. */
  rightView(rightKeys: PlanBuffer): void {
    const winners = this.plan.output().buffer;
    this.plan.forEach(addRightView, undefined, winners.bytes / 16, { rightKeys, winners });
  }
}

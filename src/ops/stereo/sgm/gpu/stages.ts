// The launches of each stage on a GPU.

import type { Given, PlanBuffer, StoredImage } from '../../../../engine/index.js';
import { ceilDivide, roundUp, times } from '../../../../image/integers.js';
import type { Band } from '../bands.js';
import { type MatchPlan, type MatchSettings, type SEARCH, searchOf } from '../search.js';
import { costVolume, PIXELS_PER_ITEM } from './costs.js';
import { type Gait, volumesOf } from './gaits.js';
import { NO_KEY } from './keys.js';
import { type GpuLayout, gpuLayout } from './layout.js';
import { aggregatePaths } from './paths.js';
import { addRightView } from './right-view.js';
import { GROUP_SIZE } from './teams.js';
import { groupPixelsOf, pickWinners } from './winners.js';

const CACHE_LINE_BYTES = 128;

/** Where the paths that cross rows wait between a band and its neighbours. */
export interface Boundaries {
  readonly above: PlanBuffer;
  readonly below: PlanBuffer;
}

/** A band's costs along one kind of path: a volume for each axis if it is paired, and otherwise for each direction. */
export interface Family {
  readonly gait: Gait;
  readonly volumes: PlanBuffer;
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
    return this.plan.temporary((this.settings.paths - 2) * this.layout.rowBytes);
  }

  /** The best key that each pixel of the right view has been offered. */
  newRightKeys(): PlanBuffer {
    const keys = this.plan.temporary(this.plan.output().buffer.bytes);
    this.plan.fill(keys, NO_KEY);
    return keys;
  }

  costs(band: Band): PlanBuffer {
    const { plan, search } = this;
    const { shape, rowBytes } = this.layout;
    const { left, right } = this.inputs;
    const costs = plan.temporary(band.rows * rowBytes);
    const items = (band.rows * left.rowPixels * shape.size) / PIXELS_PER_ITEM;
    const args = { search, band, left, right, costs, rowPixels: left.rowPixels };
    plan.forEach(costVolume, { shape, stride: this.settings.stride }, items, args);
    return costs;
  }

  paths(band: Band, costs: PlanBuffer, { boundaries, upwardOnly = false }: PathOptions = {}): Family[] {
    const { plan, search } = this;
    const { gaits, rowBytes, isCrowded } = this.layout;
    const { width, rowPixels, height, batch, buffer: penalties } = this.inputs.penalties;
    const field = { band, width, rowPixels, allRows: height * batch };
    const all = gaits
      .filter(({ kind }) => !upwardOnly || kind !== 'rows')
      .map((gait) => ({ gait, volumes: plan.temporary(volumesOf(gait) * band.rows * rowBytes) }));
    // Diagonals share costs through the cache only while all their groups run at once.
    const turns = isCrowded && all.length > 2 ? [all.slice(0, 2), all.slice(2)] : [all];
    for (const turn of turns) {
      let end = 0;
      const families = turn.map(({ gait, volumes }) => {
        const threads = (gait.kind === 'rows' ? band.rows : width) * gait.shape.size;
        const groups = volumesOf(gait) * ceilDivide(threads, GROUP_SIZE);
        end += groups;
        return { gait, volumes, firstGroup: end - groups, groups };
      });
      const args = { search, field, penalties, costs, families, boundaries, onlyScouts: upwardOnly };
      plan.launch(aggregatePaths, this.layout.shape, end, args);
    }
    return all;
  }

  /** Stores the left view's winners, and offers keys to the right view. */
  winners(band: Band, families: Family[], rightKeys: PlanBuffer): void {
    const { plan, search } = this;
    const { shape, depth } = this.layout;
    const { stride, givesEvidence } = this.settings;
    const [winners, evidence] = [plan.output(), givesEvidence ? plan.output(1) : undefined];
    // Memory is read fastest in whole lines of the cache.
    const together = depth < CACHE_LINE_BYTES && shape.size <= plan.traits.teamSize ? 2 : 1;
    const teams = GROUP_SIZE / shape.size;
    const groupsInRow = ceilDivide(winners.width, groupPixelsOf(shape));
    const stretch = roundUp(winners.width / (teams * groupsInRow), together);
    const args = { search, band, families, winners, evidence, rightKeys, stretch, groupsInRow };
    plan.launch(pickWinners, { shape, stride, together }, band.rows * groupsInRow, args);
  }

  /** Follows the last band's winners. */
  rightView(rightKeys: PlanBuffer): void {
    const winners = this.plan.output().buffer;
    this.plan.forEach(addRightView, undefined, winners.bytes / 16, { rightKeys, winners });
  }
}

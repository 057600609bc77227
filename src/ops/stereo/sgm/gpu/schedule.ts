// Semi-global matching on a GPU: a cost volume, a volume for each direction, then the winners.

import type { LaunchArguments, RoutinePlan, Traits } from '../../../../engine/index.js';
import { ceilDivide, roundUp, times } from '../../../../image/integers.js';
import { divisorArgument } from '../../../../kernel/index.js';
import { type Band, bandsOf } from '../bands.js';
import { DISPARITY_ALIGNMENT, type MatchSettings, matchArguments } from '../path-cost.js';
import { costVolume, PIXELS_PER_ITEM } from './costs.js';
import { aggregatePaths, groupsFor, PATH_GROUP_SIZE } from './paths.js';
import { teamShape } from './teams.js';
import { addRightView, NO_KEY, pickWinners, WINNER_GROUP_SIZE } from './winners.js';

/** Disparities for each thread: few along rows, where the walk's latency counts, and 16 bytes' worth elsewhere. */
const PER_MEMBER = { alongRows: 4, elsewhere: 16 };

/** Pixels for a winner team. Each stretch ends with an atomic for every disparity, so deep volumes take longer ones. */
function stretchOf(depth: number): number {
  return Math.max(16, depth / 4);
}

function rowsInBand({ maxBufferBytes, scratchBytes }: Traits, rowBytes: number, paths: number): number {
  const fitting = Math.min(maxBufferBytes / (paths / 2), scratchBytes / (paths + 1));
  return Math.max(1, Math.floor(fitting / rowBytes));
}

export function planOnGpu(plan: RoutinePlan, settings: MatchSettings): void {
  const { traits } = plan;
  const [left, right, penalties] = times(3, plan.input);
  const { width, rowPixels, height, batch, buffer: maps } = plan.output();
  const totalRows = height * batch;
  const axes = settings.paths / 2;
  const { perMember } = teamShape(roundUp(settings.disparities, DISPARITY_ALIGNMENT), PER_MEMBER.elsewhere, traits);
  const depth = roundUp(settings.disparities, perMember);
  const alongRows = teamShape(depth, PER_MEMBER.alongRows, traits);
  const acrossRows = teamShape(depth, PER_MEMBER.elsewhere, traits);
  const hasBarriers = alongRows.size > traits.teamSize;
  const bands = bandsOf(totalRows, rowsInBand(traits, rowPixels * depth, settings.paths));
  const boundaries = times(bands.length + 1, () => plan.temporary(2 * (axes - 1) * width * depth));
  const rightKeys = plan.temporary(maps.bytes);
  const common = { ...matchArguments(settings), width, rowPixels, totalRows, depth, axes, maps, rightKeys };

  /** Gives the band's volumes. `upwardOnly` runs just enough to fill in the boundary above it. */
  const aggregate = (band: Band, index: number, upwardOnly: boolean): LaunchArguments => {
    const volumeBytes = band.rows * rowPixels * depth;
    const costs = plan.temporary(volumeBytes);
    const runs = depth / DISPARITY_ALIGNMENT;
    plan.forEach(costVolume, undefined, (band.rows * rowPixels * runs) / PIXELS_PER_ITEM, {
      ...common,
      ...band,
      left: left.buffer,
      right: right.buffer,
      costs,
      byRow: divisorArgument(rowPixels),
      byRuns: divisorArgument(runs),
    });

    const volumes = { forward: plan.temporary(axes * volumeBytes), backward: plan.temporary(axes * volumeBytes) };
    const [rowGroups, columnGroups] = [groupsFor(band.rows, alongRows), groupsFor(width, acrossRows)];
    const [downward, upward] = [2 * rowGroups, 2 * rowGroups + (axes - 1) * columnGroups];
    const end = 2 * upward - downward;
    // Directions share costs through the cache only while all their groups run at once. Crowded ones take turns.
    const crowded = end * PATH_GROUP_SIZE > traits.threads / 2;
    const starts = upwardOnly ? [upward] : crowded ? [0, downward, upward] : [0];
    const around = { above: boundaries[index], below: boundaries[index + 1] };
    const args = {
      ...common,
      ...band,
      ...volumes,
      ...around,
      costs,
      penalties: penalties.buffer,
      rowGroups,
      columnGroups,
    };
    for (const [at, firstGroup] of starts.entries()) {
      const groups = (starts[at + 1] ?? end) - firstGroup;
      plan.launch(aggregatePaths, { alongRows, acrossRows, banded: bands.length > 1, crowded, hasBarriers }, groups, {
        ...args,
        firstGroup,
      });
    }
    return volumes;
  };

  plan.fill(rightKeys, NO_KEY);
  for (let index = bands.length - 1; index > 0; index--) aggregate(bands[index], index, true);
  for (const [index, band] of bands.entries()) {
    const stretch = Math.min(stretchOf(depth), width);
    const stretches = ceilDivide(width, stretch);
    const groups = ceilDivide(band.rows * stretches * acrossRows.size, WINNER_GROUP_SIZE);
    const volumes = aggregate(band, index, false);
    plan.launch(pickWinners, { shape: acrossRows, axes }, groups, {
      ...common,
      ...band,
      ...volumes,
      stretch,
      stretches,
    });
  }
  plan.forEach(addRightView, undefined, maps.bytes / 16, common);
}

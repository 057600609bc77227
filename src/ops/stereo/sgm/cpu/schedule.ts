// Semi-global matching on the CPU, in thin bands that every worker shares: down through all of them, then back up.
// Only the costs and the downward sums wait in memory for the way back, a byte each.

import type { LaunchArguments, PlanBuffer, RoutinePlan } from '../../../../engine/index.js';
import { ceilDivide, chunksOf, clampNumber, roundUp, times } from '../../../../image/integers.js';
import { type Band, bandsOf } from '../bands.js';
import { type MatchSettings, matchArguments } from '../path-cost.js';
import { CHUNK } from './chunks.js';
import { costScratchBytes, planeLength } from './costs.js';
import { ascending, descending } from './stages.js';
import { cellBytes, sweepScratchBytes } from './sweep.js';
import { winnerScratch } from './winners.js';

/** Taller bands mean fewer waits for the other workers, and more work repeated at the sides of strips. */
const BAND = { rows: 16, minBytes: 2 ** 19 };

interface Costed {
  readonly band: Band;
  readonly costs: PlanBuffer;
}

interface Descent extends Costed {
  readonly downward: PlanBuffer;
}

/** A launch's part that sweeps a band: its groups, the paths' sums within the band, and their state after it. */
interface Sweep {
  readonly strips: number;
  readonly sums: PlanBuffer;
  readonly end: PlanBuffer | undefined;
  readonly args: LaunchArguments;
}

export function planOnCpu(plan: RoutinePlan, settings: MatchSettings): void {
  const { threads, scratchBytes: budget, maxBufferBytes } = plan.traits;
  const [left, right, penalties] = times(3, plan.input);
  const { width, rowPixels, height, batch, buffer: maps } = plan.output();
  const depth = roundUp(settings.disparities, CHUNK);
  const variant = { depth, axes: settings.paths / 2 };
  const [rowBytes, planeBytes] = [width * depth, planeLength(width, depth)];
  const rowsInBudget = Math.max(1, Math.floor(budget / (2 * rowBytes)));
  const rowsInBuffer = Math.max(1, Math.floor(maxBufferBytes / rowBytes));
  const bestRows = roundUp(Math.max(BAND.rows, BAND.minBytes / rowBytes), threads);
  const rows = Math.min(bestRows, rowsInBudget, rowsInBuffer, height * batch);
  const strip = ceilDivide(width, clampNumber(Math.floor(width / (2 * rows)), 1, threads));

  const { bytes: winnerBytes, listLength } = winnerScratch(width, depth);
  const scratchBytes = roundUp(
    Math.max(winnerBytes, costScratchBytes(width, depth), sweepScratchBytes(variant, strip, rows)),
    64,
  );
  const images = { left: left.buffer, right: right.buffer, penalties: penalties.buffer, maps };
  const scratch = plan.temporary(threads * scratchBytes);
  const common = { ...matchArguments(settings), ...images, width, rowPixels, strip, listLength, scratch, scratchBytes };

  /** Stands for a buffer of a band that a launch does not have. */
  const none = (): PlanBuffer => plan.temporary(0);

  const sweepOf = (swept: Costed | undefined, before: PlanBuffer | undefined): Sweep => {
    const { band, costs } = swept ?? { band: { firstRow: 0, rows: 0 }, costs: none() };
    const [after, sums] = [plan.temporary(swept ? width * cellBytes(variant) : 0), plan.temporary(costs.bytes)];
    const strips = swept ? ceilDivide(width, strip) : 0;
    const state = { before: before ?? costs, continues: Number(before !== undefined), after };
    return { strips, sums, end: swept ? after : before, args: { ...common, ...band, ...state, strips, costs, sums } };
  };

  const descend = (bands: readonly Band[], start?: PlanBuffer): { descents: Descent[]; end?: PlanBuffer } => {
    const costed = bands.map((band) => ({ band, costs: plan.temporary(band.rows * rowBytes) }));
    const descents: Descent[] = [];
    let end = start;
    for (let at = -1; at < costed.length; at++) {
      const [sweep, lower] = [sweepOf(costed[at], end), costed.at(at + 1)];
      const args = { ...sweep.args, lowerRow: lower?.band.firstRow ?? 0, lowerCosts: lower?.costs ?? none() };
      plan.launch(descending, { ...variant, planeBytes }, sweep.strips + (lower?.band.rows ?? 0), args);
      if (at >= 0) descents.push({ ...costed[at], downward: sweep.sums });
      end = sweep.end;
    }
    return { descents, end };
  };

  /** Gives the upward paths' state above the bands. */
  const ascend = (descents: readonly Descent[], start?: PlanBuffer): PlanBuffer | undefined => {
    let [end, upward] = [start, none()];
    for (let at = descents.length - 1; at >= -1; at--) {
      const [sweep, lower] = [sweepOf(descents[at], end), descents.at(at + 1)];
      const volumes = { lowerCosts: lower?.costs ?? none(), downward: lower?.downward ?? none(), upward };
      const args = { ...sweep.args, ...volumes, lowerRow: lower?.band.firstRow ?? 0 };
      plan.launch(ascending, variant, sweep.strips + (lower?.band.rows ?? 0), args);
      [end, upward] = [sweep.end, sweep.sums];
    }
    return end;
  };

  // Where the volumes would pass the budget, a first descent keeps only the state at the top of each section.
  const sections = chunksOf(bandsOf(height * batch, rows), Math.floor(rowsInBudget / rows));
  const starts: (PlanBuffer | undefined)[] = [undefined];
  for (const section of sections.slice(0, -1)) starts.push(descend(section, starts.at(-1)).end);

  let rising: PlanBuffer | undefined;
  for (const section of sections.toReversed()) rising = ascend(descend(section, starts.pop()).descents, rising);
}

// Semi-global matching on the CPU, in thin bands that every worker shares: down through all of them, then back up.
// Only the costs and the downward sums wait in memory for the way back, a byte each.

import type { PlanBuffer, RoutinePlan } from '../../../engine/index.js';
import { ceilDivide, chunksOf, clampNumber, roundUp, times } from '../../../image/integers.js';
import { type Band, bandsOf } from '../bands.js';
import { type MatchSettings, matchArguments } from '../path-cost.js';
import { CHUNK } from './chunks.js';
import { costRows, costScratchBytes, planeLength } from './costs.js';
import { cellBytes, sweepBand, sweepScratchBytes } from './sweep.js';
import { finishRows, winnerScratch } from './winners.js';

/** Taller bands mean fewer waits for the other workers, and more work repeated at the sides of strips. */
const BAND = { rows: 16, minBytes: 2 ** 19 };

interface Descent {
  readonly band: Band;
  readonly costs: PlanBuffer;
  readonly downward: PlanBuffer;
}

export function planOnCpu(plan: RoutinePlan, settings: MatchSettings): void {
  const { threads, scratchBytes: budget, maxBufferBytes } = plan.traits;
  const [left, right, penalties] = times(3, plan.input);
  const { width, rowPixels, height, batch, buffer: maps } = plan.output();
  const depth = roundUp(settings.disparities, CHUNK);
  const variant = { depth, axes: settings.paths / 2 };
  const rowBytes = width * depth;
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

  /** Gives the paths' state after the band, and their sums within it. */
  const sweep = (sign: 1 | -1, band: Band, costs: PlanBuffer, before?: PlanBuffer): [PlanBuffer, PlanBuffer] => {
    const [after, sums] = [plan.temporary(width * cellBytes(variant)), plan.temporary(costs.bytes)];
    const state = { before: before ?? costs, continues: Number(before !== undefined), after };
    plan.launch(sweepBand, { ...variant, sign }, ceilDivide(width, strip), {
      ...common,
      ...band,
      ...state,
      costs,
      sums,
    });
    return [after, sums];
  };

  const descend = (bands: readonly Band[], start?: PlanBuffer): { descents: Descent[]; end?: PlanBuffer } => {
    let state = start;
    const descents = bands.map((band) => {
      const costs = plan.temporary(band.rows * rowBytes);
      plan.launch(costRows, { depth, planeBytes: planeLength(width, depth) }, band.rows, { ...common, ...band, costs });
      const [after, downward] = sweep(1, band, costs, state);
      state = after;
      return { band, costs, downward };
    });
    return { descents, end: state };
  };

  // Where the volumes would pass the budget, a first descent keeps only the state at the top of each section.
  const sections = chunksOf(bandsOf(height * batch, rows), Math.floor(rowsInBudget / rows));
  const starts: (PlanBuffer | undefined)[] = [undefined];
  for (const section of sections.slice(0, -1)) starts.push(descend(section, starts.at(-1)).end);

  let rising: PlanBuffer | undefined;
  for (const section of sections.toReversed()) {
    for (const { band, costs, downward } of descend(section, starts.pop()).descents.toReversed()) {
      const [after, upward] = sweep(-1, band, costs, rising);
      rising = after;
      plan.launch(finishRows, variant, band.rows, { ...common, ...band, costs, downward, upward });
    }
  }
}

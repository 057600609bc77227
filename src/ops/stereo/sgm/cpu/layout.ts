// How the CPU cuts the work: rows into bands, and a band's columns into a strip for each worker.

import type { Traits } from '../../../../engine/index.js';
import type { Shape } from '../../../../image/image.js';
import { ceilDivide, clampNumber, roundUp } from '../../../../image/integers.js';
import { type Band, bandsOf } from '../bands.js';
import type { MatchSettings } from '../search.js';
import { CHUNK, type CpuVariant } from './chunks.js';
import { costScratchBytes } from './costs.js';
import { sweepScratchBytes } from './sweep.js';
import { winnerScratchBytes } from './winners.js';

/** Taller bands mean fewer waits for the other workers, and more work repeated at the sides of strips. */
const BEST_BAND = { rows: 16, minBytes: 2 ** 19 };

const CACHE_LINE = 64;

export interface CpuLayout {
  readonly variant: CpuVariant;
  readonly bands: readonly Band[];
  /** How many bands' costs and downward sums may wait in memory at once. */
  readonly bandsInBudget: number;
  readonly stripWidth: number;
  /** Each worker's scratch memory. */
  readonly workerBytes: number;
}

export function cpuLayout({ width, height, batch }: Shape, settings: MatchSettings, traits: Traits): CpuLayout {
  const depth = roundUp(settings.disparities, CHUNK);
  const { stride } = settings;
  const variant = { depth, axes: settings.paths / 2, stride };
  const rowBytes = width * depth;
  const rowsInBudget = Math.max(1, Math.floor(traits.scratchBytes / (2 * rowBytes)));
  const rowsInBuffer = Math.max(1, Math.floor(traits.maxBufferBytes / rowBytes));
  const bestRows = roundUp(Math.max(BEST_BAND.rows, BEST_BAND.minBytes / rowBytes), traits.threads);
  const rows = Math.min(bestRows, rowsInBudget, rowsInBuffer, height * batch);
  const stripWidth = ceilDivide(width, clampNumber(Math.floor(width / (2 * rows)), 1, traits.threads));
  const needs = [
    costScratchBytes(depth),
    sweepScratchBytes(variant, stripWidth, rows),
    winnerScratchBytes(width, variant),
  ];
  return {
    variant,
    bands: bandsOf(height * batch, rows),
    bandsInBudget: Math.floor(rowsInBudget / rows),
    stripWidth,
    workerBytes: roundUp(Math.max(...needs), CACHE_LINE),
  };
}

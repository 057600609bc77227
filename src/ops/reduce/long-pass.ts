// A pass for lines of any length. It lays rows of runs over them, cuts those into chunks, and totals each column of each.

import type { Given, Launcher } from '../../engine/index.js';
import { ceilDivide, leastCommonMultiple } from '../../image/integers.js';
import { bitsOf } from '../../kernel/index.js';
import { capacityOf } from './accumulators.js';
import { cpuChunkRows, gpuChunk, READ_AHEAD } from './chunks.js';
import { GROUP_SIZE } from './group.js';
import { type PIECES, reduceOnCpu, reduceOnGpu } from './kernels.js';
import { hasEmulatedTotals, type PassJob, type PlannedPass } from './pass.js';
import { chooseRows, type Rows } from './rows.js';
import { readAheadOf } from './run-source.js';

/** A longer run is enough loads at once for a GPU thread. */
const MAX_GPU_READ_AHEAD_BITS = 256;

/** The 32-bit totals in one of the CPU's vectors. */
const CPU_VECTOR_LANES = 4;

/** The instructions that find a piece's rows. */
const PIECE_START_COST = 60;

export function planLongPass(plan: Launcher, job: PassJob): PlannedPass {
  return (job.traits.schedule === 'gpu' ? planOnGpu : planOnCpu)(plan, job, chooseRows(job));
}

function planOnCpu(plan: Launcher, job: PassJob, rows: Rows): PlannedPass {
  const { units, lanes, totals, columns } = rows;
  const { pieces, chunkCount, chunkRows, length } = cutIntoPieces(job, rows, cpuChunkRows(job, rows));
  const held = Math.min(lanes, leastCommonMultiple(totals, CPU_VECTOR_LANES));
  const readAhead = hasEmulatedTotals(job) ? 1 : readAheadOf(job.source, READ_AHEAD);
  const variant = { operator: job.operator, units, totals, held, readAhead };
  const pieceCost = PIECE_START_COST + chunkRows * lanes;
  const launch: PlannedPass['launch'] = (target) =>
    plan.forEach(reduceOnCpu, variant, chunkCount * columns, { pieces, target, piecesPerChunk: columns }, pieceCost);
  return { length, lanes: totals, launch };
}

function planOnGpu(plan: Launcher, job: PassJob, rows: Rows): PlannedPass {
  const { units, lanes, totals, columns } = rows;
  const { chunkRows, tileColumns, members } = gpuChunk(job, rows);
  const { pieces, chunkCount, length } = cutIntoPieces(job, rows, chunkRows);
  const isLongRun = lanes * bitsOf(job.source.element) > MAX_GPU_READ_AHEAD_BITS;
  const readAhead = isLongRun || hasEmulatedTotals(job) ? 1 : readAheadOf(job.source, READ_AHEAD);
  const variant = { operator: job.operator, units, totals, held: totals, readAhead };
  const tilesPerChunk = ceilDivide(columns, tileColumns);
  const groups = ceilDivide(chunkCount * tilesPerChunk * tileColumns * members, GROUP_SIZE);
  const launch: PlannedPass['launch'] = (target) =>
    plan.launch(reduceOnGpu, variant, groups, { pieces, target, tileColumns, members, tilesPerChunk, chunkCount });
  return { length, lanes: totals, launch };
}

/** Chunks are shorter than wanted where a total could otherwise overflow. `length` is what they leave of each line. */
function cutIntoPieces({ operator, source, lines }: PassJob, rows: Rows, wantedRows: number) {
  const { units, lanes, totals, columns } = rows;
  const chunkRows = Math.min(wantedRows, Math.floor((capacityOf(operator, source.element) * totals) / lanes));
  const chunksPerLine = ceilDivide(rows.count, chunkRows);
  const pieces: Given<typeof PIECES> = {
    source,
    lastRun: source.unitCount / units - 1,
    stride: lines.stride,
    span: lines.length * lines.inner,
    padding: lines.padding,
    rowLength: columns * lanes,
    columns,
    chunkRows,
    chunksPerLine,
  };
  const length = (chunksPerLine * columns * totals) / lines.inner;
  return { pieces, chunkRows, chunkCount: lines.outer * chunksPerLine, length };
}

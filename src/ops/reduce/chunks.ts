// The second choice of a long pass: how many rows make a chunk, and on a GPU which threads share it.
//
// Short chunks keep a device busy. But each chunk of a line leaves a total, so more than one costs another pass.

import { clampNumber, nextPowerOfTwo, roundUp } from '../../image/integers.js';
import { GROUP_SIZE } from './group.js';
import { piecesFor } from './lines.js';
import type { PassJob } from './pass.js';
import type { Rows } from './rows.js';

/** Runs that a thread reads before it uses the first. Its share of rows is best a multiple of this. */
export const READ_AHEAD = 4;

/** One column is one stream. A chunk of it should repay its start, and yet leave the workers even shares. */
const CPU_ONE_COLUMN_ROWS = { min: 2 ** 11, max: 2 ** 15 };

/** A few columns lie in the same cache lines, so they too stream, but each reads the chunk again. */
const CPU_FEW_COLUMNS = { count: 4, rows: 512 };

/** With more columns each row is a stream, and the prefetcher follows about this many. */
const CPU_MANY_COLUMNS_ROWS = 32;

/** A warp's worth. */
const MAX_TILE_COLUMNS = 32;

/** Neighbouring threads that read a whole cache line between them. */
const THREADS_PER_CACHE_LINE = 8;

/** A GPU thread takes up to this many rows if that saves a pass. */
const ROWS_WORTH_A_PASS = 32;

export function cpuChunkRows({ lines, traits }: PassJob, { columns, count }: Rows): number {
  if (columns > CPU_FEW_COLUMNS.count) return Math.min(count, CPU_MANY_COLUMNS_ROWS);
  if (columns > 1) return Math.min(count, CPU_FEW_COLUMNS.rows);
  const evenShare = (lines.outer * count) / piecesFor(traits);
  return Math.min(count, roundUp(clampNumber(evenShare, CPU_ONE_COLUMN_ROWS.min, CPU_ONE_COLUMN_ROWS.max), READ_AHEAD));
}

/** A tile of threads takes neighbouring columns. A column's members take its rows in turn. Both are powers of two. */
export interface GpuChunk {
  readonly chunkRows: number;
  readonly tileColumns: number;
  readonly members: number;
}

export function gpuChunk({ lines, traits }: PassJob, { columns, count, totals }: Rows): GpuChunk {
  const evenShare = (lines.outer * count * columns) / piecesFor(traits);
  // A thread with many totals takes more rows, to pay for sharing and storing them.
  const threadRows = roundUp(evenShare * Math.max(1, totals / 2), READ_AHEAD);
  const tileColumns = Math.min(nextPowerOfTwo(columns), MAX_TILE_COLUMNS);

  const toCoverLine = count / threadRows;
  // Narrow rows need members to read whole cache lines, as long as each still has rows to read ahead.
  const toFillCacheLine = Math.min(THREADS_PER_CACHE_LINE / tileColumns, count / READ_AHEAD);
  const members = Math.min(nextPowerOfTwo(Math.max(toCoverLine, toFillCacheLine)), GROUP_SIZE / tileColumns);

  const takesWholeLine = count <= members * Math.max(threadRows, ROWS_WORTH_A_PASS);
  const chunkRows = takesWholeLine ? count : members * threadRows;
  // Lone threads exchange nothing, and need no tile, whose last columns could be idle.
  return { chunkRows, tileColumns: members > 1 ? tileColumns : 1, members };
}

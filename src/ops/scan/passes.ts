// Plans a scan. With enough lines it is one pass. Otherwise the lines are cut into chunks: one pass totals each chunk,
// the totals are scanned in the same way, and a last pass starts each chunk from there. Where groups may wait
// for each other, a line without keys takes one pass all the same.

import type { LaunchArguments, PlanBuffer, RoutinePlan, Traits } from '../../engine/index.js';
import { ceilDivide, greatestCommonDivisor, nextPowerOfTwo, roundUp } from '../../image/integers.js';
import { bitsOf, divisorArgument, type Element } from '../../kernel/index.js';
import { type Lines, packedLines, piecesFor } from '../reduce/lines.js';
import { type BoundSource, readAheadOf, scratchSource } from '../reduce/runs.js';
import { SCAN_GROUP_SIZE, type ScanPass, scanOnCpu, scanOnGpu, scanShortLines } from './kernels.js';
import { COUNTER_WORDS, lookBackGroupSize, scanLookingBack } from './look-back.js';
import { type Arithmetic, fullTeamOf } from './running.js';

export interface ScanJob {
  readonly arithmetic: Arithmetic;
  readonly values: BoundSource;
  /** Not 0 where a segment starts. */
  readonly heads?: BoundSource;
  readonly lines: Lines;
  readonly exclusive: boolean;
}

interface PlannedScan {
  /** How many results a thread stores at once. */
  readonly lanes: number;
  launch(target: PlanBuffer, as: Element): void;
}

/** The lines as rows of runs. */
interface Grid {
  readonly cells: number;
  readonly period: number;
  readonly rows: number;
  readonly columns: number;
}

interface Schedule {
  readonly chunkRows: number;
  launch(pass: ScanPass, args: LaunchArguments): void;
}

/** Lines get a kernel for their exact length where they are this short, and this many. */
const SHORT_LINES = { maxElements: 16, minCount: 512 };

/** The most elements of one step that a run may hold side by side while a team goes along the line. */
const MAX_PERIOD = 4;

/** Caps the chain of additions in one f32 running total, and with that its error. */
const MAX_F32_STEPS = 4096;

/** A GPU thread takes this many rows at least, and up to the second number if that saves cutting the lines. */
const THREAD_ROWS = { min: 16, uncut: 96 };

/** The registers in which a thread keeps its results while its group looks back. */
const HELD_WORDS = 48;

const CPU = { bandRows: 8, stripColumns: 256, minChunkRuns: 2 ** 14, cacheLineBytes: 64 };

export function planScan(plan: RoutinePlan, job: ScanJob): PlannedScan {
  const { arithmetic, values, heads, lines, exclusive } = job;
  const { outer, stride, inner } = lines;
  const { cellLength } = values.source;
  const sources = { arithmetic, values: values.source, heads: heads?.source };
  const args = { ...values.args, ...heads?.args };

  const isShort = stride <= SHORT_LINES.maxElements && outer >= SHORT_LINES.minCount && !isEmulated(job, plan.traits);
  if (isShort || inner < cellLength) {
    const launch: PlannedScan['launch'] = (target, as) => {
      const results = { target: as, exclusive, hasCarries: false };
      const variant = { ...sources, cells: stride / cellLength, period: inner, results };
      plan.forEach(scanShortLines, variant, outer, { ...args, target }, 8 * stride);
    };
    return { lanes: stride, launch };
  }

  const grid = gridOver(job, plan.traits);
  const { cells, period, rows, columns } = grid;
  const lanes = cells * cellLength;
  const { chunkRows, launch: launchPass } = (plan.traits.schedule === 'gpu' ? gpuSchedule : cpuSchedule)(
    plan,
    job,
    grid,
  );
  const chunks = ceilDivide(rows, chunkRows);
  if (chunks > 1 && columns === 1 && !heads && plan.traits.groupsMayWait) return planLookBack(plan, job, grid);
  const pass = { ...sources, cells, period };
  const numbers = { rows, columns, chunkRows, lineRuns: ceilDivide(stride, lanes), byChunks: divisorArgument(chunks) };

  const planCarries = (): PlanBuffer => {
    const size = { channels: cellLength, count: outer * chunks * inner };
    const valueTotals = scratchSource(plan, 'values', { ...size, element: arithmetic.element });
    const headTotals = heads && scratchSource(plan, 'heads', { ...size, element: 'u32' });
    const buffers = { valueTotals: valueTotals.buffer, ...(headTotals && { headTotals: headTotals.buffer }) };
    launchPass(pass, { ...args, ...numbers, ...buffers });
    const totals = { values: valueTotals, heads: headTotals, lines: packedLines(outer, chunks, inner) };
    return scanToScratch(plan, 'carries', { arithmetic, ...totals, exclusive: false }).buffer;
  };
  const launch: PlannedScan['launch'] = (target, as) => {
    const hasCarries = chunks > 1;
    const buffers = { target, ...(hasCarries && { carries: planCarries() }) };
    launchPass({ ...pass, results: { target: as, exclusive, hasCarries } }, { ...args, ...numbers, ...buffers });
  };
  return { lanes, launch };
}

function planLookBack(plan: RoutinePlan, job: ScanJob, { cells, period, rows }: Grid): PlannedScan {
  const { arithmetic, values, lines, exclusive } = job;
  const [lanes, elementWords] = [cells * values.source.cellLength, bitsOf(arithmetic.element) / 32];
  const { teamSize } = plan.traits;
  const threadRuns = readAheadOf(values.source, Math.floor(HELD_WORDS / (lanes * elementWords)));
  const tiles = ceilDivide(rows, lookBackGroupSize({ teamSize }) * threadRuns);
  const levels = ceilDivide(Math.log2(nextPowerOfTwo(tiles)), Math.log2(teamSize));
  const launch: PlannedScan['launch'] = (target, as) => {
    const board = plan.temporary(4 * (COUNTER_WORDS + lines.outer * levels * tiles * 2 * period * elementWords));
    plan.fill(board, 0);
    const results = { target: as, exclusive, hasCarries: false };
    const variant = {
      arithmetic,
      values: values.source,
      heads: undefined,
      cells,
      period,
      results,
      teamSize,
      threadRuns,
    };
    const numbers = { rows, levels, lineRuns: ceilDivide(lines.stride, lanes), byTiles: divisorArgument(tiles) };
    plan.launch(scanLookingBack, variant, lines.outer * tiles, { ...values.args, ...numbers, board, target });
  };
  return { lanes, launch };
}

/** Scans into a new buffer of the working type, which a later pass reads under `name`. */
export function scanToScratch(plan: RoutinePlan, name: string, job: ScanJob): ReturnType<typeof scratchSource> {
  const { element } = job.arithmetic;
  const count = job.lines.outer * job.lines.stride;
  const result = scratchSource(plan, name, { element, channels: job.values.source.cellLength, count });
  planScan(plan, job).launch(result.buffer, element);
  return result;
}

/** Each copy of emulated arithmetic is slow to compile, and gains nothing. */
function isEmulated({ arithmetic }: ScanJob, { emulatesF64 }: Traits): boolean {
  return emulatesF64 && bitsOf(arithmetic.element) === 64;
}

function gridOver({ arithmetic, values, lines: { outer, stride, length, inner } }: ScanJob, traits: Traits): Grid {
  const { cellLength } = values.source;
  const isGpu = traits.schedule === 'gpu';
  const filling = 128 / bitsOf(arithmetic.element);
  if (inner === cellLength) {
    // A line's last run may reach into padding, but not into the next line.
    const best = isGpu ? filling : 4;
    const cells = outer === 1 || stride % (best * cellLength) === 0 ? best : 1;
    return { cells, period: inner, rows: ceilDivide(length, cells), columns: 1 };
  }
  const best = isGpu || cellLength > 1 ? filling : (filling * CPU.cacheLineBytes) / 16;
  const cells = inner <= MAX_PERIOD ? inner / cellLength : greatestCommonDivisor(inner / cellLength, best);
  return { cells, period: cells * cellLength, rows: length, columns: inner / (cells * cellLength) };
}

function maxStepsOf({ arithmetic }: ScanJob): number {
  return arithmetic.element === 'f32' ? MAX_F32_STEPS : Number.POSITIVE_INFINITY;
}

function gpuSchedule(plan: RoutinePlan, job: ScanJob, { rows, columns }: Grid): Schedule {
  const { traits } = plan;
  const teamSize = columns > 1 || rows <= 2 ? 1 : rows <= 16 ? 8 : fullTeamOf(traits);
  const [uncutRows, uncutThreads] = [ceilDivide(rows, teamSize), job.lines.outer * columns * teamSize];
  const isPlain = uncutRows > 2 && !job.heads && !isEmulated(job, traits);
  const readAhead = readAheadOf(job.values.source, isPlain ? 4 : 1);

  // Cutting reads the lines twice, so it must gain much. The pieces are then as many as run at once.
  const isEnough = uncutRows <= THREAD_ROWS.uncut || uncutThreads >= traits.threads / 8;
  const cutRows = Math.max(THREAD_ROWS.min, uncutRows / Math.floor(traits.threads / 2 / uncutThreads));
  const chunkRows = teamSize * roundUp(Math.min(isEnough ? uncutRows : cutRows, maxStepsOf(job)), readAhead);
  const pieces = job.lines.outer * ceilDivide(rows, chunkRows) * columns;
  const launch: Schedule['launch'] = (pass, args) =>
    plan.launch(scanOnGpu, { ...pass, teamSize, readAhead }, ceilDivide(pieces * teamSize, SCAN_GROUP_SIZE), {
      ...args,
      pieces,
      byColumns: divisorArgument(columns),
    });
  return { chunkRows, launch };
}

function cpuSchedule(plan: RoutinePlan, job: ScanJob, { cells, rows, columns }: Grid): Schedule {
  const { threads } = plan.traits;
  const { outer } = job.lines;
  const lanes = cells * job.values.source.cellLength;
  const stripColumns = Math.min(Math.max(ceilDivide(outer * columns, threads), 8), columns, CPU.stripColumns);
  const strips = ceilDivide(columns, stripColumns);
  const cutRows = Math.max(ceilDivide(rows, piecesFor(plan.traits)), ceilDivide(CPU.minChunkRuns, stripColumns));
  const chunkRows = Math.min(2 * outer * strips > threads ? rows : cutRows, rows, maxStepsOf(job));

  // Workers' places lie a cache line apart.
  const workerPlaces = stripColumns + CPU.cacheLineBytes / 4;
  const launch: Schedule['launch'] = (pass, args) => {
    const [savedValues, savedHeads] = [8, 4].map((bytes) => plan.temporary(threads * workerPlaces * lanes * bytes));
    const numbers = { stripColumns, workerPlaces, bandRows: columns > 1 ? CPU.bandRows : chunkRows };
    const all = { ...args, ...numbers, savedValues, savedHeads, byStrips: divisorArgument(strips) };
    const items = outer * ceilDivide(rows, chunkRows) * strips;
    plan.forEach(scanOnCpu, pass, items, all, 60 + 3 * chunkRows * stripColumns * lanes);
  };
  return { chunkRows, launch };
}

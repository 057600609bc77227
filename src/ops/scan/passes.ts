// Plans a scan. With enough lines it is one pass. Otherwise the lines are cut into chunks: one pass totals each chunk,
// the totals are scanned in the same way, and a last pass starts each chunk from there. Where groups may wait
// for each other, a line without keys takes one pass all the same.

import { type Given, isEmulated, type PlanBuffer, type RoutinePlan, type Traits } from '../../engine/index.js';
import { ceilDivide, greatestCommonDivisor, nextPowerOfTwo, roundUp } from '../../image/integers.js';
import { bitsOf } from '../../kernel/index.js';
import { type Lines, packedLines, piecesFor } from '../reduce/lines.js';
import { type RunSource, readAheadOf, type ScratchSource, scratchSource } from '../reduce/run-source.js';
import type { RunTarget } from '../reduce/run-target.js';
import { type CHUNKED_PASS, SCAN_GROUP_SIZE, scanOnCpu, scanOnGpu, scanShortLines } from './kernels.js';
import { COUNTER_WORDS, lookBackGroupSize, scanLookingBack } from './look-back.js';
import { type Arithmetic, fullTeamOf } from './running.js';

export interface ScanJob {
  readonly arithmetic: Arithmetic;
  readonly values: RunSource;
  /** Not 0 where a segment starts. */
  readonly heads?: RunSource;
  readonly lines: Lines;
  readonly exclusive: boolean;
}

interface PlannedScan {
  /** How many results a thread stores at once. */
  readonly lanes: number;
  launch(target: RunTarget): void;
}

/** The lines as rows of runs. */
interface LineRuns {
  /** In one run. */
  readonly units: number;
  readonly lanes: number;
  readonly period: number;
  readonly rows: number;
  readonly columns: number;
  /** From one line's first run to the next one's. */
  readonly lineRuns: number;
}

interface Schedule {
  readonly chunkRows: number;
  launch(pass: Given<typeof CHUNKED_PASS>): void;
}

/** Lines get a kernel for their exact length where they are this short, and this many. */
const SHORT_LINES = { maxElements: 16, minCount: 512 };

/** The most elements of one step that a run may hold side by side while a team goes along the line. */
const MAX_PERIOD = 4;

/** Caps the chain of additions in one f32 running total, and with that its error. */
const MAX_F32_STEPS = 4096;

/** A GPU thread takes this many rows at least, and up to the others if that saves cutting the lines in either way. */
const THREAD_ROWS = { min: 16, uncut: 96, notLookingBack: 32 };

/** The registers in which a thread keeps its results while its group looks back. */
const HELD_WORDS = 48;

const CPU = { bandRows: 8, stripColumns: 256, minChunkRuns: 2 ** 14, cacheLineBytes: 64 };

export function planScan(plan: RoutinePlan, job: ScanJob): PlannedScan {
  const { arithmetic, values, heads, lines, exclusive } = job;
  const { outer, stride, inner } = lines;
  const isShort =
    stride <= SHORT_LINES.maxElements && outer >= SHORT_LINES.minCount && !isEmulated(arithmetic.element, plan.traits);
  if (isShort || inner < values.unitLength) {
    const source = { arithmetic, values, heads, units: stride / values.unitLength, period: inner };
    const launch = (target: RunTarget): void =>
      plan.forEach(scanShortLines, undefined, outer, { source, results: { target, exclusive } }, 8 * stride);
    return { lanes: stride, launch };
  }

  const runs = runsOver(job, plan.traits);
  const schedule = (plan.traits.schedule === 'gpu' ? gpuSchedule : cpuSchedule)(plan, job, runs);
  const looksBack = runs.rows > schedule.chunkRows && mayLookBack(plan.traits, job, runs.columns);
  const launch = (target: RunTarget): void =>
    looksBack ? planLookBack(plan, job, runs, target) : planChunks(plan, job, runs, schedule, target);
  return { lanes: runs.lanes, launch };
}

function mayLookBack({ groupsMayWait }: Traits, { heads }: ScanJob, columns: number): boolean {
  return groupsMayWait && columns === 1 && !heads;
}

function planChunks(plan: RoutinePlan, job: ScanJob, runs: LineRuns, schedule: Schedule, target: RunTarget): void {
  const { arithmetic, values, heads, lines, exclusive } = job;
  const [{ units, period, rows, columns, lineRuns }, { chunkRows }] = [runs, schedule];
  const chunkCount = ceilDivide(rows, chunkRows);
  const source = { arithmetic, values, heads, units, period };
  const chunks = { rows, columns, chunkRows, lineRuns, byChunks: chunkCount };

  const planCarries = (): PlanBuffer => {
    const size = { channels: values.unitLength, count: lines.outer * chunkCount * lines.inner };
    const valueTotals = scratchSource(plan, { ...size, element: arithmetic.element });
    const headTotals = heads && scratchSource(plan, { ...size, element: 'u32' });
    const totals = headTotals ? [valueTotals.buffer, headTotals.buffer] : [valueTotals.buffer];
    schedule.launch({ source, chunks, totals });
    const ofChunks = packedLines(lines.outer, chunkCount, lines.inner);
    return scanToScratch(plan, {
      arithmetic,
      values: valueTotals,
      heads: headTotals,
      lines: ofChunks,
      exclusive: false,
    }).buffer;
  };
  const carries = chunkCount > 1 ? planCarries() : undefined;
  schedule.launch({ source, chunks, carries, results: { target, exclusive } });
}

function planLookBack(plan: RoutinePlan, job: ScanJob, runs: LineRuns, target: RunTarget): void {
  const { arithmetic, values, lines, exclusive } = job;
  const { units, lanes, period, rows, lineRuns } = runs;
  const [{ teamSize }, elementWords] = [plan.traits, bitsOf(arithmetic.element) / 32];
  const threadRuns = readAheadOf(values, Math.floor(HELD_WORDS / (lanes * elementWords)));
  const tiles = ceilDivide(rows, lookBackGroupSize({ teamSize }) * threadRuns);
  const levels = ceilDivide(Math.log2(nextPowerOfTwo(tiles)), Math.log2(teamSize));
  const board = plan.temporary(4 * (COUNTER_WORDS + lines.outer * levels * tiles * 2 * period * elementWords));
  plan.fill(board, 0);
  plan.launch(scanLookingBack, { teamSize, threadRuns }, lines.outer * tiles, {
    source: { arithmetic, values, units, period },
    results: { target, exclusive },
    trees: { board, levels, byTiles: tiles },
    rowCount: rows,
    lineRuns,
  });
}

/** Scans into a new buffer of the working type. */
export function scanToScratch(plan: RoutinePlan, job: ScanJob): ScratchSource {
  const { arithmetic, values, lines } = job;
  const count = lines.outer * lines.stride;
  const result = scratchSource(plan, { element: arithmetic.element, channels: values.unitLength, count });
  planScan(plan, job).launch(result);
  return result;
}

function runsOver({ arithmetic, values, lines: { outer, stride, length, inner } }: ScanJob, traits: Traits): LineRuns {
  const { unitLength } = values;
  const isGpu = traits.schedule === 'gpu';
  const filling = 128 / bitsOf(arithmetic.element);
  const sized = (units: number) => ({
    units,
    lanes: units * unitLength,
    lineRuns: ceilDivide(stride, units * unitLength),
  });
  if (inner === unitLength) {
    // A line's last run may reach into padding, but not into the next line.
    const best = isGpu ? filling : 4;
    const units = outer === 1 || stride % (best * unitLength) === 0 ? best : 1;
    return { ...sized(units), period: inner, rows: ceilDivide(length, units), columns: 1 };
  }
  const best = isGpu || unitLength > 1 ? filling : (filling * CPU.cacheLineBytes) / 16;
  const units = inner <= MAX_PERIOD ? inner / unitLength : greatestCommonDivisor(inner / unitLength, best);
  return { ...sized(units), period: units * unitLength, rows: length, columns: inner / (units * unitLength) };
}

function maxStepsOf({ arithmetic }: ScanJob): number {
  return arithmetic.element === 'f32' ? MAX_F32_STEPS : Number.POSITIVE_INFINITY;
}

function gpuSchedule(plan: RoutinePlan, job: ScanJob, { rows, columns }: LineRuns): Schedule {
  const { traits } = plan;
  const teamSize = columns > 1 || rows <= 2 ? 1 : rows <= 16 ? 8 : fullTeamOf(traits);
  const [uncutRows, uncutThreads] = [ceilDivide(rows, teamSize), job.lines.outer * columns * teamSize];
  const isPlain = uncutRows > 2 && !job.heads && !isEmulated(job.arithmetic.element, traits);
  const readAhead = readAheadOf(job.values, isPlain ? 4 : 1);

  // Cutting reads the lines twice, so it must gain much. The pieces are then as many as run at once.
  const mostUncut = THREAD_ROWS[mayLookBack(traits, job, columns) ? 'notLookingBack' : 'uncut'];
  const isEnough = uncutRows <= mostUncut || uncutThreads >= traits.threads / 8;
  const cutRows = Math.max(THREAD_ROWS.min, uncutRows / Math.floor(traits.threads / 2 / uncutThreads));
  const chunkRows = teamSize * roundUp(Math.min(isEnough ? uncutRows : cutRows, maxStepsOf(job)), readAhead);
  const pieces = job.lines.outer * ceilDivide(rows, chunkRows) * columns;
  const groups = ceilDivide(pieces * teamSize, SCAN_GROUP_SIZE);
  const launch: Schedule['launch'] = (pass) =>
    plan.launch(scanOnGpu, { teamSize, readAhead }, groups, { ...pass, pieces, byColumns: columns });
  return { chunkRows, launch };
}

function cpuSchedule(plan: RoutinePlan, job: ScanJob, { lanes, rows, columns }: LineRuns): Schedule {
  const { threads } = plan.traits;
  const { outer } = job.lines;
  const stripColumns = Math.min(Math.max(ceilDivide(outer * columns, threads), 8), columns, CPU.stripColumns);
  const strips = ceilDivide(columns, stripColumns);
  const cutRows = Math.max(ceilDivide(rows, piecesFor(plan.traits)), ceilDivide(CPU.minChunkRuns, stripColumns));
  const chunkRows = Math.min(2 * outer * strips > threads ? rows : cutRows, rows, maxStepsOf(job));

  // Workers' places lie a cache line apart.
  const workerPlaces = stripColumns + CPU.cacheLineBytes / 4;
  const bandRows = columns > 1 ? CPU.bandRows : chunkRows;
  const items = outer * ceilDivide(rows, chunkRows) * strips;
  const launch: Schedule['launch'] = (pass) => {
    const saved = (job.heads ? [8, 4] : [8]).map((bytes) => plan.temporary(threads * workerPlaces * lanes * bytes));
    const args = { ...pass, byStrips: strips, stripColumns, bandRows, saved, workerPlaces };
    plan.forEach(scanOnCpu, undefined, items, args, 60 + 3 * chunkRows * stripColumns * lanes);
  };
  return { chunkRows, launch };
}

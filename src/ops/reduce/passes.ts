// Plans a reduction as passes, each of which shortens the lines until one element of each is left.

import { type PlanBuffer, type Routine, type RoutinePlan, runShapeOf, type Traits } from '../../engine/index.js';
import type { Axis } from '../../image/image.js';
import { ceilDivide, clampNumber, leastCommonMultiple, nextPowerOfTwo, roundUp } from '../../image/integers.js';
import { bitsOf, divisorArgument, type Element } from '../../kernel/index.js';
import { capacityOf, totalTypeOf } from './accumulators.js';
import { GROUP_SIZE, MAX_SHARED_BYTES } from './group.js';
import { reduceOnCpu, reduceOnGpu, reduceShortLines } from './kernels.js';
import { type Lines, linesAlong, neighbouringAxes, packedLines, piecesFor, reducedShape } from './lines.js';
import type { Operator } from './operators.js';
import { type BoundSource, fusedSource, type RunSource, readAheadOf, scratchSource, writeResult } from './runs.js';

const READ_AHEAD = 4;

/** Lines get a kernel for their exact length where they are this short, and this many. */
const SHORT_LINES = { maxElements: 16, minCount: 512, maxCost: 256 };

/** A GPU thread takes up to this many rows if that saves a pass. */
const ROWS_WORTH_A_PASS = 32;

/** On the CPU, a chunk of several columns has no more rows than the prefetcher follows. One column streams. */
const CPU_CHUNK_ROWS = { columns: 32, min: 2 ** 11, max: 2 ** 15 };

interface PlannedPass {
  /** What is left of each line. */
  readonly length: number;
  /** How many totals a thread stores at once. */
  readonly lanes: number;
  launch(target: PlanBuffer, as: Element): void;
}

interface Work {
  readonly outer: number;
  readonly rows: number;
  readonly columns: number;
  readonly totals: number;
}

interface Split {
  readonly chunkRows: number;
  readonly tileColumns: number;
  readonly members: number;
}

export const reduction: Routine<{ operator: Operator; axes: readonly Axis[] }> = {
  name: 'reduce',
  fusedInputs: [0],
  plan(plan, { operator, axes }) {
    let [shape] = plan.inputShapes;
    let from = fusedSource(plan.fused(0));
    const sets = neighbouringAxes(shape, axes, plan.traits);
    for (const set of sets.length > 0 ? sets : [[axes[0]]]) {
      let lines = linesAlong(shape, set);
      shape = reducedShape(shape, set);
      do {
        const pass = planShortPass(plan, operator, from, lines) ?? planLongPass(plan, operator, from, lines);
        if (pass.length === 1 && set === (sets.at(-1) ?? set)) return writeResult(plan, pass.lanes, pass.launch);
        lines = packedLines(lines.outer, pass.length, lines.inner);
        const element = totalTypeOf(operator, from.source.element);
        const count = lines.outer * lines.stride;
        const totals = scratchSource(plan, 'source', { element, channels: shape.channels, count });
        pass.launch(totals.buffer, element);
        from = totals;
      } while (lines.length > 1);
    }
  },
};

/** The cells in the run that a device reads best. */
function bestCells({ from, element, cellLength }: RunSource, traits: Traits): number {
  if (typeof from !== 'string') return runShapeOf(from, traits).length;
  const bytes = (cellLength * bitsOf(element)) / 8;
  return Math.max(1, 16 / (bytes & -bytes));
}

/** Each copy of emulated arithmetic is slow to compile, and gains nothing. */
function isEmulated(operator: Operator, { element }: RunSource, { emulatesF64 }: Traits): boolean {
  return emulatesF64 && totalTypeOf(operator, element) === 'f64';
}

function planShortPass(
  plan: RoutinePlan,
  operator: Operator,
  { source, args, cellCount }: BoundSource,
  { outer, stride, length, inner }: Lines,
): PlannedPass | undefined {
  const cost = (typeof source.from === 'string' ? 1 : source.from.cost) * stride;
  const isShort = stride === length * inner && stride <= SHORT_LINES.maxElements && cost <= SHORT_LINES.maxCost;
  const isWorthwhile = outer >= SHORT_LINES.minCount && !isEmulated(operator, source, plan.traits);
  if (!isShort || !isWorthwhile || (inner > 1 && inner !== source.cellLength)) return undefined;

  const cells = plan.traits.schedule === 'gpu' ? 4 : Math.max(4, bestCells(source, plan.traits));
  const launch: PlannedPass['launch'] = (target, as) => {
    const variant = { operator, source, cells, totals: inner, length, target: as };
    const lastRun = cellCount / cells - 1;
    plan.forEach(reduceShortLines, variant, ceilDivide(outer, cells), { ...args, target, lastRun }, 8 * cost);
  };
  return { length: 1, lanes: cells * inner, launch };
}

/** Lays rows of whole runs over the lines. A row holds one step or several, so that each lane stays in one line. */
function rowsOver({ length, inner }: Lines, operator: Operator, source: RunSource, traits: Traits) {
  const { element, cellLength } = source;
  const isGpu = traits.schedule === 'gpu';
  const best = isEmulated(operator, source, traits) ? 1 : bestCells(source, traits);
  if (inner === 1 || inner === cellLength) return { cells: best, totals: inner, rowLength: best * cellLength };

  // Every lane is a total of its own. The CPU takes as much of a cache line as its registers hold.
  const fitting = Math.floor((8 * MAX_SHARED_BYTES) / (cellLength * bitsOf(totalTypeOf(operator, element))));
  let cells = Math.min(isGpu ? best : 16, nextPowerOfTwo(fitting + 1) / 2);
  const stepsInRow = (): number => leastCommonMultiple(inner, cells * cellLength) / inner;
  while (stepsInRow() > 1 && 8 * stepsInRow() > length) cells /= 2;
  return { cells, totals: cells * cellLength, rowLength: stepsInRow() * inner };
}

function planLongPass(
  plan: RoutinePlan,
  operator: Operator,
  { source, args, cellCount }: BoundSource,
  lines: Lines,
): PlannedPass {
  const { traits } = plan;
  const { outer, stride, length, inner, padding } = lines;
  const { cells, totals, rowLength } = rowsOver(lines, operator, source, traits);
  const lanes = cells * source.cellLength;
  const [span, columns] = [length * inner, rowLength / lanes];
  const rows = ceilDivide(span, rowLength) + (outer > 1 && stride % rowLength !== 0 ? 1 : 0);

  const isGpu = traits.schedule === 'gpu';
  const { tileColumns, members, ...split } = (isGpu ? splitForGpu : splitForCpu)(
    { outer, rows, columns, totals },
    traits,
  );
  const chunkRows = Math.min(split.chunkRows, Math.floor((capacityOf(operator, source.element) * totals) / lanes));
  const [chunks, tiles] = [ceilDivide(rows, chunkRows), ceilDivide(columns, tileColumns)];

  const held = isGpu ? totals : Math.min(lanes, leastCommonMultiple(totals, 4));
  const isLongRun = lanes * bitsOf(source.element) > 256;
  const readAhead = readAheadOf(source, isEmulated(operator, source, traits) || (isGpu && isLongRun) ? 1 : READ_AHEAD);
  const numbers = {
    ...{ stride, span, columns, chunkRows, lastRun: cellCount / cells - 1, chunkCount: outer * chunks },
    ...{ chunks: divisorArgument(chunks), tiles: divisorArgument(tiles), rowLength: divisorArgument(rowLength) },
    ...(padding && { pitch: divisorArgument(padding.pitch), used: padding.used }),
    ...{ columnBits: Math.log2(tileColumns), memberBits: Math.log2(members) },
  };
  const launch: PlannedPass['launch'] = (target, as) => {
    const variant = { operator, source, cells, totals, held, readAhead, hasPadding: padding !== undefined, target: as };
    const threads = outer * chunks * tiles * tileColumns * members;
    const all = { ...args, ...numbers, target };
    if (isGpu) plan.launch(reduceOnGpu, variant, ceilDivide(threads, GROUP_SIZE), all);
    else plan.forEach(reduceOnCpu, variant, threads, all, 60 + chunkRows * lanes);
  };
  return { length: (chunks * columns * totals) / inner, lanes: totals, launch };
}

function splitForCpu({ outer, rows, columns }: Work, traits: Traits): Split {
  const { min, max } = CPU_CHUNK_ROWS;
  const most = columns > 1 ? CPU_CHUNK_ROWS.columns : clampNumber((outer * rows) / piecesFor(traits), min, max);
  // A few columns lie in the same cache lines, as one stream.
  const limit = columns <= 4 ? Math.max(most, CPU_CHUNK_ROWS.min / 4) : most;
  return { chunkRows: Math.min(rows, roundUp(limit, READ_AHEAD)), tileColumns: 1, members: 1 };
}

function splitForGpu({ outer, rows, columns, totals }: Work, traits: Traits): Split {
  // A thread with many totals takes more rows, to pay for sharing and storing them.
  const fairShare = (outer * rows * columns) / piecesFor(traits);
  const threadRows = roundUp(fairShare * Math.max(1, totals / 2), READ_AHEAD);
  const tileColumns = Math.min(nextPowerOfTwo(columns), 32);
  // Eight neighbouring threads read a whole cache line.
  const coalescing = Math.min(8 / tileColumns, rows / READ_AHEAD);
  const members = Math.min(nextPowerOfTwo(Math.max(rows / threadRows, coalescing)), GROUP_SIZE / tileColumns);
  const chunkRows = rows <= members * ROWS_WORTH_A_PASS ? rows : Math.min(rows, members * threadRows);
  return { chunkRows, tileColumns: members > 1 ? tileColumns : 1, members };
}

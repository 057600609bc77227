// The kernels of a scan. They see each line as rows of runs. A piece of work is one column of runs in one chunk of rows,
// and needs only the carry: what the chunks before it come to.

import type { ItemKernel, Kernel } from '../../engine/index.js';
import { times } from '../../image/integers.js';
import {
  argument,
  Divisor,
  type Element,
  forRange,
  forStep,
  globalIndex,
  input,
  integerArguments,
  max,
  min,
  output,
  select,
  Team,
  type Value,
  type Variable,
  variable,
  when,
  workerIndex,
} from '../../kernel/index.js';
import { openRuns, type RunSource } from '../reduce/runs.js';
import { type Arithmetic, mapStretch, Scanner, type Stretch } from './running.js';

export interface ScanPass {
  readonly arithmetic: Arithmetic;
  readonly values: RunSource;
  readonly heads: RunSource | undefined;
  /** In one run. */
  readonly cells: number;
  /** Lanes this far apart follow each other on a line. */
  readonly period: number;
  /** Without it, the pass stores only each piece's total. */
  readonly results?: { readonly target: Element; readonly exclusive: boolean; readonly hasCarries: boolean };
}

export interface GpuScanPass extends ScanPass {
  /** The threads that share a piece, taking its rows in turn. */
  readonly teamSize: number;
  readonly readAhead: number;
}

export const SCAN_GROUP_SIZE = 128;

const TOTAL_BUFFERS = ['valueTotals', 'headTotals'];

function scannerOf({ arithmetic, period, heads }: ScanPass): Scanner {
  return new Scanner(arithmetic, period, heads !== undefined);
}

export function readerOf({ arithmetic, values, heads, cells }: ScanPass): (run: Value) => Stretch {
  const [readValues, readHeads] = [openRuns(values, cells), heads && openRuns(heads, cells)];
  return (run) => {
    const value = readValues(run.mul(cells)).to(arithmetic.element);
    return readHeads ? [value, readHeads(run.mul(cells)).to('u32')] : [value];
  };
}

export function storeRun(run: Value, results: Value, target: Element): void {
  output('target', target).store(run.mul(results.lanes), results.fitTo(target));
}

function storeStretch(buffers: readonly string[], place: Value, stretch: Stretch): void {
  for (const [at, part] of (stretch as readonly Value[]).entries()) {
    output(buffers[at], part.element).store(place.mul(part.lanes), part);
  }
}

function carryOf({ arithmetic, period, results }: ScanPass, piece: Value, chunk: Value): Value | undefined {
  if (!results?.hasCarries) return undefined;
  const earlier = max(piece.sub(argument('columns')), 0);
  return select(
    chunk.gt(0),
    input('carries', arithmetic.element).load(earlier.mul(period), period),
    arithmetic.identity,
  );
}

/** A piece's progress. The carry stays apart from the running total, whose small terms it would otherwise swallow. */
export class Piece {
  private readonly pass: ScanPass;
  private readonly scanner: Scanner;
  private readonly running: Variable[];
  private readonly carry: Stretch | undefined;

  constructor(pass: ScanPass, start: Stretch, carry?: Value) {
    this.pass = pass;
    this.scanner = scannerOf(pass);
    this.running = (start as readonly Value[]).map(variable);
    this.carry = carry && this.scanner.totalOf([carry], start[0].lanes);
  }

  get total(): Stretch {
    return this.running.map((part) => part.get()) as unknown as Stretch;
  }

  /** Takes the next run, or each member's next, and gives its results. */
  advance(run: Stretch, team?: Team): Value {
    const { scanner, carry, total: soFar } = this;
    const scanned = scanner.withinRun(run);
    const own = scanner.totalOf(scanned, soFar[0].lanes);
    const shared = team && scanner.withinTeam(team, own);
    const next = scanner.join(soFar, shared?.all ?? own);
    for (const [at, part] of this.running.entries()) part.set(next[at] as Value);
    const before = shared ? scanner.join(soFar, shared.before) : soFar;
    return scanner.results(carry ? scanner.join(carry, before) : before, run, scanned, !!this.pass.results?.exclusive);
  }
}

export const scanOnGpu: Kernel<GpuScanPass> = {
  name: 'scan',
  groupSize: SCAN_GROUP_SIZE,
  body(pass) {
    const { period, results, teamSize, readAhead } = pass;
    const { pieces, columns, rows, chunkRows, lineRuns } = integerArguments(
      'pieces',
      'columns',
      'rows',
      'chunkRows',
      'lineRuns',
    );
    const [read, team] = [readerOf(pass), new Team(teamSize)];
    // Spare threads and rows repeat the last ones, and store nothing, so that every thread reaches every exchange.
    const wanted = globalIndex().to('u32').shr(Math.log2(teamSize)).to('i32');
    const index = min(wanted, pieces.sub(1));
    const { quotient: chunkIndex, remainder: column } = new Divisor('byColumns').divide(index);
    const { quotient: outer, remainder: chunk } = new Divisor('byChunks').divide(chunkIndex);
    const piece = new Piece(pass, scannerOf(pass).nothing(period), carryOf(pass, index, chunk));
    const [firstRun, firstRow] = [outer.mul(lineRuns).add(column), chunk.mul(chunkRows).add(team.member)];
    const runAt = (row: Value): Value => min(row, rows.sub(1)).mul(columns).add(firstRun);

    forStep(0, chunkRows, teamSize * readAhead, (done) => {
      const ahead = times(readAhead, (step) => firstRow.add(done).add(step * teamSize));
      const runs = ahead.map((row) => read(runAt(row)));
      for (const [step, row] of ahead.entries()) {
        const values = piece.advance(runs[step], teamSize > 1 ? team : undefined);
        if (results) when(wanted.lt(pieces).and(row.lt(rows)), () => storeRun(runAt(row), values, results.target));
      }
    });
    if (!results) when(wanted.lt(pieces).and(team.member.eq(0)), () => storeStretch(TOTAL_BUFFERS, index, piece.total));
  },
};

/** An item is a strip of columns in one chunk. It goes down in bands of rows, so that memory is read nearly in order. */
export const scanOnCpu: ItemKernel<ScanPass> = {
  name: 'scan',
  item(item, pass) {
    const { columns, stripColumns, rows, chunkRows, bandRows, lineRuns } = integerArguments(
      'columns',
      'stripColumns',
      'rows',
      'chunkRows',
      'bandRows',
      'lineRuns',
    );
    const { cells, values, results } = pass;
    const [read, scanner, lanes] = [readerOf(pass), scannerOf(pass), cells * values.cellLength];
    const { quotient: chunkIndex, remainder: strip } = new Divisor('byStrips').divide(item);
    const { quotient: outer, remainder: chunk } = new Divisor('byChunks').divide(chunkIndex);
    const [firstColumn, firstRow] = [strip.mul(stripColumns), chunk.mul(chunkRows)];
    const endRow = min(firstRow.add(chunkRows), rows);
    const saved = ['savedValues', 'savedHeads'];

    forStep(firstRow, endRow, bandRows, (band) => {
      forRange(firstColumn, min(firstColumn.add(stripColumns), columns), (column) => {
        const index = chunkIndex.mul(columns).add(column);
        const place = workerIndex().mul(argument('workerPlaces')).add(column.sub(firstColumn));
        const start = mapStretch(scanner.nothing(lanes), (nothing, at) =>
          select(band.eq(firstRow), nothing, output(saved[at], nothing.element).load(place.mul(lanes), lanes)),
        );
        const piece = new Piece(pass, start, carryOf(pass, index, chunk));
        const runAt = (row: Value): Value => outer.mul(lineRuns).add(row.mul(columns)).add(column);
        forStep(runAt(band), runAt(min(band.add(bandRows), endRow)), columns, (run) => {
          const values = piece.advance(read(run));
          if (results) storeRun(run, values, results.target);
        });
        if (!results) storeStretch(TOTAL_BUFFERS, index, scanner.totalOf(piece.total));
        storeStretch(saved, place, piece.total);
      });
    });
  },
};

/** For lines that fit in one run. */
export const scanShortLines: ItemKernel<Required<ScanPass>> = {
  name: 'scanShort',
  item(line, pass) {
    const { target, exclusive } = pass.results;
    const [scanner, run] = [scannerOf(pass), readerOf(pass)(line)];
    storeRun(line, scanner.results(undefined, run, scanner.withinRun(run), exclusive), target);
  },
};

// The kernels of a scan. They see each line as rows of runs. A piece of work is one column of runs in one chunk of rows,
// and needs only the carry: what the chunks before it come to.

import { defineItemKernel, defineKernel, param, type Seen } from '../../engine/index.js';
import { times } from '../../image/integers.js';
import {
  forRange,
  forStep,
  globalIndex,
  max,
  min,
  select,
  Team,
  type Value,
  type Variable,
  variable,
  when,
  workerIndex,
} from '../../kernel/index.js';
import { RUN_SOURCE } from '../reduce/run-source.js';
import { RUN_TARGET } from '../reduce/run-target.js';
import { type Arithmetic, mapStretch, Scanner, type Stretch } from './running.js';

export const SCAN_GROUP_SIZE = 128;

/** What is scanned, and how. */
export const SCAN_SOURCE = param.seenAs(
  param.group({
    arithmetic: param.fixed<Arithmetic>(),
    values: RUN_SOURCE,
    heads: param.optional(RUN_SOURCE),
    /** In one run. */
    units: param.fixed<number>(),
    /** Lanes this far apart follow each other on a line. */
    period: param.fixed<number>(),
  }),
  ({ arithmetic, values, heads, units, period }) => ({
    scanner: new Scanner(arithmetic, period, heads !== undefined),
    lanes: units * values.unitLength,
    read(run: Value): Stretch {
      const value = values.read(run.mul(units), units).to(arithmetic.element);
      return heads ? [value, heads.read(run.mul(units), units).to('u32')] : [value];
    },
  }),
);

export const SCAN_RESULTS = param.group({ target: RUN_TARGET, exclusive: param.fixed<boolean>() });

/** A table of stretches: a buffer of values, and with keys one of heads. */
const STRETCHES = param.seenAs(param.list(param.output()), (buffers) => ({
  load: (place: Value, like: Stretch): Stretch =>
    mapStretch(like, ({ element, lanes }, at) => buffers[at].as(element).load(place.mul(lanes), lanes)),
  store(place: Value, stretch: Stretch): void {
    for (const [at, part] of (stretch as readonly Value[]).entries()) {
      buffers[at].as(part.element).store(place.mul(part.lanes), part);
    }
  },
}));

/** A pass over chunks stores each piece's total, or else results, which start from the scanned totals if there are any. */
export const CHUNKED_PASS = {
  source: SCAN_SOURCE,
  chunks: param.group({
    rows: param.i32,
    columns: param.i32,
    chunkRows: param.i32,
    lineRuns: param.i32,
    byChunks: param.divisor,
  }),
  totals: param.optional(STRETCHES),
  carries: param.optional(param.input()),
  results: param.optional(SCAN_RESULTS),
};

function carryOf(
  { source, chunks, carries }: Seen<typeof CHUNKED_PASS>,
  piece: Value,
  chunk: Value,
): Value | undefined {
  if (!carries) return undefined;
  const { arithmetic, period } = source.scanner;
  const earlier = max(piece.sub(chunks.columns), 0);
  const carry = carries.as(arithmetic.element).load(earlier.mul(period), period);
  return select(chunk.gt(0), carry, source.scanner.nothing(period)[0]);
}

/** A piece's progress. The carry stays apart from the running total, whose small values it would otherwise swallow. */
export class Piece {
  private readonly scanner: Scanner;
  private readonly exclusive: boolean;
  private readonly running: Variable[];
  private readonly carry: Stretch | undefined;

  constructor(scanner: Scanner, exclusive: boolean, start: Stretch, carry?: Value) {
    this.scanner = scanner;
    this.exclusive = exclusive;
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
    return scanner.results(carry ? scanner.join(carry, before) : before, run, scanned, this.exclusive);
  }
}

/** The threads of a team share a piece, taking its rows in turn. */
export const scanOnGpu = defineKernel({
  name: 'scan',
  groupSize: SCAN_GROUP_SIZE,
  parameters: { ...CHUNKED_PASS, pieces: param.i32, byColumns: param.divisor },
  body({ pieces, byColumns, ...pass }, { teamSize, readAhead }: { teamSize: number; readAhead: number }) {
    const { source, chunks, totals, results } = pass;
    const { scanner, read } = source;
    const { columns, rows, chunkRows, lineRuns, byChunks } = chunks;
    const team = new Team(teamSize);
    // Spare threads and rows repeat the last ones, and store nothing, so that every thread reaches every exchange.
    const wanted = globalIndex().to('u32').shr(Math.log2(teamSize)).to('i32');
    const index = min(wanted, pieces.sub(1));
    const { quotient: chunkIndex, remainder: column } = byColumns.divide(index);
    const { quotient: outer, remainder: chunk } = byChunks.divide(chunkIndex);
    const piece = new Piece(
      scanner,
      !!results?.exclusive,
      scanner.nothing(scanner.period),
      carryOf(pass, index, chunk),
    );
    const [firstRun, firstRow] = [outer.mul(lineRuns).add(column), chunk.mul(chunkRows).add(team.member)];
    const runAt = (row: Value): Value => min(row, rows.sub(1)).mul(columns).add(firstRun);

    forStep(0, chunkRows, teamSize * readAhead, (done) => {
      const ahead = times(readAhead, (step) => firstRow.add(done).add(step * teamSize));
      const runs = ahead.map((row) => read(runAt(row)));
      for (const [step, row] of ahead.entries()) {
        const values = piece.advance(runs[step], teamSize > 1 ? team : undefined);
        if (results) when(wanted.lt(pieces).and(row.lt(rows)), () => results.target.store(runAt(row), values));
      }
    });
    if (totals) when(wanted.lt(pieces).and(team.member.eq(0)), () => totals.store(index, piece.total));
  },
});

/** An item is a strip of columns in one chunk. It goes down in bands of rows, so that memory is read nearly in order. */
export const scanOnCpu = defineItemKernel({
  name: 'scan',
  parameters: {
    ...CHUNKED_PASS,
    byStrips: param.divisor,
    stripColumns: param.i32,
    bandRows: param.i32,
    /** Where each worker keeps its columns' totals between bands. */
    saved: STRETCHES,
    workerPlaces: param.i32,
  },
  item(item, { byStrips, stripColumns, bandRows, saved, workerPlaces, ...pass }) {
    const { source, chunks, totals, results } = pass;
    const { scanner, lanes, read } = source;
    const { columns, rows, chunkRows, lineRuns, byChunks } = chunks;
    const { quotient: chunkIndex, remainder: strip } = byStrips.divide(item);
    const { quotient: outer, remainder: chunk } = byChunks.divide(chunkIndex);
    const [firstColumn, firstRow] = [strip.mul(stripColumns), chunk.mul(chunkRows)];
    const endRow = min(firstRow.add(chunkRows), rows);

    forStep(firstRow, endRow, bandRows, (band) => {
      forRange(firstColumn, min(firstColumn.add(stripColumns), columns), (column) => {
        const index = chunkIndex.mul(columns).add(column);
        const place = workerIndex().mul(workerPlaces).add(column.sub(firstColumn));
        const nothing = scanner.nothing(lanes);
        const start = mapStretch(saved.load(place, nothing), (part, at) =>
          select(band.eq(firstRow), nothing[at] as Value, part),
        );
        const piece = new Piece(scanner, !!results?.exclusive, start, carryOf(pass, index, chunk));
        const runAt = (row: Value): Value => outer.mul(lineRuns).add(row.mul(columns)).add(column);
        forStep(runAt(band), runAt(min(band.add(bandRows), endRow)), columns, (run) => {
          const values = piece.advance(read(run));
          results?.target.store(run, values);
        });
        totals?.store(index, scanner.totalOf(piece.total));
        saved.store(place, piece.total);
      });
    });
  },
});

/** For lines that fit in one run. */
export const scanShortLines = defineItemKernel({
  name: 'scanShort',
  parameters: { source: SCAN_SOURCE, results: SCAN_RESULTS },
  item(line, { source: { scanner, read }, results: { target, exclusive } }) {
    const run = read(line);
    target.store(line, scanner.results(undefined, run, scanner.withinRun(run), exclusive));
  },
});

// The kernels of a long pass. They see memory as rows of aligned runs, and a line's elements as a range of those rows,
// whose first and last may also hold other elements. A piece of work is one column of runs, in one chunk of rows.

import { consecutive, defineItemKernel, defineKernel, param, type Seen } from '../../engine/index.js';
import { times } from '../../image/integers.js';
import {
  bitsOf,
  breakIf,
  clamp,
  constant,
  globalIndex,
  integerOf,
  isNarrow,
  laneIndices,
  localIndex,
  loop,
  min,
  select,
  type Value,
  variable,
  when,
} from '../../kernel/index.js';
import { accumulatorFor } from './accumulators.js';
import { combineInGroup, GROUP_SIZE } from './group.js';
import { combinerOf, neutralRun, type Operator } from './operators.js';
import { RUN_SOURCE } from './run-source.js';
import { RUN_TARGET } from './run-target.js';

export interface LongPass {
  readonly operator: Operator;
  /** In one run. */
  readonly units: number;
  /** As in `Accumulation`. */
  readonly totals: number;
  readonly held: number;
  readonly readAhead: number;
}

/** The source, and how it is cut up. */
export const PIECES = param.group({
  source: RUN_SOURCE,
  lastRun: param.i32,
  /** As in `Lines`. `span` is `length · inner`. */
  stride: param.i32,
  span: param.i32,
  padding: param.optional(param.group({ pitch: param.divisor, used: param.i32 })),
  /** A row's length in elements, and in runs. */
  rowLength: param.divisor,
  columns: param.i32,
  chunkRows: param.i32,
  chunksPerLine: param.divisor,
});

type Pieces = Seen<typeof PIECES>;

/** Reads a run by its number, with row padding made harmless. No run lies in two of an image's rows. */
function readRun({ source, padding }: Pieces, run: Value, { operator, units }: LongPass): Value {
  const values = source.read(run.mul(units), units);
  if (!padding) return values;
  const { element, lanes } = values;
  const room = padding.used.sub(padding.pitch.divide(run.mul(lanes)).remainder);
  // Counting in lanes of the values' own width keeps narrow ones packed.
  const counter = isNarrow(element) ? integerOf(bitsOf(element), false) : 'i32';
  const isUsed = laneIndices(lanes, counter).lt(clamp(room, 0, lanes).fitTo(counter));
  return select(isUsed, values, neutralRun(operator, values));
}

/** A thread's part of a piece: every `members`-th row, starting at row `member`. Chunks are numbered through all lines. */
type Share = Readonly<Record<'chunkIndex' | 'column' | 'member' | 'members', Value>>;

function reduceShare(pieces: Pieces, { chunkIndex, column, member, members }: Share, pass: LongPass): Value {
  const { source, lastRun, stride, span, rowLength, columns, chunkRows, chunksPerLine } = pieces;
  const { operator, units, totals, held, readAhead } = pass;
  const lanes = units * source.unitLength;
  const read = (run: Value): Value => readRun(pieces, run, pass);
  const accumulator = accumulatorFor({ operator, element: source.element, lanes, totals, held });

  const { quotient: outer, remainder: chunk } = chunksPerLine.divide(chunkIndex);
  const start = outer.mul(stride);
  const [head, tail] = [start, start.add(span)].map((index) => rowLength.divide(index));
  const [hasHead, hasTail] = [head, tail].map(({ remainder }) => min(remainder, 1));
  // The whole rows come first, then the partial last row, and the partial first row in the place after that.
  const headPlace = tail.quotient.add(hasTail);
  const first = head.quotient.add(hasHead).add(chunk.mul(chunkRows));
  const end = min(first.add(chunkRows), headPlace.add(hasHead));
  const runAt = (row: Value): Value => row.mul(columns).add(column);

  const next = variable(first.add(member));
  const wholeEnd = min(end, tail.quotient).sub(members.mul(readAhead - 1));
  loop(() => {
    const row = next.get();
    breakIf(row.ge(wholeEnd));
    accumulator.add(times(readAhead, (step) => read(runAt(row).add(members.mul(columns).mul(step)))));
    next.set(row.add(members.mul(readAhead)));
  });
  loop(() => {
    const row = next.get();
    breakIf(row.ge(end));
    const run = runAt(select(row.eq(headPlace), head.quotient, row));
    const isInside = consecutive(run.mul(lanes).sub(start), lanes).to('u32').lt(span.to('u32'));
    const values = read(min(run, lastRun));
    accumulator.add([select(isInside, values, neutralRun(operator, values))]);
    next.set(row.add(members));
  });
  return accumulator.totals();
}

/** An item is a piece. */
export const reduceOnCpu = defineItemKernel({
  name: 'reduce',
  parameters: { pieces: PIECES, target: RUN_TARGET, piecesPerChunk: param.divisor },
  item(piece, { pieces, target, piecesPerChunk }, pass: LongPass) {
    const { quotient: chunkIndex, remainder: column } = piecesPerChunk.divide(piece);
    const whole = { chunkIndex, column, member: constant(0, 'i32'), members: constant(1, 'i32') };
    target.store(piece, reduceShare(pieces, whole, pass));
  },
});

const POWER_OF_TWO = param.givenAs(
  param.seenAs(param.i32, (bits) => ({ bits, value: constant(1, 'i32').shl(bits) })),
  Math.log2,
);

/** A tile of threads takes neighbouring columns of one chunk, and has several members for each. */
export const reduceOnGpu = defineKernel({
  name: 'reduce',
  parameters: {
    pieces: PIECES,
    target: RUN_TARGET,
    tileColumns: POWER_OF_TWO,
    members: POWER_OF_TWO,
    tilesPerChunk: param.divisor,
    chunkCount: param.i32,
  },
  groupSize: GROUP_SIZE,
  body({ pieces, target, tileColumns, members, tilesPerChunk, chunkCount }, pass: LongPass) {
    const member = localIndex().shr(tileColumns.bits).and(members.value.sub(1));
    const tileIndex = globalIndex().to('u32').shr(tileColumns.bits.add(members.bits)).to('i32');
    const { quotient: chunkIndex, remainder: tile } = tilesPerChunk.divide(tileIndex);
    const column = tile.mul(tileColumns.value).add(localIndex().and(tileColumns.value.sub(1)));
    const hasWork = chunkIndex.lt(chunkCount).and(column.lt(pieces.columns));

    // A thread without work starts past the end of the first chunk.
    const firstRow = select(hasWork, member, pieces.chunkRows);
    const share = { chunkIndex: select(hasWork, chunkIndex, 0), column, member: firstRow, members: members.value };
    const own = reduceShare(pieces, share, pass);
    const combine = combinerOf(pass.operator);
    const tileThreads = tileColumns.value.mul(members.value);
    const [totals] = combineInGroup([own], ([a], [b]) => [combine(a, b)], tileThreads, tileColumns.value);
    when(hasWork.and(member.eq(0)), () => target.store(chunkIndex.mul(pieces.columns).add(column), totals));
  },
});

// The kernels of a reduction. They see memory as rows of aligned runs, and a line's elements as a range of those rows,
// whose first and last may also hold other elements. A piece of work is one column of runs, in one chunk of rows.

import type { Kernel } from '../../engine/index.js';
import { consecutive, type ItemKernel } from '../../engine/index.js';
import { times } from '../../image/integers.js';
import {
  argument,
  bitsOf,
  breakIf,
  clamp,
  concat,
  constant,
  Divisor,
  type Element,
  globalIndex,
  integerArguments,
  integerOf,
  isNarrow,
  laneIndices,
  localIndex,
  loop,
  min,
  output,
  select,
  shuffle,
  type Value,
  variable,
  when,
} from '../../kernel/index.js';
import { accumulatorFor, combineRuns } from './accumulators.js';
import { combineInGroup, GROUP_SIZE } from './group.js';
import { combinerOf, emptyValueOf, type Operator } from './operators.js';
import { openRuns, type RunSource } from './runs.js';

interface Pass {
  readonly operator: Operator;
  readonly source: RunSource;
  /** In one run. */
  readonly cells: number;
  /** As in `Accumulation`. */
  readonly totals: number;
  readonly target: Element;
}

export interface LongPass extends Pass {
  readonly held: number;
  readonly readAhead: number;
  readonly hasPadding: boolean;
}

export interface ShortPass extends Pass {
  readonly length: number;
}

/** Reads a run by its number, with row padding made harmless. No run lies in two of an image's rows. */
function readerOf({ operator, source, cells, hasPadding }: LongPass): (run: Value) => Value {
  const read = openRuns(source, cells);
  return (run) => {
    const values = read(run.mul(cells));
    if (!hasPadding) return values;
    const { element, lanes } = values;
    const room = argument('used').sub(new Divisor('pitch').divide(run.mul(lanes)).remainder);
    // Counting in lanes of the values' own width keeps narrow ones packed.
    const counter = isNarrow(element) ? integerOf(bitsOf(element), false) : 'i32';
    const isUsed = laneIndices(lanes, counter).lt(clamp(room, 0, lanes).fitTo(counter));
    return select(isUsed, values, emptyValueOf(operator, element));
  };
}

/** The totals of every `members`-th row of a piece, starting at row `member`. */
function reducePiece(pass: LongPass, chunkIndex: Value, column: Value, member: Value, members: Value): Value {
  const { operator, source, cells, totals, held, readAhead } = pass;
  const { stride, span, columns, chunkRows, lastRun } = integerArguments(
    'stride',
    'span',
    'columns',
    'chunkRows',
    'lastRun',
  );
  const lanes = cells * source.cellLength;
  const read = readerOf(pass);
  const accumulator = accumulatorFor({ operator, element: source.element, lanes, totals, held });

  const { quotient: outer, remainder: chunk } = new Divisor('chunks').divide(chunkIndex);
  const start = outer.mul(stride);
  const [head, tail] = [start, start.add(span)].map((index) => new Divisor('rowLength').divide(index));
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
    accumulator.add([select(isInside, read(min(run, lastRun)), emptyValueOf(operator, source.element))]);
    next.set(row.add(members));
  });
  return accumulator.totals();
}

function storeTotals(piece: Value, totals: Value, target: Element): void {
  output('target', target).store(piece.mul(totals.lanes), totals.fitTo(target));
}

export const reduceOnCpu: ItemKernel<LongPass> = {
  name: 'reduce',
  item(piece, pass) {
    const { quotient: chunkIndex, remainder: column } = new Divisor('tiles').divide(piece);
    storeTotals(piece, reducePiece(pass, chunkIndex, column, constant(0, 'i32'), constant(1, 'i32')), pass.target);
  },
};

/** A tile of threads takes neighbouring columns, and has several members for each. Both counts are powers of two. */
export const reduceOnGpu: Kernel<LongPass> = {
  name: 'reduce',
  groupSize: GROUP_SIZE,
  body(pass) {
    const { columnBits, memberBits, columns } = integerArguments('columnBits', 'memberBits', 'columns');
    const [tileColumns, members] = [columnBits, memberBits].map((bits) => constant(1, 'i32').shl(bits));
    const member = localIndex().shr(columnBits).and(members.sub(1));
    const tile = new Divisor('tiles').divide(globalIndex().to('u32').shr(columnBits.add(memberBits)).to('i32'));
    const column = tile.remainder.mul(tileColumns).add(localIndex().and(tileColumns.sub(1)));
    const hasWork = tile.quotient.lt(argument('chunkCount')).and(column.lt(columns));

    // A thread without work starts past the end of its chunk.
    const firstRow = select(hasWork, member, argument('chunkRows'));
    const own = reducePiece(pass, select(hasWork, tile.quotient, 0), column, firstRow, members);
    const combine = combinerOf(pass.operator);
    const [totals] = combineInGroup([own], ([a], [b]) => [combine(a, b)], tileColumns.mul(members), tileColumns);
    when(hasWork.and(member.eq(0)), () => storeTotals(tile.quotient.mul(columns).add(column), totals, pass.target));
  },
};

/** For lines shorter than a few runs, such as channels: an item takes `cells` of them side by side in its lanes. */
export const reduceShortLines: ItemKernel<ShortPass> = {
  name: 'reduceShort',
  item(index, { operator, source, cells, totals, length, target }) {
    const read = openRuns(source, cells);
    const runs = (length * totals) / source.cellLength;
    const block = concat(times(runs, (run) => read(min(index.mul(runs).add(run), argument('lastRun')).mul(cells))));
    const laneAt = (step: number) => (lane: number) =>
      (Math.floor(lane / totals) * length + step) * totals + (lane % totals);
    const steps = times(length, (step) => shuffle([block], times(cells * totals, laneAt(step))));
    storeTotals(index, combineRuns(operator, steps), target);
  },
};

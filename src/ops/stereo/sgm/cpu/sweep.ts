// The paths that cross rows, through one band, downward or upward. Each worker takes a strip of columns. Diagonals
// enter a strip from its sides, so it starts wider by the band's height and narrows a column each row.

import { times } from '../../../../image/integers.js';
import {
  argument,
  constant,
  forRange,
  forStep,
  input,
  integerArguments,
  type Memory,
  max,
  min,
  output,
  type Value,
  when,
} from '../../../../kernel/index.js';
import { BACKWARD, DIRECTIONS, FORWARD_STEPS, transitionCost } from '../path-cost.js';
import { CHUNK, type CpuVariant, chunkStarts, leastLane, workerScratch } from './chunks.js';

/** A cell is one pixel's state: for each direction, its path costs, then a vector of their least. */
export function cellBytes({ depth, axes }: CpuVariant): number {
  return (axes - 1) * (depth + CHUNK);
}

/** Each row is written this many cells before the last, over cells just read and so still in the cache. */
const DRIFT = 2;

export function sweepScratchBytes(variant: CpuVariant, strip: number, rows: number): number {
  return (strip + (2 + DRIFT) * (rows + 1)) * cellBytes(variant);
}

function copyCells(from: Memory, fromStart: Value, to: Memory, toStart: Value, bytes: Value): void {
  forStep(0, bytes, CHUNK, (at) => to.store(toStart.add(at), from.load(fromStart.add(at), CHUNK)));
}

interface Pixel {
  /** Where its costs and sums start, where its penalties do, and where its cell in the previous row does. */
  readonly volume: Value;
  readonly penalties: Value;
  readonly cell: Value;
}

/** Writes the pixel's new cell, and the sum of its transition costs, which fits a byte. */
function advance(pixel: Pixel, scratch: Memory, small: Value, variant: CpuVariant & { sign: number }): void {
  const { depth, axes, sign } = variant;
  const cell = cellBytes(variant);
  const edge = (lane: number): Value =>
    constant(
      times(CHUNK, (at) => (at === lane ? 0xff : 0)),
      'u8',
    );
  const paths = FORWARD_STEPS.slice(1, axes).map((step, at) => {
    const own = pixel.cell.add(at * (depth + CHUNK));
    const from = own.sub(sign * step.x * cell);
    const large = input('penalties', 'u8').load(pixel.penalties.add(at + 1 + (sign < 0 ? BACKWARD : 0)));
    return { from, to: own.sub(DRIFT * cell), best: scratch.load(from.add(depth), CHUNK), large, least: [] as Value[] };
  });

  for (const first of chunkStarts(depth)) {
    const costs = input('costs', 'u8').load(pixel.volume.add(first), CHUNK);
    const transitions = paths.map((path) => {
      const at = (offset: number): Value => scratch.load(path.from.add(first + offset), CHUNK);
      const below = first === 0 ? at(-1).or(edge(0)) : at(-1);
      const above = first + CHUNK === depth ? at(1).or(edge(CHUNK - 1)) : at(1);
      const transition = transitionCost({ below, same: at(0), above }, path.best, { small, large: path.large });
      const totals = transition.add(costs);
      scratch.store(path.to.add(first), totals);
      path.least = [min(...path.least, totals)];
      return transition;
    });
    output('sums', 'u8').store(
      pixel.volume.add(first),
      transitions.reduce((sum, transition) => sum.add(transition)),
    );
  }
  for (const { to, least } of paths) scratch.store(to.add(depth), leastLane(least[0]));
}

export function sweepStrip(index: Value, variant: CpuVariant & { sign: 1 | -1 }): void {
  const { width, rowPixels, firstRow, rows, strip } = integerArguments(
    'width',
    'rowPixels',
    'firstRow',
    'rows',
    'strip',
  );
  const { scratch, start } = workerScratch();
  const cell = cellBytes(variant);
  const small = argument('smallPenalty', 'u8').splat(CHUNK);
  const left = index.mul(strip);
  const right = min(left.add(strip), width);
  const columnsWith = (rowsLeft: Value): [Value, Value] => {
    const halo = rowsLeft.mul(variant.axes > 2 ? 1 : 0);
    return [max(left.sub(halo), 0), min(right.add(halo), width)];
  };
  const [firstColumn, endColumn] = columnsWith(rows);
  const cellOf = (x: Value, rowsLeft: Value): Value =>
    start.add(x.sub(firstColumn).add(rowsLeft.mul(DRIFT)).add(1).mul(cell));

  // The first band has nothing to carry in: its first row's penalties of 0 ignore what the cells hold.
  when(argument('continues', 'bool'), () =>
    copyCells(
      input('before', 'u8'),
      firstColumn.mul(cell),
      scratch,
      cellOf(firstColumn, rows),
      endColumn.sub(firstColumn).mul(cell),
    ),
  );
  forRange(0, rows, (step) => {
    const rowsLeft = rows.sub(step);
    const row = variant.sign > 0 ? step : rowsLeft.sub(1);
    const penaltyRow = firstRow.add(row).mul(rowPixels);
    // Neighbouring strips write the same sums where they overlap.
    forRange(...columnsWith(rowsLeft.sub(1)), (x) => {
      const volume = row.mul(width).add(x).mul(variant.depth);
      advance(
        { volume, penalties: penaltyRow.add(x).mul(DIRECTIONS), cell: cellOf(x, rowsLeft) },
        scratch,
        small,
        variant,
      );
    });
  });
  copyCells(
    scratch,
    cellOf(left, constant(0, 'i32')),
    output('after', 'u8'),
    left.mul(cell),
    right.sub(left).mul(cell),
  );
}

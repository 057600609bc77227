// The paths that cross rows, through one band, downward or upward. Each worker takes a strip of columns. Diagonals
// enter a strip from its sides, so it starts wider by the band's height and narrows a column each row.

import { param, type Seen } from '../../../../engine/index.js';
import { times } from '../../../../image/integers.js';
import { addAll, constant, forRange, forStep, type Memory, max, min, type Value } from '../../../../kernel/index.js';
import { BACKWARD, DIRECTIONS, diagonalTransitionCost, FORWARD_STEPS, transitionCost } from '../path-cost.js';
import { SEARCH } from '../search.js';
import { CHUNK, type CpuVariant, chunkStarts, leastLane, SCRATCH } from './chunks.js';

export const SWEEPING = {
  search: SEARCH,
  penalties: param.inputImage,
  sweep: param.sometimes({
    firstRow: param.i32,
    rows: param.i32,
    costs: param.input('u8'),
    before: param.input('u8'),
    after: param.output('u8'),
    sums: param.output('u8'),
  }),
  stripWidth: param.i32,
  scratch: SCRATCH,
};

type Sweeping = Seen<typeof SWEEPING>;

interface SweepVariant extends CpuVariant {
  /** 1 downward, and -1 upward. */
  readonly sign: 1 | -1;
}

/** A pixel's state is, for each direction, its path costs and then a vector of their least. */
export function stateBytes({ depth, axes }: CpuVariant): number {
  return (axes - 1) * (depth + CHUNK);
}

/** Each row is written this many states before the last, over states just read and so still in the cache. */
const DRIFT = 2;

export function sweepScratchBytes(variant: CpuVariant, stripWidth: number, rows: number): number {
  return (stripWidth + (2 + DRIFT) * (rows + 1)) * stateBytes(variant);
}

function copyStates(from: Memory, fromStart: Value, to: Memory, toStart: Value, bytes: Value): void {
  forStep(0, bytes, CHUNK, (at) => to.store(toStart.add(at), from.load(fromStart.add(at), CHUNK)));
}

interface Pixel {
  /** Where its costs and sums start, where its penalties do, and where its state in the previous row does. */
  readonly volume: Value;
  readonly penalties: Value;
  readonly state: Value;
}

/** Writes the pixel's new state, and the sum of its transition costs, which fits a byte. */
function advance(pixel: Pixel, small: Value, parameters: Sweeping, variant: SweepVariant): void {
  const { sweep } = parameters;
  const [scratch, penalties] = [parameters.scratch.memory, parameters.penalties.elements.as('u8')];
  const { depth, axes, sign } = variant;
  const size = stateBytes(variant);
  const edge = (lane: number): Value =>
    constant(
      times(CHUNK, (at) => (at === lane ? 0xff : 0)),
      'u8',
    );
  const paths = FORWARD_STEPS.slice(1, axes).map((step, at) => {
    const own = pixel.state.add(at * (depth + CHUNK));
    const from = own.sub(sign * step.x * size);
    const large = penalties.load(pixel.penalties.add(at + 1 + (sign < 0 ? BACKWARD : 0)));
    const best = scratch.load(from.add(depth), CHUNK);
    return { isDiagonal: step.x !== 0, from, to: own.sub(DRIFT * size), best, large, least: [] as Value[] };
  });

  for (const first of chunkStarts(depth)) {
    const costs = sweep.costs.load(pixel.volume.add(first), CHUNK);
    const transitions = paths.map((path) => {
      const at = (offset: number): Value => scratch.load(path.from.add(first + offset), CHUNK);
      const below = (): Value => (first === 0 ? at(-1).or(edge(0)) : at(-1));
      const above = (): Value => (first + CHUNK === depth ? at(1).or(edge(CHUNK - 1)) : at(1));
      const transition = path.isDiagonal
        ? diagonalTransitionCost(at(0), path.best, path.large)
        : transitionCost({ below: below(), same: at(0), above: above() }, path.best, { small, large: path.large });
      const totals = transition.add(costs);
      scratch.store(path.to.add(first), totals);
      path.least = [min(...path.least, totals)];
      return transition;
    });
    sweep.sums.store(pixel.volume.add(first), addAll(transitions));
  }
  for (const { to, least } of paths) scratch.store(to.add(depth), leastLane(least[0]));
}

export function sweepStrip(strip: Value, parameters: Sweeping, variant: SweepVariant): void {
  const { search, sweep, stripWidth, scratch } = parameters;
  const { width, rowPixels } = parameters.penalties;
  const { firstRow, rows } = sweep;
  const size = stateBytes(variant);
  const small = search.smallPenalty.as('u8').splat(CHUNK);
  const left = strip.mul(stripWidth);
  const right = min(left.add(stripWidth), width);
  const columnsWith = (rowsLeft: Value): [Value, Value] => {
    const halo = rowsLeft.mul(variant.axes > 2 ? 1 : 0);
    return [max(left.sub(halo), 0), min(right.add(halo), width)];
  };
  const [firstColumn, endColumn] = columnsWith(rows);
  const stateOf = (x: Value, rowsLeft: Value): Value =>
    scratch.start.add(x.sub(firstColumn).add(rowsLeft.mul(DRIFT)).add(1).mul(size));

  const entering = endColumn.sub(firstColumn).mul(size);
  copyStates(sweep.before, firstColumn.mul(size), scratch.memory, stateOf(firstColumn, rows), entering);
  forRange(0, rows, (step) => {
    const rowsLeft = rows.sub(step);
    const row = variant.sign > 0 ? step : rowsLeft.sub(1);
    const penaltyRow = firstRow.add(row).mul(rowPixels);
    // Neighbouring strips write the same sums where they overlap.
    forRange(...columnsWith(rowsLeft.sub(1)), (x) => {
      const volume = row.mul(width).add(x).mul(variant.depth);
      const pixel = { volume, penalties: penaltyRow.add(x).mul(DIRECTIONS), state: stateOf(x, rowsLeft) };
      advance(pixel, small, parameters, variant);
    });
  });
  const leaving = right.sub(left).mul(size);
  copyStates(scratch.memory, stateOf(left, constant(0, 'i32')), sweep.after, left.mul(size), leaving);
}

// The stencil of every convolution: a weighted sum over a rectangle, which is one row or one column if it is separable.

import {
  type BorderRule,
  type Cell,
  type Deferred,
  defineStencil,
  fewestLanes,
  type Given,
  isEmulated,
  type Machine,
  param,
  readableAs,
  type StencilPlan,
  usualLanes,
  type Window,
} from '../../engine/index.js';
import { bytesOf, type DType, newArray } from '../../image/dtype.js';
import { chunksOf, times } from '../../image/integers.js';
import { constant, forStep, type Memory, type Value, variable } from '../../kernel/index.js';
import { packedSum } from './packed-sum.js';
import { rounded, type WeightedPass } from './weighted-pass.js';

/** Each pass's weights, row by row, and what lies outside the image. */
export interface Weights {
  readonly first: readonly number[];
  readonly second: readonly number[];
  readonly fill: number;
}

const WEIGHTS = { unrolled: param.list(param.number), table: param.optional(param.input()) };

/** Up to this many weights are unrolled, and are arguments. More are a table, which a loop walks. */
const MAX_UNROLLED = 25;

/** The weights in one turn of a GPU's loop, which share their loads. It keeps the loads of any cell aligned. */
const GPU_BLOCK = 8;

/** Two sums over up to this many weights fit the CPU's registers. */
const MAX_SHORT = 9;

/** GPUs multiply 32 bits at a time. */
function workType({ sum }: WeightedPass, { schedule }: Machine): DType {
  return schedule === 'gpu' && bytesOf(sum) < 4 ? 'i32' : sum;
}

function isUnrolled({ area, sum }: WeightedPass, machine: Machine): boolean {
  return area.width * area.height <= MAX_UNROLLED && !isEmulated(sum, machine);
}

function cellOf(source: DType, pass: WeightedPass, machine: Machine): Cell {
  const dtypes = [source, pass.result];
  if (isEmulated(pass.sum, machine)) return { lanes: fewestLanes(dtypes, machine), rows: 1 };
  const lanes = usualLanes(dtypes, machine);
  const { width, height } = pass.area;
  // The rows of a GPU's cell share most of their loads.
  if (machine.schedule === 'gpu')
    return height > 1 ? { lanes: Math.min(lanes, 4), rows: width > 1 ? 4 : 8 } : { lanes, rows: 1 };
  if (!isUnrolled(pass, machine)) return { lanes: Math.min(16, 4 * lanes), rows: 1 };
  return { lanes: width * height > MAX_SHORT ? lanes : 2 * lanes, rows: 4 };
}

/**
 * A CPU waits on each addition of a long sum, so it takes a rectangle's rows in pairs. That is slower for a line, and for
 * a source that needs no converting.
 */
function rowsAbreast(source: DType, { area: { width, height }, sum }: WeightedPass, { schedule }: Machine): number {
  const isLongRectangle = Math.min(width, height) > 1 && width * height > MAX_SHORT;
  return schedule === 'cpu' && isLongRectangle && source !== sum ? 2 : 1;
}

function unrolledSums(window: Window, rows: readonly number[], pass: WeightedPass, weights: readonly Value[]): Value[] {
  const { x, y, width, height } = pass.area;
  const count = width * height;
  const elementAt = (row: number, tap: number): Value =>
    window.at(x + (tap % width), y + row + Math.floor(tap / width));
  const tappedAt = (row: number, tap: number): Value =>
    pass.symmetric && 2 * tap + 1 < count
      ? elementAt(row, tap).add(elementAt(row, count - 1 - tap))
      : elementAt(row, tap);
  let sums = rows.map((row) => tappedAt(row, 0).mul(weights[0]));
  for (let tap = 1; tap < (pass.symmetric ? count / 2 : count); tap++)
    sums = sums.map((sum, at) => tappedAt(rows[at], tap).mulAdd(weights[tap], sum));
  return sums;
}

/** The last block is shorter, not padded with zeros, whose product with a NaN beyond the filter would spread it. */
function inBlocks(count: number, size: number, body: (first: Value, length: number) => void): void {
  const looped = count > size ? count - (count % size) : 0;
  if (looped > 0) forStep(0, looped, size, (first) => body(first, size));
  if (looped < count) body(constant(looped, 'i32'), count - looped);
}

function loopedSums(window: Window, cell: Cell, pass: WeightedPass, weights: Memory, block: number): Value[] {
  const { x, y, width, height } = pass.area;
  // A symmetric line is walked from both ends, and its middle tap starts the sum.
  const isPaired = pass.symmetric && (width === 1) !== (height === 1);
  const walked = (length: number): number => (isPaired && length > 1 ? length >> 1 : length);
  const startOf = (row: number): Value =>
    isPaired && (width * height) % 2 === 1
      ? window.at(x + (width >> 1), y + (height >> 1) + row).mul(weights.load((width * height) >> 1))
      : constant(0, weights.element).splat(cell.lanes);
  const sums = times(cell.rows, (row) => variable(startOf(row)));
  inBlocks(walked(height), width === 1 ? block : 1, (top, rows) =>
    inBlocks(walked(width), block, (left, columns) => {
      const [near, far] = [window.moved(left, top), window.moved(left.mul(-1), top.mul(-1))];
      for (let tap = 0; tap < rows * columns; tap++) {
        const [dx, dy] = [tap % columns, Math.floor(tap / columns)];
        const weight = weights.load(top.mul(width).add(left).add(tap));
        for (const [row, sum] of sums.entries()) {
          const element = near.at(x + dx, y + dy + row);
          const tapped = isPaired ? element.add(far.at(x + width - 1 - dx, y + height - 1 - dy + row)) : element;
          sum.update((total) => tapped.mulAdd(weight, total));
        }
      }
    }),
  );
  return sums.map((sum) => sum.get());
}

function weightsFor(
  plan: StencilPlan<Weights>,
  pass: WeightedPass,
  weights: Deferred<readonly number[]>,
): Given<typeof WEIGHTS> {
  const count = pass.area.width * pass.area.height;
  if (isUnrolled(pass, plan.traits)) return { unrolled: times(count, (tap) => weights.get(tap)) };
  const work = workType(pass, plan.traits);
  const contents = weights.map((list) => {
    const table = newArray(work, count);
    table.set(list);
    return table;
  });
  return { unrolled: [], table: plan.table(count * bytesOf(work), contents) };
}

function outsideSecond({ first, fill }: Weights): number {
  return first.reduce((total, weight) => total + weight * fill, 0);
}

export const weightedSum = defineStencil({
  name: 'weightedSum',
  parameters: WEIGHTS,
  plan: (plan: StencilPlan<Weights>, { passes, rule }: { passes: readonly WeightedPass[]; rule: BorderRule }) => ({
    rule,
    passes: passes.map((pass, at) => ({
      pass,
      fill: at === 0 ? plan.numbers.get('fill') : plan.numbers.map(outsideSecond),
      arguments: weightsFor(plan, pass, plan.numbers.get(at === 0 ? 'first' : 'second')),
    })),
  }),
  build(source, pass, machine, parameters) {
    const work = workType(pass, machine);
    const allWeights = (): Value[] => parameters().unrolled.map((weight) => weight.as(work));
    const packed = isUnrolled(pass, machine) && packedSum(source, pass, machine, allWeights);
    if (packed) return packed;
    const plane = readableAs(source, work, machine);
    const block = machine.schedule === 'gpu' && !isEmulated(work, machine) ? GPU_BLOCK : 1;
    const cell = cellOf(plane.dtype, pass, machine);
    return {
      ...cell,
      dtype: pass.result,
      reads: [{ plane, area: pass.area, as: work }],
      *compute([window]) {
        const { table } = parameters();
        if (table) return yield* loopedSums(window, cell, pass, table.as(work), block);
        const rows = times(cell.rows, (row) => row);
        for (const abreast of chunksOf(rows, rowsAbreast(source.dtype, pass, machine)))
          yield* unrolledSums(window, abreast, pass, allWeights());
      },
      finish: (total) => rounded(total, pass),
    };
  },
});

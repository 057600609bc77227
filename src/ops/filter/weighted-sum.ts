// The stencil of every convolution: a weighted sum over a rectangle, which is one row or one column if it is separable.

import type { LaunchArguments, Routine, RoutinePlan } from '../../engine/index.js';
import { bytesOf, type DType, isFloat, newArray } from '../../image/dtype.js';
import { clampNumber, times } from '../../image/integers.js';
import { argument, constant, forStep, input, type Value, variable } from '../../kernel/index.js';
import type { BorderRule } from '../border.js';
import {
  type Area,
  type Cell,
  fewestLanes,
  isEmulated,
  type Machine,
  type Stencil,
  usualLanes,
} from './stencil/plane.js';
import { runStencil } from './stencil/run.js';
import type { Window } from './stencil/window.js';

export interface WeightedPass {
  /** Of the weights, among a launch's arguments. */
  readonly name: string;
  readonly area: Area;
  /** What the sum is computed in, and what it is rounded to. */
  readonly sum: DType;
  readonly result: DType;
  /** The weights read the same backwards, so opposite elements can be added first. */
  readonly symmetric: boolean;
  /** The bits after the point of a fixed-point sum, which are rounded off half up. */
  readonly fractionBits?: number;
}

export interface Correlation {
  readonly passes: readonly WeightedPass[];
  /** For each pass, row by row. */
  readonly weights: readonly (readonly number[])[];
  readonly rule: BorderRule;
  readonly fill: number;
}

/** Up to this many weights are unrolled, and are arguments. More are a table, which a loop takes a block at a time. */
const MAX_UNROLLED = 25;
const BLOCK = 8;

/** The sums that a CPU holds at once, which leaves it registers for weights and loads. */
const CPU_SUM_BYTES = 64;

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
  if (machine.schedule === 'cpu') return { lanes, rows: clampNumber(CPU_SUM_BYTES / lanes / bytesOf(pass.sum), 1, 4) };
  // The rows of a cell share most of their loads.
  return pass.area.height > 1 ? { lanes: Math.min(lanes, 4), rows: 4 } : { lanes, rows: 1 };
}

function unrolledSum(window: Window, row: number, pass: WeightedPass, work: DType): Value {
  const { x, y, width, height } = pass.area;
  const count = width * height;
  const elementAt = (tap: number): Value => window.at(x + (tap % width), y + row + Math.floor(tap / width));
  const weightAt = (tap: number): Value => argument(`${pass.name}#${tap}`, work);
  const termAt = (tap: number): Value =>
    pass.symmetric && 2 * tap + 1 < count ? elementAt(tap).add(elementAt(count - 1 - tap)) : elementAt(tap);
  let sum = termAt(0).mul(weightAt(0));
  for (let tap = 1; tap < (pass.symmetric ? count / 2 : count); tap++) sum = termAt(tap).mulAdd(weightAt(tap), sum);
  return sum;
}

/** The last block is shorter, not padded with zeros, whose product with a NaN beyond the filter would spread it. */
function inBlocks(count: number, size: number, body: (first: Value, length: number) => void): void {
  const looped = count > size ? count - (count % size) : 0;
  if (looped > 0) forStep(0, looped, size, (first) => body(first, size));
  if (looped < count) body(constant(looped, 'i32'), count - looped);
}

function loopedSums(window: Window, cell: Cell, { name, area }: WeightedPass, work: DType, block: number): Value[] {
  const sums = times(cell.rows, () => variable(constant(0, work).splat(cell.lanes)));
  inBlocks(area.height, area.width === 1 ? block : 1, (top, height) =>
    inBlocks(area.width, block, (left, width) => {
      const moved = window.moved(left, top);
      for (let tap = 0; tap < width * height; tap++) {
        const weight = input(name, work).load(top.mul(area.width).add(left).add(tap));
        const [dx, dy] = [area.x + (tap % width), area.y + Math.floor(tap / width)];
        for (const [row, sum] of sums.entries()) sum.update((total) => moved.at(dx, dy + row).mulAdd(weight, total));
      }
    }),
  );
  return sums.map((sum) => sum.get());
}

function rounded(total: Value, { sum, result, fractionBits }: WeightedPass): Value {
  if (fractionBits) {
    const raised = total.add(2 ** (fractionBits - 1));
    return raised.shr(fractionBits).fitTo(result);
  }
  return !isFloat(sum) && sum === result ? total.fitTo(result) : total.saturateTo(result);
}

const weightedSum: Stencil<WeightedPass> = {
  name: 'weightedSum',
  build(source, pass, machine) {
    const work = workType(pass, machine);
    const cell = cellOf(source.dtype, pass, machine);
    const sumsIn = (window: Window): Value[] =>
      isUnrolled(pass, machine)
        ? times(cell.rows, (row) => unrolledSum(window, row, pass, work))
        : loopedSums(window, cell, pass, work, isEmulated(work, machine) ? 1 : BLOCK);
    return {
      ...cell,
      dtype: pass.result,
      reads: [{ plane: source, area: pass.area, as: work }],
      compute: ([window]) => sumsIn(window).map((total) => rounded(total, pass)),
    };
  },
};

function weightsArgument(plan: RoutinePlan, pass: WeightedPass, weights: readonly number[]): LaunchArguments[string] {
  if (isUnrolled(pass, plan.traits)) return weights;
  const table = newArray(workType(pass, plan.traits), weights.length);
  table.set(weights);
  return plan.constant(table);
}

export const correlation: Routine<Correlation> = {
  name: 'convolve',
  plan(plan, { passes, weights, rule, fill }) {
    const named = passes.map((pass, at) => [pass.name, weightsArgument(plan, pass, weights[at])]);
    const fills = [fill, weights[0].reduce((total, weight) => total + weight * fill, 0)];
    runStencil(plan, { stencil: weightedSum, passes, rule, fills, arguments: Object.fromEntries(named) });
  },
};

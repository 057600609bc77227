// The first choice of a long pass: how long its runs are, and how many of them make a row.
//
// A thread goes down one column of runs, and combines them lane by lane. So a row holds whole steps of the lines, and each
// lane stays in one line all the way down. Summing the columns of a grey image 24 wide, in runs of 16:
//
//   row 0   | y = 0, x 0…15 | y = 0, x 16…23; y = 1, x 0…7 | y = 1, x 8…23 |
//   row 1   | y = 2, x 0…15 | y = 2, x 16…23; y = 3, x 0…7 | y = 3, x 8…23 |
//
// That leaves two totals of each line, which the next pass combines.

import { ceilDivide, leastCommonMultiple } from '../../image/integers.js';
import { bitsOf } from '../../kernel/index.js';
import { totalTypeOf } from './accumulators.js';
import { MAX_SHARED_BYTES } from './group.js';
import { hasEmulatedTotals, type PassJob, preferredUnits } from './pass.js';

export interface Rows {
  /** A run's length, in units and in elements. */
  readonly units: number;
  readonly lanes: number;
  /** How many totals a column of runs comes to. */
  readonly totals: number;
  /** Runs in a row. */
  readonly columns: number;
  /** The most rows that a line reaches into. */
  readonly count: number;
}

/** Going down a column, the CPU takes as much of a cache line as its registers hold. */
const CPU_COLUMN_UNITS = 16;

/** A row of several steps leaves a total for each, so a line must fill this many rows for the pass to shorten it well. */
const MIN_ROWS_PER_LINE = 8;

export function chooseRows(job: PassJob): Rows {
  const { source, lines } = job;
  const preferred = hasEmulatedTotals(job) ? 1 : preferredUnits(job);
  // Where a unit holds whole steps, a run lies along the lines, and its lanes fold into a total for each. Else it lies across.
  const liesAlong = lines.inner === 1 || lines.inner === source.unitLength;
  const units = liesAlong ? preferred : unitsAcross(job, preferred);
  const lanes = units * source.unitLength;
  const rowLength = leastCommonMultiple(lines.inner, lanes);
  const startsMidRow = lines.outer > 1 && lines.stride % rowLength !== 0;
  const count = ceilDivide(lines.length * lines.inner, rowLength) + (startsMidRow ? 1 : 0);
  return { units, lanes, totals: liesAlong ? lines.inner : lanes, columns: rowLength / lanes, count };
}

/** The longest run across the lines that is practical, where every lane is a total of its own. */
function unitsAcross({ operator, source, lines, traits }: PassJob, preferred: number): number {
  const totalBytes = bitsOf(totalTypeOf(operator, source.element)) / 8;
  const isPractical = (units: number): boolean => {
    const lanes = units * source.unitLength;
    const stepsInRow = leastCommonMultiple(lines.inner, lanes) / lines.inner;
    const shortensLines = stepsInRow === 1 || stepsInRow * MIN_ROWS_PER_LINE <= lines.length;
    return lanes * totalBytes <= MAX_SHARED_BYTES && shortensLines;
  };
  let units = traits.schedule === 'gpu' ? preferred : CPU_COLUMN_UNITS;
  while (!isPractical(units)) units /= 2;
  return units;
}

// The sums over each channel of the template: first of each row, then of the rows.

import type { ItemKernel, PlanBuffer } from '../../engine/index.js';
import type { DType } from '../../image/dtype.js';
import {
  argument,
  constant,
  divisorArgument,
  foldLanes,
  forStep,
  input,
  max,
  output,
  select,
  type Value,
  variable,
} from '../../kernel/index.js';
import { bytesOfSum, type Match, type SumType, sizesOf, type TemplatePlanes, unravel } from './job.js';

export interface TemplateSums {
  readonly count: Value;
  readonly sum: Value;
  readonly energy: Value;
  /** In f64 only, where the sums are rounded, and so cannot tell. */
  readonly isFlat: Value;
}

/** A record holds the count, the sum and the energy; in f64 also the largest element, and that of the negated ones. */
const RECORD = 8;

function emptyRecord(type: SumType): Value[] {
  const extremes = type === 'f64' ? [-Number.MAX_VALUE, -Number.MAX_VALUE] : [];
  return [0, 0, 0, ...extremes].map((number) => constant(number, type));
}

function loadRecord(name: string, type: SumType, index: Value): Value[] {
  return emptyRecord(type).map((_, field) => input(name, type).load(index.mul(RECORD).add(field)));
}

/** Combines the records at every `lanes`-th place below `count`, and then their lanes. */
function storeTotal(type: SumType, index: Value, count: Value, lanes: number, recordAt: (at: Value) => Value[]): void {
  const combiner = (field: number) => (a: Value, b: Value) => (field < 3 ? a.add(b) : max(a, b));
  const totals = emptyRecord(type).map((empty) => variable(empty.splat(lanes)));
  forStep(0, count, lanes, (at) => {
    for (const [field, value] of recordAt(at).entries()) totals[field].update((total) => combiner(field)(total, value));
  });
  for (const [field, total] of totals.entries()) {
    output('totals', type).store(index.mul(RECORD).add(field), foldLanes(total.get(), combiner(field)));
  }
}

const sumRows: ItemKernel<{ dtype: DType; type: SumType }> = {
  name: 'matchTemplateRows',
  item(index, { dtype, type }) {
    const [row, channel] = unravel(index, 'byHeight');
    const lanes = type === 'f64' ? 1 : 4;
    const start = channel
      .mul(argument('planeLength'))
      .add(row.mul(argument('pitch')))
      .assumeMultipleOf(4);
    storeTotal(type, index, argument('templateWidth'), lanes, (x) => {
      const value = input('values', dtype).load(start.add(x), lanes).to(type);
      const isSelected = input('mask', 'u8').load(start.add(x), lanes).ne(0);
      const record = [constant(1, type), value, value.mul(value)];
      if (type === 'f64') record.push(value, value.neg());
      return emptyRecord(type).map((empty, field) => select(isSelected, record[field], empty));
    });
  },
};

const sumChannels: ItemKernel<SumType> = {
  name: 'matchTemplateSums',
  item(channel, type) {
    const height = argument('templateHeight');
    storeTotal(type, channel, height, 1, (row) => loadRecord('rows', type, channel.mul(height).add(row)));
  },
};

export function sumTemplate(match: Match, planes: TemplatePlanes, type: SumType): PlanBuffer {
  const { plan, template } = match;
  const { dtype, channels, width, height } = template;
  const [rows, totals] = [height, 1].map((count) => plan.temporary(channels * count * RECORD * bytesOfSum(type)));
  const rowArguments = { ...sizesOf(match), ...planes, totals: rows, byHeight: divisorArgument(height) };
  plan.forEach(sumRows, { dtype, type }, channels * height, rowArguments, 8 * width);
  plan.forEach(sumChannels, type, channels, { ...sizesOf(match), rows, totals }, 8 * height);
  return totals;
}

/** In a kernel that is given the result of `sumTemplate` as `templateSums`. */
export function loadTemplateSums(type: SumType, channel: Value): TemplateSums {
  const [count, sum, energy, highest, negatedLowest] = loadRecord('templateSums', type, channel);
  return { count, sum, energy, isFlat: highest ? highest.le(negatedLowest.neg()) : constant(0, 'bool') };
}

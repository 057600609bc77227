// The sums over each channel of the template: first of each row, then of the rows.

import { defineItemKernel, type Parameter, type PlanBuffer, param, type Untyped } from '../../engine/index.js';
import {
  constant,
  type Element,
  foldLanes,
  forStep,
  type Memory,
  max,
  select,
  type Value,
  variable,
} from '../../kernel/index.js';
import { bytesOfSum, type Match, type SumType } from './job.js';
import { TEMPLATE, type TemplatePlanes } from './planes.js';

export interface TemplateSums {
  readonly count: Value;
  readonly sum: Value;
  readonly energy: Value;
  /** In f64 only, where the sums are rounded, and so cannot tell. */
  readonly isFlat: Value;
}

/** A record holds the count, the sum and the energy; in f64 also the largest element, and that of the negated ones. */
const RECORD = 8;

export interface Records {
  readonly buffer: PlanBuffer;
  readonly type: SumType;
}

function records(memory: Parameter<PlanBuffer, Untyped<Memory>>): Parameter<Records, Memory> {
  const fields = param.group({ buffer: memory, type: param.fixed<SumType>() });
  return param.seenAs(fields, ({ buffer, type }) => buffer.as(type));
}

const INPUT_RECORDS = records(param.input());
const OUTPUT_RECORDS = records(param.output());

function emptyRecord(type: Element): Value[] {
  const extremes = type === 'f64' ? [-Number.MAX_VALUE, -Number.MAX_VALUE] : [];
  return [0, 0, 0, ...extremes].map((number) => constant(number, type));
}

function loadRecord(source: Memory, index: Value): Value[] {
  return emptyRecord(source.element).map((_, field) => source.load(index.mul(RECORD).add(field)));
}

/** Combines the records at every `lanes`-th place below `count`, and then their lanes. */
function storeTotal(target: Memory, index: Value, count: Value, lanes: number, recordAt: (at: Value) => Value[]): void {
  const combiner = (field: number) => (a: Value, b: Value) => (field < 3 ? a.add(b) : max(a, b));
  const totals = emptyRecord(target.element).map((empty) => variable(empty.splat(lanes)));
  forStep(0, count, lanes, (at) => {
    for (const [field, value] of recordAt(at).entries()) totals[field].update((total) => combiner(field)(total, value));
  });
  for (const [field, total] of totals.entries()) {
    target.store(index.mul(RECORD).add(field), foldLanes(total.get(), combiner(field)));
  }
}

const sumRows = defineItemKernel({
  name: 'matchTemplateRows',
  parameters: { template: TEMPLATE, byHeight: param.divisor, rows: OUTPUT_RECORDS },
  item(index, { template: { values, mask, width }, byHeight, rows }) {
    const { quotient: channel, remainder: row } = byHeight.divide(index);
    const type = rows.element;
    const lanes = type === 'f64' ? 1 : 4;
    const start = values.startOf(channel).add(row.mul(values.pitch));
    storeTotal(rows, index, width, lanes, (x) => {
      const value = values.elements.load(start.add(x), lanes).to(type);
      const isSelected = mask.elements.load(start.add(x), lanes).ne(0);
      const record = [constant(1, type), value, value.mul(value)];
      if (type === 'f64') record.push(value, value.neg());
      return emptyRecord(type).map((empty, field) => select(isSelected, record[field], empty));
    });
  },
});

const sumChannels = defineItemKernel({
  name: 'matchTemplateSums',
  parameters: { rows: INPUT_RECORDS, height: param.i32, totals: OUTPUT_RECORDS },
  item(channel, { rows, height, totals }) {
    storeTotal(totals, channel, height, 1, (row) => loadRecord(rows, channel.mul(height).add(row)));
  },
});

export function sumTemplate({ plan, image: { channels } }: Match, template: TemplatePlanes, type: SumType): Records {
  const { width, height } = template;
  const [rows, totals] = [height, 1].map((count) => ({
    buffer: plan.temporary(channels * count * RECORD * bytesOfSum(type)),
    type,
  }));
  plan.forEach(sumRows, undefined, channels * height, { template, byHeight: height, rows }, 8 * width);
  plan.forEach(sumChannels, undefined, channels, { rows, height, totals }, 8 * height);
  return totals;
}

/** Takes the result of `sumTemplate`, and is seen as the way to a channel's sums. */
export const TEMPLATE_SUMS = param.seenAs(INPUT_RECORDS, (totals) => (channel: Value): TemplateSums => {
  const [count, sum, energy, highest, negatedLowest] = loadRecord(totals, channel);
  return { count, sum, energy, isFlat: highest ? highest.le(negatedLowest.neg()) : constant(0, 'bool') };
});

// Measures a mask's blobs on the device: how many there are, and a record of each one that there is room for.

import { defineItemKernel, param, type Routine, routineImages, type Seen } from '../../engine/index.js';
import type { Image } from '../../image/image.js';
import { ceilDivide } from '../../image/integers.js';
import { constant, forRange, lanesOf, type Memory, min, type Value, variable, when } from '../../kernel/index.js';
import { FOREST } from './forest.js';
import type { Connectivity } from './links.js';
import { numberOf, planBlobs } from './numbering.js';
import { regionOf } from './regions.js';
import { highestBit, lowestBit, SPAN } from './spans.js';

export interface BlobRule {
  readonly connectivity: Connectivity;
  /** Smaller regions are not blobs. */
  readonly minArea: number;
}

/** A connected set of pixels. */
export interface FoundBlob {
  /** The smallest box that holds it. */
  x: number;
  y: number;
  width: number;
  height: number;
  /** How many pixels it has. */
  area: number;
  /** The mean of its pixels' coordinates. */
  centroid: { x: number; y: number };
}

/** The box is left, top, right and bottom, the first two inverted so that each is a maximum. Sums take two words. */
const FIELDS = { box: 0, area: 4, sumX: 5, sumY: 7 };
const RECORD_WORDS = 9;

/** An item is a column of this many spans. It adds to the table only when the blob changes, as threads contend there. */
const COLUMN_ROWS = { gpu: 8, cpu: 64 };

const RECORDS = param.group({ table: param.output('u32'), capacity: param.u32 });

function wideAt(table: Uint32Array, index: number): number {
  return table[index] + table[index + 1] * 2 ** 32;
}

function blobAt(table: Uint32Array, record: number): FoundBlob {
  const box = record + FIELDS.box;
  const x = ~table[box];
  const y = ~table[box + 1];
  const area = table[record + FIELDS.area];
  const centroid = { x: wideAt(table, record + FIELDS.sumX) / area, y: wideAt(table, record + FIELDS.sumY) / area };
  return { x, y, width: table[box + 2] - x + 1, height: table[box + 3] - y + 1, area, centroid };
}

/** With thousands of blobs, this is much of a call's time on a GPU. A closure for each would double it. */
export function blobsIn(table: Uint32Array, count: number): FoundBlob[] {
  const blobs: FoundBlob[] = [];
  for (let index = 0; index < count; index++) blobs.push(blobAt(table, index * RECORD_WORDS));
  return blobs;
}

function addWide(table: Memory, index: Value, amount: Value): void {
  const [low, high] = lanesOf(amount.bitcast('u32'));
  const carried = high.add(table.atomicAdd(index, low).gt(low.not()).to('u32'));
  when(carried.ne(0), () => table.atomicAdd(index.add(1), carried));
}

/** What a column of spans has of one blob, in coordinates from the column's corner. */
class Tally {
  private readonly records: Seen<typeof RECORDS>;
  private readonly corner: { x: Value; y: Value };
  private readonly number = variable(constant(0, 'u32'));
  private readonly columns = variable(constant(0, 'u32'));
  private readonly top = variable(constant(0, 'i32'));
  private readonly bottom = variable(constant(0, 'i32'));
  private readonly area = variable(constant(0, 'i32'));
  private readonly sumX = variable(constant(0, 'i32'));
  private readonly sumY = variable(constant(0, 'i32'));

  constructor(records: Seen<typeof RECORDS>, corner: { x: Value; y: Value }) {
    this.records = records;
    this.corner = corner;
  }

  addRun(number: Value, y: Value, pixels: Value): void {
    when(number.ne(this.number.get()), () => {
      this.flush();
      this.number.set(number);
      this.top.set(y);
      for (const total of [this.columns, this.area, this.sumX, this.sumY]) total.set(0);
    });
    const length = pixels.popcount().to('i32');
    const firstPlusLast = highestBit(pixels).mul(2).sub(length).add(1);
    this.columns.update((bits) => bits.or(pixels));
    this.bottom.set(y);
    this.area.update((sum) => sum.add(length));
    this.sumX.update((sum) => sum.add(firstPlusLast.mul(length).shr(1)));
    this.sumY.update((sum) => sum.add(y.mul(length)));
  }

  flush(): void {
    const { table, capacity } = this.records;
    const index = this.number.get().sub(1);
    when(index.lt(capacity), () => {
      const record = index.to('i32').mul(RECORD_WORDS);
      const [{ x, y }, columns, area] = [this.corner, this.columns.get(), this.area.get()];
      const left = x.add(lowestBit(columns));
      const box = [left.not(), y.add(this.top.get()).not(), x.add(highestBit(columns)), y.add(this.bottom.get())];
      for (const [side, known] of lanesOf(table.load(record.add(FIELDS.box), box.length)).entries()) {
        const bound = box[side].to('u32');
        when(bound.gt(known), () => table.atomicMax(record.add(FIELDS.box + side), bound));
      }
      table.atomicAdd(record.add(FIELDS.area), area.to('u32'));
      const total = (start: Value, sum: Value): Value => start.to('i64').mul(area.to('i64')).add(sum.to('i64'));
      addWide(table, record.add(FIELDS.sumX), total(x, this.sumX.get()));
      addWide(table, record.add(FIELDS.sumY), total(y, this.sumY.get()));
    });
  }
}

const measureBlobs = defineItemKernel({
  name: 'measureBlobs',
  parameters: {
    forest: FOREST,
    totals: param.input('u32'),
    byRow: param.divisor,
    rows: param.i32,
    columnRows: param.i32,
    records: RECORDS,
    count: param.output('u32'),
  },
  item(item, { forest, totals, byRow, rows, columnRows, records, count }) {
    when(item.eq(0), () => count.store(0, totals.load(rows.mul(byRow.value).sub(1))));
    const { quotient: band, remainder: column } = byRow.divide(item);
    const top = band.mul(columnRows);
    const tally = new Tally(records, { x: column.mul(SPAN), y: top });
    forRange(0, min(columnRows, rows.sub(top)), (y) => {
      forest.runs(top.add(y).mul(byRow.value).add(column)).each((node, pixels) => {
        const number = numberOf(forest, regionOf(forest, node));
        when(number.ne(0), () => tally.addRun(number, y, pixels));
      });
    });
    tally.flush();
  },
});

const measuring: Routine<Connectivity, { minArea: number }> = {
  name: 'findBlobs',
  plan(plan, connectivity) {
    const { forest, totals, spansPerRow } = planBlobs(plan, connectivity, plan.numbers.get('minArea'));
    const records = { table: plan.outputAsStored(0).buffer, capacity: plan.shape.height };
    const [rows, columnRows] = [plan.inputShapes[0].height, COLUMN_ROWS[plan.traits.schedule]];
    const args = {
      forest,
      totals,
      byRow: spansPerRow,
      rows,
      columnRows,
      records,
      count: plan.outputAsStored(1).buffer,
    };
    plan.fill(records.table, 0);
    plan.forEach(measureBlobs, undefined, spansPerRow * ceilDivide(rows, columnRows), args, 30 * columnRows);
  },
};

/** For one u8 mask: a table with a row for each of the first `capacity` blobs, and the count of them all. */
export function measureMask(
  mask: Image,
  { connectivity, minArea }: BlobRule,
  capacity: number,
): [table: Image<'u32'>, count: Image<'u32'>] {
  const word = { dtype: 'u32', width: 1, height: 1, channels: 1, batch: 1 } as const;
  const shapes = [{ ...word, width: RECORD_WORDS, height: capacity }, word] as const;
  return routineImages(measuring, { shapes, inputs: [mask], settings: connectivity, numbers: { minArea } });
}

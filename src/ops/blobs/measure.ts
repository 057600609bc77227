// A table of blobs, filled on the device: the count, then a record of words for each blob that there is room for.

import { type ItemKernel, type Routine, routineImage } from '../../engine/index.js';
import type { Image } from '../../image/image.js';
import { ceilDivide, times } from '../../image/integers.js';
import {
  argument,
  constant,
  Divisor,
  divisorArgument,
  forRange,
  lanesOf,
  min,
  output,
  type Value,
  variable,
  when,
} from '../../kernel/index.js';
import { CELL, highestBit, lowestBit } from './cells.js';
import { imageForest } from './forest.js';
import { type BlobRule, blobCount, numberOf, planBlobs } from './numbering.js';
import { regionOf } from './regions.js';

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

/** An item is a column of this many cells. It adds to the table only when the blob changes, as threads contend there. */
const COLUMN_ROWS = { gpu: 8, cpu: 64 };

export function tableWords(blobs: number): number {
  return 1 + RECORD_WORDS * blobs;
}

export function blobsIn(table: Uint32Array): FoundBlob[] {
  return times(table[0], (index) => {
    const record = tableWords(index);
    const box = record + FIELDS.box;
    const [x, y, area] = [~table[box], ~table[box + 1], table[record + FIELDS.area]];
    const mean = (field: number): number => (table[record + field] + table[record + field + 1] * 2 ** 32) / area;
    const centroid = { x: mean(FIELDS.sumX), y: mean(FIELDS.sumY) };
    return { x, y, width: table[box + 2] - x + 1, height: table[box + 3] - y + 1, area, centroid };
  });
}

function addWide(index: Value, amount: Value): void {
  const table = output('table', 'u32');
  const [low, high] = lanesOf(amount.bitcast('u32'));
  const carried = high.add(table.atomicAdd(index, low).gt(low.not()).to('u32'));
  when(carried.ne(0), () => table.atomicAdd(index.add(1), carried));
}

/** What a column of cells has of one blob, in coordinates from the column's corner. */
class Tally {
  private readonly corner: { x: Value; y: Value };
  private readonly number = variable(constant(0, 'u32'));
  private readonly columns = variable(constant(0, 'u32'));
  private readonly top = variable(constant(0, 'i32'));
  private readonly bottom = variable(constant(0, 'i32'));
  private readonly area = variable(constant(0, 'i32'));
  private readonly sumX = variable(constant(0, 'i32'));
  private readonly sumY = variable(constant(0, 'i32'));

  constructor(corner: { x: Value; y: Value }) {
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
    const index = this.number.get().sub(1);
    when(index.lt(argument('capacity', 'u32')), () => {
      const table = output('table', 'u32');
      const record = index.to('i32').mul(RECORD_WORDS).add(tableWords(0));
      const [{ x, y }, columns, area] = [this.corner, this.columns.get(), this.area.get()];
      const left = x.add(lowestBit(columns));
      const box = [left.not(), y.add(this.top.get()).not(), x.add(highestBit(columns)), y.add(this.bottom.get())];
      for (const [side, known] of lanesOf(table.load(record.add(FIELDS.box), box.length)).entries()) {
        const bound = box[side].to('u32');
        when(bound.gt(known), () => table.atomicMax(record.add(FIELDS.box + side), bound));
      }
      table.atomicAdd(record.add(FIELDS.area), area.to('u32'));
      const total = (start: Value, sum: Value): Value => start.to('i64').mul(area.to('i64')).add(sum.to('i64'));
      addWide(record.add(FIELDS.sumX), total(x, this.sumX.get()));
      addWide(record.add(FIELDS.sumY), total(y, this.sumY.get()));
    });
  }
}

const measureBlobs: ItemKernel = {
  name: 'measureBlobs',
  item(item) {
    when(item.eq(0), () => output('table', 'u32').store(0, blobCount()));
    const forest = imageForest([]);
    const byRow = new Divisor('byRow');
    const { quotient: band, remainder: column } = byRow.divide(item);
    const top = band.mul(argument('columnRows'));
    const tally = new Tally({ x: column.mul(CELL), y: top });
    forRange(0, min(argument('columnRows'), argument('rows').sub(top)), (y) => {
      forest.runs(top.add(y).mul(byRow.value).add(column)).each((node, pixels) => {
        const number = numberOf(forest, regionOf(forest, node));
        when(number.ne(0), () => tally.addRun(number, y, pixels));
      });
    });
    tally.flush();
  },
};

const measuring: Routine<BlobRule & { capacity: number }> = {
  name: 'findBlobs',
  plan(plan, { capacity, ...rule }) {
    const { args, cellsPerRow } = planBlobs(plan, rule);
    const table = plan.outputAsStored().buffer;
    const columnRows = COLUMN_ROWS[plan.traits.schedule];
    const items = cellsPerRow * ceilDivide(plan.inputShapes[0].height, columnRows);
    const byRow = divisorArgument(cellsPerRow);
    plan.fill(table, 0);
    plan.forEach(measureBlobs, undefined, items, { ...args, table, capacity, columnRows, byRow }, 30 * columnRows);
  },
};

/** The table for one u8 mask, as a row of words. Its count includes the blobs beyond its capacity. */
export function blobTable(mask: Image, rule: BlobRule, capacity: number): Image<'u32'> {
  const shape = { dtype: 'u32', width: tableWords(capacity), height: 1, channels: 1, batch: 1 } as const;
  return routineImage(measuring, { shape, inputs: [mask], settings: { ...rule, capacity } });
}

// Signed bytes, many for each pixel. A batch is one tall image, of which only a ring of the latest rows need be held.
// Each row has a column of zeros before its pixels and at least one after, which a 3×3 layer reads as the border.

import { type Given, type Launcher, param, type Seen, type Traits } from '../../../../engine/index.js';
import type { Shape } from '../../../../image/image.js';
import { ceilDivide, roundUp, times } from '../../../../image/integers.js';
import { concat, type Memory, slice, type Value } from '../../../../kernel/index.js';
import type { TensorShape } from './layers.js';

export type Size = Pick<Shape, 'width' | 'height' | 'batch'>;

/** A GPU row holds this many channels of every pixel, then the next as many. The CPU keeps a pixel's together. */
export const GROUP = 16;

/** A row's columns are a multiple of every tile's. */
const COLUMN_ALIGNMENT = 4;

const LAYOUT = {
  schedule: param.fixed<Traits['schedule']>(),
  width: param.i32,
  height: param.divisor,
  channels: param.multipleOf(2 * GROUP),
  columns: param.i32,
  ringRows: param.divisor,
};

export class TensorView {
  readonly bytes: Memory;
  readonly layout: Seen<typeof LAYOUT>;

  constructor({ bytes, ...layout }: Seen<typeof LAYOUT> & { bytes: Memory }) {
    this.bytes = bytes;
    this.layout = layout;
  }

  /** From one column to the next, and from one group of channels to the next. */
  get steps(): { column: Value | number; group: Value | number } {
    const { schedule, channels, columns } = this.layout;
    return schedule === 'gpu' ? { column: GROUP, group: columns.mul(GROUP) } : { column: channels, group: GROUP };
  }

  /** Where a column starts in a row of the tall image. Pixel x is column x + 1. */
  start(row: Value, column: Value): Value {
    const { ringRows, columns, channels } = this.layout;
    return ringRows.divide(row).remainder.mul(columns).mul(channels).add(column.mul(this.steps.column));
  }

  /** The first `count` channels of a pixel. */
  load(row: Value, x: Value, count: number): Value {
    const starts = this.groupStarts(row, x, count);
    return slice(concat(starts.map((start) => this.bytes.load(start, GROUP))), 0, count);
  }

  store(row: Value, x: Value, channels: Value): void {
    for (const [group, start] of this.groupStarts(row, x, channels.lanes).entries()) {
      this.bytes.store(start, slice(channels, group * GROUP, GROUP));
    }
  }

  private groupStarts(row: Value, x: Value, count: number): Value[] {
    const starts = [this.start(row, x.add(1))];
    times(ceilDivide(count, GROUP) - 1, (group) => starts.push(starts[group].add(this.steps.group)));
    return starts;
  }
}

export const INPUT_TENSOR = param.seenAs(
  param.group({ ...LAYOUT, bytes: param.input('i8') }),
  (seen) => new TensorView(seen),
);
export const OUTPUT_TENSOR = param.seenAs(
  param.group({ ...LAYOUT, bytes: param.output('i8') }),
  (seen) => new TensorView(seen),
);

export type Tensor = Given<typeof INPUT_TENSOR> & Readonly<Record<'width' | 'height' | 'channels' | 'columns', number>>;

export function sizeAt({ width, height, batch }: Size, level: number): Size {
  return { width: ceilDivide(width, 2 ** level), height: ceilDivide(height, 2 ** level), batch };
}

function columnsOf(image: Size, level: number): number {
  return roundUp(sizeAt(image, level).width + 2, COLUMN_ALIGNMENT);
}

export function rowBytesOf(image: Size, { channels, level }: TensorShape): number {
  return columnsOf(image, level) * channels;
}

export function newTensor(plan: Launcher, image: Size, shape: TensorShape, ringRows: number): Tensor {
  const { width, height } = sizeAt(image, shape.level);
  const [columns, bytes] = [columnsOf(image, shape.level), plan.temporary(ringRows * rowBytesOf(image, shape))];
  return { schedule: plan.traits.schedule, width, height, channels: shape.channels, columns, ringRows, bytes };
}

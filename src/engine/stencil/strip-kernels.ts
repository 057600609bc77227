// Copies between a batch of narrow images and its strips. A GPU gathers words, and the CPU copies rows.

import { bytesOf, type DType } from '../../image/dtype.js';
import { forRange } from '../../kernel/control.js';
import { min, select, type Value } from '../../kernel/value.js';
import { indexWithin, isOutside } from '../graph/border.js';
import type { BorderRule } from '../graph/pixel-function.js';
import { consecutive } from '../graph/position.js';
import { defineItemKernel } from '../plan/kernel.js';
import * as param from '../plan/param.js';
import type { Seen } from '../plan/parameter.js';
import { copyShortRow } from '../schedules/copy.js';

/** Images in a strip. Their elements fill whole words. */
export const PER_STRIP = 64;

/** A GPU thread works out its places once for so many strips. */
export const STRIPS_PER_THREAD = { laying: 2, taking: 8 };

/** Both layouts, in elements but for `width`, `left` and `cell`. A cell is an image's row with its borders. */
export const LAYOUTS = param.group({
  width: param.i32,
  height: param.divisor,
  channels: param.divisor,
  batch: param.i32,
  pitch: param.divisor,
  left: param.i32,
  cell: param.divisor,
  stripPitch: param.multipleOf(16),
});

const MOVING = { source: param.input(), target: param.output(), layouts: LAYOUTS };

/** Threads of a GPU are numbered along a period of the target, which repeats for each strip. */
const THREADS = { runs: param.divisor, strips: param.i32 };

export const wordLanes = (dtype: DType): number => Math.max(1, 4 / bytesOf(dtype));

function eachStrip(share: Value, perThread: number, strips: Value, visit: (strip: Value) => void): void {
  forRange(share.mul(perThread), min(share.add(1).mul(perThread), strips), visit);
}

interface Laying {
  readonly dtype: DType;
  readonly rule: BorderRule;
}

export const layOnGpu = defineItemKernel({
  name: 'layStrips',
  parameters: { ...MOVING, ...THREADS, fill: param.number },
  item(index, { source, target, layouts, runs, strips, fill }, { dtype, rule }: Laying) {
    const { width, height, channels, batch, pitch, left, cell, stripPitch } = layouts;
    const { quotient: share, remainder: run } = runs.divide(index);
    const first = run.mul(wordLanes(dtype));
    const { quotient: pixel, remainder: channel } = channels.divide(consecutive(first, wordLanes(dtype)));
    const { quotient: place, remainder: column } = cell.divide(pixel);
    const x = column.sub(left);
    const inRow = indexWithin(x, width, rule).mul(channels.value).add(channel);
    eachStrip(share, STRIPS_PER_THREAD.laying, strips, (strip) => {
      const image = min(strip.mul(PER_STRIP).add(place), batch.sub(1));
      const top = image.mul(height.value.mul(pitch.value)).add(inRow);
      forRange(0, height.value, (y) => {
        const values = source.as(dtype).gather(top.add(y.mul(pitch.value)));
        const bordered = rule === 'fill' ? select(isOutside(x, width), fill.as(dtype), values) : values;
        target.as(dtype).store(strip.mul(height.value).add(y).mul(stripPitch).add(first), bordered);
      });
    });
  },
});

interface Taking {
  readonly dtype: DType;
  /** Rows are whole words, so that each is one unaligned run of its strip. */
  readonly inOneRow: boolean;
}

export const takeOnGpu = defineItemKernel({
  name: 'takeStrips',
  parameters: { ...MOVING, ...THREADS },
  item(index, { source, target, layouts, runs, strips }, { dtype, inOneRow }: Taking) {
    const { width, height, channels, batch, pitch, left, cell, stripPitch } = layouts;
    const { quotient: share, remainder: run } = runs.divide(index);
    const first = run.mul(wordLanes(dtype));
    const { quotient: row, remainder: element } = pitch.divide(inOneRow ? first : consecutive(first, wordLanes(dtype)));
    const { quotient: place, remainder: y } = height.divide(row);
    const inRow = min(element, width.mul(channels.value).sub(1));
    const inStrip = y.mul(stripPitch).add(place.mul(cell.value).add(left).mul(channels.value)).add(inRow);
    const imageLength = height.value.mul(pitch.value);
    // The last strip may not be full.
    const end = strips.sub(
      first.add(strips.sub(1).mul(PER_STRIP).mul(imageLength)).ge(batch.mul(imageLength)).to('i32'),
    );
    eachStrip(share, STRIPS_PER_THREAD.taking, end, (strip) => {
      const from = inStrip.add(strip.mul(height.value).mul(stripPitch));
      const values = inOneRow
        ? source.as(dtype).gatherLoosely(consecutive(from, wordLanes(dtype)))
        : source.as(dtype).gather(from);
      target.as(dtype).store(strip.mul(PER_STRIP).mul(imageLength).add(first), values);
    });
  },
});

function imagesIn(strip: Value, { batch }: Seen<typeof LAYOUTS>): Value {
  return min(batch.sub(strip.mul(PER_STRIP)), PER_STRIP);
}

/** An item is a row of a strip. */
export const layOnCpu = defineItemKernel({
  name: 'layStrips',
  parameters: { ...MOVING, fill: param.number },
  item(row, { source, target, layouts, fill }, { dtype, rule }: Laying) {
    const { width, height, channels, pitch, left, cell, stripPitch } = layouts;
    const [images, strips] = [source.as(dtype), target.as(dtype)];
    const { quotient: strip, remainder: y } = height.divide(row);
    const [imageLength, cellLength] = [height.value.mul(pitch.value), cell.value.mul(channels.value)];
    const [top, start] = [strip.mul(PER_STRIP).mul(imageLength).add(y.mul(pitch.value)), row.mul(stripPitch)];
    const eachImage = (visit: (from: Value, to: Value) => void): void =>
      forRange(0, imagesIn(strip, layouts), (place) =>
        visit(top.add(place.mul(imageLength)), start.add(place.mul(cellLength))),
      );
    const [length, end] = [width.mul(channels.value), start.add(stripPitch)];
    eachImage((from, to) => copyShortRow(images, strips, { from, to: to.add(left.mul(channels.value)), length, end }));
    forRange(0, cellLength.sub(length), (border) => {
      const { quotient: pixel, remainder: channel } = channels.divide(border);
      const column = select(pixel.lt(left), pixel, pixel.add(width));
      const inRow = indexWithin(column.sub(left), width, rule).mul(channels.value).add(channel);
      const inCell = column.mul(channels.value).add(channel);
      eachImage((from, to) =>
        strips.store(to.add(inCell), rule === 'fill' ? fill.as(dtype) : images.load(from.add(inRow))),
      );
    });
  },
});

/** An item is a strip. */
export const takeOnCpu = defineItemKernel({
  name: 'takeStrips',
  parameters: MOVING,
  item(strip, { source, target, layouts }, dtype: DType) {
    const { width, height, channels, pitch, left, cell, stripPitch } = layouts;
    const [imageLength, count] = [height.value.mul(pitch.value), imagesIn(strip, layouts)];
    const start = strip.mul(PER_STRIP).mul(imageLength);
    const [length, end] = [width.mul(channels.value), start.add(count.mul(imageLength))];
    forRange(0, count, (place) => {
      const top = strip.mul(height.value).mul(stripPitch).add(place.mul(cell.value).add(left).mul(channels.value));
      forRange(0, height.value, (y) => {
        const to = start.add(place.mul(imageLength)).add(y.mul(pitch.value));
        copyShortRow(source.as(dtype), target.as(dtype), { from: top.add(y.mul(stripPitch)), to, length, end });
      });
    });
  },
});

// The costs of one row. A descriptor is cut into digits, and a table holds each value's distance from that digit of every
// right pixel, reversed. A left pixel's 16 disparities are then the sum of 16 consecutive bytes for each of its digits.

import { consecutive, isOutside, param, type Seen } from '../../../../engine/index.js';
import { chunksOf, roundUp, times } from '../../../../image/integers.js';
import {
  addAll,
  constant,
  deinterleave,
  forRange,
  forStep,
  type Memory,
  max,
  min,
  select,
  type Value,
} from '../../../../kernel/index.js';
import { NEUTRAL_COST, UNUSED_COST } from '../path-cost.js';
import { SEARCH } from '../search.js';
import { CHUNK, type CpuVariant, chunkStarts, SCRATCH, unusedLanes } from './chunks.js';

export const COSTING = {
  search: SEARCH,
  left: param.inputImage,
  right: param.inputImage,
  toCost: param.sometimes({ firstRow: param.i32, costs: param.output('u8') }),
  scratch: SCRATCH,
};

const DIGIT_BITS = 4;
const DIGITS = 32 / DIGIT_BITS;
const RADIX = 2 ** DIGIT_BITS;

const CACHE_LINE = 64;

/** The table is made anew for each tile of this many columns, which bounds its size. */
const tileColumns = (depth: number): number => Math.max(2 * depth, 256);

/** An odd number of lines, so that the rows spread over the cache's sets. */
const tableRowBytes = (depth: number): number => roundUp(tileColumns(depth) + depth, 2 * CACHE_LINE) + CACHE_LINE;

export function costScratchBytes(depth: number): number {
  return DIGITS * RADIX * tableRowBytes(depth);
}

/** All ones where each bit is set, from bit 0. Doubling brings each to the sign, which needs no constants. */
function bitMasks(bytes: Value): Value[] {
  const doubled = [bytes];
  while (doubled.length < 8) doubled.unshift(doubled[0].add(doubled[0]));
  return doubled.map((shifted) => select(shifted.bitcast('i8').lt(0), constant(0xff, 'u8'), 0));
}

/** Fills in 16 bytes of each row of the table. Columns outside the image cost the same whatever the digits. */
function tabulate(table: Memory, start: Value, rowBytes: number, descriptors: Value, outside: Value): void {
  const ifInside = (value: Value): Value => select(outside, 0, value);
  const masks = deinterleave(descriptors.bitcast('u8'), 4).map(ifInside).flatMap(bitMasks);
  const one = ifInside(constant(1, 'u8'));
  for (const [digit, bits] of chunksOf(masks, DIGIT_BITS).entries()) {
    const steps = bits.map((mask) => mask.or(one));
    let distance = bits.reduce(
      (sum, mask) => sum.sub(mask),
      select(outside, constant(digit ? 0 : NEUTRAL_COST, 'u8'), 0),
    );
    // In Gray's order, each value differs from the last in one bit.
    for (let rank = 0, value = 0; rank < RADIX; rank++) {
      const flipped = rank & -rank;
      value ^= flipped;
      if (flipped) distance = distance[value & flipped ? 'add' : 'sub'](steps[Math.log2(flipped)]);
      table.store(start.add((digit * RADIX + value) * rowBytes), distance);
    }
  }
}

export function costRow(row: Value, parameters: Seen<typeof COSTING>, { depth, stride }: CpuVariant): void {
  const { search, left, right, toCost } = parameters;
  const { memory: table, start } = parameters.scratch;
  const { width } = left;
  const rowBytes = tableRowBytes(depth);
  const [leftStart, rightStart] = [left, right].map((image) => image.rowStart(toCost.firstRow.add(row)));
  const unused = unusedLanes(depth, search.disparities, constant(UNUSED_COST, 'u8'));

  const costPixel = (x: Value, place: Value): void => {
    const own = left.elements.load(leftStart.add(x)).to('i32');
    const rows = times(DIGITS, (digit) =>
      own
        .shr(digit * DIGIT_BITS)
        .and(RADIX - 1)
        .add(digit * RADIX)
        .mul(rowBytes)
        .add(start.add(place)),
    );
    const pixel = row.mul(width).add(x).mul(depth);
    for (const first of chunkStarts(depth)) {
      const costs = addAll(rows.map((at) => table.load(at.add(first), CHUNK)));
      toCost.costs.store(pixel.add(first), first + CHUNK === depth ? costs.or(unused) : costs);
    }
  };

  forStep(0, width, tileColumns(depth) / stride, (first) => {
    const count = min(width.sub(first), tileColumns(depth) / stride);
    const last = first.add(count).sub(1);
    // Pixels follow just behind the part of the table that they need, while it is in the cache.
    forStep(0, count.mul(stride).add(depth), CHUNK, (place) => {
      const columns = last.mul(stride).sub(search.minDisparity).sub(consecutive(place, CHUNK));
      const descriptors = right.elements.gatherLoosely(columns.add(rightStart));
      tabulate(table, start.add(place), rowBytes, descriptors, isOutside(columns, right.width));
      const ready = place.sub(depth).shr(Math.log2(stride));
      forRange(max(ready, 0), min(ready.add(CHUNK / stride), count), (back) =>
        costPixel(last.sub(back), back.mul(stride)),
      );
    });
  });
}

// The costs of one row. The right census is split into planes of nibbles, reversed, so that 16 disparities are 16
// consecutive bytes, and each nibble of a left pixel becomes a 16-entry table of its distances.

import { consecutive, isOutside, param, type Seen } from '../../../../engine/index.js';
import { nextPowerOfTwo, times } from '../../../../image/integers.js';
import {
  constant,
  deinterleave,
  forRange,
  forStep,
  laneIndices,
  select,
  swizzle,
  type Value,
} from '../../../../kernel/index.js';
import { NEUTRAL_COST, UNUSED_COST } from '../path-cost.js';
import { SEARCH } from '../search.js';
import { CHUNK, chunkStarts, SCRATCH, unusedLanes } from './chunks.js';

export const COSTING = {
  search: SEARCH,
  left: param.inputImage,
  right: param.inputImage,
  toCost: param.sometimes({ firstRow: param.i32, costs: param.output('u8') }),
  scratch: SCRATCH,
};

export interface CostVariant {
  readonly depth: number;
  readonly stride: number;
  readonly planeBytes: number;
}

const NIBBLES = 8;

/** An index past any table, which looks up 0. */
const NO_NIBBLE = 0x80;

const TABLE_BYTES = 16 * 16;

/** Part of the variant, so that one address reaches every plane by constant offsets. Rounding keeps variants few. */
export function planeLength(width: number, depth: number): number {
  return nextPowerOfTwo(width + depth + CHUNK) + 64;
}

export function costScratchBytes(width: number, depth: number): number {
  return TABLE_BYTES + (NIBBLES + 1) * planeLength(width, depth);
}

export function costRow(row: Value, parameters: Seen<typeof COSTING>, variant: CostVariant): void {
  const { depth, stride, planeBytes } = variant;
  const { search, left, right, toCost } = parameters;
  const { memory: scratch, start: tables } = parameters.scratch;
  const { width } = left;
  const planeAt = (plane: number) => tables.add(TABLE_BYTES + plane * planeBytes);
  const [rowStart, rightStart] = [left, right].map((image) => image.rowStart(toCost.firstRow.add(row)));
  const lastColumn = width.sub(1).mul(stride);

  forRange(0, 16, (nibble) =>
    scratch.store(tables.add(nibble.mul(16)), laneIndices(16, 'u8').xor(nibble.fitTo('u8')).popcount()),
  );

  forStep(0, lastColumn.add(depth), CHUNK, (place) => {
    const columns = lastColumn.sub(search.minDisparity).sub(consecutive(place, CHUNK));
    const outside = isOutside(columns, right.width);
    const bytes = deinterleave(right.elements.gatherLoosely(columns.add(rightStart)).bitcast('u8'), 4);
    const nibbles = bytes.flatMap((byte) => [byte.and(15), byte.shr(4)]);
    for (const [plane, nibble] of nibbles.entries())
      scratch.store(planeAt(plane).add(place), select(outside, NO_NIBBLE, nibble));
    scratch.store(planeAt(NIBBLES).add(place), select(outside, constant(NEUTRAL_COST, 'u8'), 0));
  });

  const unused = unusedLanes(depth, search.disparities, constant(UNUSED_COST, 'u8'));
  forRange(0, width, (x) => {
    const census = left.elements.load(rowStart.add(x));
    const distances = times(NIBBLES, (plane) =>
      scratch.load(
        tables.add(
          census
            .shr(4 * plane)
            .and(15)
            .mul(16)
            .to('i32'),
        ),
        16,
      ),
    );
    const pixel = row.mul(width).add(x).mul(depth);
    for (const first of chunkStarts(depth)) {
      const plane = (index: number) =>
        scratch.load(
          planeAt(index)
            .add(lastColumn.sub(x.mul(stride)))
            .add(first),
          CHUNK,
        );
      const costs = distances.reduce((sum, table, index) => sum.add(swizzle(table, plane(index))), plane(NIBBLES));
      toCost.costs.store(pixel.add(first), first + CHUNK === depth ? costs.or(unused) : costs);
    }
  });
}

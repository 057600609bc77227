// The cost volume of a band: a byte for each pixel and disparity.

import { consecutive, type ItemKernel, isOutside } from '../../../../engine/index.js';
import {
  clamp,
  constant,
  Divisor,
  input,
  integerArguments,
  laneOf,
  output,
  select,
  slice,
} from '../../../../kernel/index.js';
import { DISPARITY_ALIGNMENT, NEUTRAL_COST, UNUSED_COST } from '../path-cost.js';

/** Neighbouring pixels meet nearly the same right pixels, so a thread takes several. */
export const PIXELS_PER_ITEM = 4;

const RUN = DISPARITY_ALIGNMENT;

export const costVolume: ItemKernel = {
  name: 'stereoCosts',
  item(index) {
    const { width, firstRow, depth, disparities, minDisparity } = integerArguments(
      'width',
      'firstRow',
      'depth',
      'disparities',
      'minDisparity',
    );
    const byRow = new Divisor('byRow');
    const { quotient: block, remainder: run } = new Divisor('byRuns').divide(index);
    const firstPixel = block.mul(PIXELS_PER_ITEM);
    const { quotient: row, remainder: x } = byRow.divide(firstPixel);
    const rowStart = firstRow.add(row).mul(byRow.value);
    const first = run.mul(RUN);

    const left = input('left', 'u32').load(rowStart.add(x).assumeMultipleOf(PIXELS_PER_ITEM), PIXELS_PER_ITEM);
    const lastColumn = x.add(PIXELS_PER_ITEM - 1).sub(minDisparity);
    const columns = lastColumn.sub(consecutive(first, RUN + PIXELS_PER_ITEM - 1));
    const right = input('right', 'u32').gather(clamp(columns, 0, width.sub(1)).add(rowStart));
    const unused = select(consecutive(first, RUN).ge(disparities), constant(UNUSED_COST, 'u8'), 0).bitcast('u32');

    for (let pixel = 0; pixel < PIXELS_PER_ITEM; pixel++) {
      const start = PIXELS_PER_ITEM - 1 - pixel;
      const distance = slice(right, start, RUN).xor(laneOf(left, pixel)).popcount();
      const costs = select(isOutside(slice(columns, start, RUN), width), NEUTRAL_COST, distance).fitTo('u8');
      const word = firstPixel
        .add(pixel)
        .mul(depth.shr(2))
        .add(first.shr(2))
        .assumeMultipleOf(RUN / 4);
      output('costs', 'u32').store(word, costs.bitcast('u32').or(unused));
    }
  },
};

// The cost volume of a band: a byte for each pixel and disparity.

import { consecutive, defineItemKernel, isOutside, param } from '../../../../engine/index.js';
import { clamp, constant, laneOf, select, slice } from '../../../../kernel/index.js';
import { BAND } from '../bands.js';
import { DISPARITY_ALIGNMENT, NEUTRAL_COST, UNUSED_COST } from '../path-cost.js';
import { SEARCH } from '../search.js';

/** Neighbouring pixels meet nearly the same right pixels, so a thread takes several. */
export const PIXELS_PER_ITEM = 4;

const RUN = DISPARITY_ALIGNMENT;

export const costVolume = defineItemKernel({
  name: 'stereoCosts',
  parameters: {
    search: SEARCH,
    band: BAND,
    depth: param.i32,
    left: param.inputImage,
    right: param.inputImage,
    costs: param.output('u32'),
    rowPixels: param.divisor,
    /** A pixel's runs of disparities. */
    runs: param.divisor,
  },
  item(index, { search, band, depth, left, right, costs, rowPixels, runs }, stride: number) {
    const { width } = right;
    const { quotient: block, remainder: run } = runs.divide(index);
    const firstPixel = block.mul(PIXELS_PER_ITEM);
    const { quotient: row, remainder: x } = rowPixels.divide(firstPixel);
    const y = band.firstRow.add(row);
    const first = run.mul(RUN);

    const own = left.elements.load(left.rowStart(y).add(x).assumeMultipleOf(PIXELS_PER_ITEM), PIXELS_PER_ITEM);
    const lastColumn = x
      .add(PIXELS_PER_ITEM - 1)
      .mul(stride)
      .sub(search.minDisparity);
    const columns = lastColumn.sub(consecutive(first, RUN + (PIXELS_PER_ITEM - 1) * stride));
    const met = right.elements.gather(clamp(columns, 0, width.sub(1)).add(right.rowStart(y)));
    const unused = select(consecutive(first, RUN).ge(search.disparities), constant(UNUSED_COST, 'u8'), 0).bitcast(
      'u32',
    );

    for (let pixel = 0; pixel < PIXELS_PER_ITEM; pixel++) {
      const start = (PIXELS_PER_ITEM - 1 - pixel) * stride;
      const distance = slice(met, start, RUN).xor(laneOf(own, pixel)).popcount();
      const bytes = select(isOutside(slice(columns, start, RUN), width), NEUTRAL_COST, distance).fitTo('u8');
      const word = firstPixel
        .add(pixel)
        .mul(depth.shr(2))
        .add(first.shr(2))
        .assumeMultipleOf(RUN / 4);
      costs.store(word, bytes.bitcast('u32').or(unused));
    }
  },
});

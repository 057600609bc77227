// The cost volume of a band: a byte for each pixel and disparity.

import { consecutive, defineItemKernel, isOutside, param } from '../../../../engine/index.js';
import { clamp, constant, laneOf, select, slice } from '../../../../kernel/index.js';
import { BAND } from '../bands.js';
import { NEUTRAL_COST, UNUSED_COST } from '../path-cost.js';
import { SEARCH } from '../search.js';
import { DisparityTeam, type TeamShape } from './teams.js';

/** Neighbouring pixels meet nearly the same right pixels, so a thread takes several. */
export const PIXELS_PER_ITEM = 4;

export const costVolume = defineItemKernel({
  name: 'stereoCosts',
  parameters: {
    search: SEARCH,
    band: BAND,
    left: param.inputImage,
    right: param.inputImage,
    costs: param.output('u32'),
    rowPixels: param.divisor,
  },
  item(
    index,
    { search, band, left, right, costs, rowPixels },
    { shape, stride }: { shape: TeamShape; stride: number },
  ) {
    const { width } = right;
    const { size, perMember } = shape;
    const [block, team] = [index.shr(Math.log2(size)), new DisparityTeam(shape)];
    const firstPixel = block.mul(PIXELS_PER_ITEM);
    const { quotient: row, remainder: x } = rowPixels.divide(firstPixel);
    const y = band.firstRow.add(row);
    const first = team.member.mul(perMember);

    const own = left.elements.load(left.rowStart(y).add(x).assumeMultipleOf(PIXELS_PER_ITEM), PIXELS_PER_ITEM);
    const lastColumn = x
      .add(PIXELS_PER_ITEM - 1)
      .mul(stride)
      .sub(search.minDisparity);
    const columns = lastColumn.sub(consecutive(first, perMember + (PIXELS_PER_ITEM - 1) * stride));
    const met = right.elements.gather(clamp(columns, 0, width.sub(1)).add(right.rowStart(y)));
    const unused = select(consecutive(first, perMember).ge(search.disparities), constant(UNUSED_COST, 'u8'), 0).bitcast(
      'u32',
    );

    for (let pixel = 0; pixel < PIXELS_PER_ITEM; pixel++) {
      const start = (PIXELS_PER_ITEM - 1 - pixel) * stride;
      const distance = slice(met, start, perMember).xor(laneOf(own, pixel)).popcount();
      const bytes = select(isOutside(slice(columns, start, perMember), width), NEUTRAL_COST, distance).fitTo('u8');
      team.store(costs, firstPixel.add(pixel), bytes.bitcast('u32').or(unused));
    }
  },
});

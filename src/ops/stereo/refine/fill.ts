// Fills a map's holes along rows. Most holes are background that only the left camera saw.

import { isOutside, type PixelFunction, pixelImage } from '../../../engine/index.js';
import { shapeOf } from '../../../image/image.js';
import { max, min, select, type Value } from '../../../kernel/index.js';
import { scan } from '../../scan/scan.js';
import { SUBPIXELS, UNKNOWN } from '../sgm/path-cost.js';
import { type DisparityMap, matchedColumn } from './maps.js';

/** A match this close to the right image's edge compared a clipped window, and is not trusted to fill from. */
const EDGE_COLUMNS = 2;

/** A hole between disparities this close lies within one surface, and is bridged rather than filled from behind. */
const SAME_SURFACE = 3 * SUBPIXELS;

/** Channel 0 is x + 1 at each trusted pixel and 0 elsewhere. Channel 1 is the same of the mirrored row. */
const trustedColumns: PixelFunction = {
  name: 'stereoMatch',
  reads: 'many',
  cost: 16,
  compute({ at, inputs: [map], result: { width }, number }) {
    const marks = [at.x, width.sub(1).sub(at.x)].map((x) => {
      const place = at.withChannels([0]).move({ x });
      const column = matchedColumn(place, map.at(place), number('minDisparity', 'i32'));
      const isInner = column.ge(EDGE_COLUMNS).and(column.lt(width.sub(EDGE_COLUMNS)));
      return select(map.at(place).ne(UNKNOWN).and(isInner), at.x.add(1), 0);
    });
    return at.pick(marks);
  },
};

/** A quotient of small non-negative integers. The f32 estimate is mended, because not every device rounds it alike. */
function divideExactly(dividend: Value, divisor: Value): Value {
  const estimate = dividend.to('f32').div(divisor.to('f32')).add(0.5).to('i32');
  return select(estimate.mul(divisor).gt(dividend), estimate.sub(1), estimate);
}

const filled: PixelFunction = {
  name: 'stereoMatch',
  reads: 'many',
  cost: 30,
  compute({ at, inputs: [map, nearest], result: { width }, number }) {
    const before = nearest.at(at.withChannels([0])).sub(1);
    const after = width.sub(nearest.at(at.withChannels([1]).move({ x: width.sub(1).sub(at.x) })));
    const [a, b] = [before, after].map((x) => select(isOutside(x, width), UNKNOWN, map.at(at.move({ x })).to('i32')));
    const rise = b.sub(a);
    const climbed = divideExactly(min(rise.abs(), SAME_SURFACE).mul(at.x.sub(before)), max(after.sub(before), 1));
    const bridged = select(rise.lt(0), a.sub(climbed), a.add(climbed));
    const behind = min(a, b);
    const value = select(behind.eq(UNKNOWN), 0, select(rise.abs().le(SAME_SURFACE), bridged, behind));
    const step = number('step', 'i32');
    return value.add(step.shr(1)).and(step.neg()).fitTo('u16');
  },
};

export function fillHoles(map: DisparityMap, minDisparity: number, subpixel: boolean): DisparityMap {
  const shape = { ...shapeOf(map), dtype: 'i32', channels: 2 } as const;
  const nearest = scan(pixelImage(trustedColumns, { shape, inputs: [map], numbers: { minDisparity } }), {
    axis: 'x',
    op: 'max',
  });
  return pixelImage(filled, { shape: map, inputs: [map, nearest], numbers: { step: subpixel ? 1 : SUBPIXELS } });
}

import { type PixelFunction, pixelImage } from '../../engine/index.js';
import { Checks } from '../../image/checks.js';
import type { DType } from '../../image/dtype.js';
import { type Image, type ImageAmong, shapeOf } from '../../image/image.js';
import { constant, forRange, max, select, type Value, variable } from '../../kernel/index.js';
import { histogram } from '../reduce/histogram.js';
import { scan } from '../scan/scan.js';
import { byChannel, entryOf, LEVELLED, levelsOf } from './levels.js';
import { relevel } from './relevel.js';

/** From how many pixels are at or below each level, the level that each becomes. */
const spreadLevels: PixelFunction = {
  name: 'equalizeTable',
  reads: 'many',
  compute({ at, inputs: [totals], result: { dtype } }) {
    const levels = levelsOf(dtype);
    const totalAt = (level: Value): Value => entryOf(totals, at.batch, level);
    const darkest = variable(constant(0, 'i32').splat(at.batch.lanes));
    forRange(0, Math.log2(levels), (round) => {
      const next = darkest.get().add(constant(levels / 2, 'i32').shr(round));
      darkest.set(select(totalAt(next.sub(1)).eq(0), next, darkest.get()));
    });
    const first = totalAt(darkest.get());
    const brighter = totalAt(constant(levels - 1, 'i32')).sub(first);
    // Only in f64 does every device round a quotient alike.
    const scale = constant(levels - 1, 'f64')
      .div(max(brighter, 1).to('f32').to('f64'))
      .to('f32');
    const level = max(totalAt(at.x), first).sub(first).to('f32').mul(scale).saturateTo(dtype);
    return select(brighter.eq(0), at.x.to(dtype), level);
  },
  worksInF64: () => true,
};

/**
 * Spreads the levels of a u8 or u16 image over its dtype's range, so that its histogram is as flat as it can be. Each
 * channel, and each image of a batch, is equalised alone. A flat image stays as it is.
 */
export function equalize<T extends DType>(image: ImageAmong<T, 'u8' | 'u16'>): Image<T> {
  const { dtype } = new Checks('equalize').image('image', image, LEVELLED);
  return byChannel<T>(image, (plane) => {
    const totals = scan(histogram(plane, { bins: levelsOf(dtype) }));
    const tables = pixelImage(spreadLevels, { shape: { ...shapeOf(totals), dtype }, inputs: [totals] });
    return relevel(plane, tables);
  });
}

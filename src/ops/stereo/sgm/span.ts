// The darkest and brightest grey of a u16 image. `erode`, `min` and `max` could find them, but would add 7 KB to the
// matcher's gzipped bundle.

import { type PixelFunction, pixelImage } from '../../../engine/index.js';
import { type Image, shapeOf } from '../../../image/image.js';
import { ceilDivide, times } from '../../../image/integers.js';
import { min, select, type Value } from '../../../kernel/index.js';
import { median3x3 } from '../../filter/median.js';
import { withinReach } from './census.js';

export const WHITE = 0xffff;

/** By how much each step shortens the image. */
const FOLD = 16;

function leastOf(values: readonly Value[]): Value {
  return values.reduce((least, value) => min(least, value));
}

const candidates: PixelFunction = {
  name: 'span',
  reads: [/* @__PURE__ */ withinReach(1), 'same'],
  cost: 24,
  compute({ at, inputs: [gray, typical] }) {
    const pixels = at.withChannels([0]);
    const isNearBlack = leastOf([-1, 0, 1].flatMap((dy) => [-1, 0, 1].map((dx) => gray.near(pixels, dx, dy)))).eq(0);
    const level = typical.at(pixels);
    return at.pick([level, level.not()].map((value) => select(isNearBlack, WHITE, value)));
  },
};

const folded: PixelFunction<'x' | 'y'> = {
  name: 'span',
  reads: 'many',
  cost: 3 * FOLD,
  compute({ at, inputs: [image], variant: axis }) {
    const last = (axis === 'x' ? image.width : image.height).sub(1);
    return leastOf(times(FOLD, (step) => image.at(at.move({ [axis]: min(at[axis].mul(FOLD).add(step), last) }))));
  },
};

/**
 * One pixel for each image: its darkest grey, and how far its brightest is below white. Stuck pixels are left out, and so
 * are the black borders that rectifying leaves.
 */
export function spanOf(gray: Image): Image {
  let ends = pixelImage(candidates, { shape: { ...shapeOf(gray), channels: 2 }, inputs: [gray, median3x3(gray)] });
  while (ends.width * ends.height > 1) {
    const [variant, side] = ends.height > 1 ? (['y', 'height'] as const) : (['x', 'width'] as const);
    const shape = { ...shapeOf(ends), [side]: ceilDivide(ends[side], FOLD) };
    ends = pixelImage(folded, { shape, inputs: [ends], variant });
  }
  return ends;
}

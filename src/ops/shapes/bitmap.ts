// A mask as one bit for each pixel, which is an eighth as much to copy to the host and to scan there.

import { defineItemKernel, param, type Routine, routineImage } from '../../engine/index.js';
import type { Image, Shape } from '../../image/image.js';
import { ceilDivide } from '../../image/integers.js';
import { branch, clamp, constant, type Value } from '../../kernel/index.js';
import { lowBits, SPAN } from '../blobs/spans.js';

/**
 * Empty rows lie above and below, and each row ends with an empty bit, so every pixel has eight neighbours. The second
 * row above holds the first pixel's upper left one.
 */
export const EMPTY_ROWS = { above: 2, below: 1 };

export function bitmapSizeOf({ width, height }: Shape): { wordsPerRow: number; words: number } {
  const wordsPerRow = ceilDivide(width + 1, 32);
  // One more word lets the last bits be read 16 at a time.
  return { wordsPerRow, words: wordsPerRow * (EMPTY_ROWS.above + height + EMPTY_ROWS.below) + 1 };
}

const packWord = defineItemKernel({
  name: 'packMask',
  parameters: { mask: param.inputImage, target: param.output('u32'), byRow: param.divisor },
  item(word, { mask, target, byRow }) {
    const { quotient: row, remainder: column } = byRow.divide(word);
    const y = row.sub(EMPTY_ROWS.above);
    const spanBits = (x: Value): Value =>
      branch(
        y.ge(0).and(y.lt(mask.height)).and(x.lt(mask.width)),
        () => {
          const inside = lowBits(clamp(mask.width.sub(x), 0, SPAN));
          return mask.elements.load(mask.rowStart(y).add(x), SPAN).ne(0).bitMask().and(inside);
        },
        () => constant(0, 'u32'),
      );
    const [low, high] = [0, SPAN].map((half) => spanBits(column.mul(32).add(half)));
    target.store(word, low.or(high.shl(SPAN)));
  },
});

const packing: Routine = {
  name: 'findContours',
  plan(plan) {
    const mask = plan.input(0);
    const { wordsPerRow, words } = bitmapSizeOf(mask);
    plan.forEach(packWord, undefined, words, { mask, target: plan.outputAsStored().buffer, byRow: wordsPerRow }, 30);
  },
};

/** Of one u8 mask, in a single row. The leftmost pixel of a word is its lowest bit. */
export function bitmapOf(mask: Image): Image<'u32'> {
  const shape = { dtype: 'u32', width: bitmapSizeOf(mask).words, height: 1, channels: 1, batch: 1 } as const;
  return routineImage(packing, { shape, inputs: [mask] });
}

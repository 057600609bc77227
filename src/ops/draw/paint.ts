// Copies an image, and paints strokes over the copy.

import { defineItemKernel, gridOf, PIXEL_ALIGNMENT, param, type Routine } from '../../engine/index.js';
import {
  forRange,
  forStep,
  laneIndices,
  lanesOf,
  max,
  min,
  repeatAll,
  repeatEach,
  select,
  type Value,
  when,
} from '../../kernel/index.js';
import { BAND_BITS, BAND_ROWS, STROKE_WORDS } from './strokes.js';

/** Pixels that are painted at once. */
const RUN = PIXEL_ALIGNMENT;

/** Each item looks through all of its band's strokes, so a CPU takes long ones. */
const ITEM_PIXELS = { gpu: RUN, cpu: 4096 };

const paintStretch = defineItemKernel({
  name: 'paintStrokes',
  parameters: {
    source: param.input(),
    target: param.outputImage,
    strokes: param.input('i32'),
    colors: param.input(),
    locate: param.grid,
    stretch: param.multipleOf(RUN),
  },
  item(index, { source, target, strokes, colors, locate, stretch }, channels: number) {
    const { dtype, elements } = target;
    const { x: column, y: band, batch } = locate(index);
    const [start, top] = [column.mul(stretch), band.mul(BAND_ROWS)];
    const end = start.add(min(stretch, target.rowPixels.sub(start)));
    const placeOf = (x: Value, y: Value): Value => target.rowStart(y, batch).add(x.mul(channels));
    forRange(top, top.add(min(BAND_ROWS, target.height.sub(top))), (y) =>
      forStep(start, end, RUN, (x) =>
        elements.store(placeOf(x, y), source.as(dtype).load(placeOf(x, y), RUN * channels)),
      ),
    );

    forStep(strokes.load(band), strokes.load(band.add(1)), STROKE_WORDS, (at) => {
      const [left, right, word] = lanesOf(strokes.load(at, STROKE_WORDS));
      when(left.lt(end).and(right.gt(start)), () => {
        const [first, last] = [0, BAND_BITS].map((shift) => top.add(word.shr(shift).and(BAND_ROWS - 1)));
        const paint = repeatAll(colors.as(dtype).load(word.shr(2 * BAND_BITS).mul(channels), channels), RUN);
        const pixels = repeatEach(laneIndices(RUN, 'i8'), channels);
        forStep(max(left, start).and(-RUN).assumeMultipleOf(RUN), min(right, end), RUN, (x) => {
          const [from, to] = [max(left.sub(x), 0).to('i8'), min(right.sub(x), RUN).to('i8')];
          const isCovered = pixels.ge(from).and(pixels.lt(to));
          forRange(first, last.add(1), (y) =>
            elements.store(placeOf(x, y), select(isCovered, paint, elements.load(placeOf(x, y), RUN * channels))),
          );
        });
      });
    });
  },
});

/** Its inputs are the image, the table of strokes, and a row of colours. */
export const painting: Routine = {
  name: 'drawShapes',
  plan(plan) {
    const [source, target] = [plan.input(0).buffer, plan.output()];
    const [strokes, colors] = [plan.inputAsStored(1).buffer, plan.inputAsStored(2).buffer];
    const stretch = Math.min(ITEM_PIXELS[plan.traits.schedule], target.rowPixels);
    const grid = gridOf(target, { width: stretch, height: BAND_ROWS });
    const args = { source, target, strokes, colors, locate: grid, stretch };
    plan.forEach(paintStretch, target.channels, grid.count, args, (stretch * target.channels * BAND_ROWS) / 4);
  },
};

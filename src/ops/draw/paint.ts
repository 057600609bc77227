// Copies an image, and paints strokes over the copy.

import { defineItemKernel, gridOf, PIXEL_ALIGNMENT, param, type Routine } from '../../engine/index.js';
import {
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
import { STROKE_WORDS } from './strokes.js';

/** Pixels that are painted at once. */
const RUN = PIXEL_ALIGNMENT;

/** Each item looks through all of its row's strokes, so a CPU takes long ones. */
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
    const { x: column, y, batch } = locate(index);
    const start = column.mul(stretch);
    const end = start.add(min(stretch, target.rowPixels.sub(start)));
    const placeOf = (x: Value): Value => target.rowStart(y, batch).add(x.mul(channels));
    forStep(start, end, RUN, (x) => elements.store(placeOf(x), source.as(dtype).load(placeOf(x), RUN * channels)));

    forStep(strokes.load(y), strokes.load(y.add(1)), STROKE_WORDS, (at) => {
      const [left, right, color] = lanesOf(strokes.load(at, STROKE_WORDS));
      when(left.lt(end).and(right.gt(start)), () => {
        const paint = repeatAll(colors.as(dtype).load(color.mul(channels), channels), RUN);
        const pixels = repeatEach(laneIndices(RUN, 'i8'), channels);
        forStep(max(left, start).and(-RUN).assumeMultipleOf(RUN), min(right, end), RUN, (x) => {
          const [from, to] = [max(left.sub(x), 0).to('i8'), min(right.sub(x), RUN).to('i8')];
          const isCovered = pixels.ge(from).and(pixels.lt(to));
          elements.store(placeOf(x), select(isCovered, paint, elements.load(placeOf(x), RUN * channels)));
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
    const grid = gridOf(target, { width: stretch, height: 1 });
    const args = { source, target, strokes, colors, locate: grid, stretch };
    plan.forEach(paintStretch, target.channels, grid.count, args, stretch * target.channels);
  },
};

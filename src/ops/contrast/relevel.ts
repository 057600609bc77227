// Replaces each level by its entry in its own image's table.

import { defineItemKernel, gridOf, PIXEL_ALIGNMENT, param, type Routine, routineImage } from '../../engine/index.js';
import type { DType } from '../../image/dtype.js';
import type { Image } from '../../image/image.js';
import { times } from '../../image/integers.js';
import { forStep, type Memory, min, swizzle, type Value } from '../../kernel/index.js';

const RUN = PIXEL_ALIGNMENT;
const ITEM_PIXELS = { gpu: RUN, cpu: 4096 };

/** A CPU has no gather, but looks 16 bytes up at once in 16 entries, and gives 0 for those beyond them. */
function entriesInParts(tables: Memory, first: Value, levels: Value): Value {
  let rest = levels;
  return times(256 / RUN, (part) => {
    if (part > 0) rest = rest.sub(RUN);
    return swizzle(tables.load(first.add(part * RUN), RUN), rest);
  }).reduce((found, entries) => found.or(entries));
}

const relevelStretch = defineItemKernel({
  name: 'relevel',
  parameters: {
    source: param.inputImage,
    tables: param.inputImage,
    target: param.outputImage,
    locate: param.grid,
    stretch: param.multipleOf(RUN),
  },
  item(index, { source, tables, target, locate, stretch }, inParts: boolean) {
    const { x: column, y, batch } = locate(index);
    const [start, table] = [source.rowStart(y, batch).add(column.mul(stretch)), tables.rowStart(batch)];
    forStep(start, start.add(min(stretch, source.rowPixels.sub(column.mul(stretch)))), RUN, (at) => {
      const levels = source.elements.load(at, RUN);
      const entries = inParts
        ? entriesInParts(tables.elements, table, levels)
        : tables.elements.gather(levels.to('i32').add(table));
      target.elements.store(at, entries);
    });
  },
});

const relevelling: Routine = {
  name: 'equalize',
  plan(plan) {
    const { schedule } = plan.traits;
    const [source, tables, target] = [plan.input(0), plan.input(1), plan.output()];
    const stretch = Math.min(ITEM_PIXELS[schedule], source.rowPixels);
    const locate = gridOf(source, { width: stretch, height: 1 });
    const inParts = schedule === 'cpu' && source.dtype === 'u8';
    plan.forEach(relevelStretch, inParts, locate.count, { source, tables, target, locate, stretch }, 4 * stretch);
  },
};

/** Of one channel. `tables` has a row for each image, with an entry for every level. */
export function relevel<T extends DType>(image: Image<T>, tables: Image): Image<T> {
  return routineImage(relevelling, { shape: image, inputs: [image, tables] });
}

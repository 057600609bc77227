import {
  EVALUATION_OPTIONS,
  type EvaluationOptions,
  isEmulated,
  PIXEL_ALIGNMENT,
  type Routine,
  readImages,
  routineImage,
  runShapeOf,
} from '../../engine/index.js';
import { Checks } from '../../image/checks.js';
import { type Image, shapeOf } from '../../image/image.js';
import { ceilDivide, clampNumber, roundUp } from '../../image/integers.js';
import { FOUND_BYTES } from './best.js';
import { CPU_BLOCK_PIXELS, finishOnCpu, finishOnGpu, searchOnCpu, searchOnGpu } from './extremes.js';
import { GROUP_SIZE } from './group.js';
import { piecesFor } from './lines.js';
import { nonZero } from './prepare.js';
import { readAheadOf } from './run-source.js';

/** Options of `minMaxLoc`. */
export interface MinMaxLocOptions extends EvaluationOptions {
  /** Leaves out the pixels where it is 0. It may have any dtype, and its axes of length 1 broadcast. */
  readonly mask?: Image;
}

/** An element, and where it is. */
export interface Extreme {
  readonly value: number;
  readonly x: number;
  readonly y: number;
}

/** What `minMaxLoc` finds. */
export interface Extremes {
  readonly min: Extreme;
  readonly max: Extreme;
}

/** The fewest pixels, and the most, that a CPU item takes. */
const ITEM_PIXELS = { min: 2 ** 15, max: 2 ** 19 };

/**
 * Gives a list of two points, the minimum and the maximum, whose channels are the value, x and y. They are one image
 * because each image that is read costs a wait for the device. The mask has the image's size.
 */
const findingExtremes: Routine = {
  name: 'minMaxLoc',
  fusedInputs: [0, 1],
  plan(plan) {
    const { traits, inputShapes } = plan;
    const [{ width, height, dtype }] = inputShapes;
    const [image, mask] = inputShapes.map((_, index) => plan.fused(index));
    const searched = { image, mask };
    const pixels = runShapeOf(image.expression, traits).length;
    const plainReadAhead = traits.schedule === 'gpu' && pixels <= 4 ? 8 : 4;
    const readAhead = isEmulated(dtype, traits) ? 1 : readAheadOf(image.expression, plainReadAhead);
    // Without padding, the image is one line.
    const [lines, length] = image.rowPixels === width ? [1, width * height] : [height, width];
    const stride = roundUp(length, PIXEL_ALIGNMENT);
    const [lastPixel, extremes] = [image.storedPixels - 1, plan.outputAsStored().buffer];

    if (traits.schedule === 'gpu') {
      const runs = image.storedPixels / pixels;
      const groups = ceilDivide(Math.min(runs / readAhead, traits.threads / 2), GROUP_SIZE);
      const [partials, threads] = [plan.temporary(groups * FOUND_BYTES), groups * GROUP_SIZE];
      const search = { pixels, readAhead, hasPadding: stride > length };
      plan.launch(searchOnGpu, search, groups, { searched, partials, length, stride, runs, threads });
      plan.launch(finishOnGpu, undefined, 1, { searched, lastPixel, partials, partialCount: groups, extremes });
    } else {
      const blocksPerLine = ceilDivide(length, CPU_BLOCK_PIXELS);
      const blocks = lines * blocksPerLine;
      const itemPixels = clampNumber(image.storedPixels / piecesFor(traits), ITEM_PIXELS.min, ITEM_PIXELS.max);
      const blocksPerItem = ceilDivide(blocks * itemPixels, image.storedPixels);
      const items = ceilDivide(blocks, blocksPerItem);
      const partials = plan.temporary(items * FOUND_BYTES);
      const search = { searched, partials, length, stride, blocks, blocksPerLine, blocksPerItem };
      plan.forEach(searchOnCpu, { pixels, readAhead }, items, search, itemPixels);
      const finishing = { searched, lastPixel, partials, partialCount: items, extremes };
      plan.forEach(finishOnCpu, undefined, 2, finishing, CPU_BLOCK_PIXELS);
    }
  },
};

/**
 * Finds the smallest and the largest element of one image with one channel, in one pass. Of equal elements, the first in
 * row order wins. NaN is skipped, and the result is `null` when nothing is left.
 */
export async function minMaxLoc(image: Image, options?: MinMaxLocOptions): Promise<Extremes | null> {
  const check = new Checks('minMaxLoc');
  check.image('image', image, { channels: [1], single: true });
  const chosen = check.options(options, ['mask', ...EVALUATION_OPTIONS]);
  const mask = check.companion('mask', chosen.mask, 'image', image);
  const found = routineImage(findingExtremes, {
    shape: { dtype: 'f64', width: 2, height: 1, channels: 3, batch: 1 },
    inputs: mask ? [image, nonZero(mask, 255, shapeOf(image))] : [image],
  });
  const [{ data }] = await readImages(check, [found], chosen);
  const [min, max] = [0, 3].map((at) => ({ value: data[at], x: data[at + 1], y: data[at + 2] }));
  return min.x < 0 ? null : { min, max };
}

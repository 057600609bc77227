import {
  EVALUATION_OPTIONS,
  type EvaluationOptions,
  type Routine,
  readImages,
  routineImage,
  runShapeOf,
} from '../../engine/index.js';
import { Checks } from '../../image/checks.js';
import { type Image, shapeOf } from '../../image/image.js';
import { ceilDivide, clampNumber, roundUp } from '../../image/integers.js';
import { divisorArgument } from '../../kernel/index.js';
import { CPU_BLOCK_PIXELS, finishOnCpu, finishOnGpu, searchOnCpu, searchOnGpu } from './extremes.js';
import { GROUP_SIZE } from './group.js';
import { piecesFor } from './lines.js';
import { checkCompanion, nonZero } from './prepare.js';
import { fusedSource, readAheadOf } from './runs.js';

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

const PARTIAL_BYTES = 32;

/** The fewest pixels, and the most, that a CPU item takes. */
const ITEM_PIXELS = { min: 2 ** 15, max: 2 ** 19 };

/** Gives six f64: the value, x and y of the minimum, then of the maximum. The mask has the image's size. */
const findingExtremes: Routine = {
  name: 'minMaxLoc',
  fusedInputs: [0, 1],
  plan(plan) {
    const { traits, inputShapes } = plan;
    const [{ width, height, dtype }] = inputShapes;
    const [image, mask] = inputShapes.map((_, index) => plan.fused(index));
    const pixels = runShapeOf(image.expression, traits).length;
    const plainReadAhead = traits.schedule === 'gpu' && pixels <= 4 ? 8 : 4;
    const readAhead = readAheadOf(
      fusedSource(image).source,
      traits.emulatesF64 && dtype === 'f64' ? 1 : plainReadAhead,
    );
    const search = { image: image.expression, mask: mask?.expression, pixels, readAhead };
    // Without padding, the image is one line.
    const [lines, length] = image.rowPixels === width ? [1, width * height] : [height, width];
    const stride = roundUp(length, 16);
    const args = { ...image.arguments, ...mask?.arguments, length, stride, lastPixel: image.storedPixels - 1 };
    const finishing = (partialCount: number) => {
      const partials = plan.temporary(partialCount * PARTIAL_BYTES);
      return { ...args, partials, partialCount, target: plan.outputAsStored().buffer };
    };

    if (traits.schedule === 'gpu') {
      const runs = image.storedPixels / pixels;
      const groups = ceilDivide(Math.min(runs / readAhead, traits.threads / 2), GROUP_SIZE);
      const all = { ...finishing(groups), runs, threads: groups * GROUP_SIZE, byStride: divisorArgument(stride) };
      plan.launch(searchOnGpu, search, groups, all);
      plan.launch(finishOnGpu, search, 1, all);
    } else {
      const lineBlocks = ceilDivide(length, CPU_BLOCK_PIXELS);
      const blocks = lines * lineBlocks;
      const itemPixels = clampNumber(image.storedPixels / piecesFor(traits), ITEM_PIXELS.min, ITEM_PIXELS.max);
      const itemBlocks = ceilDivide(blocks * itemPixels, image.storedPixels);
      const items = ceilDivide(blocks, itemBlocks);
      const all = { ...finishing(items), blocks, itemBlocks, byLineBlocks: divisorArgument(lineBlocks) };
      plan.forEach(searchOnCpu, search, items, all, itemPixels);
      plan.forEach(finishOnCpu, search, 2, all, CPU_BLOCK_PIXELS);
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
  const mask = checkCompanion(check, 'mask', chosen.mask, image);
  const found = routineImage(findingExtremes, {
    shape: { dtype: 'f64', width: 6, height: 1, channels: 1, batch: 1 },
    inputs: mask ? [image, nonZero(mask, 255, shapeOf(image))] : [image],
  });
  const [{ data }] = await readImages(check, [found], chosen);
  const [min, max] = [0, 3].map((at) => ({ value: data[at], x: data[at + 1], y: data[at + 2] }));
  return min.x < 0 ? null : { min, max };
}

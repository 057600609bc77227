import { type ItemKernel, type Routine, routineImage } from '../../engine/index.js';
import { Checks } from '../../image/checks.js';
import { type Image, shapeOf } from '../../image/image.js';
import { constant, output, select, variable } from '../../kernel/index.js';
import { nonZero } from '../reduce/prepare.js';
import { CELL, lanesOfBits } from './cells.js';
import { imageForest } from './forest.js';
import { type BlobRule, type Connectivity, numberOf, planBlobs } from './numbering.js';
import { forEachRunOf } from './regions.js';

/** Options of `label`. */
export interface LabelOptions {
  /** 8, the default, joins pixels that touch at a corner; 4 joins only those that share a side. */
  readonly connectivity?: 4 | 8;
}

const paintLabels: ItemKernel<number> = {
  name: 'paintLabels',
  item(item, sharers) {
    const forest = imageForest([]);
    const lanes = CELL / sharers;
    const labels = variable(constant(0, 'u32').splat(lanes));
    forEachRunOf(forest, item, sharers, (region, pixels) =>
      labels.update((others) => select(lanesOfBits(pixels, lanes), numberOf(forest, region), others)),
    );
    output('target', 'u32').store(item.mul(lanes), labels.get());
  },
};

const labelling: Routine<BlobRule> = {
  name: 'label',
  plan(plan, rule) {
    const { args, cellCount, sharers } = planBlobs(plan, rule);
    plan.forEach(paintLabels, sharers, cellCount * sharers, { ...args, target: plan.output().buffer }, 40);
  },
};

export function checkConnectivity(check: Checks, connectivity: unknown = 8): Connectivity {
  return check.choice('connectivity', connectivity, [4, 8]);
}

export function maskBytes(mask: Image): Image {
  return mask.dtype === 'u8' ? mask : nonZero(mask, 1);
}

/**
 * Gives the pixels of each connected blob of a one-channel mask a number, and leaves the background 0. Any value but 0
 * is set. Blobs count from 1 in each image of a batch, in row order of their first pixels.
 */
export function label(mask: Image, options?: LabelOptions): Image<'u32'> {
  const check = new Checks('label');
  check.image('mask', mask, { channels: [1] });
  const connectivity = checkConnectivity(check, check.options(options, ['connectivity']).connectivity);
  const shape = { ...shapeOf(mask), dtype: 'u32' } as const;
  return routineImage(labelling, { shape, inputs: [maskBytes(mask)], settings: { connectivity, minArea: 1 } });
}

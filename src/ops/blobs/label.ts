import { defineItemKernel, param, type Routine, routineImage } from '../../engine/index.js';
import { Checks } from '../../image/checks.js';
import { type Image, shapeOf } from '../../image/image.js';
import { constant, select, variable } from '../../kernel/index.js';
import { nonZero } from '../reduce/prepare.js';
import { FOREST } from './forest.js';
import type { Connectivity } from './links.js';
import { numberOf, planBlobs } from './numbering.js';
import { forEachRunOf } from './regions.js';
import { lanesOfBits, SPAN } from './spans.js';

/** Options of `label`. */
export interface LabelOptions {
  /** 8, the default, joins pixels that touch at a corner; 4 joins only those that share a side. */
  readonly connectivity?: 4 | 8;
}

const paintLabels = defineItemKernel({
  name: 'paintLabels',
  parameters: { forest: FOREST, target: param.output('u32') },
  item(item, { forest, target }, itemsPerSpan: number) {
    const lanes = SPAN / itemsPerSpan;
    const labels = variable(constant(0, 'u32').splat(lanes));
    forEachRunOf(forest, item, itemsPerSpan, (region, pixels) =>
      labels.update((others) => select(lanesOfBits(pixels, lanes), numberOf(forest, region), others)),
    );
    target.store(item.mul(lanes), labels.get());
  },
});

const labelling: Routine<Connectivity> = {
  name: 'label',
  plan(plan, connectivity) {
    const { forest, spanCount, itemsPerSpan } = planBlobs(plan, connectivity, 1);
    plan.forEach(paintLabels, itemsPerSpan, spanCount * itemsPerSpan, { forest, target: plan.output().buffer }, 40);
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
  return routineImage(labelling, { shape, inputs: [maskBytes(mask)], settings: connectivity });
}

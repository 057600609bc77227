// The speckle filter: small regions of like disparities are mismatches, and become unknown.

import { defineItemKernel, param, type Routine, routineImage } from '../../../engine/index.js';
import type { Image } from '../../../image/image.js';
import { constant, select, variable } from '../../../kernel/index.js';
import { FOREST } from '../../blobs/forest.js';
import { forEachRunOf, planRegions } from '../../blobs/regions.js';
import { lanesOfBits, SPAN } from '../../blobs/spans.js';
import { UNKNOWN } from '../sgm/path-cost.js';

export interface SpeckleLimits {
  /** Regions of at most this many pixels go. */
  readonly maxSize: number;
  /** Known 4-neighbours join when they differ by at most this, in stored units. */
  readonly maxDifference: number;
}

const eraseSpeckles = defineItemKernel({
  name: 'eraseSpeckles',
  parameters: { forest: FOREST, source: param.input('u16'), target: param.output('u16'), maxSize: param.u32 },
  item(item, { forest, source, target, maxSize }, itemsPerSpan: number) {
    const lanes = SPAN / itemsPerSpan;
    const disparities = source.load(item.mul(lanes), lanes);
    const speckled = variable(constant(0, 'u32'));
    forEachRunOf(forest, item, itemsPerSpan, (region, pixels) => {
      const isSmall = forest.size(region).le(maxSize);
      speckled.update((bits) => bits.or(select(isSmall, pixels, 0)));
    });
    target.store(item.mul(lanes), select(lanesOfBits(speckled.get(), lanes), UNKNOWN, disparities));
  },
});

const speckleFilter: Routine<undefined, SpeckleLimits> = {
  name: 'removeSpeckles',
  plan(plan) {
    const map = plan.input(0);
    const rule = { background: UNKNOWN, connectivity: 4, tolerance: plan.numbers.get('maxDifference') } as const;
    const { forest, spanCount, itemsPerSpan } = planRegions(plan, map, rule);
    const args = { forest, source: map.buffer, target: plan.output().buffer, maxSize: plan.numbers.get('maxSize') };
    plan.forEach(eraseSpeckles, itemsPerSpan, spanCount * itemsPerSpan, args, 40);
  },
};

/** Takes one channel, in which 65535 is unknown, and limits that are not negative. */
export function removeSpeckles(map: Image<'u16'>, { maxSize, maxDifference }: SpeckleLimits): Image<'u16'> {
  const numbers = {
    maxSize: Math.min(Math.floor(maxSize), 0xffffffff),
    maxDifference: Math.min(Math.floor(maxDifference), UNKNOWN),
  };
  return routineImage(speckleFilter, { shape: map, inputs: [map], numbers });
}

// The speckle filter: small regions of like disparities are mismatches, and become unknown.

import { type ItemKernel, type Routine, routineImage } from '../../../engine/index.js';
import type { Image } from '../../../image/image.js';
import { argument, constant, input, output, select, type Value, variable } from '../../../kernel/index.js';
import { CELL, lanesOfBits } from '../../blobs/cells.js';
import { imageForest } from '../../blobs/forest.js';
import { Joining } from '../../blobs/links.js';
import { forEachRunOf, planRegions } from '../../blobs/regions.js';

const UNKNOWN = 0xffff;

export interface SpeckleLimits {
  /** Regions of at most this many pixels go. */
  readonly maxSize: number;
  /** Known 4-neighbours join when they differ by at most this, in stored units. */
  readonly maxDifference: number;
}

class LikeDisparities extends Joining {
  readonly key = 'like disparities';
  readonly dtype = 'u16';
  readonly connectivity = 4;
  readonly maxRuns = CELL;

  isMember(values: Value): Value {
    return values.ne(UNKNOWN);
  }

  joins(values: Value, neighbours: Value): Value {
    return values.absDiff(neighbours).le(argument('maxDifference', 'u16'));
  }
}

const eraseSpeckles: ItemKernel<number> = {
  name: 'eraseSpeckles',
  item(item, sharers) {
    const forest = imageForest([]);
    const lanes = CELL / sharers;
    const disparities = input('source', 'u16').load(item.mul(lanes), lanes);
    const speckled = variable(constant(0, 'u32'));
    forEachRunOf(forest, item, sharers, (region, pixels) => {
      const isSmall = forest.size(region).le(argument('maxSize', 'u32'));
      speckled.update((bits) => bits.or(select(isSmall, pixels, 0)));
    });
    output('target', 'u16').store(item.mul(lanes), select(lanesOfBits(speckled.get(), lanes), UNKNOWN, disparities));
  },
};

const speckleFilter: Routine<SpeckleLimits> = {
  name: 'removeSpeckles',
  plan(plan, limits) {
    const { args, cellCount, sharers } = planRegions(plan, plan.input(0), new LikeDisparities(), limits);
    plan.forEach(eraseSpeckles, sharers, cellCount * sharers, { ...args, target: plan.output().buffer }, 40);
  },
};

/** Takes one channel, in which 65535 is unknown, and limits that are not negative. */
export function removeSpeckles(map: Image<'u16'>, { maxSize, maxDifference }: SpeckleLimits): Image<'u16'> {
  const settings = {
    maxSize: Math.min(Math.floor(maxSize), 0xffffffff),
    maxDifference: Math.min(Math.floor(maxDifference), UNKNOWN),
  };
  return routineImage(speckleFilter, { shape: map, inputs: [map], settings });
}

// Numbers a mask's blobs in row order: counts them in each cell, and sums those counts up a wide, shallow tree.

import { consecutive, type ItemKernel, type RoutinePlan } from '../../engine/index.js';
import { ceilDivide, roundUp } from '../../image/integers.js';
import {
  argument,
  concat,
  constant,
  Divisor,
  divisorArgument,
  forRange,
  input,
  lanesOf,
  output,
  select,
  type Value,
  variable,
  when,
} from '../../kernel/index.js';
import { CELL, forEachBit, nodeOf } from './cells.js';
import { type Forest, imageForest } from './forest.js';
import { Joining } from './links.js';
import { planRegions, type Regions } from './regions.js';

export type Connectivity = 4 | 8;

export interface BlobRule {
  readonly connectivity: Connectivity;
  /** Smaller regions are not blobs. */
  readonly minArea: number;
}

const FAN_IN_BITS = 6;
const FAN_IN = 2 ** FAN_IN_BITS;

class SetPixels extends Joining {
  readonly key: string;
  readonly dtype = 'u8';
  readonly connectivity: Connectivity;
  readonly maxRuns = CELL / 2;

  constructor(connectivity: Connectivity) {
    super();
    this.connectivity = connectivity;
    this.key = `set pixels ${connectivity}`;
  }

  isMember(values: Value): Value {
    return values.ne(0);
  }

  joins(values: Value): Value {
    return constant(1, 'bool').splat(values.lanes);
  }
}

function forEachRoot(forest: Forest, cell: Value, visit: (root: Value, isBlob: Value) => void): void {
  forEachBit(input('tileRoots', 'u32').load(cell), (ordinal) => {
    const node = nodeOf(cell, ordinal);
    const isBlob = forest.size(node).ge(argument('minArea', 'u32'));
    when(forest.parent(node).eq(node), () => visit(node, isBlob));
  });
}

const countBlobs: ItemKernel = {
  name: 'countBlobs',
  item(cell) {
    const count = variable(constant(0, 'u32'));
    forEachRoot(imageForest([]), cell, (_, isBlob) => count.update((sum) => sum.add(isBlob.to('u32'))));
    output('tree', 'u32').store(cell, count.get());
  },
};

/** Replaces the counts of a family by the sums of their elder siblings, and gives the total to the next level. */
const sumFamilies: ItemKernel = {
  name: 'sumFamilies',
  item(family) {
    const tree = output('tree', 'u32');
    const first = argument('level').assumeMultipleOf(FAN_IN).add(family.mul(FAN_IN));
    const exists = consecutive(family.mul(FAN_IN), FAN_IN).lt(argument('length'));
    const sums = [constant(0, 'u32')];
    for (const count of lanesOf(select(exists, tree.load(first, FAN_IN), 0)))
      sums.push(count.add(sums[sums.length - 1]));
    tree.store(first, concat(sums.slice(0, FAN_IN)));
    tree.store(argument('nextLevel').add(family), sums[FAN_IN]);
  },
};

function blobsBefore(cell: Value): Value {
  const [sum, level] = [variable(constant(0, 'u32')), variable(constant(0, 'i32'))];
  forRange(0, argument('depth'), (depth) => {
    const shift = depth.mul(FAN_IN_BITS);
    sum.update((before) => before.add(input('tree', 'u32').load(level.get().add(cell.shr(shift)))));
    const lastIndex = argument('cellCount').sub(1).shr(shift);
    level.update((start) => start.add(lastIndex.or(FAN_IN - 1).add(1)));
  });
  return sum.get();
}

const numberBlobs: ItemKernel = {
  name: 'numberBlobs',
  item(cell) {
    const forest = imageForest(['sizes']);
    const seen = variable(constant(0, 'u32'));
    forEachRoot(forest, cell, (root, isBlob) => {
      const imageStart = cell.sub(new Divisor('byImage').divide(cell).remainder);
      seen.update((count) => count.add(isBlob.to('u32')));
      const number = blobsBefore(cell).sub(blobsBefore(imageStart)).add(seen.get());
      forest.parts.sizes.store(forest.slot(root), select(isBlob, number, 0));
    });
  },
};

/** A region's number after `planBlobs`, which takes the place of its size: from 1 in each image, or 0 for no blob. */
export function numberOf(forest: Forest, region: Value): Value {
  return forest.size(region);
}

/** How many blobs `planBlobs` found. */
export function blobCount(): Value {
  return input('tree', 'u32').load(argument('treeTop'));
}

/** Records the launches that find and number the blobs of a routine's u8 input. */
export function planBlobs(plan: RoutinePlan, { connectivity, minArea }: BlobRule): Regions {
  const mask = plan.input(0);
  const regions = planRegions(plan, mask, new SetPixels(connectivity));
  const { cellCount, cellsPerRow } = regions;
  const levels = [];
  let [treeTop, length] = [0, cellCount];
  do {
    levels.push({ level: treeTop, length, nextLevel: treeTop + roundUp(length, FAN_IN) });
    [treeTop, length] = [treeTop + roundUp(length, FAN_IN), ceilDivide(length, FAN_IN)];
  } while (length > 1);

  const tree = plan.temporary(4 * (treeTop + 1));
  const byImage = divisorArgument(cellsPerRow * mask.height);
  const args = { ...regions.args, minArea, tree, treeTop, depth: levels.length, byImage };
  plan.forEach(countBlobs, undefined, cellCount, args);
  for (const level of levels)
    plan.forEach(sumFamilies, undefined, ceilDivide(level.length, FAN_IN), { tree, ...level }, 4 * FAN_IN);
  plan.forEach(numberBlobs, undefined, cellCount, args);
  return { ...regions, args };
}

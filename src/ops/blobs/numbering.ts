// Numbers a mask's blobs in row order: counts those that start in each span, and scans the counts.

import {
  defineItemKernel,
  type NumberArgument,
  type PlanBuffer,
  param,
  type RoutinePlan,
  type Seen,
} from '../../engine/index.js';
import { constant, select, type Value, variable, when } from '../../kernel/index.js';
import { packedLines } from '../reduce/lines.js';
import { scratchSource } from '../reduce/run-source.js';
import { scanToScratch } from '../scan/passes.js';
import { sumOf } from '../scan/running.js';
import { FOREST, type Forest, forestWriting } from './forest.js';
import type { Connectivity } from './links.js';
import { planRegions, type Regions } from './regions.js';
import { forEachBit, nodeOf } from './spans.js';

export interface Blobs extends Regions {
  /** For each span, a u32: how many blobs of its image start in it or before it. */
  readonly totals: PlanBuffer;
}

const CANDIDATES = param.group({ tileRoots: param.input('u32'), minArea: param.u32 });

function forEachRoot(
  forest: Forest,
  { tileRoots, minArea }: Seen<typeof CANDIDATES>,
  span: Value,
  visit: (root: Value, isBlob: Value) => void,
): void {
  const roots = tileRoots.load(span);
  // Most spans have none, and should not pay for what is hoisted out of the loop.
  when(roots.ne(0), () =>
    forEachBit(roots, (ordinal) => {
      const node = nodeOf(span, ordinal);
      const isBlob = forest.size(node).ge(minArea);
      when(forest.parent(node).eq(node), () => visit(node, isBlob));
    }),
  );
}

const countBlobs = defineItemKernel({
  name: 'countBlobs',
  parameters: { forest: FOREST, candidates: CANDIDATES, counts: param.output('u32') },
  item(span, { forest, candidates, counts }) {
    const count = variable(constant(0, 'u32'));
    forEachRoot(forest, candidates, span, (_, isBlob) => count.update((sum) => sum.add(isBlob.to('u32'))));
    counts.store(span, count.get());
  },
});

const numberBlobs = defineItemKernel({
  name: 'numberBlobs',
  parameters: {
    forest: forestWriting(['sizes']),
    candidates: CANDIDATES,
    counts: param.input('u32'),
    totals: param.input('u32'),
  },
  item(span, { forest, candidates, counts, totals }) {
    const seen = variable(constant(0, 'u32'));
    forEachRoot(forest, candidates, span, (root, isBlob) => {
      seen.update((count) => count.add(isBlob.to('u32')));
      const number = totals.load(span).sub(counts.load(span)).add(seen.get());
      forest.parts.sizes.store(forest.slot(root), select(isBlob, number, 0));
    });
  },
});

/** A region's number after `planBlobs`, which takes the place of its size: from 1 in each image, or 0 for no blob. */
export function numberOf(forest: Forest, region: Value): Value {
  return forest.size(region);
}

/** Records the launches that find and number the blobs of a routine's u8 input: its regions of at least `minArea`. */
export function planBlobs(plan: RoutinePlan, connectivity: Connectivity, minArea: NumberArgument): Blobs {
  const mask = plan.input(0);
  const regions = planRegions(plan, mask, { background: 0, connectivity });
  const { forest, tileRoots, spanCount } = regions;
  const candidates = { tileRoots, minArea };
  const values = scratchSource(plan, { element: 'u32', channels: 1, count: spanCount });
  const counts = values.buffer;
  plan.forEach(countBlobs, undefined, spanCount, { forest, candidates, counts });
  const lines = packedLines(mask.batch, spanCount / mask.batch, 1);
  const totals = scanToScratch(plan, { arithmetic: sumOf('u32'), values, lines, exclusive: false }).buffer;
  plan.forEach(numberBlobs, undefined, spanCount, { forest, candidates, counts, totals });
  return { ...regions, totals };
}

// Keeps the weak pixels that are connected to a strong one. They are labelled as blobs are, so the number of launches does
// not depend on how far an edge winds.

import { consecutive, defineItemKernel, param, type Routine, routineImage, type Seen } from '../../engine/index.js';
import type { Image } from '../../image/image.js';
import { ceilDivide } from '../../image/integers.js';
import { clamp, constant, select, type Value, variable, when } from '../../kernel/index.js';
import { ANCHOR, forestWriting } from '../blobs/forest.js';
import { linkWords } from '../blobs/links.js';
import { bitsOfShare, joinAtSeams, planTiles, shareOf } from '../blobs/regions.js';
import { bitsIf, forEachBit, lanesOfBits, lowBits, SPAN, WHOLE_SPAN } from '../blobs/spans.js';

export const WEAK = 1;
export const STRONG = 255;

const RULE = { only: WEAK, connectivity: 8 } as const;

const ANCHORED = forestWriting(['parents'], { hasAnchor: true });

const JOINING = {
  forest: ANCHORED,
  seams: param.input('u32'),
  seamItems: param.i32,
  kinds: param.inputImage,
  locate: param.grid,
};

/** Each looks for the span's strong neighbours again, so anchoring takes fewer than seams do. */
const anchorItemsOf = (itemsPerSpan: number): number => ceilDivide(itemsPerSpan, 2);

/** Hangs an item's share of a span's runs from the anchor, where they touch a strong pixel. */
function anchorRuns(item: Value, itemsPerSpan: number, { forest, kinds, locate }: Seen<typeof JOINING>): void {
  const { span, share } = shareOf(item, itemsPerSpan);
  const runs = forest.runs(span);
  when(runs.word.ne(0), () => {
    const { x: column, y } = locate(span);
    const rows = [-1, 0, 1].map((dy) => {
      const step = clamp(y.add(dy), 0, kinds.height.sub(1)).sub(y);
      return span.mul(SPAN).add(step.mul(kinds.pitch));
    });
    /** A bit for each column, from `dx` on, that has a strong pixel in one of the three rows. */
    const strongColumns = (dx: number, count: number): Value =>
      rows
        .map((first) => kinds.elements.gatherLoosely(consecutive(first.add(dx), count)))
        .reduce((all, row) => all.or(row))
        .eq(STRONG)
        .bitMask();
    const widthLeft = kinds.width.sub(column.mul(SPAN));
    const own = strongColumns(0, SPAN).and(lowBits(clamp(widthLeft, 0, SPAN)));
    const before = strongColumns(-1, 1).and(bitsIf(column.gt(0), 1));
    const after = strongColumns(SPAN, 1).and(bitsIf(widthLeft.gt(SPAN), 1));
    const touched = own
      .or(own.shl(1))
      .or(own.shr(1))
      .or(before)
      .or(after.shl(SPAN - 1));
    const mark = (node: Value): void => forest.unite(node, constant(ANCHOR, 'i32'));
    // Neighbouring pixels are in one run, so the first of them will do.
    const toMark = touched.and(runs.word).and(WHOLE_SPAN);
    forEachBit(toMark.and(toMark.shl(1).not()).and(bitsOfShare(share, itemsPerSpan)), (x) => mark(runs.nodeAt(x)));
  });
}

/** Each job is a chain of dependent loads, so they go side by side: the first items join the tiles, and the rest anchor. */
const joinAndAnchor = defineItemKernel({
  name: 'joinAndAnchor',
  parameters: JOINING,
  item(item, parameters, itemsPerSpan: number) {
    const { forest, seams, seamItems } = parameters;
    when(
      item.lt(seamItems),
      () => joinAtSeams(item, forest, seams, { words: linkWords(RULE), itemsPerSpan }),
      () => anchorRuns(item.sub(seamItems), anchorItemsOf(itemsPerSpan), parameters),
    );
  },
});

const paintEdges = defineItemKernel({
  name: 'paintEdges',
  parameters: { forest: ANCHORED, kinds: param.input('u8'), target: param.output('u8') },
  item(span, { forest, kinds, target }) {
    const runs = forest.runs(span);
    const edges = variable(kinds.load(span.mul(SPAN), SPAN));
    when(runs.word.ne(0), () => {
      const reached = variable(constant(0, 'u32'));
      runs.each((node, pixels) => {
        const isReached = forest.settle(node).eq(ANCHOR);
        reached.update((bits) => bits.or(select(isReached, pixels, 0)));
      });
      edges.update((kind) => select(lanesOfBits(reached.get(), SPAN).or(kind.eq(STRONG)), constant(255, 'u8'), 0));
    });
    target.store(span.mul(SPAN), edges.get());
  },
});

const following: Routine = {
  name: 'canny',
  plan(plan) {
    const [kinds, target] = [plan.input(0), plan.output().buffer];
    const { forest, seams, spanCount, spansPerRow, itemsPerSpan } = planTiles(plan, kinds, RULE);
    const [seamItems, locate] = [spanCount * itemsPerSpan, { across: spansPerRow, down: kinds.height }];
    const items = seamItems + spanCount * anchorItemsOf(itemsPerSpan);
    plan.forEach(joinAndAnchor, itemsPerSpan, items, { forest, seams, seamItems, kinds, locate }, 30);
    plan.forEach(paintEdges, undefined, spanCount, { forest, kinds: kinds.buffer, target }, 30);
  },
};

/** From one channel of 0, `WEAK` and `STRONG`, a mask of 0 and 255. */
export function hysteresis(kinds: Image<'u8'>): Image<'u8'> {
  return routineImage(following, { shape: kinds, inputs: [kinds] });
}

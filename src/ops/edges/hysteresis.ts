// Keeps the weak pixels that are connected to a strong one. They are labelled as blobs are, so the number of launches does
// not depend on how far an edge winds.

import { consecutive, defineItemKernel, param, type Routine, routineImage } from '../../engine/index.js';
import type { Image } from '../../image/image.js';
import { clamp, constant, select, type Value, variable, when } from '../../kernel/index.js';
import { ANCHOR, forestWriting } from '../blobs/forest.js';
import { linkWords } from '../blobs/links.js';
import { joinAtSeams, planTiles } from '../blobs/regions.js';
import { bitsIf, lanesOfBits, lowBits, SPAN, WHOLE_SPAN } from '../blobs/spans.js';

export const WEAK = 1;
export const STRONG = 255;

const RULE = { only: WEAK, connectivity: 8 } as const;

const ANCHORED = forestWriting(['parents'], { hasAnchor: true });

/** Joins the tiles' regions, and hangs those that touch a strong pixel from the anchor. A thread has a whole span. */
const joinAndAnchor = defineItemKernel({
  name: 'joinAndAnchor',
  parameters: { forest: ANCHORED, seams: param.input('u32'), kinds: param.inputImage, locate: param.grid },
  item(span, { forest, seams, kinds, locate }) {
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
      when(touched.and(runs.word).and(WHOLE_SPAN).ne(0), () =>
        runs.each((node, pixels) => when(pixels.and(touched).ne(0), () => mark(node))),
      );
      joinAtSeams(span, forest, seams, { words: linkWords(RULE), itemsPerSpan: 1 });
    });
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
    const kinds = plan.input(0);
    const { forest, seams, spanCount, spansPerRow } = planTiles(plan, kinds, RULE);
    const locate = { across: spansPerRow, down: kinds.height };
    plan.forEach(joinAndAnchor, undefined, spanCount, { forest, seams, kinds, locate }, 30);
    plan.forEach(paintEdges, undefined, spanCount, { forest, kinds: kinds.buffer, target: plan.output().buffer }, 30);
  },
};

/** From one channel of 0, `WEAK` and `STRONG`, a mask of 0 and 255. */
export function hysteresis(kinds: Image<'u8'>): Image<'u8'> {
  return routineImage(following, { shape: kinds, inputs: [kinds] });
}

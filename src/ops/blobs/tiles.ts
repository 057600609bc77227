// The first stage of labelling: regions within tiles. Each run then points at its tile's root, which holds the size.

import { defineKernel, param } from '../../engine/index.js';
import {
  barrier,
  branch,
  concat,
  constant,
  forRange,
  groupIndex,
  localIndex,
  type Memory,
  min,
  shared,
  type Value,
  variable,
  when,
} from '../../kernel/index.js';
import { Forest, forestWriting } from './forest.js';
import { type Joining, maxRunsOf, REGION_SOURCE, type ScannedSpan, scanSpan } from './links.js';
import { Runs, SPAN, SPAN_SHIFT } from './spans.js';

export const GPU_TILE = { spans: 4, rows: 16 };

const TILE_SPANS = GPU_TILE.spans * GPU_TILE.rows;

const TILE_ENDS = {
  source: REGION_SOURCE,
  /** For each span: the links that leave its tile, and a bit for each of its runs that is a root in the tile. */
  seams: param.output('u32'),
  tileRoots: param.output('u32'),
};

function deferOuterLinks(seams: Memory, span: Value, { outer }: ScannedSpan): void {
  seams.store(span.mul(outer.length), concat(outer));
}

/** Gives a bit for each of the span's runs that is a root. Later stages visit only those. */
function countPixels(forest: Forest, runs: Runs): Value {
  const roots = variable(constant(0, 'u32'));
  runs.each((node, pixels) => {
    const root = forest.settle(node);
    forest.grow(root, pixels.popcount());
    roots.update((bits) =>
      bits.or(
        root
          .eq(node)
          .to('u32')
          .shl(node.and(SPAN - 1)),
      ),
    );
  });
  return roots.get();
}

/** A thread for each span, with the tile's forest in shared memory. */
export const labelTiles = defineKernel({
  name: 'labelTiles',
  groupSize: TILE_SPANS,
  parameters: { ...TILE_ENDS, forest: forestWriting(['spans', 'parents', 'sizes']), tilesPerRow: param.i32 },
  body({ source, seams, tileRoots, forest, tilesPerRow }, rule: Joining) {
    const { spansPerRow } = forest.parts;
    const firstRow = groupIndex().div(tilesPerRow).mul(GPU_TILE.rows);
    const firstColumn = groupIndex().rem(tilesPerRow).mul(GPU_TILE.spans);
    const locate = (localSpan: Value) => {
      const column = firstColumn.add(localSpan.and(GPU_TILE.spans - 1));
      const row = firstRow.add(localSpan.shr(Math.log2(GPU_TILE.spans)));
      return { column, row, span: row.mul(spansPerRow).add(column) };
    };
    const inImage = (node: Value): Value =>
      locate(node.shr(SPAN_SHIFT))
        .span.shl(SPAN_SHIFT)
        .add(node.and(SPAN - 1));
    const tile = new Forest({
      spans: shared('tileSpans', 'u32', TILE_SPANS),
      parents: shared('tileParents', 'i32', TILE_SPANS * maxRunsOf(source)),
      sizes: shared('tileSizes', 'u32', TILE_SPANS * maxRunsOf(source)),
      layerLength: constant(TILE_SPANS, 'i32'),
      spansPerRow: constant(GPU_TILE.spans, 'i32'),
      isShared: true,
    });

    const { column, row, span } = locate(localIndex());
    const right = column.eq(firstColumn.add(GPU_TILE.spans - 1));
    const scanned = scanSpan(
      source,
      rule,
      { column, row },
      { top: row.eq(firstRow), left: column.eq(firstColumn), right },
    );
    const runs = new Runs(localIndex(), scanned.word);
    tile.plant(runs);
    barrier();
    tile.link(runs, scanned.inner);
    barrier();
    const roots = countPixels(tile, runs);
    barrier();

    when(column.lt(spansPerRow).and(row.lt(source.rows)), () => {
      forest.parts.spans.store(span, runs.word);
      tileRoots.store(span, roots);
      deferOuterLinks(seams, span, scanned);
      forRange(0, runs.count, (ordinal) => {
        const node = runs.node(ordinal);
        forest.set(inImage(node), inImage(tile.parent(node)), tile.size(node));
      });
    });
  },
});

/** On the CPU a tile is a strip of whole rows, which one worker labels in place. */
export const labelStrips = defineKernel({
  name: 'labelStrips',
  parameters: {
    ...TILE_ENDS,
    forest: forestWriting(['spans', 'parents', 'sizes'], { exclusive: true }),
    stripRows: param.i32,
  },
  body({ source, seams, tileRoots, forest, stripRows }, rule: Joining) {
    const { spansPerRow } = forest.parts;
    const firstRow = groupIndex().mul(stripRows);
    const endRow = min(firstRow.add(stripRows), source.rows);
    const never = constant(0, 'bool');
    forRange(firstRow, endRow, (row) =>
      forRange(0, spansPerRow, (column) => {
        const scanned = scanSpan(source, rule, { column, row }, { top: row.eq(firstRow), left: never, right: never });
        const runs = new Runs(row.mul(spansPerRow).add(column), scanned.word);
        forest.plant(runs);
        forest.link(runs, scanned.inner);
        deferOuterLinks(seams, runs.span, scanned);
      }),
    );
    forRange(firstRow.mul(spansPerRow), endRow.mul(spansPerRow), (span) => {
      const runs = forest.runs(span);
      const roots = branch(
        runs.word.eq(0),
        () => runs.word,
        () => countPixels(forest, runs),
      );
      tileRoots.store(span, roots);
    });
  },
});

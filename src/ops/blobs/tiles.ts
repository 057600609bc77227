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
import { type Joining, REGION_SOURCE, type ScannedSpan, scanSpan } from './links.js';
import { Runs, SPAN, SPAN_SHIFT } from './spans.js';

export const TILE_ROWS = 16;

/** A row of a GPU's tile has room for this many runs, which keeps its forest within any device's shared memory. */
export const TILE_ROW_RUNS = 64;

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

interface TileVariant {
  readonly rule: Joining;
  /** The spans in a row of the tile. */
  readonly across: number;
}

/** A thread for each span, with the tile's forest in shared memory. */
export const labelTiles = defineKernel({
  name: 'labelTiles',
  groupSize: ({ across }: TileVariant) => across * TILE_ROWS,
  parameters: { ...TILE_ENDS, forest: forestWriting(['spans', 'parents', 'sizes']), tilesPerRow: param.i32 },
  body({ source, seams, tileRoots, forest, tilesPerRow }, { rule, across }: TileVariant) {
    const { spansPerRow } = forest.parts;
    const tileSpans = across * TILE_ROWS;
    const firstRow = groupIndex().div(tilesPerRow).mul(TILE_ROWS);
    const firstColumn = groupIndex().rem(tilesPerRow).mul(across);
    const locate = (localSpan: Value) => {
      const column = firstColumn.add(localSpan.and(across - 1));
      const row = firstRow.add(localSpan.shr(Math.log2(across)));
      return { column, row, span: row.mul(spansPerRow).add(column) };
    };
    const inImage = (node: Value): Value =>
      locate(node.shr(SPAN_SHIFT))
        .span.shl(SPAN_SHIFT)
        .add(node.and(SPAN - 1));
    const tile = new Forest({
      spans: shared('tileSpans', 'u32', tileSpans),
      parents: shared('tileParents', 'i32', TILE_ROWS * TILE_ROW_RUNS),
      sizes: shared('tileSizes', 'u32', TILE_ROWS * TILE_ROW_RUNS),
      layerLength: constant(tileSpans, 'i32'),
      spansPerRow: constant(across, 'i32'),
      isShared: true,
    });

    const { column, row, span } = locate(localIndex());
    const right = column.eq(firstColumn.add(across - 1));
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

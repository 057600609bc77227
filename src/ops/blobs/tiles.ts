// The first stage of labelling: regions within tiles. Each run then points at its tile's root, which holds the size.

import type { Kernel } from '../../engine/index.js';
import {
  argument,
  barrier,
  branch,
  concat,
  constant,
  forRange,
  groupIndex,
  localIndex,
  min,
  output,
  shared,
  type Value,
  variable,
  when,
} from '../../kernel/index.js';
import { CELL, CELL_SHIFT, Runs } from './cells.js';
import { Forest, imageForest } from './forest.js';
import { type Joining, type ScannedCell, scanCell } from './links.js';

export const GPU_TILE = { cells: 4, rows: 16 };

const TILE_CELLS = GPU_TILE.cells * GPU_TILE.rows;

function deferOuterLinks(cell: Value, { outer }: ScannedCell): void {
  output('seams', 'u32').store(cell.mul(outer.length), concat(outer));
}

/** Gives a bit for each of the cell's runs that is a root. Later stages visit only those. */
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
          .shl(node.and(CELL - 1)),
      ),
    );
  });
  return roots.get();
}

/** A thread for each cell, with the tile's forest in shared memory. */
export const labelTiles: Kernel<Joining> = {
  name: 'labelTiles',
  groupSize: TILE_CELLS,
  body(rule) {
    const [cellsPerRow, tilesPerRow] = [argument('cellsPerRow'), argument('tilesPerRow')];
    const firstRow = groupIndex().div(tilesPerRow).mul(GPU_TILE.rows);
    const firstColumn = groupIndex().rem(tilesPerRow).mul(GPU_TILE.cells);
    const placeOf = (localCell: Value) => {
      const column = firstColumn.add(localCell.and(GPU_TILE.cells - 1));
      const row = firstRow.add(localCell.shr(Math.log2(GPU_TILE.cells)));
      return { column, row, cell: row.mul(cellsPerRow).add(column) };
    };
    const inImage = (node: Value): Value =>
      placeOf(node.shr(CELL_SHIFT))
        .cell.shl(CELL_SHIFT)
        .add(node.and(CELL - 1));
    const tile = new Forest({
      cells: shared('tileCells', 'u32', TILE_CELLS),
      parents: shared('tileParents', 'i32', TILE_CELLS * rule.maxRuns),
      sizes: shared('tileSizes', 'u32', TILE_CELLS * rule.maxRuns),
      layerLength: TILE_CELLS,
      cellsPerRow: GPU_TILE.cells,
      isShared: true,
    });

    const { column, row, cell } = placeOf(localIndex());
    const right = column.eq(firstColumn.add(GPU_TILE.cells - 1));
    const scanned = scanCell(rule, column, row, { top: row.eq(firstRow), left: column.eq(firstColumn), right });
    const runs = new Runs(localIndex(), scanned.word);
    tile.plant(runs);
    barrier();
    tile.link(runs, scanned.inner);
    barrier();
    const roots = countPixels(tile, runs);
    barrier();

    when(column.lt(cellsPerRow).and(row.lt(argument('rows'))), () => {
      const image = imageForest(['cells', 'parents', 'sizes']);
      image.parts.cells.store(cell, runs.word);
      output('tileRoots', 'u32').store(cell, roots);
      deferOuterLinks(cell, scanned);
      forRange(0, runs.count, (ordinal) => {
        const node = runs.node(ordinal);
        image.set(inImage(node), inImage(tile.parent(node)), tile.size(node));
      });
    });
  },
};

/** On the CPU a tile is a strip of whole rows, which one worker labels in place. */
export const labelStrips: Kernel<Joining> = {
  name: 'labelStrips',
  body(rule) {
    const forest = imageForest(['cells', 'parents', 'sizes'], true);
    const cellsPerRow = argument('cellsPerRow');
    const firstRow = groupIndex().mul(argument('stripRows'));
    const endRow = min(firstRow.add(argument('stripRows')), argument('rows'));
    const never = constant(0, 'bool');
    forRange(firstRow, endRow, (row) =>
      forRange(0, cellsPerRow, (column) => {
        const scanned = scanCell(rule, column, row, { top: row.eq(firstRow), left: never, right: never });
        const runs = new Runs(row.mul(cellsPerRow).add(column), scanned.word);
        forest.plant(runs);
        forest.link(runs, scanned.inner);
        deferOuterLinks(runs.cell, scanned);
      }),
    );
    forRange(firstRow.mul(cellsPerRow), endRow.mul(cellsPerRow), (cell) => {
      const runs = forest.runs(cell);
      const roots = branch(
        runs.word.eq(0),
        () => runs.word,
        () => countPixels(forest, runs),
      );
      output('tileRoots', 'u32').store(cell, roots);
    });
  },
};

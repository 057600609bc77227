// Connected regions under any rule for joining pixels: within tiles, then across their seams, then their sizes.

import type { ItemKernel, LaunchArguments, RoutinePlan, StoredImage } from '../../engine/index.js';
import { ceilDivide, clampNumber, roundUp } from '../../image/integers.js';
import { constant, divisorArgument, input, lanesOf, type Value, when } from '../../kernel/index.js';
import { CELL, forEachBit, nodeOf, WHOLE_CELL } from './cells.js';
import { type Forest, imageForest } from './forest.js';
import { type Joining, linkWords } from './links.js';
import { GPU_TILE, labelStrips, labelTiles } from './tiles.js';

/** How many GPU threads share a cell's runs, each of which is a chain of dependent loads. */
const GPU_SHARERS = 4;

const PAGE_WORDS = 1024;
const LAYER_SKEW = 48;

const STRIP_CELLS = { min: 512, max: 8192 };

export interface Regions {
  /** What `imageForest` needs, and the image's geometry. */
  readonly args: LaunchArguments;
  readonly cellCount: number;
  readonly cellsPerRow: number;
  /** Items for each cell, in a kernel that uses `forEachRunOf`. */
  readonly sharers: number;
}

function shareOf(item: Value, sharers: number): { cell: Value; sharer: Value } {
  return { cell: item.shr(Math.log2(sharers)), sharer: item.and(sharers - 1) };
}

/** Sharers take bits in turn. */
function bitsOfSharer(sharer: Value, sharers: number): Value {
  return constant(0xffffffff / (2 ** sharers - 1), 'u32').shl(sharer);
}

const joinSeams: ItemKernel<{ words: number; sharers: number }> = {
  name: 'joinSeams',
  item(item, { words, sharers }) {
    const { cell, sharer } = shareOf(item, sharers);
    const links = lanesOf(input('seams', 'u32').load(cell.mul(words), words).and(bitsOfSharer(sharer, sharers)));
    const forest = imageForest(['parents']);
    when(links.reduce((all, bits) => all.or(bits)).ne(0), () => forest.link(forest.runs(cell), links));
  },
};

const mergeSizes: ItemKernel<number> = {
  name: 'mergeSizes',
  item(item, sharers) {
    const { cell, sharer } = shareOf(item, sharers);
    const forest = imageForest(['parents', 'sizes']);
    forEachBit(input('tileRoots', 'u32').load(cell).and(bitsOfSharer(sharer, sharers)), (ordinal) => {
      const node = nodeOf(cell, ordinal);
      const size = forest.size(node);
      const root = forest.settle(node);
      when(root.ne(node), () => forest.grow(root, size));
    });
  },
};

/** Records the launches that find a one-channel image's regions. `numbers` are the rule's arguments. */
export function planRegions(plan: RoutinePlan, image: StoredImage, rule: Joining, numbers = {}): Regions {
  const { width, height } = image;
  const [cellsPerRow, rows] = [image.rowPixels / CELL, height * image.batch];
  const cellCount = cellsPerRow * rows;
  // Layers a power of two apart would all compete for one set of the cache.
  const layerLength = roundUp(cellCount, PAGE_WORDS) + LAYER_SKEW;
  const forestBytes = 4 * layerLength * Math.min(rule.maxRuns, Math.ceil((width * rule.maxRuns) / CELL));
  const args = {
    ...numbers,
    width,
    rows,
    cellCount,
    layerLength,
    cellsPerRow,
    byHeight: divisorArgument(height),
    source: image.buffer,
    cells: plan.temporary(4 * cellCount),
    tileRoots: plan.temporary(4 * cellCount),
    seams: plan.temporary(4 * cellCount * linkWords(rule)),
    parents: plan.temporary(forestBytes),
    sizes: plan.temporary(forestBytes),
  };

  const onGpu = plan.traits.schedule === 'gpu';
  if (onGpu) {
    const tilesPerRow = ceilDivide(cellsPerRow, GPU_TILE.cells);
    plan.launch(labelTiles, rule, tilesPerRow * ceilDivide(rows, GPU_TILE.rows), { ...args, tilesPerRow });
  } else {
    const stripCells = clampNumber(cellCount / (4 * plan.traits.threads), STRIP_CELLS.min, STRIP_CELLS.max);
    const stripRows = ceilDivide(stripCells, cellsPerRow);
    plan.launch(labelStrips, rule, ceilDivide(rows, stripRows), { ...args, stripRows });
  }
  const sharers = onGpu ? GPU_SHARERS : 1;
  plan.forEach(joinSeams, { words: linkWords(rule), sharers }, cellCount * sharers, args);
  plan.forEach(mergeSizes, sharers, cellCount * sharers, args);
  return { args, cellCount, cellsPerRow, sharers };
}

/** The root of a run's region, after `planRegions`. A run points at a tile's root, and that at the region's. */
export function regionOf(forest: Forest, node: Value): Value {
  return forest.parent(forest.parent(node));
}

/** Visits the runs in an item's share of the pixels, with their region and their bits counted from its first pixel. */
export function forEachRunOf(
  forest: Forest,
  item: Value,
  sharers: number,
  visit: (region: Value, pixels: Value) => void,
): void {
  const { cell, sharer } = shareOf(item, sharers);
  const firstPixel = sharer.mul(CELL / sharers);
  const share = constant(WHOLE_CELL >> (CELL - CELL / sharers), 'u32').shl(firstPixel);
  forest.runs(cell).each((node, pixels) => visit(regionOf(forest, node), pixels.shr(firstPixel)), share);
}

// Connected regions under any rule for joining pixels: within tiles, then across their seams, then their sizes.

import {
  defineItemKernel,
  type Given,
  type NumberArgument,
  type PlanBuffer,
  param,
  type RoutinePlan,
  type StoredImage,
} from '../../engine/index.js';
import { ceilDivide, clampNumber, roundUp } from '../../image/integers.js';
import { constant, lanesOf, type Memory, type Value, when } from '../../kernel/index.js';
import { type FOREST, type Forest, forestWriting } from './forest.js';
import { type Joining, linkWords, maxRunsOf } from './links.js';
import { forEachBit, nodeOf, SPAN, WHOLE_SPAN } from './spans.js';
import { labelStrips, labelTiles, TILE_ROW_RUNS, TILE_ROWS } from './tiles.js';

/** A GPU shares out a span's runs, as each of them is a chain of dependent loads. */
const ITEMS_PER_SPAN = { gpu: 4, cpu: 1 };

const PAGE_WORDS = 1024;
const LAYER_SKEW = 48;

const STRIP_SPANS = { min: 512, max: 8192 };

/** A tolerance is the most by which joined neighbours differ. Links at corners are only worked out without one. */
export type RegionRule = Joining &
  ({ readonly tolerance?: undefined } | { readonly tolerance: NumberArgument; readonly connectivity: 4 });

export interface Regions {
  readonly forest: Given<typeof FOREST>;
  /** For each span, a bit for each of its runs that may be a region's root. */
  readonly tileRoots: PlanBuffer;
  readonly spanCount: number;
  readonly spansPerRow: number;
  /** In a kernel that uses `forEachRunOf`. */
  readonly itemsPerSpan: number;
}

export function shareOf(item: Value, itemsPerSpan: number): { span: Value; share: Value } {
  return { span: item.shr(Math.log2(itemsPerSpan)), share: item.and(itemsPerSpan - 1) };
}

/** A span's items take bits in turn. */
export function bitsOfShare(share: Value, itemsPerSpan: number): Value {
  return constant(0xffffffff / (2 ** itemsPerSpan - 1), 'u32').shl(share);
}

export interface SeamVariant {
  readonly words: number;
  readonly itemsPerSpan: number;
}

/** Unites the trees at an item's share of the links that leave its span's tile. */
export function joinAtSeams(item: Value, forest: Forest, seams: Memory, { words, itemsPerSpan }: SeamVariant): void {
  const { span, share } = shareOf(item, itemsPerSpan);
  const links = lanesOf(seams.load(span.mul(words), words).and(bitsOfShare(share, itemsPerSpan)));
  when(links.reduce((all, bits) => all.or(bits)).ne(0), () => forest.link(forest.runs(span), links));
}

const joinSeams = defineItemKernel({
  name: 'joinSeams',
  parameters: { forest: forestWriting(['parents']), seams: param.input('u32') },
  item: (item, { forest, seams }, variant: SeamVariant) => joinAtSeams(item, forest, seams, variant),
});

const mergeSizes = defineItemKernel({
  name: 'mergeSizes',
  parameters: { forest: forestWriting(['parents', 'sizes']), tileRoots: param.input('u32') },
  item(item, { forest, tileRoots }, itemsPerSpan: number) {
    const { span, share } = shareOf(item, itemsPerSpan);
    forEachBit(tileRoots.load(span).and(bitsOfShare(share, itemsPerSpan)), (ordinal) => {
      const node = nodeOf(span, ordinal);
      const size = forest.size(node);
      const root = forest.settle(node);
      when(root.ne(node), () => forest.grow(root, size));
    });
  },
});

/** Records the launch that finds the regions within each tile of a one-channel image with padded rows. */
export function planTiles(
  plan: RoutinePlan,
  image: StoredImage,
  { tolerance, ...rule }: RegionRule,
): Regions & { readonly seams: PlanBuffer } {
  const { schedule, threads } = plan.traits;
  const [spansPerRow, rows] = [image.rowPixels / SPAN, image.height * image.batch];
  const spanCount = spansPerRow * rows;
  const source = { image, byHeight: image.height, rows, tolerance };
  // Layers a power of two apart would all compete for one set of the cache.
  const layerLength = roundUp(spanCount, PAGE_WORDS) + LAYER_SKEW;
  const layers = ceilDivide(Math.min(image.width, SPAN) * maxRunsOf(source), SPAN);
  const forest = {
    spans: plan.temporary(4 * spanCount),
    parents: plan.temporary(4 * layerLength * layers),
    sizes: plan.temporary(4 * layerLength * layers),
    layerLength,
    spansPerRow,
  };
  const tileRoots = plan.temporary(4 * spanCount);
  const seams = plan.temporary(4 * spanCount * linkWords(rule));

  if (schedule === 'gpu') {
    const across = TILE_ROW_RUNS / maxRunsOf(source);
    const tilesPerRow = ceilDivide(spansPerRow, across);
    const tiles = tilesPerRow * ceilDivide(rows, TILE_ROWS);
    plan.launch(labelTiles, { rule, across }, tiles, { source, seams, tileRoots, forest, tilesPerRow });
  } else {
    const stripSpans = clampNumber(spanCount / (4 * threads), STRIP_SPANS.min, STRIP_SPANS.max);
    const stripRows = ceilDivide(stripSpans, spansPerRow);
    plan.launch(labelStrips, rule, ceilDivide(rows, stripRows), { source, seams, tileRoots, forest, stripRows });
  }
  return { forest, tileRoots, seams, spanCount, spansPerRow, itemsPerSpan: ITEMS_PER_SPAN[schedule] };
}

/** The same, and then the launches that join them across the tiles. */
export function planRegions(plan: RoutinePlan, image: StoredImage, rule: RegionRule): Regions {
  const { seams, ...regions } = planTiles(plan, image, rule);
  const { forest, tileRoots, spanCount, itemsPerSpan } = regions;
  plan.forEach(joinSeams, { words: linkWords(rule), itemsPerSpan }, spanCount * itemsPerSpan, { forest, seams });
  plan.forEach(mergeSizes, itemsPerSpan, spanCount * itemsPerSpan, { forest, tileRoots });
  return regions;
}

/** The root of a run's region, after `planRegions`. A run points at a tile's root, and that at the region's. */
export function regionOf(forest: Forest, node: Value): Value {
  return forest.parent(forest.parent(node));
}

/** Visits the runs in an item's share of the pixels, with their region and their bits counted from its first pixel. */
export function forEachRunOf(
  forest: Forest,
  item: Value,
  itemsPerSpan: number,
  visit: (region: Value, pixels: Value) => void,
): void {
  const { span, share } = shareOf(item, itemsPerSpan);
  const firstPixel = share.mul(SPAN / itemsPerSpan);
  const own = constant(WHOLE_SPAN >> (SPAN - SPAN / itemsPerSpan), 'u32').shl(firstPixel);
  forest.runs(span).each((node, pixels) => visit(regionOf(forest, node), pixels.shr(firstPixel)), own);
}

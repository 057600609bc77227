// Finishes one row: its own two paths, the sum of all paths, and each view's winners.
// A key is 16 bits: a summed cost above its disparity's place in a block of 64. The least key is the block's winner.

import { consecutive, isOutside } from '../../../../engine/index.js';
import { ceilDivide, chunksOf, roundUp, times } from '../../../../image/integers.js';
import {
  argument,
  constant,
  foldLanes,
  forRange,
  forStep,
  input,
  integerArguments,
  interleave,
  laneIndices,
  laneOf,
  type Memory,
  min,
  output,
  select,
  type Value,
} from '../../../../kernel/index.js';
import { disparityOf, NO_RIVAL, SUBPIXELS, UNKNOWN } from '../path-cost.js';
import { CHUNK, type CpuVariant, chunkStarts, leastLane, unusedLanes, workerScratch } from './chunks.js';
import { type Row, sumRowPaths } from './row-paths.js';

const PLACE_BITS = 6;
const BLOCK = 2 ** PLACE_BITS;
const NO_KEY = 0xffff;
const KEY_LANES = 8;

/** A wide key has room for any disparity. */
const INDEX_BITS = 10;

/** Keys in one block's list for the right view. Left pixel x meets entry `width - 1 - x + place`. */
function listLength(width: number): number {
  return roundUp(width + BLOCK, KEY_LANES);
}

export function winnerScratch(width: number, depth: number): { bytes: number; listLength: number } {
  const keys = depth + 2 * KEY_LANES + ceilDivide(depth, BLOCK) * listLength(width) + roundUp(width, KEY_LANES);
  return { bytes: width * depth + 2 * keys, listLength: listLength(width) };
}

/** The parts of a worker's scratch memory. `rowSums` counts bytes, and the others keys. */
interface Workspace {
  readonly bytes: Memory;
  readonly rowSums: Value;
  readonly keys: Memory;
  /** One pixel's keys, with room on both sides. */
  readonly pixelKeys: Value;
  readonly leftView: Value;
  rightList(block: number): Value;
}

function workspace(width: Value, depth: number): Workspace {
  const { scratch, start } = workerScratch();
  const pixelKeys = start.add(width.mul(depth)).shr(1).add(KEY_LANES);
  const rightList = (block: number): Value => pixelKeys.add(depth + KEY_LANES).add(argument('listLength').mul(block));
  return {
    bytes: scratch,
    rowSums: start,
    keys: scratch.as('u16'),
    pixelKeys,
    rightList,
    leftView: rightList(ceilDivide(depth, BLOCK)),
  };
}

function widen(keys: Value, block: number): Value {
  const wide = keys.to('i32');
  return wide
    .shr(PLACE_BITS)
    .shl(INDEX_BITS)
    .or(wide.and(BLOCK - 1))
    .or(block * BLOCK);
}

function chunkKeys(row: Row, space: Workspace, place: Value, first: number, axes: number): Value {
  const volume = (name: string): Value => input(name, 'u8').load(row.volume.add(place), CHUNK);
  // Every path's cost is its transition cost plus the pixel's own. Eight times that still fits a byte.
  const own = volume('lowerCosts')
    .bitcast('u16')
    .mul(2 * axes)
    .bitcast('u8');
  const terms = [own, volume('downward'), volume('upward'), space.bytes.load(space.rowSums.add(place), CHUNK)];
  const sums = terms.map((term) => term.to('u16')).reduce((sum, term) => sum.add(term));
  return sums.shl(PLACE_BITS).or(laneIndices(CHUNK, 'u16').add(first % BLOCK));
}

function finishPixel(row: Row, space: Workspace, x: Value, unused: Value, { depth, axes }: CpuVariant): void {
  const { keys, pixelKeys } = space;
  const blockWinners = chunksOf(chunkStarts(depth), BLOCK / CHUNK).map((starts, block) => {
    const list = space.rightList(block).add(row.width.sub(1).sub(x));
    const least = starts.map((first) => {
      const plain = chunkKeys(row, space, x.mul(depth).add(first), first, axes);
      const chunk = first + CHUNK === depth ? plain.or(unused) : plain;
      keys.store(pixelKeys.add(first), chunk);
      keys.store(list.add(first % BLOCK), min(chunk, keys.load(list.add(first % BLOCK), CHUNK)));
      return foldLanes(chunk, min, KEY_LANES);
    });
    return foldLanes(widen(min(...least), block), min, 4);
  });
  const best = laneOf(leastLane(min(...blockWinners)), 0);
  const index = best.and(2 ** INDEX_BITS - 1);
  const costOf = (key: Value): Value => key.to('i32').shr(PLACE_BITS);
  const [below, above] = [-1, 1].map((offset) => costOf(keys.load(pixelKeys.add(index).add(offset))));

  for (const offset of [-1, 0, 1]) keys.store(pixelKeys.add(index).add(offset), constant(NO_KEY, 'u16'));
  const others = min(...times(depth / KEY_LANES, (at) => keys.load(pixelKeys.add(at * KEY_LANES), KEY_LANES)));
  const winner = { index, cost: best.shr(INDEX_BITS), below, above, rival: costOf(laneOf(leastLane(others), 0)) };
  keys.store(space.leftView.add(x), disparityOf(winner).fitTo('u16'));
}

function rightView(row: Row, space: Workspace, x: Value, depth: number): Value {
  const candidates = times(ceilDivide(depth, BLOCK), (block) => {
    const entries = row.width
      .sub(argument('minDisparity'))
      .sub(1 + block * BLOCK)
      .sub(consecutive(x, KEY_LANES));
    const found = space.keys.gatherLoosely(entries.add(space.rightList(block)));
    return widen(select(isOutside(entries, argument('listLength')), NO_KEY, found), block);
  });
  const best = min(...candidates);
  return select(best.shr(INDEX_BITS).eq(NO_RIVAL), UNKNOWN, best.and(2 ** INDEX_BITS - 1).mul(SUBPIXELS)).fitTo('u16');
}

export function finishRow(index: Value, variant: CpuVariant): void {
  const { depth } = variant;
  const { width, rowPixels, lowerRow } = integerArguments('width', 'rowPixels', 'lowerRow');
  const row = { width, volume: index.mul(width).mul(depth), image: lowerRow.add(index).mul(rowPixels) };
  const space = workspace(width, depth);
  sumRowPaths(row, depth, space.bytes, space.rowSums);

  forStep(space.rightList(0), space.leftView, KEY_LANES, (at) =>
    space.keys.store(at, constant(NO_KEY, 'u16').splat(KEY_LANES)),
  );
  const unused = unusedLanes(depth, constant(NO_KEY, 'u16'));
  forRange(0, width, (x) => finishPixel(row, space, x, unused, variant));
  forStep(0, width, KEY_LANES, (x) => {
    const views = [space.keys.load(space.leftView.add(x), KEY_LANES), rightView(row, space, x, depth)];
    output('maps', 'u16').store(row.image.add(x).mul(2), interleave(views));
  });
}

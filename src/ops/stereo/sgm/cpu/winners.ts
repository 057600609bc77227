// Finishes one row: its own two paths, the sum of all paths, and each view's winners.
// A key is 16 bits: a summed cost above its disparity's place in a block of 64. The least key is the block's winner.

import { consecutive, isOutside, param, type Seen } from '../../../../engine/index.js';
import { ceilDivide, chunksOf, roundUp, times } from '../../../../image/integers.js';
import {
  constant,
  deinterleave,
  foldLanes,
  forRange,
  forStep,
  interleave,
  laneIndices,
  laneOf,
  type Memory,
  min,
  select,
  type Value,
} from '../../../../kernel/index.js';
import { disparityOf, evidenceOf, NO_RIVAL, SUBPIXELS, UNKNOWN, type Winner } from '../path-cost.js';
import { SEARCH, type Search } from '../search.js';
import { CHUNK, type CpuVariant, chunkStarts, leastLane, SCRATCH, unusedLanes } from './chunks.js';
import { type Row, sumRowPaths } from './row-paths.js';

export const FINISHING = {
  search: SEARCH,
  penalties: param.inputImage,
  toFinish: param.sometimes({
    firstRow: param.i32,
    costs: param.input('u8'),
    downward: param.input('u8'),
    upward: param.input('u8'),
  }),
  winners: param.outputImage,
  evidence: param.optional(param.outputImage),
  listLength: param.i32,
  scratch: SCRATCH,
};

type Finishing = Seen<typeof FINISHING>;

/** A row with the sums of the paths that cross it. */
interface SummedRow extends Row {
  readonly downward: Memory;
  readonly upward: Memory;
}

const PLACE_BITS = 6;
const BLOCK = 2 ** PLACE_BITS;
const NO_KEY = 0xffff;
const KEY_LANES = 8;

/** A wide key has room for any disparity. */
const INDEX_BITS = 10;

/** Keys in one block's list for the right view. Left pixel x meets entry `(width - 1 - x) * stride + place`. */
export function listLengthOf(width: number, { stride }: CpuVariant): number {
  return roundUp(width * stride + BLOCK, KEY_LANES);
}

export function winnerScratchBytes(width: number, variant: CpuVariant): number {
  const { depth } = variant;
  const keys =
    depth + 2 * KEY_LANES + ceilDivide(depth, BLOCK) * listLengthOf(width, variant) + roundUp(width, KEY_LANES);
  return width * depth + 2 * keys;
}

/** The parts of a worker's scratch memory. `rowSums` counts bytes, and the others keys. */
interface Workspace {
  readonly bytes: Memory;
  readonly rowSums: Value;
  readonly keys: Memory;
  /** One pixel's keys, with room on both sides. */
  readonly pixelKeys: Value;
  readonly leftView: Value;
  readonly listLength: Value;
  rightList(block: number): Value;
}

function workspace({ scratch: { memory, start }, winners, listLength }: Finishing, depth: number): Workspace {
  const pixelKeys = start.add(winners.width.mul(depth)).shr(1).add(KEY_LANES);
  const rightList = (block: number): Value => pixelKeys.add(depth + KEY_LANES).add(listLength.mul(block));
  return {
    bytes: memory,
    rowSums: start,
    keys: memory.as('u16'),
    pixelKeys,
    listLength,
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

/** From a vector of keys for each block. */
function leastWideKey(blocks: readonly Value[]): Value {
  return laneOf(leastLane(min(...blocks.map((keys, block) => foldLanes(widen(keys, block), min, 4)))), 0);
}

function chunkKeys(row: SummedRow, space: Workspace, place: Value, first: number, axes: number): Value {
  const chunkOf = (volume: Memory): Value => volume.load(row.inVolume.add(place), CHUNK);
  // Every path's cost is its transition cost plus the pixel's own. Eight times that still fits a byte.
  const own = chunkOf(row.costs)
    .bitcast('u16')
    .mul(2 * axes)
    .bitcast('u8');
  const parts = [own, chunkOf(row.downward), chunkOf(row.upward), space.bytes.load(space.rowSums.add(place), CHUNK)];
  const sums = parts.map((part) => part.to('u16')).reduce((sum, part) => sum.add(part));
  return sums.shl(PLACE_BITS).or(laneIndices(CHUNK, 'u16').add(first % BLOCK));
}

/** Also offers the pixel's keys to the right view's lists. */
function leftWinner(row: SummedRow, space: Workspace, x: Value, unused: Value, variant: CpuVariant): Winner {
  const { depth, axes, stride } = variant;
  const { keys, pixelKeys } = space;
  const blockWinners = chunksOf(chunkStarts(depth), BLOCK / CHUNK).map((starts, block) => {
    const list = space.rightList(block).add(row.width.sub(1).sub(x).mul(stride));
    const least = starts.map((first) => {
      const plain = chunkKeys(row, space, x.mul(depth).add(first), first, axes);
      const chunk = first + CHUNK === depth ? plain.or(unused) : plain;
      keys.store(pixelKeys.add(first), chunk);
      keys.store(list.add(first % BLOCK), min(chunk, keys.load(list.add(first % BLOCK), CHUNK)));
      return foldLanes(chunk, min, KEY_LANES);
    });
    return min(...least);
  });
  const best = leastWideKey(blockWinners);
  const index = best.and(2 ** INDEX_BITS - 1);
  const costOf = (key: Value): Value => key.to('i32').shr(PLACE_BITS);
  const [below, above] = [-1, 1].map((offset) => costOf(keys.load(pixelKeys.add(index).add(offset))));

  for (const offset of [-1, 0, 1]) keys.store(pixelKeys.add(index).add(offset), constant(NO_KEY, 'u16'));
  const vectors = times(depth / KEY_LANES, (at) => keys.load(pixelKeys.add(at * KEY_LANES), KEY_LANES));
  const others = chunksOf(vectors, BLOCK / KEY_LANES).map((block) => min(...block));
  const rival = costOf(laneOf(leastLane(min(...others)), 0));
  const rivalIndex = leastWideKey(others).and(2 ** INDEX_BITS - 1);
  return { index, cost: best.shr(INDEX_BITS), below, above, rival, rivalIndex };
}

function rightView(row: Row, space: Workspace, x: Value, search: Search, { depth, stride }: CpuVariant): Value {
  const candidates = times(ceilDivide(depth, BLOCK), (block) => {
    const entries = row.width
      .mul(stride)
      .sub(search.minDisparity)
      .sub(stride + block * BLOCK)
      .sub(consecutive(x.mul(stride), KEY_LANES * stride));
    const found = space.keys.gatherLoosely(entries.add(space.rightList(block)));
    return widen(min(...deinterleave(select(isOutside(entries, space.listLength), NO_KEY, found), stride)), block);
  });
  const best = min(...candidates);
  return select(best.shr(INDEX_BITS).eq(NO_RIVAL), UNKNOWN, best.and(2 ** INDEX_BITS - 1).mul(SUBPIXELS)).fitTo('u16');
}

export function finishRow(index: Value, parameters: Finishing, variant: CpuVariant): void {
  const { search, penalties, toFinish, winners, evidence } = parameters;
  const { width, rowPixels } = winners;
  const { depth } = variant;
  const row: SummedRow = {
    width,
    costs: toFinish.costs,
    downward: toFinish.downward,
    upward: toFinish.upward,
    inVolume: index.mul(width).mul(depth),
    penalties: penalties.elements.as('u8'),
    inImage: toFinish.firstRow.add(index).mul(rowPixels),
  };
  const space = workspace(parameters, depth);
  sumRowPaths(row, depth, search.smallPenalty.as('u8'), space.bytes, space.rowSums);

  forStep(space.rightList(0), space.leftView, KEY_LANES, (at) =>
    space.keys.store(at, constant(NO_KEY, 'u16').splat(KEY_LANES)),
  );
  const unused = unusedLanes(depth, search.disparities, constant(NO_KEY, 'u16'));
  forRange(0, width, (x) => {
    const winner = leftWinner(row, space, x, unused, variant);
    space.keys.store(space.leftView.add(x), disparityOf(winner, search).fitTo('u16'));
    evidence?.elements.store(row.inImage.add(x).mul(4), evidenceOf(winner, search));
  });
  forStep(0, width, KEY_LANES, (x) => {
    const views = [space.keys.load(space.leftView.add(x), KEY_LANES), rightView(row, space, x, search, variant)];
    winners.elements.store(row.inImage.add(x).mul(2), interleave(views));
  });
}

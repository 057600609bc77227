// Finishes one row: its own two paths, the sum of all paths, and each view's winners.
// A key is 16 bits: a summed cost above its disparity's place in a block of 64. The least key is the block's winner.

import { consecutive, isOutside, param, type Seen } from '../../../../engine/index.js';
import { ceilDivide, chunksOf, roundUp, times } from '../../../../image/integers.js';
import {
  addAll,
  constant,
  deinterleave,
  foldLanes,
  forRange,
  forStep,
  interleave,
  laneIndices,
  type Memory,
  min,
  select,
  type Value,
} from '../../../../kernel/index.js';
import { disparityOf, evidenceOf, NO_RIVAL, SUBPIXELS, UNKNOWN, type Winner } from '../path-cost.js';
import { SEARCH, type Search } from '../search.js';
import { CHUNK, type CpuVariant, chunkStarts, leastRunOfEach, SCRATCH, unusedLanes } from './chunks.js';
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

/** Winners are found for a batch of pixels at once, a lane each. */
const BATCH = KEY_LANES;

export function winnerScratchBytes(width: number, variant: CpuVariant): number {
  const { depth } = variant;
  const blocks = ceilDivide(depth, BLOCK);
  const ofBatch = BATCH * (3 + blocks * KEY_LANES + depth + KEY_LANES) + KEY_LANES;
  return width * depth + 2 * (ofBatch + blocks * listLengthOf(width, variant) + roundUp(width, KEY_LANES));
}

/** The parts of a worker's scratch memory. `rowSums` counts bytes, and the others keys. */
interface Workspace {
  readonly bytes: Memory;
  readonly rowSums: Value;
  readonly keys: Memory;
  /** For each pixel of a batch: its winner, and the keys just below and above that. */
  readonly indices: Value;
  readonly beside: readonly Value[];
  /** For each pixel of a batch, a vector with the least of a block's keys in some lane. */
  leastKeys(block: number): Value;
  /** One pixel's keys, with room on both sides. */
  pixelKeys(lane: Value): Value;
  readonly leftView: Value;
  readonly listLength: Value;
  rightList(block: number): Value;
}

function workspace({ scratch: { memory, start }, winners, listLength }: Finishing, depth: number): Workspace {
  const blocks = ceilDivide(depth, BLOCK);
  const indices = start.add(winners.width.mul(depth)).shr(1);
  const leastKeys = (block: number): Value => indices.add(BATCH * (3 + block * KEY_LANES));
  const pixelKeys = (lane: Value): Value =>
    leastKeys(blocks)
      .add(KEY_LANES)
      .add(lane.mul(depth + KEY_LANES));
  const rightList = (block: number): Value => pixelKeys(constant(BATCH, 'i32')).add(listLength.mul(block));
  return {
    bytes: memory,
    rowSums: start,
    keys: memory.as('u16'),
    indices,
    beside: [indices.add(BATCH), indices.add(2 * BATCH)],
    leastKeys,
    pixelKeys,
    listLength,
    rightList,
    leftView: rightList(blocks),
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

function chunkKeys(row: SummedRow, space: Workspace, place: Value, first: number, axes: number): Value {
  const chunkOf = (volume: Memory): Value => volume.load(row.inVolume.add(place), CHUNK);
  // Every path's cost is its transition cost plus the pixel's own. Eight times that still fits a byte.
  const own = chunkOf(row.costs)
    .bitcast('u16')
    .mul(2 * axes)
    .bitcast('u8');
  const parts = [own, chunkOf(row.downward), chunkOf(row.upward), space.bytes.load(space.rowSums.add(place), CHUNK)];
  const sums = addAll(parts.map((part) => part.to('u16')));
  return sums.shl(PLACE_BITS).or(laneIndices(CHUNK, 'u16').add(first % BLOCK));
}

/** Stores a pixel's keys, and offers them to the right view's lists. */
function listKeys(row: SummedRow, space: Workspace, x: Value, lane: Value, unused: Value, variant: CpuVariant): void {
  const { depth, axes, stride } = variant;
  const { keys } = space;
  for (const [block, starts] of chunksOf(chunkStarts(depth), BLOCK / CHUNK).entries()) {
    const list = space.rightList(block).add(row.width.sub(1).sub(x).mul(stride));
    const least = starts.map((first) => {
      const plain = chunkKeys(row, space, x.mul(depth).add(first), first, axes);
      const chunk = first + CHUNK === depth ? plain.or(unused) : plain;
      keys.store(space.pixelKeys(lane).add(first), chunk);
      keys.store(list.add(first % BLOCK), min(chunk, keys.load(list.add(first % BLOCK), CHUNK)));
      return foldLanes(chunk, min, KEY_LANES);
    });
    keys.store(space.leastKeys(block).add(lane.mul(KEY_LANES)), min(...least));
  }
}

/** Each pixel's least wide key, from what its blocks have stored. */
function leastOfBatch({ keys, leastKeys }: Workspace, depth: number): Value {
  const ofBlock = (block: number): Value =>
    leastRunOfEach(times(BATCH, (lane) => keys.load(leastKeys(block).add(lane * KEY_LANES), KEY_LANES)));
  return min(...times(ceilDivide(depth, BLOCK), (block) => widen(ofBlock(block), block)));
}

/** Follows `listKeys` for each pixel of the batch. */
function leftWinners(space: Workspace, depth: number): Winner {
  const { keys, indices, beside } = space;
  const indexOf = (wideKeys: Value): Value => wideKeys.and(2 ** INDEX_BITS - 1);
  const best = leastOfBatch(space, depth);
  keys.store(indices, indexOf(best).fitTo('u16'));
  forRange(0, BATCH, (lane) => {
    const winner = space.pixelKeys(lane).add(keys.load(indices.add(lane)).to('i32'));
    for (const [side, offset] of [-1, 1].entries()) keys.store(beside[side].add(lane), keys.load(winner.add(offset)));
    for (const offset of [-1, 0, 1]) keys.store(winner.add(offset), constant(NO_KEY, 'u16'));
  });
  forRange(0, BATCH, (lane) => {
    const vectors = times(depth / KEY_LANES, (at) => keys.load(space.pixelKeys(lane).add(at * KEY_LANES), KEY_LANES));
    for (const [block, others] of chunksOf(vectors, BLOCK / KEY_LANES).entries()) {
      keys.store(space.leastKeys(block).add(lane.mul(KEY_LANES)), min(...others));
    }
  });
  const rival = leastOfBatch(space, depth);
  const [below, above] = beside.map((start) => keys.load(start, BATCH).shr(PLACE_BITS).to('i32'));
  const [cost, rivalCost] = [best, rival].map((wideKeys) => wideKeys.shr(INDEX_BITS));
  return { index: indexOf(best), cost, below, above, rival: rivalCost, rivalIndex: indexOf(rival) };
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
  forStep(0, width, BATCH, (x) => {
    forRange(0, BATCH, (lane) => listKeys(row, space, min(x.add(lane), width.sub(1)), lane, unused, variant));
    const winner = leftWinners(space, depth);
    space.keys.store(space.leftView.add(x), disparityOf(winner, search).fitTo('u16'));
    evidence?.elements.store(row.inImage.add(x).mul(4), evidenceOf(winner, search));
  });
  forStep(0, width, KEY_LANES, (x) => {
    const views = [space.keys.load(space.leftView.add(x), KEY_LANES), rightView(row, space, x, search, variant)];
    winners.elements.store(row.inImage.add(x).mul(2), interleave(views));
  });
}

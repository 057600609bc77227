// The kernels of a histogram. A chunk of one image is counted in a private table, which is then added to the result.
// An element's slot, in either, is `bin · channels + channel`.

import { consecutive, defineItemKernel, defineKernel, param, type Seen } from '../../engine/index.js';
import { times } from '../../image/integers.js';
import {
  addAll,
  barrier,
  constant,
  forStep,
  groupIndex,
  lanesOf,
  localIndex,
  min,
  type Operand,
  select,
  shared,
  type Value,
  when,
  workerIndex,
} from '../../kernel/index.js';
import { BINNING, binnerOf } from './binning.js';
import { GROUP_SIZE } from './group.js';
import { runOfUnits } from './run-source.js';

export const COUNTING = param.group({
  image: param.fused,
  /** Of the image's shape. */
  mask: param.optional(param.fused),
  binning: BINNING,
  /** In one run. */
  units: param.fixed<number>(),
  /** No run holds padding, or parts of two images. */
  isDense: param.fixed<boolean>(),
  imageUnits: param.i32,
  chunkRuns: param.i32,
  chunksPerImage: param.divisor,
  /** Each image has `slots` counts, and its first is `pitch` after the one before. */
  result: param.group({ counts: param.output('u32'), slots: param.i32, pitch: param.i32 }),
});

type Counting = Seen<typeof COUNTING>;

/** A thread takes every `members`-th run of a chunk, starting at run `member`. */
interface Share {
  readonly chunkIndex: Value;
  readonly member: Operand;
  readonly members: number;
}

/** Neighbouring lanes count in different copies of the CPU's table, so that equal values do not wait for each other. */
export const CPU_COPIES = 4;

/** Visits runs with each lane's slot, which is `slots` or above if the lane is not counted. */
function forEachRun(counting: Counting, { chunkIndex, member, members }: Share, visit: (slots: Value[]) => void): void {
  const { image, mask, units, isDense, imageUnits, chunkRuns, result } = counting;
  const binOf = binnerOf(counting.binning, image.dtype);
  const { quotient: batch, remainder: chunk } = counting.chunksPerImage.divide(chunkIndex);
  const start = batch.mul(imageUnits);
  const runOf = (unit: Value): Value => unit.to('u32').shr(Math.log2(units)).to('i32');
  const first = runOf(start).add(chunk.mul(chunkRuns));
  const end = min(first.add(chunkRuns), runOf(start.add(imageUnits).add(units - 1)));

  forStep(first.add(member), end, members, (run) => {
    const unit = run.mul(units);
    const at = runOfUnits(image, unit, units);
    let slot = binOf(image.at(at)).mul(image.channels).add(at.channelIndex());
    if (mask) slot = select(mask.at(runOfUnits(mask, unit, units)).ne(0), slot, result.slots);
    if (!isDense) {
      const isInImage = consecutive(unit.sub(start), units).to('u32').lt(imageUnits.to('u32'));
      slot = select(at.spread(isInImage.and(at.x.lt(image.width))), slot, result.slots);
    }
    visit(lanesOf(slot));
  });
}

function addToResult({ chunksPerImage, result }: Counting, { chunkIndex }: Share, slot: Value, count: Value): void {
  const firstSlot = chunksPerImage.divide(chunkIndex).quotient.mul(result.pitch);
  when(slot.lt(result.slots).and(count.ne(0)), () => result.counts.atomicAdd(firstSlot.add(slot), count));
}

function countDirectly(counting: Counting, share: Share): void {
  forEachRun(counting, share, (slots) => {
    for (const slot of slots) addToResult(counting, share, slot, constant(1, 'u32'));
  });
}

/** A group is a chunk. Without a table, counts go straight to the result. */
export const countOnGpu = defineKernel({
  name: 'histogram',
  parameters: { counting: COUNTING },
  groupSize: GROUP_SIZE,
  body({ counting }, tableWords: number | undefined) {
    const share = { chunkIndex: groupIndex(), member: localIndex(), members: GROUP_SIZE };
    if (tableWords === undefined) return countDirectly(counting, share);
    const table = shared('table', 'u32', tableWords);
    const eachSlot = (visit: (slot: Value) => void): void =>
      forStep(localIndex(), counting.result.slots, GROUP_SIZE, visit);
    eachSlot((slot) => table.store(slot, constant(0, 'u32')));
    barrier();
    forEachRun(counting, share, (slots) => {
      for (const slot of slots) table.atomicAdd(slot, 1);
    });
    barrier();
    eachSlot((slot) => addToResult(counting, share, slot, table.load(slot)));
  },
});

/** An item is a chunk. Each worker has `CPU_COPIES` of the tables, if there are any. */
export const countOnCpu = defineItemKernel({
  name: 'histogram',
  parameters: {
    counting: COUNTING,
    tables: param.optional(param.group({ counts: param.output('u32'), wordsEach: param.i32 })),
  },
  item(chunkIndex, { counting, tables }) {
    const share = { chunkIndex, member: 0, members: 1 };
    if (!tables) return countDirectly(counting, share);
    const { counts, wordsEach } = tables;
    const copies = times(CPU_COPIES, (copy) => workerIndex().mul(CPU_COPIES).add(copy).mul(wordsEach));
    forStep(0, counting.result.slots, 4, (slot) => {
      for (const copy of copies) counts.store(copy.add(slot), constant(0, 'u32').splat(4));
    });
    forEachRun(counting, share, (slots) => {
      for (const [lane, slot] of slots.entries()) {
        const place = copies[lane % CPU_COPIES].add(slot);
        counts.store(place, counts.load(place).add(1));
      }
    });
    forStep(0, counting.result.slots, 1, (slot) => {
      const count = addAll(copies.map((copy) => counts.load(copy.add(slot))));
      addToResult(counting, share, slot, count);
    });
  },
});

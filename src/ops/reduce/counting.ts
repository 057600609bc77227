// The kernels of a histogram. A chunk of one image is counted in a private table, which is then added to the result.

import type { Kernel } from '../../engine/index.js';
import { consecutive, type Expression, type ItemKernel, openExpression } from '../../engine/index.js';
import { times } from '../../image/integers.js';
import {
  argument,
  barrier,
  constant,
  Divisor,
  forStep,
  groupIndex,
  integerArguments,
  lanesOf,
  localIndex,
  min,
  type Operand,
  output,
  select,
  shared,
  type Value,
  when,
  workerIndex,
} from '../../kernel/index.js';
import { binnerOf, type Method } from './binning.js';
import { GROUP_SIZE } from './group.js';
import { cellLengthOf } from './runs.js';

export interface Counting {
  readonly image: Expression;
  /** Of the image's shape. */
  readonly mask: Expression | undefined;
  readonly method: Method;
  /** In one run. */
  readonly cells: number;
  /** No run holds padding, or parts of two images. */
  readonly isDense: boolean;
  /** Without one, counts go straight to the result: it would be too large, or larger than a chunk. */
  readonly hasTable: boolean;
}

/** Neighbouring lanes count in different copies of the CPU's table, so that equal values do not wait for each other. */
export const CPU_COPIES = 4;

/** Visits a chunk's runs with each lane's slot: `bin · channels + channel`, or `slots` and above if it is not counted. */
function forEachRun(
  counting: Counting,
  chunkIndex: Value,
  member: Operand,
  members: number,
  visit: (slots: Value[]) => void,
) {
  const { image, mask, method, cells, isDense } = counting;
  const { imageCells, chunkRuns, slots } = integerArguments('imageCells', 'chunkRuns', 'slots');
  const [values, masks] = [openExpression(image), mask && openExpression(mask)];
  const { channels, dtype } = values;
  const binOf = binnerOf(method, dtype);
  const { quotient: batch, remainder: chunk } = new Divisor('byChunks').divide(chunkIndex);
  const start = batch.mul(imageCells);
  const runOf = (cell: Value): Value => cell.to('u32').shr(Math.log2(cells)).to('i32');
  const first = runOf(start).add(chunk.mul(chunkRuns));
  const end = min(first.add(chunkRuns), runOf(start.add(imageCells).add(cells - 1)));

  forStep(first.add(member), end, members, (run) => {
    const cell = run.mul(cells);
    const [at, maskAt] = [values, masks].map((reader) =>
      channels === cellLengthOf(channels) ? reader?.pixelRun(cell, cells) : reader?.elementRun(cell, cells),
    ) as ReturnType<typeof values.pixelRun>[];
    let slot = binOf(values.at(at)).mul(channels).add(at.channelIndex());
    if (masks) slot = select(masks.at(maskAt).ne(0), slot, slots);
    if (!isDense) {
      const isInImage = consecutive(cell.sub(start), cells).to('u32').lt(imageCells.to('u32'));
      slot = select(at.spread(isInImage.and(at.x.lt(values.width))), slot, slots);
    }
    visit(lanesOf(slot));
  });
}

function addToResult(chunkIndex: Value, slot: Value, count: Value): void {
  const firstSlot = new Divisor('byChunks').divide(chunkIndex).quotient.mul(argument('pitch'));
  when(slot.lt(argument('slots')).and(count.ne(0)), () =>
    output('target', 'u32').atomicAdd(firstSlot.add(slot), count),
  );
}

function countDirectly(counting: Counting, chunkIndex: Value, member: Operand, members: number): void {
  forEachRun(counting, chunkIndex, member, members, (slots) => {
    for (const slot of slots) addToResult(chunkIndex, slot, constant(1, 'u32'));
  });
}

export const countOnGpu: Kernel<Counting & { readonly tableWords: number }> = {
  name: 'histogram',
  groupSize: GROUP_SIZE,
  body(counting) {
    if (!counting.hasTable) return countDirectly(counting, groupIndex(), localIndex(), GROUP_SIZE);
    const table = shared('table', 'u32', counting.tableWords);
    const eachSlot = (visit: (slot: Value) => void): void =>
      forStep(localIndex(), argument('slots'), GROUP_SIZE, visit);
    eachSlot((slot) => table.store(slot, constant(0, 'u32')));
    barrier();
    forEachRun(counting, groupIndex(), localIndex(), GROUP_SIZE, (slots) => {
      for (const slot of slots) table.atomicAdd(slot, 1);
    });
    barrier();
    eachSlot((slot) => addToResult(groupIndex(), slot, table.load(slot)));
  },
};

export const countOnCpu: ItemKernel<Counting> = {
  name: 'histogram',
  item(chunkIndex, counting) {
    if (!counting.hasTable) return countDirectly(counting, chunkIndex, 0, 1);
    const tables = output('tables', 'u32');
    const copies = times(CPU_COPIES, (copy) => workerIndex().mul(CPU_COPIES).add(copy).mul(argument('tableWords')));
    forStep(0, argument('slots'), 4, (slot) => {
      for (const copy of copies) tables.store(copy.add(slot), constant(0, 'u32').splat(4));
    });
    forEachRun(counting, chunkIndex, 0, 1, (slots) => {
      for (const [lane, slot] of slots.entries()) {
        const place = copies[lane % CPU_COPIES].add(slot);
        tables.store(place, tables.load(place).add(1));
      }
    });
    forStep(0, argument('slots'), 1, (slot) => {
      const count = copies.map((copy) => tables.load(copy.add(slot))).reduce((a, b) => a.add(b));
      addToResult(chunkIndex, slot, count);
    });
  },
};

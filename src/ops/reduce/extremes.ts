// Finds the smallest and the largest element in one pass. It remembers only the block in which each first occurs, and
// searches those two blocks at the end, so the inner loop is no more than a minimum and a maximum.

import { defineItemKernel, defineKernel, PIXEL_ALIGNMENT, param, type Seen } from '../../engine/index.js';
import { times } from '../../image/integers.js';
import {
  breakIf,
  concat,
  constant,
  forStep,
  globalIndex,
  groupIndex,
  laneIndices,
  localIndex,
  loop,
  maxSkipNan,
  min,
  minSkipNan,
  type Operand,
  select,
  type Value,
  variable,
  when,
} from '../../kernel/index.js';
import { Best, bestInGroup, type Found, loadFound, NOWHERE, storeFound } from './best.js';
import { GROUP_SIZE } from './group.js';
import { identityOf } from './operators.js';

interface Search {
  /** In one run. */
  readonly pixels: number;
  readonly readAhead: number;
}

interface GpuSearch extends Search {
  /** Masking the padding takes over half as many instructions again, so only images that have some pay for it. */
  readonly hasPadding: boolean;
}

/** Long enough that folding a block's lanes costs little, and short enough that searching it does too. */
export const CPU_BLOCK_PIXELS = 2048;

/** The mask has the image's size. */
const SEARCHED = param.group({ image: param.fused, mask: param.optional(param.fused) });

/** Gives a run as candidates for the lowest and for the highest, NaN included. Only `room` lanes are in the image. */
function candidatesAt(
  { image, mask }: Seen<typeof SEARCHED>,
  first: Value,
  pixels: number,
  room?: Value,
): [Value, Value] {
  const run = image.at(image.pixelRun(first, pixels));
  const tests = [mask?.at(mask.pixelRun(first, pixels)).ne(0), room && laneIndices(pixels).lt(room)];
  const orElse = (other: number): Value =>
    tests.reduce((kept: Value, test) => (test ? select(test, kept, other) : kept), run);
  return [orElse(identityOf('min', image.dtype)), orElse(identityOf('max', image.dtype))];
}

/** Each run is a block, and each group leaves a partial result. Lines of `length` pixels lie `stride` apart. */
export const searchOnGpu = defineKernel({
  name: 'extremes',
  parameters: {
    searched: SEARCHED,
    partials: param.output(),
    length: param.i32,
    stride: param.divisor,
    runs: param.i32,
    threads: param.i32,
  },
  groupSize: GROUP_SIZE,
  body({ searched, partials, length, stride, runs, threads }, { pixels, readAhead, hasPadding }: GpuSearch) {
    const { dtype } = searched.image;
    const best = new Best(dtype);
    forStep(globalIndex(), runs, threads.mul(readAhead), (run) => {
      const blocks = times(readAhead, (step) => {
        const first = min(run.add(threads.mul(step)), runs.sub(1)).mul(pixels);
        const room = hasPadding ? length.sub(stride.divide(first).remainder) : undefined;
        return [first, ...candidatesAt(searched, first, pixels, room)];
      });
      for (const [first, lows, highs] of blocks) {
        best.offerBlock(first, minSkipNan(lows, identityOf('min', dtype)), maxSkipNan(highs, identityOf('max', dtype)));
      }
    });
    const found = bestInGroup(best.found);
    when(localIndex().eq(0), () => storeFound(partials, groupIndex(), found));
  },
});

/** The lanes of a block's lows and highs. */
function boundsOfBlock(
  searched: Seen<typeof SEARCHED>,
  first: Value,
  length: Value,
  { pixels, readAhead }: Search,
): Value[] {
  const { dtype } = searched.image;
  const whole = length.and(-pixels * readAhead);
  // Each run of a turn has bounds of its own, so that none waits for another.
  const [lows, highs] = (['min', 'max'] as const).map((end) =>
    times(readAhead, () => variable(constant(identityOf(end, dtype), dtype).splat(pixels))),
  );
  const take = (step: number, start: Value, room?: Value): void => {
    const [low, high] = candidatesAt(searched, start, pixels, room);
    lows[step].update((bound) => minSkipNan(low, bound.assumeNumber()));
    highs[step].update((bound) => maxSkipNan(high, bound.assumeNumber()));
  };
  forStep(0, whole, pixels * readAhead, (done) =>
    times(readAhead, (step) => take(step, first.add(done).add(step * pixels))),
  );
  forStep(whole, length, pixels, (done) => take(0, first.add(done), length.sub(done)));
  return [lows, highs].map((bounds) => concat(bounds.map((bound) => bound.get())));
}

/** An item takes a range of blocks, each part of a line, and leaves a partial result. */
export const searchOnCpu = defineItemKernel({
  name: 'extremes',
  parameters: {
    searched: SEARCHED,
    partials: param.output(),
    length: param.i32,
    stride: param.multipleOf(PIXEL_ALIGNMENT),
    blocks: param.i32,
    blocksPerLine: param.divisor,
    blocksPerItem: param.i32,
  },
  item(item, { searched, partials, length, stride, blocks, blocksPerLine, blocksPerItem }, search: Search) {
    const best = new Best(searched.image.dtype);
    const firstBlock = item.mul(blocksPerItem);
    forStep(firstBlock, min(firstBlock.add(blocksPerItem), blocks), 1, (block) => {
      const { quotient: line, remainder: part } = blocksPerLine.divide(block);
      const start = part.mul(CPU_BLOCK_PIXELS);
      const first = line.mul(stride).add(start);
      const [lows, highs] = boundsOfBlock(searched, first, min(length.sub(start), CPU_BLOCK_PIXELS), search);
      best.offerBlock(first, lows, highs);
    });
    storeFound(partials, item, best.found);
  },
});

/** `extremes` has two pixels, the lowest and the highest, whose channels are a value, an x and a y. */
const FINISHING = {
  searched: SEARCHED,
  lastPixel: param.i32,
  partials: param.input(),
  partialCount: param.i32,
  extremes: param.output('f64'),
};

type Finishing = Seen<typeof FINISHING>;

function bestOfPartials(
  { searched: { image }, partials, partialCount }: Finishing,
  first: Operand,
  step: number,
): Found {
  const best = new Best(image.dtype);
  forStep(first, partialCount, step, (index) => best.offer(loadFound(partials, index, image.dtype)));
  return best.found;
}

/** Stores the value, x and y of the first pixel of its block that has the value. Without a block, x is −1. */
function locate({ searched: { image, mask }, lastPixel, extremes }: Finishing, side: Value, found: Found): void {
  const [wanted, block] = [0, 1].map((at) => select(side.eq(0), found[at], found[at + 2]));
  const result = variable(constant([0, -1, -1], 'f64'));
  when(block.ne(NOWHERE), () => {
    const next = variable(block.to('i32'));
    loop(() => {
      const pixel = next.get();
      next.set(pixel.add(1));
      const at = image.pixelRun(pixel, 1);
      const value = image.at(at).to(wanted.element);
      const isEqual = value.eq(wanted).and(value.isNan().not());
      const isFound = mask ? isEqual.and(mask.at(mask.pixelRun(pixel, 1)).ne(0)) : isEqual;
      when(isFound, () => result.set(concat([value, at.x, at.y].map((number) => number.to('f64')))));
      breakIf(isFound.or(pixel.eq(lastPixel)));
    });
  });
  extremes.store(side.mul(3), result.get());
}

export const finishOnGpu = defineKernel({
  name: 'locateExtremes',
  parameters: FINISHING,
  groupSize: GROUP_SIZE,
  body(finishing) {
    const found = bestInGroup(bestOfPartials(finishing, localIndex(), GROUP_SIZE));
    when(localIndex().lt(2), () => locate(finishing, localIndex(), found));
  },
});

/** The two items are the lowest and the highest. */
export const finishOnCpu = defineItemKernel({
  name: 'locateExtremes',
  parameters: FINISHING,
  item: (side, finishing) => locate(finishing, side, bestOfPartials(finishing, 0, 1)),
});

// Finds the smallest and the largest element in one pass. It remembers only the block in which each first occurs, and
// searches those two blocks at the end, so the inner loop is no more than a minimum and a maximum.

import type { Kernel } from '../../engine/index.js';
import { type Expression, type ItemKernel, openExpression } from '../../engine/index.js';
import type { DType } from '../../image/dtype.js';
import { times } from '../../image/integers.js';
import {
  argument,
  bitsOf,
  breakIf,
  concat,
  constant,
  Divisor,
  foldLanes,
  forStep,
  globalIndex,
  groupIndex,
  input,
  laneIndices,
  localIndex,
  loop,
  max,
  maxSkipNan,
  min,
  minSkipNan,
  type Operand,
  output,
  select,
  type Value,
  variable,
  when,
} from '../../kernel/index.js';
import { combineInGroup, GROUP_SIZE } from './group.js';
import { identityOf, wordOf } from './operators.js';

interface Search {
  readonly image: Expression;
  readonly mask: Expression | undefined;
  /** In one run. */
  readonly pixels: number;
  readonly readAhead: number;
}

/** The lowest value, the first pixel of its block, and the same for the highest. */
type Found = Value[];

/** The place of nothing, which as a u32 comes after every block. */
const NOWHERE = -1;

/** Long enough that folding a block's lanes costs little, and short enough that searching it does too. */
export const CPU_BLOCK_PIXELS = 2048;

function nothing(dtype: DType): Found {
  return (['min', 'max'] as const).flatMap((end) => [
    constant(identityOf(end, dtype), wordOf(dtype)),
    constant(NOWHERE, 'u32'),
  ]);
}

function better(a: Found, b: Found): Found {
  return [0, 2].flatMap((at) => {
    const beats = at === 0 ? b[at].lt(a[at]) : b[at].gt(a[at]);
    const wins = beats.or(b[at].eq(a[at]).and(b[at + 1].lt(a[at + 1])));
    return [select(wins, b[at], a[at]), select(wins, b[at + 1], a[at + 1])];
  });
}

class Best {
  private readonly parts;

  constructor(dtype: DType) {
    this.parts = nothing(dtype).map(variable);
  }

  get found(): Found {
    return this.parts.map((part) => part.get());
  }

  offer(other: Found): void {
    for (const [at, value] of better(this.found, other).entries()) this.parts[at].set(value);
  }

  /** Takes the lanes of a block's lows and highs, which are still crossed if it had no candidate. */
  offerBlock(first: Value, lows: Value, highs: Value): void {
    const [low, high] = [foldLanes(lows, min), foldLanes(highs, max)].map((end) => end.to(wordOf(end.element)));
    const place = select(low.le(high), first.to('u32'), NOWHERE);
    this.offer([low, place, high, place]);
  }
}

/** Gives a run as candidates for the lowest and for the highest, NaN included. Only `room` lanes are in the image. */
function candidatesOf({ image, mask, pixels }: Search): (first: Value, room?: Value) => [Value, Value] {
  const [values, masks] = [openExpression(image), mask && openExpression(mask)];
  const [top, bottom] = [identityOf('min', values.dtype), identityOf('max', values.dtype)];
  return (first, room) => {
    const run = values.at(values.pixelRun(first, pixels));
    const tests = [masks?.at(masks.pixelRun(first, pixels)).ne(0), room && laneIndices(pixels).lt(room)];
    const orElse = (value: Value, other: number): Value =>
      tests.reduce((kept: Value, test) => (test ? select(test, kept, other) : kept), value);
    return [orElse(run, top), orElse(run, bottom)];
  };
}

/** Each part of a partial result has 8 bytes, whatever its type. */
function placeOf(index: Value, part: number, { element }: Value): Value {
  return index
    .mul(4)
    .add(part)
    .mul(64 / bitsOf(element));
}

function storePartial(index: Value, found: Found): void {
  for (const [at, value] of found.entries()) output('partials', value.element).store(placeOf(index, at, value), value);
}

function bestInGroup(found: Found): Found {
  return combineInGroup(found, better, constant(GROUP_SIZE, 'i32'), 1);
}

/** Each run is a block. */
export const searchOnGpu: Kernel<Search> = {
  name: 'extremes',
  groupSize: GROUP_SIZE,
  body(search) {
    const { dtype } = search.image.result;
    const [candidates, best] = [candidatesOf(search), new Best(dtype)];
    const [runs, threads] = [argument('runs'), argument('threads')];
    forStep(globalIndex(), runs, threads.mul(search.readAhead), (run) => {
      const blocks = times(search.readAhead, (step) => {
        const first = min(run.add(threads.mul(step)), runs.sub(1)).mul(search.pixels);
        return [first, ...candidates(first, argument('length').sub(new Divisor('byStride').divide(first).remainder))];
      });
      for (const [first, lows, highs] of blocks) {
        best.offerBlock(first, minSkipNan(lows, identityOf('min', dtype)), maxSkipNan(highs, identityOf('max', dtype)));
      }
    });
    const found = bestInGroup(best.found);
    when(localIndex().eq(0), () => storePartial(groupIndex(), found));
  },
};

/** An item takes a range of blocks, each part of a line. */
export const searchOnCpu: ItemKernel<Search> = {
  name: 'extremes',
  item(item, search) {
    const { pixels, readAhead } = search;
    const { dtype } = search.image.result;
    const [candidates, best] = [candidatesOf(search), new Best(dtype)];
    const firstBlock = item.mul(argument('itemBlocks'));
    forStep(firstBlock, min(firstBlock.add(argument('itemBlocks')), argument('blocks')), 1, (block) => {
      const { quotient: line, remainder: part } = new Divisor('byLineBlocks').divide(block);
      const start = part.mul(CPU_BLOCK_PIXELS);
      const first = line.mul(argument('stride').assumeMultipleOf(pixels)).add(start);
      const length = min(argument('length').sub(start), CPU_BLOCK_PIXELS);
      const whole = length.and(-pixels * readAhead);
      // Each run of a turn has bounds of its own, so that none waits for another.
      const [lows, highs] = (['min', 'max'] as const).map((end) =>
        times(readAhead, () => variable(constant(identityOf(end, dtype), dtype).splat(pixels))),
      );
      const take = (step: number, [low, high]: [Value, Value]): void => {
        lows[step].update((bound) => minSkipNan(low, bound.assumeNumber()));
        highs[step].update((bound) => maxSkipNan(high, bound.assumeNumber()));
      };
      forStep(0, whole, pixels * readAhead, (done) =>
        times(readAhead, (step) => take(step, candidates(first.add(done).add(step * pixels)))),
      );
      forStep(whole, length, pixels, (done) => take(0, candidates(first.add(done), length.sub(done))));
      const [allLows, allHighs] = [lows, highs].map((bounds) => concat(bounds.map((bound) => bound.get())));
      best.offerBlock(first, allLows, allHighs);
    });
    storePartial(item, best.found);
  },
};

function bestOfPartials(dtype: DType, first: Operand, step: number): Found {
  const best = new Best(dtype);
  forStep(first, argument('partialCount'), step, (index) =>
    best.offer(nothing(dtype).map((part, at) => input('partials', part.element).load(placeOf(index, at, part)))),
  );
  return best.found;
}

/** Stores the value, x and y of the first pixel of its block that has the value. Without a block, x is −1. */
function locate({ image, mask }: Search, side: Value, found: Found): void {
  const [values, masks] = [openExpression(image), mask && openExpression(mask)];
  const [wanted, block] = [0, 1].map((at) => select(side.eq(0), found[at], found[at + 2]));
  const result = variable(constant([0, -1, -1], 'f64'));
  when(block.ne(NOWHERE), () =>
    loopOverBlock(block.to('i32'), (pixel) => {
      const at = values.pixelRun(pixel, 1);
      const value = values.at(at).to(wanted.element);
      const isEqual = value.eq(wanted).and(value.isNan().not());
      const isFound = masks ? isEqual.and(masks.at(masks.pixelRun(pixel, 1)).ne(0)) : isEqual;
      when(isFound, () => result.set(concat([value, at.x, at.y].map((number) => number.to('f64')))));
      return isFound;
    }),
  );
  output('target', 'f64').store(side.mul(3), result.get());
}

function loopOverBlock(first: Value, isLast: (pixel: Value) => Value): void {
  const next = variable(first);
  loop(() => {
    const pixel = next.get();
    next.set(pixel.add(1));
    breakIf(isLast(pixel).or(pixel.eq(argument('lastPixel'))));
  });
}

export const finishOnGpu: Kernel<Search> = {
  name: 'locateExtremes',
  groupSize: GROUP_SIZE,
  body(search) {
    const found = bestInGroup(bestOfPartials(search.image.result.dtype, localIndex(), GROUP_SIZE));
    when(localIndex().lt(2), () => locate(search, localIndex(), found));
  },
};

export const finishOnCpu: ItemKernel<Search> = {
  name: 'locateExtremes',
  item: (side, search) => locate(search, side, bestOfPartials(search.image.result.dtype, 0, 1)),
};

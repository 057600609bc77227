// Each seed climbs to the mean position and colour of the similar pixels around it. A seed is a pixel, or one channel of a
// pixel where channels are filtered each alone.

import { consecutive, defineItemKernel, param, type Seen } from '../../engine/index.js';
import { bytesOf, type DType, isFloat } from '../../image/dtype.js';
import { times } from '../../image/integers.js';
import {
  addAll,
  breakIf,
  concat,
  constant,
  deinterleave,
  foldLanes,
  forRange,
  forStep,
  laneIndices,
  lanesOf,
  max,
  min,
  select,
  slice,
  type Value,
  variable,
} from '../../kernel/index.js';

export interface MeanShiftVariant {
  readonly channels: number;
  /** All of a pixel's, or one. */
  readonly seedChannels: number;
  /** A float type, in which the sums of an integer image are exact. */
  readonly work: DType;
  /** Neighbours compared at once. */
  readonly lanes: number;
}

const PARAMETERS = {
  source: param.inputImage,
  target: param.outputImage,
  seedsPerPixel: param.divisor,
  /** Of pixels, row padding included. */
  locate: param.grid,
  radius: param.i32,
  iterations: param.i32,
  /** In the working type. */
  squaredSigma: param.number,
};

type Shifting = Seen<typeof PARAMETERS>;

interface Point {
  readonly x: Value;
  readonly y: Value;
  readonly color: readonly Value[];
}

/** Reads one seed's channels from consecutive columns. The row comes last, so that a loop over rows has the least to do. */
type ReadColors = (x: Value, lanes: number) => (y: Value) => Value[];

/** The fewest seeds that fill whole words. */
export function seedsPerItem(dtype: DType, seedChannels: number): number {
  const bytes = bytesOf(dtype) * seedChannels;
  return Math.max(1, 4 / (bytes & -bytes));
}

function squaredLength(vector: readonly Value[]): Value {
  return addAll(vector.map((part) => part.mul(part)));
}

/** How many pixels of the window are similar to the point, and the sums of their differences from it. */
function similarSums(
  point: Point,
  read: ReadColors,
  { source, radius, squaredSigma }: Shifting,
  { work, lanes }: MeanShiftVariant,
): Point & { count: Value } {
  const { dtype, width, height } = source;
  const endOf = (centre: Value, length: Value): Value => centre.add(min(radius.add(1), length.sub(centre)));
  const [left, right] = [max(point.x.sub(radius), 0), endOf(point.x, width)];
  const [top, bottom] = [max(point.y.sub(radius), 0), endOf(point.y, height)];
  const zero = constant(0, work).splat(lanes);
  const sums = times(3 + point.color.length, () => variable(zero));
  const addTo = (at: number, addend: Value): void => sums[at].update((sum) => sum.add(addend));
  forStep(left, right, lanes, (x) => {
    const columns = consecutive(x, lanes);
    const limit = select(columns.lt(right), squaredSigma.as(work), -1);
    // Adding up the count after each row adds up the similar pixels' distances from the bottom.
    const [found, depth] = [variable(zero), variable(zero)];
    const colorsIn = read(x, lanes);
    forRange(top, bottom, (y) => {
      const differences = colorsIn(y).map((color, channel) => color.sub(point.color[channel]));
      const distance = squaredLength(differences);
      const isSimilar = isFloat(dtype) ? distance.le(limit).and(distance.isNan().not()) : distance.le(limit);
      for (const [channel, difference] of differences.entries()) addTo(3 + channel, select(isSimilar, difference, 0));
      found.update((count) => count.add(isSimilar.to(work)));
      depth.update((total) => total.add(found.get()));
    });
    addTo(0, found.get());
    addTo(1, found.get().mul(columns.sub(point.x).to(work)));
    addTo(2, found.get().mul(bottom.sub(point.y).to(work)).sub(depth.get()));
  });
  const [count, x, y, ...color] = sums.map((sum) => foldLanes(sum.get(), (a, b) => a.add(b)));
  return { count, x, y, color };
}

/** Exact for whole numbers, although a device's quotient need not be. */
function floorQuotient(sum: Value, count: Value): Value {
  const near = sum.div(count).round();
  return select(near.mul(count).gt(sum), near.sub(1), near);
}

/** Integers truncate toward zero. */
function meanColor(color: Value, sum: Value, count: Value, dtype: DType): Value {
  if (isFloat(dtype)) return color.add(sum.div(count));
  const step = floorQuotient(sum, count);
  const floor = color.add(step);
  return select(floor.lt(0).and(step.mul(count).lt(sum)), floor.add(1), floor);
}

function settledColor(start: Point, read: ReadColors, shifting: Shifting, variant: MeanShiftVariant): Value {
  const { source, iterations } = shifting;
  const [x, y, color] = [variable(start.x), variable(start.y), variable(concat(start.color))];
  forRange(0, iterations, () => {
    const point = { x: x.get(), y: y.get(), color: lanesOf(color.get()) };
    const { count, ...sums } = similarSums(point, read, shifting, variant);
    breakIf(count.lt(1));
    const [dx, dy] = [floorQuotient(sums.x, count), floorQuotient(sums.y, count)];
    const next = point.color.map((value, channel) => meanColor(value, sums.color[channel], count, source.dtype));
    x.set(point.x.add(dx.to('i32')));
    y.set(point.y.add(dy.to('i32')));
    color.set(concat(next));
    const moved = dx.abs().add(dy.abs());
    const recolored = squaredLength(next.map((value, channel) => value.sub(point.color[channel])));
    // Adding the two would round a small change of colour away.
    breakIf(moved.lt(1).or(recolored.le(moved.neg().add(1))));
  });
  return color.get();
}

function shiftSeed(seed: Value, shifting: Shifting, variant: MeanShiftVariant): Value {
  const { source, seedsPerPixel, locate } = shifting;
  const { channels, seedChannels, work } = variant;
  const { quotient: pixel, remainder: channel } = seedsPerPixel.divide(seed);
  const { x: column, y, batch } = locate(pixel);
  const read: ReadColors = (x, lanes) => {
    const inTopRow = source.rowStart(batch.mul(source.height)).add(x.mul(channels)).add(channel);
    return (inRow) => {
      const first = inRow.mul(source.pitch).add(inTopRow);
      if (seedChannels === channels && lanes > 1) {
        const run = source.elements.gatherLoosely(consecutive(first, lanes * channels));
        return deinterleave(run, channels).map((color) => color.to(work));
      }
      const elements = laneIndices(lanes).mul(channels).add(first);
      // Only a run of neighbours can pass the end of the image.
      return times(seedChannels, (at) =>
        source.elements[lanes > 1 ? 'gatherLoosely' : 'gather'](elements.add(at)).to(work),
      );
    };
  };
  // A seed in a row's padding repeats the last pixel's work.
  const x = min(column, source.width.sub(1));
  return settledColor({ x, y, color: read(x, 1)(y) }, read, shifting, variant);
}

export const shiftSeeds = defineItemKernel({
  name: 'meanShift',
  parameters: PARAMETERS,
  item(index, shifting, variant: MeanShiftVariant) {
    const { target } = shifting;
    const { seedChannels, work } = variant;
    const seeds = seedsPerItem(target.dtype, seedChannels);
    // A loop cannot index registers, so each result enters at the end and moves the others along.
    const colors = variable(constant(0, work).splat(seeds * seedChannels));
    forRange(0, seeds, (seed) => {
      const color = shiftSeed(index.mul(seeds).add(seed), shifting, variant);
      colors.update((earlier) => slice(concat([earlier, color]), seedChannels, seeds * seedChannels));
    });
    target.elements.store(index.mul(seeds * seedChannels), colors.get().saturateTo(target.dtype));
  },
});

// Each pixel climbs to the mean position and colour of the similar pixels around it.

import { consecutive, type ItemKernel } from '../../engine/index.js';
import { bytesOf, type DType, isFloat } from '../../image/dtype.js';
import { times } from '../../image/integers.js';
import {
  argument,
  breakIf,
  concat,
  constant,
  Divisor,
  deinterleave,
  foldLanes,
  forRange,
  forStep,
  input,
  integerArguments,
  lanesOf,
  max,
  min,
  output,
  select,
  slice,
  type Value,
  variable,
} from '../../kernel/index.js';

export interface MeanShiftVariant {
  readonly dtype: DType;
  readonly channels: number;
  /** The channels of one site: all of a pixel's, or one. */
  readonly tested: number;
  /** A float type, in which the sums of an integer image are exact. */
  readonly work: DType;
  /** Neighbours tested at once. */
  readonly lanes: number;
}

interface Point {
  readonly x: Value;
  readonly y: Value;
  readonly color: readonly Value[];
}

/** Reads one site's channels from consecutive pixels of a row. */
type ReadColors = (x: Value, y: Value, lanes: number) => Value[];

/** The fewest sites that fill whole words. */
export function sitesPerItem({ dtype, tested }: MeanShiftVariant): number {
  const bytes = bytesOf(dtype) * tested;
  return Math.max(1, 4 / (bytes & -bytes));
}

function squaredLength(vector: readonly Value[]): Value {
  return vector.map((part) => part.mul(part)).reduce((sum, square) => sum.add(square));
}

/** How many pixels of the window are similar to the point, and the sums of their differences from it. */
function similarSums(
  point: Point,
  read: ReadColors,
  { dtype, work, lanes }: MeanShiftVariant,
): Point & { count: Value } {
  const { radius, width, height } = integerArguments('radius', 'width', 'height');
  const endOf = (centre: Value, length: Value): Value => centre.add(min(radius.add(1), length.sub(centre)));
  const [left, right] = [max(point.x.sub(radius), 0), endOf(point.x, width)];
  const [top, bottom] = [max(point.y.sub(radius), 0), endOf(point.y, height)];
  const zero = constant(0, work).splat(lanes);
  const sums = times(3 + point.color.length, () => variable(zero));
  const addTo = (at: number, term: Value): void => sums[at].update((sum) => sum.add(term));
  forStep(left, right, lanes, (x) => {
    const columns = consecutive(x, lanes);
    const limit = select(columns.lt(right), argument('squaredSigma', work), -1);
    // Adding up the count after each row adds up the similar pixels' distances from the bottom.
    const [found, depth] = [variable(zero), variable(zero)];
    forRange(top, bottom, (y) => {
      const differences = read(x, y, lanes).map((color, channel) => color.sub(point.color[channel]));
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

function settledColor(start: Point, read: ReadColors, variant: MeanShiftVariant): Value {
  const [x, y, color] = [variable(start.x), variable(start.y), variable(concat(start.color))];
  forRange(0, argument('iterations'), () => {
    const point = { x: x.get(), y: y.get(), color: lanesOf(color.get()) };
    const { count, ...sums } = similarSums(point, read, variant);
    breakIf(count.lt(1));
    const [dx, dy] = [floorQuotient(sums.x, count), floorQuotient(sums.y, count)];
    const next = point.color.map((value, channel) => meanColor(value, sums.color[channel], count, variant.dtype));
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

function shiftSite(site: Value, variant: MeanShiftVariant): Value {
  const { dtype, channels, tested, work } = variant;
  const { quotient: pixel, remainder: channel } = new Divisor('sitesPerPixel').divide(site);
  const { quotient: row, remainder: column } = new Divisor('rowPixels').divide(pixel);
  const { remainder: y } = new Divisor('byHeight').divide(row);
  const source = input('source', dtype);
  const read: ReadColors = (x, inRow, lanes) => {
    const first = row.sub(y).add(inRow).mul(new Divisor('rowPixels').value).add(x);
    const elements = consecutive(first, lanes).mul(channels).add(channel);
    if (tested === channels && lanes > 1) {
      const run = source.gatherLoosely(consecutive(first.mul(channels), lanes * channels));
      return deinterleave(run, channels).map((color) => color.to(work));
    }
    // Only a run of neighbours can pass the end of the image.
    return times(tested, (at) => source[lanes > 1 ? 'gatherLoosely' : 'gather'](elements.add(at)).to(work));
  };
  // A site in a row's padding repeats the last pixel's work.
  const x = min(column, argument('width').sub(1));
  return settledColor({ x, y, color: read(x, y, 1) }, read, variant);
}

export const shiftSites: ItemKernel<MeanShiftVariant> = {
  name: 'meanShift',
  item(index, variant) {
    const { dtype, tested, work } = variant;
    const sites = sitesPerItem(variant);
    // A loop cannot index registers, so each result enters at the end and moves the others along.
    const colors = variable(constant(0, work).splat(sites * tested));
    forRange(0, sites, (site) => {
      const color = shiftSite(index.mul(sites).add(site), variant);
      colors.update((earlier) => slice(concat([earlier, color]), tested, sites * tested));
    });
    output('target', dtype).store(index.mul(sites * tested), colors.get().saturateTo(dtype));
  },
};

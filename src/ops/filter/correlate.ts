// Describes a correlation for the filters that are one: its precision, its passes and the size of its result.

import { routineImage } from '../../engine/index.js';
import type { Checks } from '../../image/checks.js';
import { type DType, isFloat, rangeOf, saturateNumber } from '../../image/dtype.js';
import { type Image, shapeOf } from '../../image/image.js';
import { type Border, checkBorder } from '../border.js';
import { floatTypeFor, weightedInterval, wholeTypeFor } from './precision.js';
import type { Area } from './stencil/plane.js';
import { correlation, type WeightedPass } from './weighted-sum.js';

/** Weights, row by row, and the offsets that they apply to. */
export interface Taps {
  readonly area: Area;
  readonly weights: readonly number[];
}

interface CorrelateOptions<T extends DType> {
  readonly dtype: T;
  readonly border: Border;
  /** Makes the result larger by as much as the taps reach. */
  readonly expand?: boolean;
  readonly fractionBits?: number;
}

/** Taps centred on the pixel: a column and then a row, each of odd length. */
export function centredTaps(xWeights: readonly number[], yWeights: readonly number[]): Taps[] {
  const [width, height] = [xWeights.length, yWeights.length];
  return [
    { area: { x: 0, y: (1 - height) / 2, width: 1, height }, weights: yWeights },
    { area: { x: (1 - width) / 2, y: 0, width, height: 1 }, weights: xWeights },
  ];
}

/** What each pass sums in. Whole weights keep integers exact, in as few bits as their sums need. */
function sumTypes(source: DType, result: DType, filter: readonly Taps[]): DType[] {
  if (isFloat(source) || !filter.every(({ weights }) => weights.every(Number.isInteger))) {
    return filter.map(() => floatTypeFor(source, result));
  }
  let interval = rangeOf(source);
  return filter.map(({ weights }) => {
    const sums = weightedInterval(interval, weights);
    const type = wholeTypeFor({ min: Math.min(sums.min, interval.min), max: Math.max(sums.max, interval.max) });
    interval = sums;
    return type;
  });
}

/** `filter` is one rectangle of taps, or a column and then a row. Only the last sum is rounded. */
export function correlate<T extends DType>(
  check: Checks,
  image: Image,
  filter: readonly Taps[],
  { dtype, border, expand, fractionBits }: CorrelateOptions<T>,
): Image<T> {
  const { rule, fill } = checkBorder(check, border);
  const growth = (axis: 'width' | 'height'): number =>
    expand ? Math.max(...filter.map(({ area }) => area[axis])) - 1 : 0;
  const shape = {
    ...shapeOf(image),
    dtype,
    width: image.width + growth('width'),
    height: image.height + growth('height'),
  };
  check.withinLimit(shape);

  const sums = sumTypes(image.dtype, dtype, filter);
  const passes = filter.map(({ area, weights }, at): WeightedPass => {
    // The sum of two floats could overflow where their weighted sum does not.
    const symmetric = !isFloat(image.dtype) && weights.every((weight, tap) => weight === weights.at(-1 - tap));
    const pass = { name: `weights${at}`, area, sum: sums[at], symmetric };
    return at < filter.length - 1 ? { ...pass, result: sums[at] } : { ...pass, result: dtype, fractionBits };
  });
  const weights = filter.map((taps) => taps.weights);
  const settings = { passes, weights, rule, fill: saturateNumber(fill, image.dtype) };
  return routineImage(correlation, { shape, inputs: [image], settings });
}

// A correlation, for the filters that are one: the precision of its sums, and its passes.

import { type Area, type BorderRule, Keyed, keyOf, type Outside, stencilImage } from '../../engine/index.js';
import type { Checks } from '../../image/checks.js';
import { type DType, isFloat, rangeOf } from '../../image/dtype.js';
import { type Image, type Shape, shapeOf } from '../../image/image.js';
import { floatDType } from '../arithmetic/dtypes.js';
import { withFill } from './fill.js';
import { weightedInterval, wholeTypeFor } from './precision.js';
import type { WeightedPass } from './weighted-pass.js';
import { weightedSum } from './weighted-sum.js';

/** Weights, row by row, and the offsets that they apply to. */
export interface Taps {
  readonly area: Area;
  readonly weights: readonly number[];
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
    return filter.map(() => floatDType([source, result]));
  }
  let interval = rangeOf(source);
  return filter.map(({ weights }) => {
    const sums = weightedInterval(interval, weights);
    const type = wholeTypeFor({ min: Math.min(sums.min, interval.min), max: Math.max(sums.max, interval.max) });
    interval = sums;
    return type;
  });
}

/** All of a filter that does not depend on the image's size. Its key leaves out the weights, which are numbers. */
export class Correlation extends Keyed {
  readonly key: string;
  readonly passes: readonly WeightedPass[];
  readonly rule: BorderRule;
  readonly weights: readonly (readonly number[])[];

  /** `filter` is one rectangle of taps, or a column and then a row. Only the last sum is rounded. */
  constructor(source: DType, result: DType, filter: readonly Taps[], rule: BorderRule, fractionBits?: number) {
    super();
    const sums = sumTypes(source, result, filter);
    this.passes = filter.map(({ area, weights }, at): WeightedPass => {
      const [sum, symmetric] = [sums[at], weights.every((weight, tap) => weight === weights.at(-1 - tap))];
      const hasByteWeights = !isFloat(sum) && weights.every((weight) => weight >= 0 && weight <= 0xff);
      const pass = { area, sum, symmetric, hasByteWeights };
      return at < filter.length - 1 ? { ...pass, result: sum } : { ...pass, result, fractionBits };
    });
    this.rule = rule;
    this.weights = filter.map(({ weights }) => weights);
    this.key = keyOf([this.passes, rule]);
  }

  applyTo<T extends DType>(image: Image, shape: Shape<T>, fill: Outside['fill']): Image<T> {
    const [first, second = []] = this.weights;
    return withFill(image, fill, (input, fill) =>
      stencilImage(weightedSum, {
        shape: { ...shapeOf(shape), channels: input.channels },
        input,
        settings: this,
        numbers: { first, second, fill },
      }),
    );
  }
}

/** A convolution's weights, row by row. */
export interface Grid {
  readonly width: number;
  readonly height: number;
  readonly values: readonly number[];
}

/** Convolves each channel with one grid, or with a column and then a row. */
export function convolveReal<R extends DType>(
  check: Checks,
  image: Image,
  grids: readonly Grid[],
  { expand, outside, dtype }: { readonly expand: boolean; readonly outside: Outside; readonly dtype: R },
): Image<R> {
  const firstOffset = (length: number): number => (expand ? 0 : Math.floor(length / 2)) - (length - 1);
  const flipped = ({ width, height, values }: Grid): Taps => ({
    area: { x: firstOffset(width), y: firstOffset(height), width, height },
    weights: values.toReversed(),
  });
  const lengthOf = (side: 'width' | 'height'): number =>
    image[side] + (expand ? Math.max(...grids.map((grid) => grid[side])) - 1 : 0);
  const shape = { ...shapeOf(image), dtype, width: lengthOf('width'), height: lengthOf('height') };
  check.withinLimit(shape);
  return new Correlation(image.dtype, dtype, grids.map(flipped), outside.rule).applyTo(image, shape, outside.fill);
}

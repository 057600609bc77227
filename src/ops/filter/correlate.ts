// Plans a correlation, for the filters that are one: the precision of its sums, and its passes.

import type { Outside, RoutinePlan } from '../../engine/index.js';
import type { Area } from '../../engine/stencil/plane.js';
import { runStencil } from '../../engine/stencil/run.js';
import { type DType, isFloat, rangeOf } from '../../image/dtype.js';
import { floatDType } from '../arithmetic/dtypes.js';
import { weightedInterval, wholeTypeFor } from './precision.js';
import { type WeightedPass, weightedSum, weightsArgument } from './weighted-sum.js';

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

/** `filter` is one rectangle of taps, or a column and then a row. Only the last sum is rounded. */
export function planCorrelation(
  plan: RoutinePlan,
  filter: readonly Taps[],
  { rule, fill }: Outside,
  fractionBits?: number,
): void {
  const { dtype } = plan.shape;
  const sums = sumTypes(plan.inputShapes[0].dtype, dtype, filter);
  const passes = filter.map(({ area, weights }, at): WeightedPass => {
    const symmetric = weights.every((weight, tap) => weight === weights.at(-1 - tap));
    const pass = { name: `weights${at}`, area, sum: sums[at], symmetric };
    return at < filter.length - 1 ? { ...pass, result: sums[at] } : { ...pass, result: dtype, fractionBits };
  });
  const weights = passes.map((pass, at) => [pass.name, weightsArgument(plan, pass, filter[at].weights)]);
  const fills = [fill, filter[0].weights.reduce((total, weight) => total + weight * fill, 0)];
  runStencil(plan, { stencil: weightedSum, passes, rule, fills, arguments: Object.fromEntries(weights) });
}

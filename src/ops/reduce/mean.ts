// Means, as a sum divided by a count or by a sum of weights.

import { type PixelFunction, pixelImage } from '../../engine/index.js';
import { Checks } from '../../image/checks.js';
import type { DType } from '../../image/dtype.js';
import { AXES, elementCount, type Image, LENGTH_ALONG, type Shape, shapeOf } from '../../image/image.js';
import { isNarrow } from '../../kernel/index.js';
import { capacityOf } from './accumulators.js';
import { reducedShape } from './lines.js';
import { wordOf } from './operators.js';
import { nonZero } from './prepare.js';
import { checkRequest, REDUCE_OPTIONS, type ReduceOptions, type Request, reduce, sumDTypeOf } from './reductions.js';

/** Options of `mean`. */
export interface MeanOptions extends ReduceOptions {
  /** Makes the mean Σ weight · value / Σ weight. It may have any dtype, and its axes of length 1 broadcast. */
  readonly weights?: Image;
}

/** The dtype of a `mean`: f64 for 32-bit integers and f64, and otherwise f32. */
export type MeanDType<T extends DType> = T extends 'u32' | 'i32' | 'f64' ? 'f64' : 'f32';

/** The product of the inputs, in the result's dtype. */
const weighing: PixelFunction = {
  name: 'weigh',
  compute: ({ at, inputs, result }) => inputs.map((image) => image.at(at).to(result.dtype)).reduce((a, b) => a.mul(b)),
};

/** In f64, whose quotient every device rounds alike. */
const dividing: PixelFunction = {
  name: 'mean',
  cost: 8,
  worksInF64: () => true,
  compute({ at, inputs: [total, weight], result, number }) {
    const divisor = weight ? weight.at(at).to('f64') : number('count', 'f64');
    return total.at(at).to('f64').div(divisor).to(result.dtype);
  },
};

/** The average of the elements. It is NaN where the mask leaves none, or all weights are 0. */
export function mean<T extends DType>(image: Image<T>, options?: MeanOptions): Image<MeanDType<T>> {
  const check = new Checks('mean');
  const chosen = check.options(options, [...REDUCE_OPTIONS, 'weights']);
  const request = checkRequest(check, image, chosen);
  const weights = check.companion('weights', chosen.weights, 'image', image);

  const dtype = (isNarrow(image.dtype) || image.dtype === 'f32' ? 'f32' : 'f64') as MeanDType<T>;
  const shape = reducedShape({ ...shapeOf(image), dtype }, request.axes);
  const count = elementCount(image) / elementCount(shape);
  const inputs = weights ? weightedSums(request, weights, dtype) : plainSums(request, count);
  return pixelImage(dividing, { shape, inputs, numbers: { count } });
}

function plainSums(request: Request, count: number): Image[] {
  const { image, axes, mask } = request;
  const fitsWord = isNarrow(image.dtype) && count <= capacityOf('sum', image.dtype);
  const total = reduce('sum', request, fitsWord ? (wordOf(image.dtype) as DType) : sumDTypeOf(image.dtype));
  if (!mask) return [total];
  const counted = nonZero(mask, 1, divisorShape(request, [mask]));
  return [total, reduce('sum', { image: counted, axes, mask: undefined }, 'u32')];
}

function weightedSums(request: Request, weights: Image, dtype: DType): Image[] {
  const { image, mask } = request;
  const total = (shape: Shape, inputs: Image[]): Image =>
    reduce('sum', { ...request, image: pixelImage(weighing, { shape: { ...shape, dtype }, inputs }) }, dtype);
  return [total(shapeOf(image), [image, weights]), total(divisorShape(request, [weights, mask ?? weights]), [weights])];
}

/** The image's shape, without the kept axes along which the divisor cannot change. */
function divisorShape({ image, axes }: Request, factors: readonly Image[]): Shape {
  const constantAlong = AXES.filter(
    (axis) => !axes.includes(axis) && factors.every((factor) => factor[LENGTH_ALONG[axis]] === 1),
  );
  return reducedShape(shapeOf(image), constantAlong);
}

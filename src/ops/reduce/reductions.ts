// The reductions that are one operator over the elements.

import { routineImage } from '../../engine/index.js';
import { Checks } from '../../image/checks.js';
import { type DType, isFloat } from '../../image/dtype.js';
import { AXES, type Axis, type Image, shapeOf } from '../../image/image.js';
import { reducedShape } from './lines.js';
import { emptyValueOf, type Operator } from './operators.js';
import { reduction } from './passes.js';
import { applyMask, nonZero, replaceNan } from './prepare.js';

/** Options of every reduction. */
export interface ReduceOptions {
  /** The axis or axes to reduce, which keep length 1. The default, x and y, leaves a value per channel and image. */
  readonly axis?: Axis | readonly Axis[];
  /** Leaves out the elements where it is 0. It may have any dtype, and its axes of length 1 broadcast. */
  readonly mask?: Image;
  /** Replaces every NaN first. */
  readonly nan?: number;
}

/** The dtype of a `sum` or `product`: f32 for f32, and otherwise f64. */
export type SumDType<T extends DType> = T extends 'f32' ? 'f32' : 'f64';

export interface Request<T extends DType = DType> {
  /** With NaN already replaced. */
  readonly image: Image<T>;
  readonly axes: readonly Axis[];
  readonly mask: Image | undefined;
}

export const REDUCE_OPTIONS = ['axis', 'mask', 'nan'] as const;

export function checkRequest<T extends DType>(
  check: Checks,
  image: Image<T>,
  { axis = ['x', 'y'], mask, nan }: ReduceOptions,
): Request<T> {
  check.image('image', image);
  const listed = (Array.isArray(axis) ? [...axis] : [axis]).map((name) => check.choice('axis', name, AXES));
  const axes = AXES.filter((name) => listed.includes(name));
  if (axes.length === 0 || axes.length < listed.length) throw check.invalid('axis', 'one or more different axes', axis);
  if (nan !== undefined) check.anyNumber('nan', nan);
  return { image: replaceNan(image, nan), axes, mask: check.companion('mask', mask, 'image', image) };
}

function requestOf<T extends DType>(caller: string, image: Image<T>, options: ReduceOptions | undefined): Request<T> {
  const check = new Checks(caller);
  return checkRequest(check, image, check.options(options, REDUCE_OPTIONS));
}

export function reduce<T extends DType>(operator: Operator, { image, axes, mask }: Request, dtype: T): Image<T> {
  return routineImage(reduction, {
    shape: reducedShape({ ...shapeOf(image), dtype }, axes),
    inputs: [applyMask(image, mask, emptyValueOf(operator, image.dtype))],
    settings: { operator, axes },
  });
}

export function sumDTypeOf<T extends DType>(dtype: T): SumDType<T> {
  return (dtype === 'f32' ? 'f32' : 'f64') as SumDType<T>;
}

/** Adds the elements. Integers are added exactly, and rounded once to f64. NaN propagates. */
export function sum<T extends DType>(image: Image<T>, options?: ReduceOptions): Image<SumDType<T>> {
  return reduce('sum', requestOf('sum', image, options), sumDTypeOf(image.dtype));
}

/** Multiplies the elements, integers in f64. NaN propagates. */
export function product<T extends DType>(image: Image<T>, options?: ReduceOptions): Image<SumDType<T>> {
  const result = reduce('product', requestOf('product', image, options), sumDTypeOf(image.dtype));
  // Among integers, NaN can only be a zero times a partial product that overflowed.
  return isFloat(image.dtype) ? result : replaceNan(result, 0);
}

/** The smallest element, skipping NaN. Where nothing is left, it is NaN, or an integer dtype's largest value. */
export function min<T extends DType>(image: Image<T>, options?: ReduceOptions): Image<T> {
  return reduce('min', requestOf('min', image, options), image.dtype);
}

/** The largest element, skipping NaN. Where nothing is left, it is NaN, or an integer dtype's smallest value. */
export function max<T extends DType>(image: Image<T>, options?: ReduceOptions): Image<T> {
  return reduce('max', requestOf('max', image, options), image.dtype);
}

function tested(request: Request, truth: number): Request {
  return { ...request, image: nonZero(request.image, truth) };
}

/** How many elements are not 0. NaN counts. */
export function countNonZero(image: Image, options?: ReduceOptions): Image<'u32'> {
  return reduce('sum', tested(requestOf('countNonZero', image, options), 1), 'u32');
}

/** A mask: 255 where some element is not 0, and otherwise 0. NaN is not 0. */
export function any(image: Image, options?: ReduceOptions): Image<'u8'> {
  return reduce('max', tested(requestOf('any', image, options), 255), 'u8');
}

/** A mask: 255 where no element is 0, and otherwise 0. NaN is not 0. */
export function all(image: Image, options?: ReduceOptions): Image<'u8'> {
  return reduce('min', tested(requestOf('all', image, options), 255), 'u8');
}

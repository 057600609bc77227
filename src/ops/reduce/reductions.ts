// The reductions that are one operator over the elements.

import { routineImage } from '../../engine/index.js';
import { Checks } from '../../image/checks.js';
import { type DType, isFloat } from '../../image/dtype.js';
import { AXES, type Axis, type Image, shapeOf } from '../../image/image.js';
import { type ComplexOptions, isComplexAsked } from '../arithmetic/complex.js';
import { checkComplexLines, complexNonZero, replaceComplexNan } from './complex.js';
import { reducedShape } from './lines.js';
import { COMPLEX_OPERATORS, emptyValueOf, neutralPattern, type Operator } from './operators.js';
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

/** Options of the reductions that take complex numbers. `nan` then replaces a whole number with a real one. */
export interface ComplexReduceOptions extends ReduceOptions, ComplexOptions {}

/** The dtype of a `sum` or `product`: f32 for f32, and otherwise f64. */
export type SumDType<T extends DType> = T extends 'f32' ? 'f32' : 'f64';

export interface Request<T extends DType = DType> {
  /** With NaN already replaced. */
  readonly image: Image<T>;
  readonly axes: readonly Axis[];
  readonly mask: Image | undefined;
  readonly isComplex?: boolean;
}

export const REDUCE_OPTIONS = ['axis', 'mask', 'nan'] as const;

export function checkRequest<T extends DType>(
  check: Checks,
  image: Image<T>,
  options: ComplexReduceOptions,
): Request<T> {
  const { axis = ['x', 'y'], nan } = options;
  check.image('image', image);
  const listed = (Array.isArray(axis) ? [...axis] : [axis]).map((name) => check.choice('axis', name, AXES));
  const axes = AXES.filter((name) => listed.includes(name));
  if (axes.length === 0 || axes.length < listed.length) throw check.invalid('axis', 'one or more different axes', axis);
  if (nan !== undefined) check.anyNumber('nan', nan);
  const mask = check.companion('mask', options.mask, 'image', image);
  if (!isComplexAsked(check, options)) return { image: replaceNan(image, nan), axes, mask };
  checkComplexLines(check, image, axes, ['mask', mask]);
  return { image: nan === undefined ? image : replaceComplexNan(image, [nan, 0]), axes, mask, isComplex: true };
}

const COMPLEX_REDUCE_OPTIONS = [...REDUCE_OPTIONS, 'complex'] as const;

function requestOf<T extends DType>(caller: string, image: Image<T>, options?: ComplexReduceOptions): Request<T> {
  const check = new Checks(caller);
  return checkRequest(check, image, check.options(options, COMPLEX_REDUCE_OPTIONS));
}

export function reduce<T extends DType>(name: keyof typeof COMPLEX_OPERATORS, request: Request, dtype: T): Image<T> {
  const { image, axes, mask, isComplex } = request;
  const operator: Operator = isComplex ? COMPLEX_OPERATORS[name] : name;
  return routineImage(reduction, {
    shape: reducedShape({ ...shapeOf(image), dtype }, axes),
    inputs: [applyMask(image, mask, neutralPattern(operator, emptyValueOf(operator, image.dtype)))],
    settings: { operator, axes },
  });
}

export function sumDTypeOf<T extends DType>(dtype: T): SumDType<T> {
  return (dtype === 'f32' ? 'f32' : 'f64') as SumDType<T>;
}

/** Adds the elements. Integers are added exactly, and rounded once to f64. NaN propagates. */
export function sum<T extends DType>(image: Image<T>, options?: ComplexReduceOptions): Image<SumDType<T>> {
  return reduce('sum', requestOf('sum', image, options), sumDTypeOf(image.dtype));
}

/** Multiplies the elements, integers in f64. NaN propagates. */
export function product<T extends DType>(image: Image<T>, options?: ComplexReduceOptions): Image<SumDType<T>> {
  const result = reduce('product', requestOf('product', image, options), sumDTypeOf(image.dtype));
  // Among integers, NaN can only be a zero times a partial product that overflowed.
  return isFloat(image.dtype) ? result : replaceNan(result, 0);
}

/**
 * The smallest element, skipping NaN. Where nothing is left, it is NaN, or an integer dtype's largest value.
 * Complex numbers go by magnitude.
 */
export function min<T extends DType>(image: Image<T>, options?: ComplexReduceOptions): Image<T> {
  return reduce('min', requestOf('min', image, options), image.dtype);
}

/**
 * The largest element, skipping NaN. Where nothing is left, it is NaN, or an integer dtype's smallest value.
 * Complex numbers go by magnitude.
 */
export function max<T extends DType>(image: Image<T>, options?: ComplexReduceOptions): Image<T> {
  return reduce('max', requestOf('max', image, options), image.dtype);
}

function tested({ image, axes, mask, isComplex }: Request, truth: number): Request {
  return { image: (isComplex ? complexNonZero : nonZero)(image, truth), axes, mask };
}

/** How many elements are not 0. NaN counts. */
export function countNonZero(image: Image, options?: ComplexReduceOptions): Image<'u32'> {
  return reduce('sum', tested(requestOf('countNonZero', image, options), 1), 'u32');
}

/** A mask: 255 where some element is not 0, and otherwise 0. NaN is not 0. */
export function any(image: Image, options?: ComplexReduceOptions): Image<'u8'> {
  return reduce('max', tested(requestOf('any', image, options), 255), 'u8');
}

/** A mask: 255 where no element is 0, and otherwise 0. NaN is not 0. */
export function all(image: Image, options?: ComplexReduceOptions): Image<'u8'> {
  return reduce('min', tested(requestOf('all', image, options), 255), 'u8');
}

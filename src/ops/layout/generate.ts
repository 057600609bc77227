// Images made from nothing but their coordinates. They take no memory when fused.

import { MAX_UNROLLED_CHANNELS, type PixelFunction, pixelImage, tableImage } from '../../engine/index.js';
import { Checks } from '../../image/checks.js';
import { type DType, newArray, saturateNumber } from '../../image/dtype.js';
import { AXES, type Axis, type Image, type Shape } from '../../image/image.js';
import { constant, select } from '../../kernel/index.js';
import { type ComplexOptions, checkComplex, isComplexAsked } from '../arithmetic/complex.js';
import { mapAlong } from './axes.js';

/** The shape of an image that `full`, `identity` or `ramp` makes. An image can serve, and gives all of its shape. */
export interface ShapeOptions<T extends DType = DType> {
  readonly width: number;
  readonly height: number;
  /** 1 by default, as is `batch`. */
  readonly channels?: number;
  readonly batch?: number;
  /** `f32` by default. */
  readonly dtype?: T;
}

const SHAPE_OPTIONS = ['width', 'height', 'channels', 'batch', 'dtype'] as const;

function checkShape<T extends DType>(check: Checks, given: ShapeOptions<T>, defaultChannels = 1): Shape<T> {
  const options = check.options(given, SHAPE_OPTIONS);
  const shape = {
    dtype: check.dtype('dtype', options.dtype ?? 'f32') as T,
    width: check.length('width', options.width),
    height: check.length('height', options.height),
    channels: check.length('channels', options.channels ?? defaultChannels),
    batch: check.length('batch', options.batch ?? 1),
  };
  check.withinLimit(shape);
  return shape;
}

const filled: PixelFunction = {
  name: 'full',
  cost: 1,
  compute({ at, result, numberList }) {
    const values = numberList('values', result.dtype);
    return values.length === 1 ? values[0] : at.pick(values);
  },
};

const repeatedPixel: PixelFunction = { name: 'full', compute: ({ at, inputs }) => inputs[0].at(at) };

/**
 * An image of one value, or of one for each channel, in which case `channels` defaults to their count.
 * Values are rounded and saturated to the dtype.
 */
export function full<T extends DType = 'f32'>(
  value: number | readonly number[],
  options: ShapeOptions<T>,
): Image<NoInfer<T>> {
  const check = new Checks('full');
  const given: readonly unknown[] = Array.isArray(value) ? value : [value];
  const shape = checkShape(check, options, Math.max(given.length, 1));
  const values = Array.from(given, (item) => saturateNumber(check.anyNumber('value', item), shape.dtype));
  if (Array.isArray(value) && values.length !== shape.channels) {
    throw check.invalid('value', `a number, or an array of ${shape.channels}`, value, 'SHAPE_MISMATCH');
  }
  if (values.length <= MAX_UNROLLED_CHANNELS) return pixelImage(filled, { shape, numbers: { values } });
  const data = newArray(shape.dtype, values.length);
  data.set(values);
  const pixel = tableImage({ ...shape, width: 1, height: 1, batch: 1 }, data);
  return pixelImage(repeatedPixel, { shape, inputs: [pixel] });
}

/** Its variant says whether the image is complex. */
const diagonal: PixelFunction<boolean> = {
  name: 'identity',
  compute({ at, result, variant: isComplex }) {
    const ones = select(at.x.eq(at.y), constant(1, result.dtype), 0);
    return isComplex ? at.pick([ones, constant(0, result.dtype)]) : at.spread(ones);
  },
};

/** An image that is 1 in every channel where x = y, and 0 elsewhere. With `complex`, it has two channels, and the second is 0. */
export function identity<T extends DType = 'f32'>(options: ShapeOptions<T> & ComplexOptions): Image<NoInfer<T>> {
  const check = new Checks('identity');
  const { complex, ...size } = check.options(options, [...SHAPE_OPTIONS, 'complex']);
  const isComplex = isComplexAsked(check, { complex });
  const shape = checkShape(check, size as ShapeOptions<T>, isComplex ? 2 : 1);
  const image = pixelImage(diagonal, { shape, variant: isComplex });
  if (isComplex) checkComplex(check, 'the result', image);
  return image;
}

const coordinate: PixelFunction<Axis> = {
  name: 'ramp',
  compute: ({ at, result, variant: axis }) => mapAlong(at, axis, (index) => index.saturateTo(result.dtype)),
};

/** An image whose elements are their own coordinate along an axis, saturated to the dtype. */
export function ramp<T extends DType = 'f32'>(axis: Axis, options: ShapeOptions<T>): Image<NoInfer<T>> {
  const check = new Checks('ramp');
  return pixelImage(coordinate, { variant: check.choice('axis', axis, AXES), shape: checkShape(check, options) });
}

// Gathering along an axis.

import {
  type Border,
  type BorderRule,
  checkBorder,
  fillAt,
  indexWithin,
  isOutside,
  MAX_UNROLLED_CHANNELS,
  type PixelContext,
  type PixelFunction,
  pixelImage,
  tableImage,
} from '../../engine/index.js';
import { Checks } from '../../image/checks.js';
import { DTYPES, type DType, dtypeOfArray, isFloat, rangeOf } from '../../image/dtype.js';
import { AXES, type Axis, Image, LENGTH_ALONG, shapeOf } from '../../image/image.js';
import { select, type Value } from '../../kernel/index.js';
import { inRow, lengthAlong, mapAlong, moveAlong } from './axes.js';
import { pickChannels } from './pick-channels.js';

/** Options of `lookup`. */
export interface LookupOptions {
  readonly axis: Axis;
  /** What an index outside the axis gives; `replicate` by default. */
  readonly border?: Border;
}

interface Gathering {
  readonly axis: Axis;
  readonly rule: BorderRule;
}

function gather(context: PixelContext<Gathering>): Value {
  const { at, inputs, variant } = context;
  const [[image, indices], { axis, rule }] = [inputs, variant];
  const length = lengthAlong(image, axis);
  const indexAt = (place: Value): Value => indices.at(inRow(place)).to(indices.dtype === 'u32' ? 'u32' : 'i32');
  const value = image.at(moveAlong(at, axis, (place) => indexWithin(indexAt(place), length, rule)));
  if (rule !== 'fill') return value;
  const isFilled = mapAlong(at, axis, (place) => isOutside(indexAt(place), length));
  return select(isFilled, fillAt(context), value);
}

const shortLookup: PixelFunction<Gathering> = { name: 'lookup', reads: ['moved', 'many'], cost: 8, compute: gather };

/** With more indices than the axis is long, the image is worth storing. */
const longLookup: PixelFunction<Gathering> = { name: 'lookup', reads: 'many', cost: 8, compute: gather };

function indexImage(check: Checks, indices: unknown): Image {
  if (indices instanceof Image) {
    const dtypes = DTYPES.filter((dtype) => !isFloat(dtype));
    const image = check.image('indices', indices, { dtypes, channels: [1], single: true });
    if (image.height > 1) throw check.invalid('indices', 'an image with one row', image, 'SHAPE_MISMATCH');
    return image;
  }
  const list = indices as ArrayLike<unknown>;
  if ((!Array.isArray(indices) && !dtypeOfArray(indices)) || list.length === 0) {
    throw check.invalid('indices', 'one or more whole numbers in an array, or an integer image', indices);
  }
  const data = Int32Array.from(list, (index, at) => check.integer(`indices[${at}]`, index, rangeOf('i32')));
  const shape = { dtype: 'i32', width: data.length, height: 1, channels: 1, batch: 1 } as const;
  return tableImage(shape, data);
}

/**
 * Picks columns, rows, channels or members of a batch, in any order and any number of times. Element k along the axis
 * is the image's element `indices[k]`.
 */
export function lookup<T extends DType>(
  image: Image<T>,
  indices: ArrayLike<number> | Image,
  options: LookupOptions,
): Image<T> {
  const check = new Checks('lookup');
  check.image('image', image);
  const given = check.options(options, ['axis', 'border']);
  const axis = check.choice('axis', given.axis, AXES);
  const places = indexImage(check, indices);
  const shape = { ...shapeOf(image), [LENGTH_ALONG[axis]]: places.width };
  check.withinLimit(shape);
  const { rule, fill } = checkBorder(check, given.border ?? 'replicate', shape);

  if (
    axis === 'channel' &&
    !(indices instanceof Image) &&
    Math.max(image.channels, places.width) <= MAX_UNROLLED_CHANNELS
  ) {
    const channels = Array.from(indices);
    if (channels.every((channel) => channel >= 0 && channel < image.channels)) return pickChannels(image, channels);
  }
  return pixelImage(places.width > image[LENGTH_ALONG[axis]] ? longLookup : shortLookup, {
    shape,
    inputs: [image, places],
    variant: { axis, rule },
    numbers: { fill },
  });
}

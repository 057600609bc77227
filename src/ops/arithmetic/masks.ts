// Making masks of 255 and 0, and choosing by them.

import type { PixelFunction } from '../../engine/index.js';
import { type DType, saturateNumber } from '../../image/dtype.js';
import { Image } from '../../image/image.js';
import { times } from '../../image/integers.js';
import { constant, deinterleave, forRange, select, type Value, variable } from '../../kernel/index.js';
import { ElementCall, type ResultOptions } from './call.js';
import { boundOperands, maskOf, meetsBound, type Relation } from './comparison.js';
import { type CommonDType, commonDType } from './dtypes.js';
import {
  everyNumber,
  type Formula,
  type FormulaVariant,
  formulaImage,
  MAX_LISTED_CHANNELS,
  type Operand,
  valuesAt,
  withDType,
} from './formula.js';

const MIRRORED = { '==': '==', '!=': '!=', '<': '>', '<=': '>=', '>': '<', '>=': '<=' } as const;

const compared: Formula<Relation> = {
  name: 'compare',
  compute: (values, relation) => maskOf(meetsBound(values, relation, 'bound')),
};

const nanTest: Formula = { name: 'isNan', compute: ({ image }) => maskOf(image.isNan()) };

const chosen: Formula = {
  name: 'where',
  compute: ({ mask, a, b }, _, result) => select(mask.ne(0), a.saturateTo(result), b.saturateTo(result)),
};

/** Its mode is the number of channels. */
const withinBounds: PixelFunction<FormulaVariant<number>> = {
  name: 'inRange',
  cost: 12,
  compute(context) {
    const { at, result } = context;
    const channels = context.variant.mode;
    const maskIn = (some: readonly (number | Value)[]): Value => {
      const values = valuesAt({ ...context, at: at.withChannels(some) });
      return maskOf(meetsBound(values, '>=', 'low').and(meetsBound(values, '<=', 'high')));
    };
    if (channels <= MAX_LISTED_CHANNELS) {
      const masks = deinterleave(maskIn(times(channels, (channel) => channel)), channels);
      return masks.reduce((all, mask) => all.and(mask)).saturateTo(result.dtype);
    }
    const all = variable(constant(255, 'u8').splat(at.pixels));
    forRange(0, channels, (channel) => all.set(all.get().and(maskIn([channel]))));
    return all.get().saturateTo(result.dtype);
  },
};

/**
 * A mask: 255 where the relation holds, else 0. Integers are compared exactly, also with fractions; a number is first
 * rounded to f32 for an f32 image. Only `!=` holds for NaN.
 */
export function compare<D extends DType = 'u8'>(
  a: Operand,
  relation: Relation,
  b: Operand,
  options?: ResultOptions<D>,
): Image<NoInfer<D>> {
  const call = new ElementCall('compare');
  call.choice('relation', relation, Object.keys(MIRRORED));
  const [left, right] = call.pair(a, b);
  const dtype = call.resultDType(call.options(options, ['dtype']).dtype, 'u8');
  const [image, mode, bound] =
    left instanceof Image ? [left, relation, right] : [right as Image, MIRRORED[relation], left];
  return call.apply(compared, dtype, { image, ...boundOperands('bound', image, mode, bound) }, mode);
}

/** A mask: 255 where the element is NaN, else 0. */
export function isNan<D extends DType = 'u8'>(image: Image, options?: ResultOptions<D>): Image<NoInfer<D>> {
  const call = new ElementCall('isNan');
  call.source('image', image);
  return call.apply(nanTest, call.resultDType(call.options(options, ['dtype']).dtype, 'u8'), { image });
}

/** A one-channel mask: 255 where every channel is within its bounds, inclusive, else 0. */
export function inRange<D extends DType = 'u8'>(
  image: Image,
  low: Operand,
  high: Operand,
  options?: ResultOptions<D>,
): Image<NoInfer<D>> {
  const call = new ElementCall('inRange');
  const operands = {
    image: call.source('image', image),
    ...boundOperands('low', image, '>=', call.operand('low', low)),
    ...boundOperands('high', image, '<=', call.operand('high', high)),
  };
  const dtype = call.resultDType(call.options(options, ['dtype']).dtype, 'u8');
  return formulaImage(withinBounds, call.shape(dtype, 1), operands, call.channels);
}

type Digit = 0 | 1 | 2 | 3 | 4 | 5 | 6 | 7 | 8 | 9;
type ByteText =
  `${'' | Exclude<Digit, 0> | `1${Digit}` | 20 | 21 | 22 | 23 | 24}${Digit}` | `25${0 | 1 | 2 | 3 | 4 | 5}`;
type ImageDType<T> = T extends Image<infer D> ? D : never;
type NumbersIn<T> = T extends readonly (infer N extends number)[] ? N : Extract<T, number>;
type NumbersDType<N extends number> = number extends N ? 'u8' | 'f32' : `${N}` extends ByteText ? 'u8' : 'f32';

/** The dtype that `where` gives for two operands: that of the images, or for numbers alone u8 if all fit, else f32. */
export type WhereDType<A extends Operand, B extends Operand> = [ImageDType<A | B>] extends [never]
  ? NumbersDType<NumbersIn<A | B>>
  : CommonDType<ImageDType<A>, ImageDType<B>>;

/**
 * `a` where the mask is not 0, else `b`. This is also the masked form of every operation:
 * `where(mask, add(a, b), a)` is one kernel.
 */
export function where<const A extends Operand, const B extends Operand, D extends DType = WhereDType<A, B>>(
  mask: Image,
  a: A,
  b: B,
  options?: ResultOptions<D>,
): Image<NoInfer<D>> {
  const call = new ElementCall('where');
  call.mask('mask', mask);
  const [yes, no] = [call.operand('a', a), call.operand('b', b)];
  const isByte = (value: number): boolean => saturateNumber(value, 'u8') === value;
  const ofNumbers = everyNumber(yes, isByte) && everyNumber(no, isByte) ? 'u8' : 'f32';
  const usual = call.dtypes.length > 0 ? commonDType(call.dtypes) : ofNumbers;
  const dtype = call.resultDType(call.options(options, ['dtype']).dtype, usual);
  return call.apply(chosen, dtype, { mask, a: withDType(yes, dtype), b: withDType(no, dtype) });
}

// False colour, for looking at disparities, depths and scores.

import { type PixelFunction, pixelImage } from '../../engine/index.js';
import { Checks } from '../../image/checks.js';
import { bytesOf, type DType, isFloat, LARGEST_F32 } from '../../image/dtype.js';
import { type Image, shapeOf } from '../../image/image.js';
import { clampNumber } from '../../image/integers.js';
import { bitsOf, clamp, constant, select, type Value } from '../../kernel/index.js';
import { inRow } from '../layout/axes.js';
import { full } from '../layout/generate.js';
import { max, min } from '../reduce/reductions.js';
import { COLOR_MAPS, type ColorMap, LEVELS, paletteOf } from './maps.js';

/** Options of `colorize`. */
export interface ColorizeOptions {
  /** `turbo` by default. */
  readonly map?: ColorMap;
  /** The values that get the map's first and last colours; by default each image's least and greatest finite ones. */
  readonly min?: number;
  readonly max?: number;
}

/** Keeps any span finite, and under 2¹²⁶, above which WGSL's division may give 0. */
const SHRINK = 1 / 16;

/** Makes the infinities NaN, which reductions skip. It goes by bits, because a shader may assume that neither occurs. */
const finiteOrNan: PixelFunction = {
  name: 'finite',
  cost: 4,
  compute({ at, inputs: [image] }) {
    const value = image.at(at);
    const [integer, fractionBits] = bitsOf(image.dtype) === 32 ? (['i32', 23] as const) : (['i64', 52] as const);
    const bits = value.bitcast(integer);
    const exponentMask = 2 ** (bitsOf(image.dtype) - 1 - fractionBits) - 1;
    const isSpecial = bits.shr(fractionBits).and(exponentMask).eq(exponentMask);
    return select(isSpecial, bits.or(1), bits).bitcast(image.dtype);
  },
};

/** Each reduction needs a node of its own, or the engine would store it. */
function finiteValues(image: Image): Image {
  return isFloat(image.dtype) ? pixelImage(finiteOrNan, { shape: image, inputs: [image] }) : image;
}

function workingType(dtype: DType): 'f32' | 'f64' {
  return dtype === 'f32' || bytesOf(dtype) < 4 ? 'f32' : 'f64';
}

/** An empty range, or one of NaN where nothing was finite, has only its two ends. */
function levelOf(value: Value, low: Value, high: Value, topIsGiven: boolean): Value {
  const span = high.mul(SHRINK).sub(low.mul(SHRINK));
  const share = clamp(value, low, high).mul(SHRINK).sub(low.mul(SHRINK)).div(span);
  const isEmpty = span.isNan().or(span.le(0));
  const isHigh = value.gt(select(span.isNan(), 0, topIsGiven ? high : low));
  const level = select(isEmpty, select(isHigh, constant(1, value.element), 0), share)
    .to('f32')
    .mul(LEVELS - 1);
  return select(value.isNan(), LEVELS, level.saturateTo('u8').to('i32'));
}

/** The variant says whether the caller gave the top of the range, which then wins if the two ends cross. */
const colored: PixelFunction<boolean> = {
  name: 'colorize',
  reads: ['same', 'same', 'same', 'many'],
  cost: 20,
  compute({ at, inputs: [image, low, high, palette], variant: topIsGiven }) {
    const working = workingType(image.dtype);
    const [value, ...range] = [image, low, high].map((input) => input.at(at.withChannels([0])).to(working));
    return at.pick(palette.pixel(inRow(levelOf(value, range[0], range[1], topIsGiven))).slice(0, 3));
  },
};

/** Draws a one-channel image as u8 RGB. Values outside the range get its end colours, and NaN is black. */
export function colorize(image: Image, options?: ColorizeOptions): Image<'u8'> {
  const check = new Checks('colorize');
  const dtype = workingType(check.image('image', image, { channels: [1] }).dtype);
  const given = check.options(options, ['map', 'min', 'max']);
  const palette = paletteOf(check.choice('map', given.map ?? 'turbo', COLOR_MAPS));
  const bound = (name: 'min' | 'max', reduce: (image: Image) => Image, least?: number): Image => {
    if (given[name] === undefined) return reduce(finiteValues(image));
    const value = check.number(name, given[name], { min: least });
    return full(dtype === 'f32' ? clampNumber(value, -LARGEST_F32, LARGEST_F32) : value, {
      width: 1,
      height: 1,
      dtype,
    });
  };
  const shape = { ...shapeOf(image), dtype: 'u8', channels: 3 } as const;
  const inputs = [image, bound('min', min), bound('max', max, given.min), palette];
  return pixelImage(colored, { shape, inputs, variant: given.max !== undefined });
}

import { type PixelFunction, pixelImage } from '../../engine/index.js';
import { Checks } from '../../image/checks.js';
import type { DType } from '../../image/dtype.js';
import { type Image, type ImageAmong, shapeOf } from '../../image/image.js';
import { constant, max, min, select, type Value } from '../../kernel/index.js';
import { type ColorOptions, checkColor } from './rgb.js';

const FRACTION_BITS = 12;

/** The hue in sixths of a turn, times the chroma: from −1 to 5 times it. */
function scaledHue([red, green, blue]: readonly Value[], value: Value, chroma: Value): Value {
  const fromGreenOrBlue = select(value.eq(green), blue.sub(red).add(chroma.mul(2)), red.sub(green).add(chroma.mul(4)));
  return select(value.eq(red), green.sub(blue), fromGreenOrBlue);
}

/**
 * `numerator · scale / divisor` through a fixed-point reciprocal, as OpenCV rounds it. No byte's reciprocal is near
 * enough to a tie for a GPU's inexact division to change it.
 */
function fixedRatio(numerator: Value, scale: number, divisor: Value): Value {
  const quotient = constant(scale * 2 ** FRACTION_BITS, 'f32').div(max(divisor, 1).to('f32'));
  // Adding 2²³ leaves the nearest integer in the low bits.
  const reciprocal = quotient
    .add(2 ** 23)
    .bitcast('i32')
    .and(2 ** 23 - 1);
  return numerator
    .to('i32')
    .mul(reciprocal)
    .add(2 ** (FRACTION_BITS - 1))
    .shr(FRACTION_BITS)
    .fitTo('i16');
}

function hsvOfBytes(bytes: readonly Value[]): Value[] {
  const colors = bytes.map((color) => color.to('i16'));
  const value = max(...colors);
  const chroma = value.sub(min(...colors));
  const hue = fixedRatio(scaledHue(colors, value, chroma), 180 / 6, chroma);
  const wrapped = select(hue.lt(0), hue.add(180), hue);
  return [wrapped, fixedRatio(chroma, 255, value), value].map((channel) => channel.fitTo('u8'));
}

function hsvOfFloats(colors: readonly Value[]): Value[] {
  const value = max(...colors);
  const chroma = value.sub(min(...colors));
  const hue = select(chroma.eq(0), 0, scaledHue(colors, value, chroma).div(chroma).mul(60));
  const wrapped = select(hue.lt(0), hue.add(360), hue);
  const saturation = select(value.eq(0), 0, chroma.div(value.abs()));
  const firstNan = colors.reduce((found, color) => select(found.isNan(), found, color));
  return [select(wrapped.ge(360), 0, wrapped), saturation, value].map((channel) =>
    select(firstNan.isNan(), firstNan, channel),
  );
}

/** The variant lists the channels that hold red, green and blue. */
const hsv: PixelFunction<readonly number[]> = {
  name: 'toHsv',
  cost: 32,
  compute({ at, inputs: [image], variant: order }) {
    const pixel = image.pixel(at);
    const colors = order.map((channel) => pixel[channel]);
    return at.pick(image.dtype === 'u8' ? hsvOfBytes(colors) : hsvOfFloats(colors));
  },
};

/**
 * Hue, saturation and value, in OpenCV's ranges. In u8, hue is half the angle, below 180, and the others reach 255.
 * In floats, hue is degrees below 360, saturation reaches 1, and value is the largest colour. Alpha is dropped.
 */
export function toHsv<T extends DType>(image: ImageAmong<T, 'u8' | 'f32' | 'f64'>, options?: ColorOptions): Image<T> {
  const check = new Checks('toHsv');
  const order = checkColor(check, image, options);
  check.image('image', image, { dtypes: ['u8', 'f32', 'f64'] });
  return pixelImage(hsv, { shape: { ...shapeOf<T>(image), channels: 3 }, inputs: [image], variant: order });
}

import { type PixelFunction, pixelImage } from '../../engine/index.js';
import { Checks } from '../../image/checks.js';
import { type DType, isFloat } from '../../image/dtype.js';
import { type Image, shapeOf } from '../../image/image.js';
import { addAll, bitsOf, constant, dot, interleave, repeatAll, type Value } from '../../kernel/index.js';
import { pickChannels } from '../layout/pick-channels.js';
import { type ColorOptions, checkColor } from './rgb.js';

const WEIGHTS = [0.299, 0.587, 0.114];

/** The same in fixed point, as OpenCV has them. They sum to exactly 1, so grey stays as it is. */
const FIXED_WEIGHTS = [9798, 19235, 3735];
const FRACTION_BITS = 15;
const HALF = 2 ** (FRACTION_BITS - 1);

function weigh(colors: readonly Value[], weights: readonly number[]): Value {
  return addAll(colors.map((color, index) => color.mul(weights[index])));
}

/** Two dot products of 16-bit pairs, the second of which also adds the half that rounds. */
function lumaOfBytes([red, green, blue]: readonly Value[]): Value {
  const { lanes, element } = red;
  const add = (sum: Value, pair: Value[], weights: number[]): Value =>
    dot(interleave(pair).to('i16'), repeatAll(constant(weights, 'i16'), lanes), sum);
  const partial = add(constant(0, 'i32').splat(lanes), [red, green], FIXED_WEIGHTS.slice(0, 2));
  return add(partial, [blue, constant(1, element).splat(lanes)], [FIXED_WEIGHTS[2], HALF]).shr(FRACTION_BITS);
}

function lumaOfHalves(colors: readonly Value[]): Value {
  const wide = colors.map((color) => color.to('i32'));
  return weigh(wide, FIXED_WEIGHTS).add(HALF).shr(FRACTION_BITS);
}

/** The two halves of each word are weighed apart, so that no sum needs more than 32 bits. */
function lumaOfWords(colors: readonly Value[]): Value {
  const [high, low] = [colors.map((color) => color.shr(16)), colors.map((color) => color.and(0xffff))];
  return weigh(high, FIXED_WEIGHTS)
    .shl(16 - FRACTION_BITS)
    .add(lumaOfHalves(low).to(colors[0].element));
}

/** The variant lists the channels that hold red, green and blue. */
const luma: PixelFunction<readonly number[]> = {
  name: 'toGray',
  cost: 8,
  compute({ at, inputs: [image], result: { dtype }, variant: order }) {
    const pixel = image.pixel(at);
    const colors = order.map((channel) => pixel[channel]);
    if (isFloat(dtype)) return weigh(colors, WEIGHTS);
    if (bitsOf(dtype) === 32) return lumaOfWords(colors);
    return (bitsOf(dtype) === 8 ? lumaOfBytes(colors) : lumaOfHalves(colors)).fitTo(dtype);
  },
};

/** One channel of 0.299 R + 0.587 G + 0.114 B, ignoring alpha. Grey input passes through. */
export function toGray<T extends DType>(image: Image<T>, options?: ColorOptions): Image<T> {
  const order = checkColor(new Checks('toGray'), image, options);
  if (image.channels < 3) return pickChannels(image, [0]);
  return pixelImage(luma, { shape: { ...shapeOf(image), channels: 1 }, inputs: [image], variant: order });
}

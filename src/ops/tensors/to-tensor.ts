import {
  EVALUATION_OPTIONS,
  type EvaluationOptions,
  type PixelFunction,
  pixelImage,
  readImages,
} from '../../engine/index.js';
import { Checks } from '../../image/checks.js';
import { checkPixelColor, whiteOf } from '../../image/color.js';
import { isFloat } from '../../image/dtype.js';
import { elementCount, type Image, shapeOf } from '../../image/image.js';
import { times } from '../../image/integers.js';
import type { Point } from '../../image/point.js';
import { select, type Value } from '../../kernel/index.js';
import type { PerChannel } from '../arithmetic/formula.js';
import { convert } from '../arithmetic/products.js';
import { toGray } from '../color/gray.js';
import { toRgb } from '../color/rgb.js';
import { resize } from '../geometry/resize.js';
import { pad } from '../layout/crop.js';
import { checkLayout, type TensorLayout } from './layout.js';

/** Options of `toTensor`. */
export interface TensorOptions extends EvaluationOptions {
  /** By default the image's. Given only one of the two, the other keeps the image's proportions. */
  readonly width?: number;
  readonly height?: number;
  /** `'stretch'`, the default, fills the tensor. `'letterbox'` keeps the proportions, and centres the image between bars. */
  readonly fit?: 'stretch' | 'letterbox';
  /** The bars' colour, as a pixel of the image. By default it is the grey that YOLO is trained with, 114 of 255. */
  readonly border?: PerChannel;
  /** `'nchw'` by default. */
  readonly layout?: TensorLayout;
  /** Of the tensor's channels; `'rgb'` by default. */
  readonly order?: 'rgb' | 'bgr';
  /** 3 by default, or 1 for a grey image unless `order`, `mean` or `std` speaks of three. Alpha is dropped. */
  readonly channels?: 1 | 3;
  /** On a scale where white is 1, and in the tensor's order of channels; 0 and 1 by default. */
  readonly mean?: PerChannel;
  readonly std?: PerChannel;
  /** An array of exactly the tensor's length, to fill instead of a new one. */
  readonly into?: Float32Array;
}

/** A network's input. A box's edge at x in the tensor is at `(x - offset.x) / scale.x` in the image, and so for y. */
export interface Tensor {
  data: Float32Array;
  dims: [number, number, number, number];
  scale: Point;
  offset: Point;
}

const OPTIONS = ['width', 'height', 'fit', 'border', 'layout', 'order', 'channels', 'mean', 'std', 'into'] as const;

const BAR_GRAY = 114 / 255;

/** Each channel of each image as an image of its own, with that channel's gain and bias. */
const planes: PixelFunction = {
  name: 'toTensor',
  reads: 'many',
  compute({ at, inputs: [image], numberList }) {
    const batch = at.batch.to('u32').div(image.channels).to('i32');
    const plane = at.batch.sub(batch.mul(image.channels));
    const own = (values: readonly Value[]): Value =>
      values.reduce((found, value, index) => select(plane.eq(index), value, found));
    const value = own(image.pixel(at.move({ batch }))).to('f32');
    return value.mul(own(numberList('gains', 'f32'))).add(own(numberList('biases', 'f32')));
  },
};

function checkPerChannel(check: Checks, name: string, value: unknown, channels: number): number[] {
  if (!Array.isArray(value)) return times(channels, () => check.number(name, value));
  if (value.length !== channels) throw check.invalid(name, `a number, or one for each channel (${channels})`, value);
  return Array.from(value, (entry, at) => check.number(`${name}[${at}]`, entry));
}

function checkChannels(check: Checks, image: Image, { channels, order, mean, std }: TensorOptions): number {
  const speaksOfColor = order !== undefined || [mean, std].some((list) => Array.isArray(list) && list.length === 3);
  return check.choice('channels', channels ?? (image.channels >= 3 || speaksOfColor ? 3 : 1), [1, 3]);
}

/** What to multiply each channel by, and then to add. */
function checkNormalisation(check: Checks, { dtype, channels }: Image, { mean = 0, std = 1 }: TensorOptions) {
  const means = checkPerChannel(check, 'mean', mean, channels);
  const deviations = checkPerChannel(check, 'std', std, channels);
  if (!isFloat(dtype) && means.some((value) => value > 1)) {
    throw check.invalid('mean', 'on a scale where white is 1 (divide mean and std by 255)', mean);
  }
  if (deviations.some((value) => value <= 0)) throw check.invalid('std', 'above 0', std);
  return {
    gains: deviations.map((deviation) => 1 / (whiteOf(dtype) * deviation)),
    biases: deviations.map((deviation, channel) => -means[channel] / deviation),
  };
}

function fitted(check: Checks, image: Image, options: TensorOptions): { view: Image; scale: Point; offset: Point } {
  const scaled = (length: number, factor: number): number => Math.max(1, Math.round(length * factor));
  const [xFactor, yFactor] = (['width', 'height'] as const).map((side) =>
    options[side] === undefined ? undefined : check.length(side, options[side]) / image[side],
  );
  const width = scaled(image.width, xFactor ?? yFactor ?? 1);
  const height = scaled(image.height, yFactor ?? xFactor ?? 1);
  check.withinLimit({ ...shapeOf(image), dtype: 'f32', width, height });
  const isBoxed = check.choice('fit', options.fit ?? 'stretch', ['stretch', 'letterbox']) === 'letterbox';
  const border = checkPixelColor(check, 'border', options.border ?? BAR_GRAY * whiteOf(image.dtype), image);
  const factor = Math.min(width / image.width, height / image.height);
  const size = isBoxed
    ? { width: scaled(image.width, factor), height: scaled(image.height, factor) }
    : { width, height };
  const [left, top] = [(width - size.width) >> 1, (height - size.height) >> 1];
  const margins = { left, top, right: width - size.width - left, bottom: height - size.height - top };
  const resized = resize(image, { ...size, interpolation: 'linear' });
  return {
    view: isBoxed ? pad(resized, { ...margins, border }) : resized,
    scale: { x: size.width / image.width, y: size.height / image.height },
    offset: { x: left, y: top },
  };
}

/**
 * A network's input from a picture, or a batch of them: resized linearly, then `(value / white − mean) / std`. White is 255
 * for u8, 65535 for u16, and 1 for floats. `data` and `dims` are what onnxruntime's `Tensor` takes.
 */
export async function toTensor(image: Image, options?: TensorOptions): Promise<Tensor> {
  const check = new Checks('toTensor');
  check.image('image', image, { dtypes: ['u8', 'u16', 'f32', 'f64'], channels: [1, 2, 3, 4] });
  const given = check.options(options, [...OPTIONS, ...EVALUATION_OPTIONS]);
  const { into, device, signal } = given;
  const layout = checkLayout(check, given.layout);
  const order = check.choice('order', given.order ?? 'rgb', ['rgb', 'bgr']);
  const channels = checkChannels(check, image, given);
  const { view, scale, offset } = fitted(check, channels === 1 ? toGray(image) : toRgb(image), given);
  const { gains, biases } = checkNormalisation(check, view, given);
  const { width, height, batch } = view;
  if (into !== undefined && !(into instanceof Float32Array && into.length === elementCount(view))) {
    throw check.invalid('into', `a Float32Array of ${elementCount(view)}`, into);
  }

  const ordered = channels === 3 ? toRgb(view, { from: order }) : view;
  const shape = { dtype: 'f32', width, height, channels: 1, batch: batch * channels } as const;
  const values =
    layout === 'nchw'
      ? pixelImage(planes, { shape, inputs: [ordered], numbers: { gains, biases } })
      : convert(ordered, 'f32', { scale: gains, offset: biases });
  const [{ data }] = await readImages(check, [values], { device, signal }, [into]);
  const dims: Tensor['dims'] = layout === 'nchw' ? [batch, channels, height, width] : [batch, height, width, channels];
  return { data, dims, scale, offset };
}

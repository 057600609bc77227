// To and from the pixels of a 2D canvas.

import { EVALUATION_OPTIONS, type EvaluationOptions, hostImage, readImages } from '../../engine/index.js';
import { Checks, describeValue } from '../../image/checks.js';
import type { DType } from '../../image/dtype.js';
import { bytesOfArray, dtypeOfArray } from '../../image/dtype.js';
import { elementCount, type Image, type ImageAmong, shapeOf } from '../../image/image.js';
import { toRgba } from './rgb.js';

/** The fields of a browser's `ImageData`, declared here so that programs without the DOM's types can use them. */
export interface CanvasPixels {
  readonly data: Uint8ClampedArray<ArrayBuffer>;
  readonly width: number;
  readonly height: number;
  readonly colorSpace: 'srgb';
}

/** An RGBA image of a copy of an `ImageData`, or of anything with the same `data`, `width` and `height`. */
export function fromImageData(imageData: {
  readonly data: ArrayBufferView;
  readonly width: number;
  readonly height: number;
}): Image<'u8'> {
  const check = new Checks('fromImageData');
  if (typeof imageData !== 'object' || imageData === null) throw check.invalid('imageData', 'an ImageData', imageData);
  const { data } = imageData;
  if (dtypeOfArray(data) !== 'u8') throw check.invalid('imageData.data', 'a Uint8ClampedArray or Uint8Array', data);
  const width = check.length('imageData.width', imageData.width);
  const height = check.length('imageData.height', imageData.height);
  const shape = { dtype: 'u8', width, height, channels: 4, batch: 1 } as const;
  check.withinLimit(shape);
  if (data.byteLength !== elementCount(shape)) {
    const expected = `${elementCount(shape)} bytes long for ${width}×${height} RGBA pixels`;
    throw check.invalid('imageData.data', expected, data, 'SHAPE_MISMATCH');
  }
  return hostImage(shape, bytesOfArray(data), { borrow: false });
}

/** Only bytes have a scale that a canvas knows. */
export function checkDisplayable(check: Checks, value: unknown): Image {
  const image = check.image('image', value, { channels: [1, 2, 3, 4], single: true });
  if (image.dtype === 'u8') return image;
  const advice = "convert(image, 'u8', { scale }) makes one, and colorize shows one channel of any range";
  throw check.error('INVALID_ARGUMENT', `image must be of dtype u8, but got ${describeValue(image)}; ${advice}`);
}

/**
 * Computes a u8 image of grey, grey and alpha, RGB or RGBA as an `ImageData` for `putImageData`. Where there is no such
 * class, as in Node, it gives a plain object with the same fields.
 */
export async function toImageData<T extends DType>(
  image: ImageAmong<T, 'u8'>,
  options?: EvaluationOptions,
): Promise<CanvasPixels> {
  const check = new Checks('toImageData');
  const { width, height } = checkDisplayable(check, image);
  check.withinLimit({ ...shapeOf(image), channels: 4 });
  const [pixels] = await readImages(check, [toRgba(image)], check.options(options, EVALUATION_OPTIONS));
  const data = new Uint8ClampedArray(pixels.data.buffer as ArrayBuffer);
  if (typeof ImageData === 'undefined') return { data, width, height, colorSpace: 'srgb' };
  return new ImageData(data, width, height) as CanvasPixels;
}

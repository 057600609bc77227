// Image files and their bytes, decoded into images.

import { hostImage } from '../engine/index.js';
import { Checks } from '../image/checks.js';
import { type DType, isFloat, rangeOf } from '../image/dtype.js';
import { FovealError } from '../image/errors.js';
import { describeShape, type Image } from '../image/image.js';
import { convert } from '../ops/arithmetic/products.js';
import { toGray } from '../ops/color/gray.js';
import { toRgb, toRgba } from '../ops/color/rgb.js';
import { mergeChannels, splitChannels } from '../ops/layout/channels.js';
import { decodeFile, type FileSource } from './decode.js';
import type { Decoded } from './decoders/decoder.js';

/** Options of `load`. */
export interface LoadOptions<T extends DType = DType> {
  /** Converts to this dtype. White stays white between u8, u16 and the floats, where it is 1. */
  readonly dtype?: T;
  /** Converts to grey, grey and alpha, RGB or RGBA. */
  readonly channels?: 1 | 2 | 3 | 4;
  /** Converts colours from the file's own profile, if it has one. */
  readonly colorProfile?: 'srgb';
  /** A file with more pixels is refused before it is decoded. 2²⁸ by default. */
  readonly maxPixels?: number;
}

/**
 * Decodes a PNG, JPEG, WebP, AVIF, GIF, BMP, TIFF, PBM, PGM, PPM or PFM file, which it recognises by its contents.
 * Unless the options ask otherwise, grey stays one channel, 16 bits stay 16 bits, alpha stays, and colour profiles are
 * ignored. The picture is turned upright, 0 is black, alpha is straight, and CMYK becomes RGB.
 */
export function load<T extends DType>(
  source: FileSource,
  options: LoadOptions<T> & { readonly dtype: T },
): Promise<Image<T>>;
export function load(source: FileSource, options?: LoadOptions): Promise<Image>;
export async function load(source: FileSource, options?: LoadOptions): Promise<Image> {
  const check = new Checks('load');
  const known = ['dtype', 'channels', 'colorProfile', 'maxPixels'] as const;
  const { dtype, channels, colorProfile, maxPixels } = check.options(options, known);
  if (dtype !== undefined) check.dtype('dtype', dtype);
  if (channels !== undefined) check.choice('channels', channels, [1, 2, 3, 4]);
  if (colorProfile !== undefined) check.choice('colorProfile', colorProfile, ['srgb']);
  return decodeFile(check, source, maxPixels, async (stored) => {
    const decoded = colorProfile ? await (await import('./color-profile.js')).toSrgb(stored) : stored;
    return withChannels(withDType(decoded, dtype), channels);
  });
}

export function imageOfDecoded({ shape, bytes }: Decoded): Image {
  return hostImage(shape, bytes, { borrow: true });
}

/** Signed and 32-bit integers are measurements, with no white. */
function whiteOf(dtype: DType): number | undefined {
  if (isFloat(dtype)) return 1;
  return dtype === 'u8' || dtype === 'u16' ? rangeOf(dtype).max : undefined;
}

function withDType(decoded: Decoded, dtype: DType = decoded.shape.dtype): Image {
  const image = imageOfDecoded(decoded);
  if (dtype === image.dtype) return image;
  const [from, to] = [decoded.white ?? whiteOf(image.dtype), whiteOf(dtype)];
  if (from && to) return convert(image, dtype, { scale: to / from });
  const [stored, wanted] = [rangeOf(image.dtype), rangeOf(dtype)];
  if (wanted.min <= stored.min && wanted.max >= stored.max) return convert(image, dtype);
  const remedy = 'load it without dtype, and give convert a scale';
  throw new FovealError('INVALID_ARGUMENT', `its ${image.dtype} values may not fit ${dtype}; ${remedy}`);
}

function withChannels(image: Image, channels: number = image.channels): Image {
  if (channels === image.channels) return image;
  if (image.channels > 4) {
    throw new FovealError('SHAPE_MISMATCH', `it holds a ${describeShape(image)} image, which is neither grey nor RGB`);
  }
  if (channels === 2) return mergeChannels([toGray(image), splitChannels(toRgba(image))[3]]);
  return channels === 1 ? toGray(image) : channels === 3 ? toRgb(image) : toRgba(image);
}

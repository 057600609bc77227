// Images encoded as bytes, and written to files.

import { EVALUATION_OPTIONS, type EvaluationOptions, readImages } from '../engine/index.js';
import type { NetpbmDType } from '../formats/netpbm/header.js';
import { extensionsOf, formatOfName, IMAGE_FORMATS, type ImageFormat } from '../formats/signature.js';
import { Checks } from '../image/checks.js';
import { bytesOfArray, DTYPES, type DType } from '../image/dtype.js';
import { describeShape, type Image, type Pixels, type Shape } from '../image/image.js';
import { compress } from './codecs.js';
import { attempt, checkPath, type FilePath } from './paths.js';
import { writeAtomically } from './write.js';

/** Options of `save` and `encode`. */
export interface EncodeOptions extends EvaluationOptions {
  /** From 1 to 100, for JPEG (95 by default) and WebP (lossless by default). */
  readonly quality?: number;
}

interface Capacity {
  readonly dtypes: readonly DType[];
  readonly channels: readonly number[];
  readonly longestSide?: number;
}

const CAPACITIES: Record<ImageFormat, Capacity> = {
  png: { dtypes: ['u8', 'u16'], channels: [1, 2, 3, 4] },
  jpeg: { dtypes: ['u8'], channels: [1, 3], longestSide: 65500 },
  webp: { dtypes: ['u8'], channels: [1, 2, 3, 4], longestSide: 16383 },
  tiff: { dtypes: DTYPES, channels: [1, 2, 3, 4] },
  pgm: { dtypes: ['u8', 'u16'], channels: [1] },
  ppm: { dtypes: ['u8', 'u16'], channels: [3] },
  pfm: { dtypes: ['f32'], channels: [1, 3] },
};

/**
 * Computes an image and writes it in the format that the path's extension names. Values are never scaled or converted:
 * an image that the format cannot hold is refused. If writing fails, an old file of that name stays whole.
 */
export async function save(image: Image, path: FilePath, options?: EncodeOptions): Promise<void> {
  const check = new Checks('save');
  check.image('image', image, { single: true });
  const file = checkPath(check, 'path', path);
  const bytes = await encodeImage(check, image, formatOfPath(check, 'path', file), options);
  await writeAtomically(check, [{ path: file, bytes }], options?.signal);
}

/** Computes an image, and gives the bytes of the file that `save` would write. */
export async function encode(image: Image, format: ImageFormat, options?: EncodeOptions): Promise<Uint8Array> {
  const check = new Checks('encode');
  check.image('image', image, { single: true });
  return encodeImage(check, image, check.choice('format', format, IMAGE_FORMATS), options);
}

async function encodeImage(
  check: Checks,
  image: Image,
  format: ImageFormat,
  options: EncodeOptions | undefined,
): Promise<Uint8Array> {
  const isLossy = format === 'jpeg' || format === 'webp';
  const { quality, ...evaluation } = check.options(options, [...EVALUATION_OPTIONS, 'quality']);
  if (quality !== undefined) {
    if (!isLossy) throw check.invalid('quality', `left out for ${format.toUpperCase()}, which is lossless`, quality);
    check.integer('quality', quality, { min: 1, max: 100 });
  }
  requireCapacity(check, image, format);
  const [pixels] = await readImages(check, [image], evaluation);
  const bytes = await attempt(check, 'encode the image', () => encodePixels(pixels, format, quality));
  evaluation.signal?.throwIfAborted();
  return bytes;
}

/** The format that a path's extension names, among those allowed. */
export function formatOfPath<Format extends ImageFormat = ImageFormat>(
  check: Checks,
  name: string,
  path: string,
  allowed = IMAGE_FORMATS as readonly Format[],
): Format {
  const format = formatOfName(path) as Format;
  if (allowed.includes(format)) return format;
  const extensions = allowed.flatMap(extensionsOf).join(', ');
  throw check.error('INVALID_ARGUMENT', `${name} must end in one of ${extensions}, but got '${path}'`);
}

/** The formats whose files can hold an image as it is. */
export function formatsThatHold({ dtype, channels }: Pick<Shape, 'dtype' | 'channels'>): ImageFormat[] {
  return IMAGE_FORMATS.filter(
    (format) => CAPACITIES[format].dtypes.includes(dtype) && CAPACITIES[format].channels.includes(channels),
  );
}

function requireCapacity(check: Checks, image: Image, format: ImageFormat): void {
  const { dtypes, channels, longestSide = Infinity } = CAPACITIES[format];
  const refusal = `${format.toUpperCase()} cannot hold a ${describeShape(image)} image`;
  const able = formatsThatHold(image);
  if (!able.includes(format)) {
    const holds = `it holds ${dtypes.join(', ')} with a channel count of ${channels.join(', ')}`;
    const otherwise = able.length > 0 ? `, or use ${able.map((other) => other.toUpperCase()).join(' or ')}` : '';
    const code = dtypes.includes(image.dtype) ? 'SHAPE_MISMATCH' : 'INVALID_ARGUMENT';
    throw check.error(code, `${refusal}: ${holds}; convert the image${otherwise}`);
  }
  if (Math.max(image.width, image.height) > longestSide) {
    throw check.error('LIMIT_EXCEEDED', `${refusal}: its sides are at most ${longestSide} pixels`);
  }
}

/** The format can hold the pixels. */
export async function encodePixels(pixels: Pixels, format: ImageFormat, quality?: number): Promise<Uint8Array> {
  if (format === 'pgm' || format === 'ppm' || format === 'pfm') {
    const { encodeNetpbm } = await import('../formats/netpbm/samples.js');
    return encodeNetpbm(pixels as Pixels<NetpbmDType>);
  }
  if (pixels.dtype === 'u8' || pixels.dtype === 'u16') return compress(pixels, format, quality);
  const { encodeTiff } = await import('../formats/tiff/write.js');
  return encodeTiff(pixels, bytesOfArray(pixels.data));
}

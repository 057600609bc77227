// Image files and their bytes, decoded into images.

import { hostImage } from '../engine/index.js';
import { decodeNetpbm, netpbmLength, parseNetpbmHeader } from '../formats/netpbm.js';
import { formatOfBytes, type ImageFormat } from '../formats/signature.js';
import { Checks } from '../image/checks.js';
import { bytesOfArray, dtypeOfArray } from '../image/dtype.js';
import { FovealError } from '../image/errors.js';
import { byteCount, describeShape, type Image, MAX_IMAGE_BYTES, type Shape, shapeOf } from '../image/image.js';
import { type Decoded, decompress, readCompressedHeader } from './codecs.js';
import { attempt, checkPath, type FilePath } from './paths.js';
import { type ByteSource, sourceOfBytes, sourceOfFile } from './source.js';

/** Options of `load`. */
export interface LoadOptions {
  /** A file with more pixels is refused before it is decoded. 2²⁸ by default. */
  readonly maxPixels?: number;
}

/** A file's path or URL, or its contents. */
export type FileSource = FilePath | Uint8Array | ArrayBuffer;

const DEFAULT_MAX_PIXELS = 2 ** 28;

/** From this size, a file's first bytes are inspected before the rest is read. */
const LARGE_FILE_BYTES = 1 << 23;

/** The best that compression can do: deflate's 1032 to 1 on one-bit pixels, and one bit for each 8×8 block. */
const MOST_PIXELS_PER_BYTE: Partial<Record<ImageFormat, number>> = { png: 1032 * 8, jpeg: 64 * 8 };

/**
 * Decodes a PNG, JPEG, WebP, TIFF, PGM, PPM or PFM file, which it recognises by its contents.
 * Grey stays one channel, 16 bits stay 16 bits, and alpha stays. EXIF orientation is applied and CMYK becomes RGB;
 * otherwise the stored values are untouched.
 */
export async function load(source: FileSource, options?: LoadOptions): Promise<Image> {
  const check = new Checks('load');
  const { maxPixels } = check.options(options, ['maxPixels']);
  return decodeFile(check, source, maxPixels, ({ shape, bytes }) => hostImage(shape, bytes, { borrow: true }));
}

/** Decodes on behalf of a public function. Errors, those of `interpret` included, name the file. */
export function decodeFile<T>(
  check: Checks,
  source: unknown,
  maxPixels: number | undefined,
  interpret: (decoded: Decoded) => T,
): Promise<T> {
  const limit = check.integer('maxPixels', maxPixels ?? DEFAULT_MAX_PIXELS, { min: 1 });
  const isBytes = dtypeOfArray(source) === 'u8' || source instanceof ArrayBuffer;
  if (isBytes) {
    const copy = new Uint8Array(source instanceof ArrayBuffer ? source.slice(0) : (source as Uint8Array));
    return attempt(check, 'read the bytes', async () => interpret(await decode(sourceOfBytes(copy), limit)));
  }
  const path = checkPath(check, 'source', source, 'a file path or a Uint8Array');
  return attempt(check, `read '${path}'`, async () => interpret(await decode(await sourceOfFile(path), limit)));
}

async function decode(source: ByteSource, maxPixels: number): Promise<Decoded> {
  if (source.size === 0) throw new FovealError('BAD_FILE', 'it is empty');
  const format = formatOfBytes(source.head);
  if (!format) throw new FovealError('BAD_FILE', 'it is not a PNG, JPEG, WebP, TIFF, PGM, PPM or PFM image');
  const isNetpbm = format === 'pgm' || format === 'ppm' || format === 'pfm';
  return isNetpbm ? decodeUncompressed(source, maxPixels) : decodeCompressed(source, format, maxPixels);
}

async function decodeUncompressed(source: ByteSource, maxPixels: number): Promise<Decoded> {
  const header = parseNetpbmHeader(source.head);
  requireWithinLimits(header.shape, maxPixels);
  const pixels = decodeNetpbm(await source.read(netpbmLength(header, source.size)), header);
  return { shape: shapeOf(pixels), bytes: bytesOfArray(pixels.data) };
}

/** sharp gets bytes, not a path: it caches by path, and would not see that a file has changed. */
async function decodeCompressed(source: ByteSource, format: ImageFormat, maxPixels: number): Promise<Decoded> {
  if (source.size >= LARGE_FILE_BYTES) {
    // A TIFF's header may lie anywhere, so a failure here means nothing.
    const early = await readCompressedHeader(source.head).catch(() => undefined);
    if (early) requireWithinLimits(early.shape, maxPixels);
  }
  const bytes = await source.read(source.size);
  const header = await readCompressedHeader(bytes).catch(refuseDamaged);
  const { width, height } = header.shape;
  requireWithinLimits(header.shape, maxPixels);
  if (width * height > bytes.length * (MOST_PIXELS_PER_BYTE[format] ?? Infinity)) {
    throw new FovealError('BAD_FILE', `it is truncated: ${bytes.length} bytes cannot hold ${width}×${height} pixels`);
  }
  return decompress(bytes, header).catch(refuseDamaged);
}

function refuseDamaged(cause: Error): never {
  if (cause instanceof FovealError) throw cause;
  const [detail] = cause.message.replace(/^Input buffer has corrupt header: */, '').split('\n');
  throw new FovealError('BAD_FILE', `it is truncated or damaged${detail ? ` (${detail.trim()})` : ''}`, { cause });
}

function requireWithinLimits(shape: Shape, maxPixels: number): void {
  if (shape.width * shape.height > maxPixels) {
    const size = `${shape.width}×${shape.height}`;
    throw new FovealError('LIMIT_EXCEEDED', `it has ${size} pixels, and the limit, maxPixels, is ${maxPixels}`);
  }
  if (byteCount(shape) > MAX_IMAGE_BYTES) {
    const size = `a ${describeShape(shape)} image takes ${byteCount(shape)} bytes`;
    throw new FovealError('LIMIT_EXCEEDED', `${size}, and the limit is ${MAX_IMAGE_BYTES}`);
  }
}

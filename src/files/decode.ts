// From a path or bytes to the decoder of their format.

import { badFile } from '../formats/bytes.js';
import { describeUnreadable, formatOfBytes, type ReadableFormat } from '../formats/signature.js';
import type { Checks } from '../image/checks.js';
import { dtypeOfArray } from '../image/dtype.js';
import { FovealError } from '../image/errors.js';
import { byteCount, describeShape, MAX_IMAGE_BYTES, type Shape } from '../image/image.js';
import type { Decoded, Decoder } from './decoders/decoder.js';
import { attempt, checkPath, type FilePath } from './paths.js';
import { type ByteSource, sourceOfBytes, sourceOfFile } from './source.js';

/** A file's path or URL, or its contents. */
export type FileSource = FilePath | Uint8Array | ArrayBuffer;

const DEFAULT_MAX_PIXELS = 2 ** 28;

/** Decodes on behalf of a public function. Errors, those of `interpret` included, name the file. */
export function decodeFile<T>(
  check: Checks,
  source: unknown,
  maxPixels: number | undefined,
  interpret: (decoded: Decoded) => T | Promise<T>,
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
  if (source.size === 0) throw badFile('it is empty');
  const format = formatOfBytes(source.head);
  if (!format) throw badFile(describeUnreadable(source.head));
  const decoder = await importDecoder(format);
  return decoder.decode(source, (shape) => requireWithinLimits(shape, maxPixels));
}

/** A program pays only for the formats that it meets. */
function importDecoder(format: ReadableFormat): Promise<{ decode: Decoder }> {
  if (format === 'tiff') return import('./decoders/tiff.js');
  if (format === 'jpeg') return import('./decoders/jpeg.js');
  if (format === 'bmp') return import('./decoders/bmp.js');
  return ['pbm', 'pgm', 'ppm', 'pfm'].includes(format) ? import('./decoders/netpbm.js') : import('./decoders/sharp.js');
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

// Decoding through sharp, which is told to leave the stored values alone.

import type { Metadata, Sharp } from 'sharp';
import { badFile } from '../../formats/bytes.js';
import { codePointsOf } from '../../formats/code-points.js';
import { bytesOfArray, newArray } from '../../image/dtype.js';
import { FovealError } from '../../image/errors.js';
import type { Shape } from '../../image/image.js';
import { colourSpaceOf, openSharp } from '../codecs.js';
import type { ByteSource } from '../source.js';
import type { Admit, Decoded, Decoder } from './decoder.js';

/** From this size, a file's first bytes are inspected before the rest is read. */
const LARGE_FILE_BYTES = 1 << 23;

/** The best that compression can do: deflate's 1032 to 1 on one-bit pixels, and one bit for each 8×8 block. */
const MOST_PIXELS_PER_BYTE: Partial<Record<string, number>> = { png: 1032 * 8, jpeg: 64 * 8 };

export const decode: Decoder = async (source, admit) => decodeBytes(await readAdmitted(source, admit), admit);

/** sharp gets bytes, not a path: it caches by path, and would not see that a file has changed. */
export async function readAdmitted(source: ByteSource, admit: Admit): Promise<Uint8Array> {
  if (source.size >= LARGE_FILE_BYTES) {
    // A header may lie anywhere, so a failure here means nothing.
    const early = await readMetadata(source.head).catch(() => undefined);
    if (early) admit(shapeOfMetadata(early));
  }
  return source.read(source.size);
}

export async function decodeBytes(file: Uint8Array, admit: Admit): Promise<Decoded> {
  const metadata = await readMetadata(file).catch(refuse);
  const shape = shapeOfMetadata(metadata);
  const { width, height } = shape;
  admit(shape);
  if (width * height > file.length * (MOST_PIXELS_PER_BYTE[metadata.format] ?? Infinity)) {
    throw badFile(`it is truncated: ${file.length} bytes cannot hold ${width}×${height} pixels`);
  }
  const bytes = await decompress(file, shape, metadata).catch(refuse);
  if (metadata.space === 'cmyk') return { shape, bytes };
  return { shape, bytes, profile: metadata.icc ?? codePointsOf(file) };
}

async function readMetadata(file: Uint8Array): Promise<Metadata> {
  return (await openSharp(file, { failOn: 'error' })).metadata();
}

function shapeOfMetadata({ autoOrient, space, depth, channels, hasAlpha }: Metadata): Shape {
  const size = { ...autoOrient, batch: 1 };
  const dtype = depth === 'ushort' ? 'u16' : 'u8';
  if (space === 'cmyk') return { ...size, dtype, channels: hasAlpha ? 4 : 3 };
  return { ...size, dtype, channels };
}

async function decompress(file: Uint8Array, shape: Shape, metadata: Metadata): Promise<Uint8Array> {
  const isConverted = metadata.space === 'cmyk';
  const input = await openSharp(file, {
    autoOrient: true,
    ignoreIcc: !isConverted,
    // Damaged JPEG data and a GIF that stops early are only warnings, whereas a harmless unknown TIFF tag is one too.
    failOn: metadata.format === 'jpeg' || metadata.format === 'gif' ? 'warning' : 'error',
  });
  const space = isConverted ? colourSpaceOf(shape) : metadata.space;
  return readRaw(input.toColourspace(space).raw({ depth: metadata.depth }), shape);
}

/** sharp's raw output keeps only the first channel of 8-bit grey and alpha. */
async function readRaw(input: Sharp, { dtype, width, height, channels }: Shape): Promise<Uint8Array> {
  if (dtype !== 'u8' || channels !== 2) return input.toBuffer();
  const data = newArray(dtype, width * height * channels);
  for (const channel of [0, 1] as const) {
    const plane = await input.extractChannel(channel).toBuffer();
    for (let at = 0; at < plane.length; at++) data[at * channels + channel] = plane[at];
  }
  return bytesOfArray(data);
}

/** For `catch`: the codecs' own words tell a feature that they lack from damage. */
function refuse(cause: Error): never {
  if (cause instanceof FovealError) throw cause;
  const [detail] = cause.message.replace(/^Input buffer has corrupt header: */, '').split('\n');
  const isUnsupported = /not (supported|implemented|configured)|unsupported (?!image format|marker)/i.test(detail);
  const verdict = isUnsupported ? 'it uses a feature that is not supported' : 'it is truncated or damaged';
  throw new FovealError('BAD_FILE', `${verdict}${detail ? ` (${detail.trim()})` : ''}`, { cause });
}

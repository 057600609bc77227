// PNG, JPEG, WebP and TIFF through sharp, which is told to leave the stored values alone.

import type { Metadata, Sharp, SharpOptions } from 'sharp';
import { bytesOf, bytesOfArray, type DType, newArray } from '../image/dtype.js';
import { FovealError } from '../image/errors.js';
import type { Pixels, Shape } from '../image/image.js';

export type CodecFormat = 'png' | 'jpeg' | 'webp' | 'tiff';

/** An image's packed elements, as bytes. */
export interface Decoded {
  readonly shape: Shape;
  readonly bytes: Uint8Array;
}

const DTYPE_OF_DEPTH: Record<string, DType | undefined> = {
  uchar: 'u8',
  char: 'i8',
  ushort: 'u16',
  short: 'i16',
  uint: 'u32',
  int: 'i32',
  float: 'f32',
};

/** Colour spaces whose values are neither grey nor RGB. */
const CONVERTED_SPACES = ['cmyk', 'lab', 'labq', 'labs'];

const DEFAULT_JPEG_QUALITY = 95;

/** sharp is slow to load, which programs that need no codec are spared. */
async function openSharp(input: Uint8Array | Pixels['data'], options: SharpOptions): Promise<Sharp> {
  const { default: sharp } = await import('sharp').catch((cause) => {
    const advice = 'reinstall it with npm install --include=optional sharp';
    throw new FovealError('INTERNAL', `the sharp package did not load on this system; ${advice}`, { cause });
  });
  return sharp(input, { limitInputPixels: false, ...options });
}

export interface CompressedHeader {
  readonly shape: Shape;
  readonly metadata: Metadata;
}

/** What decoding would give. It allocates nothing for the pixels. */
export async function readCompressedHeader(bytes: Uint8Array): Promise<CompressedHeader> {
  const metadata = await (await openSharp(bytes, { failOn: 'error' })).metadata();
  const size = { ...metadata.autoOrient, batch: 1 };
  if (CONVERTED_SPACES.includes(metadata.space)) {
    const dtype = metadata.depth === 'ushort' ? 'u16' : 'u8';
    return { metadata, shape: { ...size, dtype, channels: metadata.hasAlpha ? 4 : 3 } };
  }
  const dtype = DTYPE_OF_DEPTH[metadata.depth];
  if (!dtype) throw new FovealError('BAD_FILE', `its samples are of the unsupported type ${metadata.depth}`);
  return { metadata, shape: { ...size, dtype, channels: metadata.channels } };
}

export async function decompress(file: Uint8Array, { shape, metadata }: CompressedHeader): Promise<Decoded> {
  const isConverted = CONVERTED_SPACES.includes(metadata.space);
  const input = await openSharp(file, {
    autoOrient: true,
    ignoreIcc: !isConverted,
    // Damaged JPEG data is only a warning, whereas a harmless unknown TIFF tag is one too.
    failOn: metadata.format === 'jpeg' ? 'warning' : 'error',
  });
  const space = isConverted ? colourSpaceOf(shape) : metadata.space;
  const depth = isConverted && shape.dtype === 'u8' ? 'uchar' : metadata.depth;
  input.toColourspace(space).raw({ depth });
  if (shape.dtype === 'i16' && space.endsWith('16')) return { shape, bytes: await readSigned(input, shape) };
  // sharp's raw output keeps only the first channel of this space.
  if (space === 'b-w' && shape.channels > 1) return { shape, bytes: await readByChannel(input, shape) };
  return { shape, bytes: await input.toBuffer() };
}

/** sharp clamps 16-bit samples to the unsigned range, so they travel through it with an offset. */
async function readSigned(input: Sharp, { channels }: Shape): Promise<Uint8Array> {
  const offset = input.linear(Array(channels).fill(1), Array(channels).fill(0x8000));
  const bytes = await offset.raw({ depth: 'ushort' }).toBuffer();
  for (let high = 1; high < bytes.length; high += 2) bytes[high] ^= 0x80;
  return bytes;
}

async function readByChannel(input: Sharp, { dtype, width, height, channels }: Shape): Promise<Uint8Array> {
  const data = newArray(dtype, width * height * channels);
  const plane = newArray(dtype, width * height);
  for (let channel = 0; channel < channels; channel++) {
    bytesOfArray(plane).set(await input.extractChannel(channel as 0).toBuffer());
    for (let at = 0; at < plane.length; at++) data[at * channels + channel] = plane[at];
  }
  return bytesOfArray(data);
}

/** The pixels are u8 or u16, and the format can hold them. Without a quality, WebP is lossless. */
export async function compress(pixels: Pixels, format: CodecFormat, quality?: number): Promise<Uint8Array> {
  const { data, width, height, channels } = pixels;
  const input = await openSharp(data, { raw: { width, height, channels: channels as 1 } });
  const settings = {
    png: { adaptiveFiltering: true, compressionLevel: 3 },
    jpeg: { quality: quality ?? DEFAULT_JPEG_QUALITY },
    webp: quality === undefined ? { lossless: true, exact: true } : { quality },
    tiff: { compression: 'deflate' },
  };
  return input.toColourspace(colourSpaceOf(pixels)).toFormat(format, settings[format]).toBuffer();
}

function colourSpaceOf({ dtype, channels }: Shape): string {
  const [grey, colour] = bytesOf(dtype) === 1 ? ['b-w', 'srgb'] : ['grey16', 'rgb16'];
  return channels < 3 ? grey : colour;
}

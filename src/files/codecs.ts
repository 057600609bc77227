// The sharp package, and the formats that it writes.

import type { Sharp, SharpOptions } from 'sharp';
import { packages } from '#packages';
import { bytesOf } from '../image/dtype.js';
import { FovealError } from '../image/errors.js';
import type { Pixels, Shape } from '../image/image.js';

export type CodecFormat = 'png' | 'jpeg' | 'webp' | 'tiff';

const DEFAULT_JPEG_QUALITY = 95;

/** sharp is slow to load, which programs that need no codec are spared. */
export async function openSharp(input: Uint8Array | Pixels['data'], options: SharpOptions): Promise<Sharp> {
  const sharp = await packages.sharp().catch((cause) => {
    const advice = 'reinstall it with npm install --include=optional sharp';
    throw new FovealError('INTERNAL', `the sharp package did not load on this system; ${advice}`, { cause });
  });
  return sharp(input, { limitInputPixels: false, ...options });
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

export function colourSpaceOf({ dtype, channels }: Shape): string {
  const [grey, colour] = bytesOf(dtype) === 1 ? ['b-w', 'srgb'] : ['grey16', 'rgb16'];
  return channels < 3 ? grey : colour;
}

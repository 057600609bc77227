// From a TIFF's unpacked samples to the picture that they stand for.

import { newArray } from '../../image/dtype.js';
import type { Pixels } from '../../image/image.js';
import type { TiffPage } from './page.js';

/** As in PNG, these are stretched to 0–255, which they divide. */
const STRETCHED_BITS = [1, 2, 4];

/** The value of full brightness, where the samples do not fill their dtype. */
export function narrowWhiteOf({ kind, bits }: TiffPage): number | undefined {
  const isNarrow = kind === 'unsigned' && bits < 16 && bits !== 8;
  return isNarrow && !STRETCHED_BITS.includes(bits) ? 2 ** bits - 1 : undefined;
}

/** Makes 0 black and alpha straight, in place. */
export function normalise({ data, channels }: Pixels, page: TiffPage): void {
  const { kind, bits, model, associatedAlpha } = page;
  const white = kind === 'float' ? 1 : 2 ** (kind === 'signed' ? bits - 1 : bits) - 1;
  if (associatedAlpha !== undefined && model !== 'Lab' && model !== 'YCbCr') {
    for (let pixel = 0; pixel < data.length; pixel += channels) {
      const alpha = data[pixel + associatedAlpha];
      for (let at = pixel; at < pixel + associatedAlpha; at++) {
        const color = alpha > 0 ? (data[at] * white) / alpha : 0;
        data[at] = kind === 'float' ? color : Math.min(Math.round(color), white);
      }
    }
  }
  // Signed and float samples have no largest value to subtract from.
  if (kind !== 'unsigned' || bits > 32) return;
  if (model === 'min-is-white') for (let at = 0; at < data.length; at += channels) data[at] = white - data[at];
  if (STRETCHED_BITS.includes(bits)) for (let at = 0; at < data.length; at++) data[at] *= 0xff / white;
}

/** `orientation` is EXIF's and TIFF's number, from 1 to 8. */
export function upright(pixels: Pixels, orientation: number): Pixels {
  if (orientation < 2 || orientation > 8) return pixels;
  const { channels, data: stored } = pixels;
  const isTransposed = orientation > 4;
  const [width, height] = isTransposed ? [pixels.height, pixels.width] : [pixels.width, pixels.height];
  const columnStep = [2, 3, 7, 8].includes(orientation) ? -1 : 1;
  const rowStep = [3, 4, 6, 7].includes(orientation) ? -pixels.width : pixels.width;
  const first = (columnStep < 0 ? pixels.width - 1 : 0) + (rowStep < 0 ? (pixels.height - 1) * pixels.width : 0);
  const [xStep, yStep] = isTransposed ? [rowStep, columnStep] : [columnStep, rowStep];
  const data = newArray(pixels.dtype, stored.length);
  for (let y = 0, to = 0; y < height; y++) {
    for (let x = 0; x < width; x++) {
      const from = (first + x * xStep + y * yStep) * channels;
      for (let channel = 0; channel < channels; channel++) data[to++] = stored[from + channel];
    }
  }
  return { ...pixels, data, width, height };
}

// BMP through bmp-ts, which is given one kind of header and only whole files.

import { decode as decodeBmp } from 'bmp-ts';
import { type BmpHeader, levelsOf, parseBmpHeader, regularBmp, requireWholeBmp } from '../../formats/bmp.js';
import type { Shape } from '../../image/image.js';
import type { Decoder } from './decoder.js';

export const decode: Decoder = async (source, admit) => {
  const header = parseBmpHeader(await source.read(source.size));
  const size = { dtype: 'u8', width: header.width, height: Math.abs(header.signedHeight), batch: 1 } as const;
  admit({ ...size, channels: 4 });
  requireWholeBmp(header);
  const { data: rgba } = decodeBmp(Buffer.concat(regularBmp(header)), { toRGBA: true, maxResolutionInMP: Infinity });
  const shape: Shape = { ...size, channels: channelsOf(header, rgba) };
  const bytes = new Uint8Array((rgba.length / 4) * shape.channels);
  for (let channel = 0; channel < shape.channels; channel++) {
    const levels = stretching(header.masks[channel]);
    for (let from = channel, to = channel; from < rgba.length; from += 4, to += shape.channels) {
      bytes[to] = levels[rgba[from]];
    }
  }
  return { shape, bytes, profile: header.profile };
};

function channelsOf({ palette, masks }: BmpHeader, rgba: Uint8Array): number {
  // A palette of greys is how monochrome cameras save BMP.
  if (palette.length > 0) return palette.every(([blue, green, red]) => blue === green && green === red) ? 1 : 3;
  // Many writers declare alpha and leave it 0.
  return masks[3] !== 0 && rgba.some((value, at) => at % 4 === 3 && value !== 0) ? 4 : 3;
}

/** bmp-ts fills a short channel's low bits with zeros, so that white would be 248. */
function stretching(mask: number): Uint8Array {
  const largest = levelsOf(mask) || 0xff;
  return Uint8Array.from({ length: 256 }, (_, value) => Math.round((((value * (largest + 1)) >> 8) * 0xff) / largest));
}

// Real pictures for rows: the sample pair, repeated to size.

import { fileURLToPath } from 'node:url';
import { crop, type Pixels, pad, read, toGray } from 'foveal';
import { load } from 'foveal/node';
import type { Size } from './data.js';

export function samplePath(name: string): string {
  return fileURLToPath(new URL(`../../samples/${name}.png`, import.meta.url));
}

/** Grey, unless the size has three channels. */
export async function samplePicture({ width, height, channels = 1 }: Size, name = 'left'): Promise<Pixels> {
  const photo = await load(samplePath(name));
  const repeated = pad(channels === 1 ? toGray(photo) : photo, { right: width, bottom: height, border: 'wrap' });
  return read(crop(repeated, { width, height }), { device: 'wasm' });
}

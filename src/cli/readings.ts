// The colours in which `foveal find` compares two files.

import { isDeepStrictEqual } from 'node:util';
import { decodeFile } from '../files/decode.js';
import type { Decoded } from '../files/decoders/decoder.js';
import { imageOfDecoded } from '../files/load.js';
import { Checks } from '../image/checks.js';
import { messageOf } from '../image/errors.js';
import type { Image } from '../image/image.js';
import { warn } from './terminal.js';

/**
 * Files with different colour profiles are compared in sRGB. Tools also drop or replace a profile without converting,
 * as when they cut a template from a screenshot, so the stored values are a second reading.
 */
export async function readingsOf(...paths: string[]): Promise<Image[][]> {
  const stored: Decoded[] = [];
  for (const path of paths) stored.push(await decodeFile(new Checks('load'), path, undefined, (decoded) => decoded));
  const readings = [stored];
  if (stored.some(({ profile }) => !isDeepStrictEqual(profile, stored[0].profile))) {
    const { toSrgb } = await import('../files/color-profile.js');
    const asStored = (at: number) => (error: unknown) => {
      warn(`'${paths[at]}' is compared as it is stored: ${messageOf(error)}`);
      return stored[at];
    };
    const converted = await Promise.all(stored.map((file, at) => toSrgb(file).catch(asStored(at))));
    if (converted.some((file, at) => file !== stored[at])) readings.unshift(converted);
  }
  return readings.map((files) => files.map(imageOfDecoded));
}

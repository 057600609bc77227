// Colours in a file's own profile, converted to sRGB by sharp's Little CMS.

import { badFile } from '../formats/bytes.js';
import type { CodePoints } from '../formats/code-points.js';
import { encodeTiff } from '../formats/tiff/write.js';
import { rangeOf } from '../image/dtype.js';
import { describeShape } from '../image/image.js';
import { colourSpaceOf, openSharp } from './codecs.js';
import { type Decoded, decodedOf, pixelsOf } from './decoders/decoder.js';

/** In H.273's numbers. What is unspecified, and television's curves, are shown as sRGB. */
const SRGB_PRIMARIES = [1, 2];
const SRGB_TRANSFERS = [1, 2, 6, 13, 14, 15];
const P3_PRIMARIES = 12;

/** Gives the same object if there is nothing to convert. */
export async function toSrgb(decoded: Decoded): Promise<Decoded> {
  const { shape, profile } = decoded;
  const colorProfile = profile instanceof Uint8Array || !profile ? profile : await profileNamed(profile);
  if (!colorProfile || !describes(colorProfile, shape.channels)) return decoded;
  if ((shape.dtype !== 'u8' && shape.dtype !== 'u16') || shape.channels > 4) {
    throw badFile(`colorProfile converts u8 and u16 grey or RGB, and it holds a ${describeShape(shape)} image`);
  }
  const tagged = await openSharp(encodeTiff(shape, fullRange(decoded), { colorProfile }), { ignoreIcc: true });
  tagged.withIccProfile('srgb').toColourspace(colourSpaceOf(shape));
  tagged.raw({ depth: shape.dtype === 'u8' ? 'uchar' : 'ushort' });
  if (shape.channels > 2) return { shape, bytes: await tagged.toBuffer() };
  // Grey comes out as RGB.
  const rgb = { ...shape, channels: shape.channels + 2 };
  const { data } = pixelsOf({ shape: rgb, bytes: await tagged.toBuffer() });
  return decodedOf({ ...shape, data: data.filter((_, at) => at % rgb.channels === 1 || at % rgb.channels === 3) });
}

/** Editors leave a colour profile on a picture that they have made grey. Viewers ignore it, as they do a broken one. */
function describes(profile: Uint8Array, channels: number): boolean {
  const header = String.fromCharCode(...profile.subarray(0, 40));
  return header.endsWith('acsp') && header.startsWith(channels < 3 ? 'GRAY' : 'RGB ', 16);
}

async function profileNamed({ primaries, transfer }: CodePoints): Promise<Uint8Array | undefined> {
  if (![...SRGB_PRIMARIES, P3_PRIMARIES].includes(primaries) || !SRGB_TRANSFERS.includes(transfer)) {
    const space = `H.273's primaries ${primaries} and transfer ${transfer}`;
    throw badFile(`colorProfile cannot convert its wide or HDR colour space (${space})`);
  }
  if (primaries !== P3_PRIMARIES) return undefined;
  // sharp gives out its Display P3 profile only inside a file.
  const dot = await openSharp(new Uint8Array(3), { raw: { width: 1, height: 1, channels: 3 } });
  const tagged = await openSharp(await dot.withIccProfile('p3').png().toBuffer(), {});
  return (await tagged.metadata()).icc;
}

/** A profile takes the dtype's largest value as white. */
function fullRange(decoded: Decoded): Uint8Array {
  if (decoded.white === undefined) return decoded.bytes;
  const pixels = pixelsOf(decoded);
  const gain = rangeOf(pixels.dtype).max / decoded.white;
  return decodedOf({ ...pixels, data: pixels.data.map((value) => Math.round(value * gain)) }).bytes;
}

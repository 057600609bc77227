// A TIFF's unpacked samples in other colour models, as RGB. Each function gives the colours alone, without alpha.

import type { Pixels } from '../../image/image.js';
import { damaged } from '../bytes.js';
import type { TiffDirectory } from './directory.js';

type Triple = readonly number[];

/** From XYZ under D50, as Adobe's Lab has it, to linear sRGB. */
const D50_WHITE = [0.96422, 1, 0.82521];
const XYZ_TO_RGB = [
  [3.1338561, -1.6168667, -0.4906146],
  [-0.9787684, 1.9161415, 0.033454],
  [0.0719453, -0.2289914, 1.4052427],
];

/** `rgbOf` gives levels from 0 to 255, which are rounded and clamped. */
function mapColors(pixels: Pixels, rgbOf: (first: number, second: number, third: number) => Triple): Pixels<'u8'> {
  const { data: stored, width, height, channels } = pixels;
  const data = new Uint8ClampedArray(3 * width * height);
  for (let from = 0, to = 0; to < data.length; from += channels, to += 3) {
    const rgb = rgbOf(stored[from], stored[from + 1], stored[from + 2]);
    for (let at = 0; at < 3; at++) data[to + at] = rgb[at];
  }
  return { ...pixels, data: new Uint8Array(data.buffer), dtype: 'u8', channels: 3 };
}

/** L is unsigned, and a and b are signed, whichever sample format the file names. */
export function fromLab(pixels: Pixels, bits: number): Pixels<'u8'> {
  const largest = 2 ** bits - 1;
  const chroma = (sample: number): number => (sample << (32 - bits)) / 2 ** 24;
  const expand = (root: number): number => (root > 6 / 29 ? root ** 3 : (108 / 841) * (root - 4 / 29));
  const encode = (light: number): number => (light > 0.0031308 ? 1.055 * light ** (1 / 2.4) - 0.055 : 12.92 * light);
  return mapColors(pixels, (l, a, b) => {
    const middle = ((100 * (l & largest)) / largest + 16) / 116;
    const roots = [middle + chroma(a) / 500, middle, middle - chroma(b) / 200];
    const [x, y, z] = roots.map((root, at) => D50_WHITE[at] * expand(root));
    return XYZ_TO_RGB.map((row) => 0xff * encode(row[0] * x + row[1] * y + row[2] * z));
  });
}

export function fromYCbCr(pixels: Pixels, directory: TiffDirectory): Pixels<'u8'> {
  const [ofRed = 0.299, ofGreen = 0.587, ofBlue = 0.114] = directory.list('lumaCoefficients');
  const [black = 0, white = 255, noBlue = 128, fullBlue = 255, noRed = 128, fullRed = 255] =
    directory.list('referenceLevels');
  return mapColors(pixels, (y, cb, cr) => {
    const luma = ((y - black) * 255) / (white - black);
    const blue = luma + (((cb - noBlue) * 127) / (fullBlue - noBlue)) * (2 - 2 * ofBlue);
    const red = luma + (((cr - noRed) * 127) / (fullRed - noRed)) * (2 - 2 * ofRed);
    return [red, (luma - ofRed * red - ofBlue * blue) / ofGreen, blue];
  });
}

/** Gives grey if every colour in the map is grey. */
export function fromPalette(indices: Pixels, directory: TiffDirectory, bits: number): Pixels<'u8'> {
  const map = directory.list('colorMap');
  const entries = 2 ** bits;
  if (map.length < 3 * entries) throw damaged('its palette is missing or short');
  // Old writers store 8-bit colours, where the specification asks for 16.
  const levels = map.some((level) => level > 0xff) ? map.map((level) => level >> 8) : map;
  const channels = levels.every((level, at) => level === levels[at % entries]) ? 1 : 3;
  const data = new Uint8Array(indices.width * indices.height * channels);
  for (let from = 0, to = 0; to < data.length; from += indices.channels) {
    for (let channel = 0; channel < channels; channel++) data[to++] = levels[channel * entries + indices.data[from]];
  }
  return { ...indices, data, channels, dtype: 'u8' };
}

/** Appends the last channel of `stored`, whose samples have this many bits, to u8 or u16 colours. */
export function withAlphaOf(stored: Pixels, bits: number, colors: Pixels): Pixels {
  const channels = colors.channels + 1;
  const count = colors.width * colors.height;
  const data = colors.dtype === 'u8' ? new Uint8Array(count * channels) : new Uint16Array(count * channels);
  const largest = 2 ** bits - 1;
  const gain = (2 ** (8 * data.BYTES_PER_ELEMENT) - 1) / largest;
  for (let pixel = 0, from = 0, to = 0; pixel < count; pixel++) {
    for (let channel = 1; channel < channels; channel++) data[to++] = colors.data[from++];
    data[to++] = Math.round((stored.data[(pixel + 1) * stored.channels - 1] & largest) * gain);
  }
  return { ...colors, data, channels };
}

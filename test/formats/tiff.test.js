// TIFF's sample formats, layouts and colour models.

import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import { load } from 'foveal/node';
import { assertDecodes, decoded } from '../support/image-files.js';
import { assertPixels, fovealError, makePixels } from '../support/pixels.js';
import { tiff } from '../support/tiff.js';

const [SIGNED, FLOAT] = [2, 3];
const [EXTRA_SAMPLES, COLOR_MAP, ORIENTATION] = [338, 320, 274];
const FLOATS = [0.25, 0.75, -2, 100.25, NaN, -Infinity, -0];

const integers = (bits, format, dtype, values, loaded = values) => ({ bits, format, dtype, words: values, loaded });
const floats = (bits, dtype, words, loaded) => ({ bits, format: FLOAT, dtype, words, loaded });

const SAMPLES = [
  integers(1, 1, 'u8', [0, 1, 1, 0, 1], [0, 255, 255, 0, 255]),
  integers(2, 1, 'u8', [0, 1, 2, 3, 1], [0, 85, 170, 255, 85]),
  integers(4, 1, 'u8', [0, 1, 15, 7, 2], [0, 17, 255, 119, 34]),
  integers(6, 1, 'u8', [0, 1, 63, 32, 5]),
  integers(8, 1, 'u8', [0, 1, 255, 128, 7]),
  integers(8, 4, 'u8', [0, 1, 255, 128, 7]),
  integers(8, SIGNED, 'i8', [0, -1, 127, -128, 7]),
  integers(10, 1, 'u16', [0, 1, 1023, 512, 258]),
  integers(12, 1, 'u16', [0, 1, 4095, 2048, 258]),
  integers(12, SIGNED, 'i16', [0, -1, 2047, -2048, 258]),
  integers(16, 1, 'u16', [0, 1, 65535, 32768, 258]),
  integers(16, SIGNED, 'i16', [0, -1, 32767, -32768, 258]),
  integers(24, 1, 'u32', [0, 1, 2 ** 24 - 1, 2 ** 23, 0x010203]),
  integers(24, SIGNED, 'i32', [0, -1, 2 ** 23 - 1, -(2 ** 23), 0x010203]),
  integers(31, 1, 'u32', [0, 1, 2 ** 31 - 1, 2 ** 30, 0x01020304]),
  integers(32, 1, 'u32', [0, 1, 2 ** 32 - 1, 2 ** 31, 0x01020304]),
  integers(32, SIGNED, 'i32', [0, -1, 2 ** 31 - 1, -(2 ** 31), 0x01020304]),
  integers(64, SIGNED, 'f64', [0, -1, 2 ** 53, -(2 ** 40) - 1, 258]),
  floats(16, 'f32', [0x3400, 0x3a00, 0xc000, 0x5644, 0x7e00, 0xfc00, 0x8000, 1, 0x7bff], [...FLOATS, 2 ** -24, 65504]),
  floats(24, 'f32', [0x3d0000, 0x3e8000, 0xc00000, 0x459100, 0x7f8000, 0xff0000, 0x800000], FLOATS),
  floats(32, 'f32', [...new Uint32Array(Float32Array.from(FLOATS).buffer)], FLOATS),
  floats(64, 'f64', [...new BigUint64Array(Float64Array.of(...FLOATS, 0.1, 1e300).buffer)], [...FLOATS, 0.1, 1e300]),
];

const LAYOUTS = [
  { channels: 1 },
  { channels: 1, bigEndian: true, deflate: true, predicts: true, rowsPerStrip: 2 },
  { channels: 2, tile: 16, height: 17, bigTiff: true },
  { channels: 3, photometric: 2, deflate: true, predicts: true, tile: 16 },
  { channels: 3, photometric: 2, planar: true, tile: 16, bigEndian: true },
  { channels: 3 },
  { channels: 4, photometric: 2, tags: { [EXTRA_SAMPLES]: [2] }, bigEndian: true, bigTiff: true },
  { channels: 8, planar: true, deflate: true, predicts: true, rowsPerStrip: 2 },
  { channels: 8 },
];

describe('TIFF samples', () => {
  for (const { bits, format, dtype, words, loaded } of SAMPLES) {
    it(`reads ${bits} bits of format ${format} as ${dtype}, in every layout`, async () => {
      for (const { predicts, ...layout } of LAYOUTS) {
        const { channels, height = 3 } = layout;
        const spread = (list) =>
          Array.from({ length: 19 * height * channels }, (_, at) => list[(at + (at >> 3)) % list.length]);
        const predictor = !predicts ? 1 : format === FLOAT ? 3 : [8, 16, 32, 64].includes(bits) ? 2 : 1;
        const file = tiff(spread(words), { ...layout, height, bits, format, predictor });
        await assertDecodes(file, `19×${height}×${channels} ${dtype}`, spread(loaded));
      }
    });
  }

  it('turns every sample format upright alike', async () => {
    const stored = [1, 2, 3, 4, 5, 6];
    const upright = ['123456', '321654', '654321', '456123', '142536', '415263', '635241', '362514'];
    for (const [at, digits] of upright.entries()) {
      for (const bits of [16, 12]) {
        const file = tiff(stored, { height: 2, bits, tags: { [ORIENTATION]: [at + 1] } });
        await assertDecodes(file, `${at < 4 ? '3×2' : '2×3'}×1 u16`, [...digits].map(Number));
      }
    }
  });
});

describe('TIFF colour models', () => {
  const assertNear = async (file, channels, values, absolute) =>
    assertPixels(
      await decoded(file, { dtype: 'u8' }),
      makePixels({ width: values.length / channels, channels }, (x, _y, c) => values[x * channels + c]),
      { absolute },
    );

  it('makes 0 black in unsigned grey, and leaves alpha and other samples alone', async () => {
    const white = { photometric: 0 };
    await assertDecodes(tiff([0, 1], { ...white, bits: 1 }), '2×1×1 u8', [255, 0]);
    await assertDecodes(tiff([0, 9], { ...white, channels: 2, tags: { [EXTRA_SAMPLES]: [2] } }), '1×1×2 u8', [255, 9]);
    await assertDecodes(tiff([0, 95], { ...white, bits: 12 }), '2×1×1 u16', [4095, 4000]);
    await assertDecodes(tiff([0, 535], { ...white, bits: 16 }), '2×1×1 u16', [65535, 65000]);
    await assertDecodes(tiff([0, -5], { ...white, bits: 16, format: SIGNED }), '2×1×1 i16', [0, -5]);
  });

  it('divides out associated alpha', async () => {
    const associated = { channels: 4, photometric: 2, tags: { [EXTRA_SAMPLES]: [1] } };
    await assertDecodes(tiff([51, 20, 0, 51, 0, 0, 0, 0], associated), '2×1×4 u8', [255, 100, 0, 51, 0, 0, 0, 0]);
    await assertDecodes(tiff([13107, 20, 0, 13107], { ...associated, bits: 16 }), '1×1×4 u16', [65535, 100, 0, 13107]);
    const halves = { ...associated, channels: 2, photometric: 1, bits: 16, format: FLOAT };
    await assertDecodes(tiff([0x3a00, 0x3400], halves), '1×1×2 f32', [3, 0.25]);
  });

  it('expands palettes, with alpha, and to grey if they hold nothing else', async () => {
    const palette = (map, more) => ({ photometric: 3, bits: 1, tags: { [COLOR_MAP]: map, ...more } });
    const colours = [10, 20, 30, 40, 50, 60];
    for (const scale of [257, 256, 1]) {
      await assertDecodes(
        tiff([1, 0], palette(colours.map((level) => level * scale))),
        '2×1×3 u8',
        [20, 40, 60, 10, 30, 50],
      );
    }
    await assertDecodes(
      tiff([1, 1], { ...palette(colours, { [EXTRA_SAMPLES]: [2] }), channels: 2 }),
      '1×1×4 u8',
      [20, 40, 60, 255],
    );
    await assertDecodes(tiff([1, 0], palette([2570, 514, 2570, 514, 2570, 514])), '2×1×1 u8', [2, 10]);
  });

  it('turns YCbCr into RGB, by the levels that it names', async () => {
    const yCbCr = (tags) => ({ photometric: 6, channels: 3, tags: { 530: [1, 1], ...tags } });
    await assertNear(tiff([76, 85, 255, 128, 128, 128], yCbCr()), 3, [255, 0, 0, 128, 128, 128], 1);
    const video = yCbCr({
      529: { values: [2126, 7152, 722], over: 10000 },
      532: { values: [16, 235, 128, 240, 128, 240], over: 1 },
    });
    await assertNear(tiff([63, 102, 240, 235, 128, 128], video), 3, [255, 0, 0, 255, 255, 255], 1);
    // Four lumas, then the chroma that they share.
    const subsampled = tiff([76, 76, 76, 76, 85, 255], {
      channels: 3,
      photometric: 6,
      tags: { 257: [2], 278: [2], 530: [2, 2] },
    });
    await assertDecodes(subsampled, '2×2×3 u8', Array(4).fill([254, 0, 0]).flat(), { channels: 3 });
  });

  it('turns Lab and CMYK into RGB, and keeps their alpha', async () => {
    const tags = { [EXTRA_SAMPLES]: [2] };
    // sRGB's red under D50 is L 54.29, a 80.81, b 69.89.
    await assertNear(tiff([138, 81, 70, 255, 0, 0], { photometric: 8, channels: 3 }), 3, [255, 0, 0, 255, 255, 255], 2);
    const blue = [0.2957 * 65535, 68.3 * 256, -112.03 * 256, 77 * 257].map(Math.round);
    await assertNear(tiff(blue, { photometric: 8, channels: 4, bits: 16, tags }), 4, [0, 0, 255, 77], 2);
    await assertNear(
      tiff([0, 0, 0, 0, 77], { photometric: 5, channels: 5, tags, planar: true }),
      4,
      [255, 255, 255, 77],
      0,
    );
    await assertNear(
      tiff([0, 0, 0, 0, 77 * 257], { photometric: 5, channels: 5, bits: 16, tags }),
      4,
      [255, 255, 255, 77],
      0,
    );
  });
});

describe('TIFFs that are refused', () => {
  it('names what is valid but not supported', async () => {
    const cases = [
      [{ bits: 64, format: 6 }, /complex samples/],
      [{ bits: 128, format: FLOAT }, /128-bit float samples/],
      [{ bits: 48 }, /48-bit unsigned samples/],
      [{ channels: 3, tags: { 258: [5, 6, 5] } }, /different sample sizes/],
      [{ tags: { 259: [50000] } }, /Zstandard/],
      [{ bits: 12, tags: { 259: [7] } }, /12-bit sample to a pixel, in JPEG/],
      [{ bits: 12, deflate: true, tags: { 317: [2] } }, /predictor 2/],
      [{ channels: 3, photometric: 32845 }, /LogLuv/],
      [{ channels: 4, photometric: 5, bits: 32, format: FLOAT }, /CMYK TIFF with 4 float 32-bit samples/],
      [{ tags: { 254: [1], 330: [16] } }, /camera raw/],
      [{ bits: 12, tags: { 273: [0], 279: [0] } }, /sparse/],
      [{ bits: 12, tile: 16, tags: { 322: [2 ** 20] } }, /in tiles of 1048576×16/],
    ];
    for (const [options, message] of cases) {
      const named = new RegExp(`it is a [^(]*${message.source}.*not supported$`);
      await assert.rejects(load(tiff(Array(12).fill(1), options)), fovealError('BAD_FILE', named));
    }
    await assert.rejects(load(tiff([2n ** 53n + 1n], { bits: 64 })), fovealError('BAD_FILE', /9007199254740993/));
  });

  it('refuses strips that hold too little, rather than make up their samples', async () => {
    const words = Array.from({ length: 60 }, (_, at) => (at * 977) % 4096);
    for (const deflate of [false, true]) {
      for (const tags of [{ 279: [9, 9] }, { 273: [16, 60000] }, { 257: [9] }, { 256: [30] }]) {
        const file = tiff(words, { bits: 12, height: 4, rowsPerStrip: 2, deflate, tags });
        await assert.rejects(load(file), fovealError('BAD_FILE', /truncated or damaged/));
      }
    }
  });

  it('checks the size before it allocates', async () => {
    const claiming = (side) => tiff([1], { bits: 64, format: FLOAT, tags: { 256: [side], 257: [side] } });
    await assert.rejects(load(claiming(20000)), fovealError('LIMIT_EXCEEDED', /maxPixels/));
    await assert.rejects(load(claiming(16384)), fovealError('LIMIT_EXCEEDED', /2147483647/));
  });
});

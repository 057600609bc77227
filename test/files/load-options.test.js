// What load converts when it is asked to.

import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import { deflateSync } from 'node:zlib';
import { load, loadDisparity } from 'foveal/node';
import sharp from 'sharp';
import { assertDecodes, decoded, file, png } from '../support/image-files.js';
import { assertPixels, fovealError, makePixels } from '../support/pixels.js';
import { tiff } from '../support/tiff.js';

describe('dtype and channels', () => {
  const grey = file('P5 2 1 255 ', [51, 255]);

  it('keeps white white', async () => {
    await assertDecodes(grey, '2×1×1 u16', [13107, 65535], { dtype: 'u16' });
    await assertDecodes(grey, '2×1×1 f64', [0.2, 1], { dtype: 'f64' });
    await assertDecodes(file('P2 2 1 65535 13107 65535'), '2×1×1 u8', [51, 255], { dtype: 'u8' });
    await assertDecodes(file('Pf 2 1 -1 ', Float32Array.of(0.2, 7)), '2×1×1 u8', [51, 255], { dtype: 'u8' });
    for (const twelveBits of [file('P2 2 1 4095 819 4095'), tiff([819, 4095], { bits: 12 })]) {
      await assertDecodes(twelveBits, '2×1×1 u8', [51, 255], { dtype: 'u8' });
      await assertDecodes(twelveBits, '2×1×1 u16', [819, 4095], { dtype: 'u16' });
    }
  });

  it('keeps the values of dtypes that have no white, or refuses', async () => {
    const signed = tiff([-5, 300], { bits: 16, format: 2 });
    await assertDecodes(signed, '2×1×1 f32', [-5, 300], { dtype: 'f32' });
    await assertDecodes(grey, '2×1×1 i16', [51, 255], { dtype: 'i16' });
    await assert.rejects(load(signed, { dtype: 'u8' }), fovealError('INVALID_ARGUMENT', /i16 values may not fit u8/));
  });

  it('converts between grey, RGB and their forms with alpha', async () => {
    const sources = [
      [png({ width: 1, colourType: 0 }, [0, 7]), [[7], [7, 255], [7, 7, 7], [7, 7, 7, 255]]],
      [png({ width: 1, colourType: 6 }, [0, 255, 0, 0, 9]), [[76], [76, 9], [255, 0, 0], [255, 0, 0, 9]]],
    ];
    for (const [bytes, results] of sources) {
      for (const values of results)
        await assertDecodes(bytes, `1×1×${values.length} u8`, values, { channels: values.length });
    }
    await assertDecodes(file('P2 1 1 9 9'), '1×1×4 f32', [1, 1, 1, 1], { dtype: 'f32', channels: 4 });
    const bands = tiff(Array(8).fill(0), { channels: 8 });
    await assert.rejects(load(bands, { channels: 3 }), fovealError('SHAPE_MISMATCH', /neither grey nor RGB/));
  });

  it('checks the options before it reads', async () => {
    for (const options of [{ dtype: 'u64' }, { channels: 5 }, { colorProfile: 'p3' }]) {
      await assert.rejects(load('missing.png', options), fovealError('INVALID_ARGUMENT', /^load: \w+ must be/));
    }
    await assert.rejects(loadDisparity(grey, { dtype: 'u8' }), fovealError('INVALID_ARGUMENT', /unknown option/));
  });
});

describe('colorProfile', () => {
  const BLUE = [26, 115, 232];
  const BLUE_IN_P3 = [55, 113, 224];
  const options = { colorProfile: 'srgb', dtype: 'u8' };
  const blue = () => sharp({ create: { width: 8, height: 8, channels: 3, background: `rgb(${BLUE})` } });
  const profileOf = async (name) => (await sharp(await blue().withIccProfile(name).png().toBuffer()).metadata()).icc;
  const iCCP = (profile) => [...file('a\0\0', deflateSync(profile))];

  async function assertColour(bytes, colour, absolute = 1) {
    const pixels = await decoded(bytes, options);
    assertPixels(
      pixels,
      makePixels({ ...pixels, channels: colour.length }, (_x, _y, c) => colour[c]),
      { absolute },
    );
  }

  /** A grey profile whose values are proportional to light. */
  function linearGrey() {
    const words = (...values) => Buffer.from(Uint32Array.from(values).buffer).swap32();
    const d50 = words(0xf6d6, 0x10000, 0xd32d);
    const header = file(
      words(192, 0, 0x02100000),
      'mntrGRAYXYZ ',
      words(0, 0, 0),
      'acsp',
      Array(28).fill(0),
      d50,
      Array(48).fill(0),
    );
    return file(
      header,
      words(2),
      'wtpt',
      words(156, 20),
      'kTRC',
      words(176, 14),
      'XYZ ',
      words(0),
      d50,
      'curv',
      words(0, 1, 0x01000000),
    );
  }

  it('converts Display P3 in every format that carries it', async () => {
    for (const format of ['png', 'jpeg', 'webp', 'tiff', 'avif']) {
      const settings = { png: {}, jpeg: { quality: 100 }, tiff: { compression: 'lzw' } }[format] ?? { lossless: true };
      const tagged = await blue().withIccProfile('p3').toFormat(format, settings).toBuffer();
      await assertColour(tagged, BLUE, 3);
      assert.ok((await decoded(tagged)).data[0] > 50, format);
    }
  });

  it('converts 12 and 16 bits, and keeps alpha', async () => {
    const tags = { 34675: await profileOf('p3'), 338: [2] };
    for (const bits of [8, 12, 16]) {
      const words = [...BLUE_IN_P3, 77].map((level) => Math.round((level * (2 ** bits - 1)) / 255));
      const tagged = tiff(words, { bits, channels: 4, photometric: 2, tags });
      await assertColour(tagged, [...BLUE, 77], 2);
      assert.equal((await load(tagged, { colorProfile: 'srgb' })).dtype, bits === 8 ? 'u8' : 'u16');
    }
  });

  it('converts grey, which stays grey', async () => {
    const chunks = { iCCP: iCCP(linearGrey()) };
    await assertColour(png({ width: 1, colourType: 0 }, [0, 55], chunks), [128]);
    await assertColour(png({ width: 1, colourType: 4 }, [0, 55, 9], chunks), [128, 9]);
    await assertColour(png({ width: 1, depth: 16, colourType: 4 }, [0, 55, 55, 9, 9], chunks), [128, 9]);
  });

  it('follows a colour space that is named by number, and refuses HDR', async () => {
    const named = (...cICP) => png({ width: 1, colourType: 2 }, [0, ...BLUE_IN_P3], { cICP });
    await assertColour(named(12, 13, 0, 1), BLUE, 2);
    await assertColour(named(1, 13, 0, 1), BLUE_IN_P3, 0);
    await assert.rejects(load(named(9, 16, 0, 1), options), fovealError('BAD_FILE', /HDR/));
  });

  it('leaves alone a file with no profile, or with one for other channels', async () => {
    await assertColour(await blue().png().toBuffer(), BLUE, 0);
    await assertColour(tiff([55], { tags: { 34675: await profileOf('p3') } }), [55], 0);
  });

  it('refuses to convert floats', async () => {
    const floats = tiff([0, 0, 0], {
      bits: 32,
      format: 3,
      channels: 3,
      photometric: 2,
      tags: { 34675: await profileOf('p3') },
    });
    await assert.rejects(load(floats, options), fovealError('BAD_FILE', /converts u8 and u16/));
  });
});

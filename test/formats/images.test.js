// Bytes to pixels and back. Decoding computes nothing, so one device is enough.

import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import { read } from 'foveal';
import { encode, load } from 'foveal/node';
import sharp from 'sharp';
import { assertDecodes, decoded, file, on, png } from '../support/image-files.js';
import { assertPixels, DTYPES, fovealError, imageOf, makePixels, randomPixels } from '../support/pixels.js';

describe('PNG, JPEG, WebP and TIFF', () => {
  it('keeps grey, alpha and 16 bits, and ignores gamma', async () => {
    const gAMA = [0, 0, 0x88, 0xb8];
    await assertDecodes(png({ width: 2, colourType: 0 }, [0, 7, 200], { gAMA }), '2×1×1 u8', [7, 200]);
    await assertDecodes(png({ width: 2, colourType: 4 }, [0, 7, 0, 200, 9]), '2×1×2 u8', [7, 0, 200, 9]);
    await assertDecodes(png({ width: 1, depth: 16, colourType: 0 }, [0, 1, 2]), '1×1×1 u16', [258]);
    await assertDecodes(png({ width: 1, colourType: 6 }, [0, 1, 2, 3, 0]), '1×1×4 u8', [1, 2, 3, 0]);
  });

  it('expands palettes and depths under 8 bits', async () => {
    const PLTE = [1, 2, 3, 4, 5, 6];
    await assertDecodes(png({ width: 2, colourType: 3 }, [0, 1, 0], { PLTE }), '2×1×3 u8', [4, 5, 6, 1, 2, 3]);
    await assertDecodes(png({ width: 3, depth: 2, colourType: 0 }, [0, 0b00_01_11_00]), '3×1×1 u8', [0, 85, 255]);
  });

  it('ignores a colour profile', async () => {
    const tagged = await sharp({ create: { width: 1, height: 1, channels: 3, background: '#f00' } })
      .withIccProfile('p3')
      .png()
      .toBuffer();
    // sRGB's red in Display P3.
    assertPixels(
      await decoded(tagged),
      makePixels({ width: 1, channels: 3 }, (_x, _y, c) => [234, 51, 35][c]),
      { absolute: 1 },
    );
  });

  it('applies EXIF orientation', async () => {
    const turned = await sharp(Uint8Array.of(1, 2, 3, 4, 5, 6), { raw: { width: 3, height: 2, channels: 1 } })
      .withMetadata({ orientation: 6 })
      .png()
      .toBuffer();
    const { data, width, channels } = await decoded(turned);
    assert.deepEqual([width, ...data.filter((_, at) => at % channels === 0)], [2, 4, 1, 5, 2, 6, 3]);
  });

  it('turns CMYK into RGB', async () => {
    const background = { r: 200, g: 80, b: 60 };
    const cmyk = await sharp({ create: { width: 8, height: 8, channels: 3, background } })
      .toColourspace('cmyk')
      .jpeg()
      .toBuffer();
    const expected = makePixels({ width: 8, height: 8, channels: 3 }, (_x, _y, c) => Object.values(background)[c]);
    assertPixels(await decoded(cmyk), expected, { absolute: 12 });
  });

  it('is close in JPEG, and smaller at a lower quality', async () => {
    for (const channels of [1, 3]) {
      const smooth = makePixels({ width: 40, height: 24, channels }, (x, y, c) => 2 * x + 3 * y + 20 * c);
      assertPixels(await decoded(await encode(imageOf(smooth), 'jpeg', on)), smooth, { absolute: 5 });
    }
    const noise = imageOf(randomPixels({ width: 40, height: 24, channels: 3 }));
    for (const format of ['jpeg', 'webp']) {
      const [low, usual] = [await encode(noise, format, { ...on, quality: 20 }), await encode(noise, format, on)];
      assert.ok(low.length < 0.7 * usual.length, format);
    }
  });
});

describe('GIF and AVIF', () => {
  const stripes = (channels, height = 24) =>
    makePixels({ width: 32, height, channels }, (x, y, c) => (((x + 2 * y) >> c) & 1 ? 255 : 0));
  const sharpOf = ({ data, width, height, channels }, more) =>
    sharp(data, { raw: { width, height, channels, ...more } });

  it("reads a GIF's first frame, and its transparency", async () => {
    const frames = stripes(3, 48);
    frames.data.fill(255, frames.data.length / 2);
    const colours = await decoded(await sharpOf(frames, { pageHeight: 24 }).gif().toBuffer(), { channels: 3 });
    assertPixels(colours, stripes(3));
    const { data } = await decoded(await sharpOf(stripes(4)).gif().toBuffer());
    const isAlpha = (_, at) => at % 4 === 3;
    assert.deepEqual(data.filter(isAlpha), stripes(4).data.filter(isAlpha));
  });

  it('reads AVIF of 8 bits as u8, and of 10 as u16', async () => {
    const avif = (bitdepth) => sharpOf(stripes(4)).avif({ lossless: true, effort: 0, bitdepth }).toBuffer();
    assertPixels(await decoded(await avif(8)), stripes(4));
    assert.equal((await load(await avif(10))).dtype, 'u16');
    assertPixels(await decoded(await avif(10), { dtype: 'u8' }), stripes(4), { absolute: 1 });
  });

  it('refuses either when it is cut short', async () => {
    const noise = () => sharpOf(randomPixels({ width: 32, height: 24, channels: 3 }));
    for (const whole of [await noise().gif({ effort: 1 }).toBuffer(), await noise().avif({ effort: 0 }).toBuffer()]) {
      for (const share of [0.1, 0.5, 0.7, 0.95]) {
        await assert.rejects(load(whole.subarray(0, share * whole.length)), fovealError('BAD_FILE', /truncated/));
      }
    }
  });
});

describe('every format', () => {
  const lossless = [
    ['png', ['u8', 'u16'], [1, 2, 3, 4]],
    ['tiff', DTYPES, [1, 2, 3, 4]],
    ['webp', ['u8'], [3, 4]],
    ['pgm', ['u8', 'u16'], [1]],
    ['ppm', ['u8', 'u16'], [3]],
    ['pfm', ['f32'], [1, 3]],
  ];
  for (const [format, dtypes, channelCounts] of lossless) {
    it(`gives back what went into ${format}`, async () => {
      for (const dtype of dtypes) {
        for (const channels of channelCounts) {
          const pixels = randomPixels({ dtype, width: 37, height: 11, channels });
          pixels.data.set([NaN, Infinity, -Infinity, 0]);
          assertPixels(await decoded(await encode(imageOf(pixels), format, on)), pixels);
        }
      }
    });
  }

  it('refuses an image that the format cannot hold, and names one that can', async () => {
    const image = (shape) => imageOf(randomPixels({ width: 2, ...shape }));
    const cases = [
      [{ dtype: 'f32' }, 'png', 'INVALID_ARGUMENT', /PNG cannot hold a 2×1 f32 image.*use TIFF or PFM/],
      [{ dtype: 'u16' }, 'jpeg', 'INVALID_ARGUMENT', /use PNG/],
      [{ channels: 4 }, 'jpeg', 'SHAPE_MISMATCH', /use PNG/],
      [{ channels: 5 }, 'tiff', 'SHAPE_MISMATCH', /convert the image$/],
      [{ batch: 2 }, 'png', 'SHAPE_MISMATCH', /not a batch/],
      [{ width: 16384 }, 'webp', 'LIMIT_EXCEEDED', /16383/],
      [{}, 'gif', 'INVALID_ARGUMENT', /format must be/],
    ];
    for (const [shape, format, code, message] of cases) {
      await assert.rejects(encode(image(shape), format, on), fovealError(code, message));
    }
    await assert.rejects(encode(image({}), 'png', { quality: 50 }), fovealError('INVALID_ARGUMENT', /lossless/));
  });

  it('refuses a file that is cut short', async () => {
    const colour = imageOf(randomPixels({ width: 64, height: 48, channels: 3 }));
    const floats = imageOf(randomPixels({ dtype: 'f32', width: 64, height: 48 }));
    const cases = [
      ...['png', 'jpeg', 'webp', 'tiff', 'ppm'].map((format) => [colour, format]),
      [floats, 'pfm'],
      [floats, 'tiff'],
    ];
    for (const [image, format] of cases) {
      const bytes = await encode(image, format, on);
      for (const share of [0, 0.001, 0.01, 0.5, 0.95]) {
        const cut = bytes.subarray(0, share * bytes.length);
        await assert.rejects(
          load(cut),
          fovealError('BAD_FILE', /^load: cannot read the bytes: it is [^\n]+$/),
          `${format} ${share}`,
        );
      }
    }
  });

  it('refuses a size that is too large, or that the bytes cannot hold, from the header alone', async () => {
    const claiming = (side, rest) => png({ width: side, height: side, colourType: 0, ...rest }, [0]);
    await assert.rejects(load(claiming(20000)), fovealError('LIMIT_EXCEEDED', /20000×20000 pixels.*maxPixels/));
    await assert.rejects(load(claiming(16000)), fovealError('BAD_FILE', /cannot hold 16000×16000/));
    await assert.rejects(
      load(claiming(16384, { depth: 16, colourType: 6 })),
      fovealError('LIMIT_EXCEEDED', /2147483647/),
    );
    await assert.rejects(load(file('Pf\n99999999 99999999\n-1\n')), fovealError('LIMIT_EXCEEDED'));
    await assert.rejects(load(file('P5\n16000 16000\n255\n')), fovealError('BAD_FILE', /truncated/));
    await assert.rejects(load(file('P5 2 2 255 abcd'), { maxPixels: 3 }), fovealError('LIMIT_EXCEEDED'));
    assert.equal((await load(file('P5 2 2 255 abcd'), { maxPixels: 4 })).width, 2);
  });

  it('names other formats', async () => {
    const cases = [
      ['<?xml version="1.0"?>\n<svg xmlns="http://www.w3.org/2000/svg"/>', /an SVG drawing, not a PNG, JPEG/],
      ['\0\0\0\x18ftypheic\0\0\0\0mif1heic', /a HEIC image/],
      ['\0\0\0\x18ftypisom\0\0\0\0isomavc1', /a film/],
      ['v/1\x01\x02\0\0\0', /OpenEXR/],
      ['P7\nWIDTH 1\n', /PAM/],
      ['\xff\xfeP\x002\0', /UTF-16/],
      ['version https://git-lfs.github.com/spec/v1\n', /Git LFS/],
      ['BMW parts, by price', /it is not a PNG, JPEG/],
    ];
    for (const [start, message] of cases) {
      await assert.rejects(load(Buffer.from(start, 'latin1')), fovealError('BAD_FILE', message));
    }
  });

  it('copies bytes at the call', async () => {
    const bytes = new Uint8Array(png({ width: 1, colourType: 0 }, [0, 7]));
    const loading = [load(bytes), load(bytes.buffer)];
    bytes.fill(0);
    for (const image of loading) assert.deepEqual([...(await read(await image, on)).data], [7]);
  });
});

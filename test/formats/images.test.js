// Bytes to pixels and back. Decoding computes nothing, so one device is enough.

import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import { crc32, deflateSync } from 'node:zlib';
import fc from 'fast-check';
import { read } from 'foveal';
import { encode, load } from 'foveal/node';
import sharp from 'sharp';
import { assertPixels, DTYPES, fovealError, imageOf, makePixels, randomPixels } from '../support/pixels.js';

const on = { device: 'wasm' };
const decoded = async (bytes, options) => read(await load(bytes, options), on);
const file = (...parts) => Buffer.concat(parts.map((part) => Buffer.from(part.buffer ?? part)));

async function assertDecodes(bytes, shape, values) {
  const { data, dtype, width, height, channels } = await decoded(bytes);
  assert.equal(`${width}×${height}×${channels} ${dtype}`, shape);
  assert.deepEqual([...data], values);
}

/** A PNG made by hand. Each row starts with its filter byte. */
function png({ width, height = 1, depth = 8, colourType }, rows, chunks = {}) {
  const word = (value) => [value >>> 24, value >>> 16, value >>> 8, value];
  const chunk = ([name, bytes]) => {
    const body = Buffer.concat([Buffer.from(name), Buffer.from(bytes)]);
    return [...word(bytes.length), ...body, ...word(crc32(body))];
  };
  const IHDR = [...word(width), ...word(height), depth, colourType, 0, 0, 0];
  const all = { IHDR, ...chunks, IDAT: deflateSync(Buffer.from(rows)), IEND: [] };
  return Buffer.from([0x89, 0x50, 0x4e, 0x47, 13, 10, 26, 10, ...Object.entries(all).flatMap(chunk)]);
}

describe('PGM, PPM and PFM', () => {
  it('reads text and binary samples as they are stored', async () => {
    await assertDecodes(file('P2 # grey\r\n2 2\r\n# at most\n9\n1 2#x\n3\t9'), '2×2×1 u8', [1, 2, 3, 9]);
    await assertDecodes(file('P3\n1 1\n1023\n1023 0 512\n'), '1×1×3 u16', [1023, 0, 512]);
    await assertDecodes(file('P5\n2 1\n4095\n', [1, 2, 15, 255]), '2×1×1 u16', [258, 4095]);
    await assertDecodes(file('P6 1 1 255\n', [10, 32, 35], 'more'), '1×1×3 u8', [10, 32, 35]);
  });

  it('reads PFM bottom row first, in either byte order, whatever the size of its scale', async () => {
    const rows = Float32Array.of(3, Infinity, 1, NaN);
    await assertDecodes(file('Pf\n2 2\n-0.003922\n', rows), '2×2×1 f32', [1, NaN, 3, Infinity]);
    await assertDecodes(file('PF\n1 1\n1\n', [63, 128, 0, 0, 64, 0, 0, 0, 192, 64, 0, 0]), '1×1×3 f32', [1, 2, -3]);
  });

  it('writes the bytes that the formats define', async () => {
    const square = (dtype) => imageOf(makePixels({ dtype, width: 2, height: 2 }, (x, y) => 1 + x + 2 * y));
    assert.deepEqual(
      Buffer.from(await encode(square('f32'), 'pfm', on)),
      file('Pf\n2 2\n-1\n', Float32Array.of(3, 4, 1, 2)),
    );
    assert.deepEqual(
      Buffer.from(await encode(square('u16'), 'pgm', on)),
      file('P5\n2 2\n65535\n', [0, 1, 0, 2, 0, 3, 0, 4]),
    );
  });

  it('says what is wrong with a bad file', async () => {
    const cases = [
      [['P5\n0 2\n255\n'], /width must be a whole number from 1/],
      [['P5\n2 -2\n255\nabcd'], /height .* but is '-2'/],
      [['P5\n2 2\n70000\nabcdefgh'], /maximum value/],
      [['P5\n2 2'], /truncated before its maximum value/],
      [['P5\n2 2\n255\nabc'], /truncated: 2×2 pixels need 15 bytes, and it has 14/],
      [['P5\n1 1\n15\n', [16]], /sample 16, above its maximum/],
      [['P2\n2 1\n9\n1 10'], /from 0 to 9, but is '10'/],
      [['P2\n2 1\n9\n1      '], /truncated/],
      [['Pf\n1 1\n0\nabcd'], /scale/],
    ];
    for (const [parts, message] of cases) await assert.rejects(load(file(...parts)), fovealError('BAD_FILE', message));
  });

  it('decodes or refuses any mutation of a file', async () => {
    const originals = [
      file('P2\n# a\n3 2\n300\n1 2 3\n4 5 300\n'),
      file('P6\n2 1\n255\nabcdef'),
      file('P5 2 2 65535 abcdefgh'),
      file('Pf\n2 1\n-1.0\nabcdefgh'),
    ];
    const insertion = fc.oneof(
      fc.constantFrom('', '#', '\n', ' ', '-', '0', '99999', '1e9', '9'.repeat(70), 'NaN', '\0'),
      fc.uint8Array({ maxLength: 4 }).map((bytes) => [...bytes]),
    );
    const edits = fc.array(fc.tuple(fc.nat(30), fc.nat(3), insertion), { minLength: 1, maxLength: 3 });
    const outcomes = new Set();
    const survives = async (original, changes) => {
      const bytes = changes.reduce(
        (old, [at, removed, added]) => file([...old.subarray(0, at)], added, [...old.subarray(at + removed)]),
        original,
      );
      const outcome = await load(bytes).catch((error) => error);
      outcomes.add(outcome.code ?? 'decoded');
      // Any error but the decoder's own would be wrapped, with itself as the cause.
      if (outcome instanceof Error) assert.equal(outcome.cause.name, 'FovealError');
      else assert.ok(outcome.width * outcome.height * outcome.channels < bytes.length);
    };
    await fc.assert(fc.asyncProperty(fc.constantFrom(...originals), edits, survives), { seed: 9, numRuns: 4000 });
    assert.deepEqual([...outcomes].sort(), ['BAD_FILE', 'LIMIT_EXCEEDED', 'decoded']);
  });
});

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

describe('every format', () => {
  const lossless = [
    ['png', ['u8', 'u16'], [1, 2, 3, 4]],
    ['tiff', DTYPES.filter((dtype) => dtype !== 'f64'), [1, 2, 3, 4]],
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

  it('refuses other formats', async () => {
    const svg = file('<svg xmlns="http://www.w3.org/2000/svg" width="1" height="1"/>');
    await assert.rejects(load(svg), fovealError('BAD_FILE', /not a PNG, JPEG/));
  });

  it('copies bytes at the call', async () => {
    const bytes = new Uint8Array(png({ width: 1, colourType: 0 }, [0, 7]));
    const loading = [load(bytes), load(bytes.buffer)];
    bytes.fill(0);
    for (const image of loading) assert.deepEqual([...(await read(await image, on)).data], [7]);
  });
});

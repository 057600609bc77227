// Frame formats against OpenCV, ffmpeg and the colour standards' formulas.

import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import { crop, flip, frameLayout, fromFrame, read, toGray, toRgb, toRgba } from 'foveal';
import { onEachDevice } from '../../support/devices.js';
import { ffmpeg, withFfmpeg } from '../../support/films.js';
import { cv, withOpenCv } from '../../support/opencv.js';
import { assertPixels, elementAt, fovealError, imageOf, makePixels, randomPixels } from '../../support/pixels.js';
import { sampled } from '../../support/sample.js';

/** Rows with `spare` bytes of 255 after each, which start at an odd address. */
function padded({ data, height }, spare) {
  const [bytes, rowBytes] = [new Uint8Array(data.buffer), data.byteLength / height];
  const stride = rowBytes + spare;
  const buffer = new Uint8Array(1 + stride * height).fill(255);
  for (let y = 0; y < height; y++) buffer.set(bytes.subarray(y * rowBytes, (y + 1) * rowBytes), 1 + y * stride);
  return { buffer, layout: [{ offset: 1, stride }] };
}

/** OpenCV names a mosaic by its second row and column, and copies the edges. So it gets a mirrored margin. */
function demosaicedByOpenCv(mosaic, name) {
  const mirrored = (at, length) => (at < 0 ? -at : Math.min(at, Math.abs(2 * length - 2 - at)));
  const { width, height } = mosaic;
  const larger = makePixels({ width: width + 4, height: height + 4 }, (x, y) =>
    elementAt(mosaic, mirrored(x - 2, width) % width, mirrored(y - 2, height) % height),
  );
  const rgb = withOpenCv([larger], (source, result) => cv.demosaicing(source, result, cv[`COLOR_Bayer${name}2RGB`]));
  return makePixels({ width, height, channels: 3 }, (x, y, c) => elementAt(rgb, x + 2, y + 2, c));
}

onEachDevice('frame formats', (device) => {
  const expectImage = async (image, expected, limits) => assertPixels(await read(image, { device }), expected, limits);
  const expectSame = async (image, other) => expectImage(image, await read(other, { device }));
  const turned = (image) => flip(crop(image, { x: 3, y: 1 }), 'x');

  for (const [format, name] of Object.entries({ rggb: 'BG', grbg: 'GB', gbrg: 'GR', bggr: 'RG' })) {
    it(`demosaics ${format} as OpenCV does`, async () => {
      const sizes = [
        [301, 71],
        [48, 6],
        [7, 5],
        [2, 2],
      ];
      for (const [width, height] of sampled(device, sizes, format === 'rggb' ? 2 : 4)) {
        const mosaic = randomPixels({ width, height });
        const { buffer, layout } = padded(mosaic, 3);
        await expectImage(fromFrame(buffer, { format, width, height, layout }), demosaicedByOpenCv(mosaic, name));
      }
    });
  }

  it('keeps a mosaic in phase under a crop, a flip and other channels', async () => {
    const mosaic = randomPixels({ width: 70, height: 9 });
    const frame = (to) => fromFrame(mosaic.data, { format: 'grbg', width: 70, height: 9, to });
    const expected = imageOf(demosaicedByOpenCv(mosaic, 'GB'));
    await expectSame(turned(frame('rgba')), turned(toRgba(expected)));
    await expectSame(frame('gray'), toGray(expected));
  });

  it('decodes UYVY as OpenCV does', async () => {
    const packed = randomPixels({ width: 70, height: 9, channels: 2 });
    const { buffer, layout } = padded(packed, 5);
    const frame = (to) => fromFrame(buffer, { format: 'uyvy', width: 70, height: 9, layout, to });
    const converted = (name) => withOpenCv([packed], (source, result) => cv.cvtColor(source, result, cv[name]));
    await expectImage(frame(), converted('COLOR_YUV2RGB_UYVY'));
    await expectImage(frame('gray'), converted('COLOR_YUV2GRAY_UYVY'));
    await expectSame(turned(frame()), turned(imageOf(converted('COLOR_YUV2RGB_UYVY'))));
  });

  const stored = { gray: ['u8', 1], gray16: ['u16', 1], rgb: ['u8', 3], rgb48: ['u16', 3], rgba: ['u8', 4] };
  for (const [format, [dtype, channels]] of Object.entries(stored)) {
    it(`reads ${format} from padded rows`, async () => {
      const pixels = randomPixels({ dtype, channels, width: 37, height: 5 });
      const { buffer, layout } = padded(pixels, 6);
      const frame = (to) => fromFrame(buffer, { format, width: 37, height: 5, layout, to });
      await expectSame(frame(), channels === 1 ? imageOf(pixels) : toRgb(imageOf(pixels)));
      for (const [to, convert] of sampled(device, Object.entries({ rgba: toRgba, gray: toGray, rgb: toRgb }))) {
        await expectSame(frame(to), convert(imageOf(pixels)));
      }
      await expectSame(fromFrame(pixels.data, { format, width: 37, height: 5 }), frame());
    });
  }

  it('rounds P010 to 16 bits in every colour space', async () => {
    const size = { width: 67, height: 7 };
    const luma = randomPixels({ ...size, dtype: 'u16' });
    const chroma = randomPixels({ dtype: 'u16', width: 34, height: 4, channels: 2 }, 2);
    const frame = (more) => fromFrame([luma.data, chroma.data], { format: 'p010', ...size, ...more });
    const shares = { bt601: [0.299, 0.114], bt709: [0.2126, 0.0722], bt2020: [0.2627, 0.0593] };
    for (const [matrix, [kr, kb]] of Object.entries(shares)) {
      for (const [range, [black, rise, swing]] of Object.entries({ limited: [64, 876, 896], full: [0, 1023, 1023] })) {
        const expected = makePixels({ ...size, dtype: 'f64', channels: 3 }, (x, row, c) => {
          const y = Math.max((elementAt(luma, x, row) >> 6) - black, 0) / rise;
          const [u, v] = [0, 1].map((part) => ((elementAt(chroma, x >> 1, row >> 1, part) >> 6) - 512) / swing);
          const [red, blue] = [y + 2 * (1 - kr) * v, y + 2 * (1 - kb) * u];
          return 65535 * Math.min(Math.max([red, (y - kr * red - kb * blue) / (1 - kr - kb), blue][c], 0), 1);
        });
        const pixels = await read(frame({ matrix, range }), { device });
        assertPixels({ ...pixels, dtype: 'f64' }, expected, { absolute: 0.625 });
      }
    }
    await expectImage(frame({ to: 'gray' }), luma);
    assert.equal((await read(frame({ to: 'rgba' }), { device })).data[3], 65535);
  });

  for (const [format, name] of Object.entries({ i422: 'yuv422p', i444: 'yuv444p', p010: 'p010le' })) {
    it(`decodes the ${format} that ffmpeg makes of a picture`, withFfmpeg, async () => {
      // Blocks of 2×2 lose nothing by sharing their chroma.
      const blocks = randomPixels({ width: 21, height: 5, channels: 3 });
      const size = { width: 42, height: 10 };
      const picture = makePixels({ ...size, channels: 3 }, (x, y, c) => elementAt(blocks, x >> 1, y >> 1, c));
      const filter = `scale=flags=neighbor+accurate_rnd:out_color_matrix=bt709,format=${name}`;
      const bytes = ffmpeg(`-f rawvideo -pix_fmt rgb24 -s 42x10 -i - -vf ${filter} -f rawvideo`, '-', {
        input: picture.data,
      });
      assert.equal(bytes.length, frameLayout(format, size).byteLength);
      const { data, dtype } = await read(fromFrame(bytes, { format, ...size, matrix: 'bt709' }), { device });
      const levels = Uint8Array.from(data, (value) => Math.round(dtype === 'u16' ? value / 257 : value));
      assertPixels({ ...picture, data: levels }, picture, { absolute: 2 });
    });
  }
});

describe('frame formats', () => {
  it('gives chroma planes their share of the stride', () => {
    const strides = (format, stride) =>
      frameLayout(format, { width: 5, height: 3, stride }).planes.map((plane) => plane.stride);
    assert.deepEqual(
      [strides('i422', 8), strides('i444', 8), strides('p010')],
      [
        [8, 4, 4],
        [8, 8, 8],
        [10, 12],
      ],
    );
  });

  it('refuses rows that split a sample, and a mosaic without every colour', () => {
    const invalid = (message) => fovealError('INVALID_ARGUMENT', message);
    assert.throws(() => frameLayout('gray16', { width: 4, height: 4, stride: 9 }), invalid(/multiple of 2 in gray16/));
    assert.throws(() => fromFrame(new Uint8Array(4), { format: 'rggb', width: 4, height: 1 }), invalid(/at least 2×2/));
  });
});

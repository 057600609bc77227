// Adaptive thresholds and equalisation against opencv.js, and against plain loops for the dtypes that it lacks.

import assert from 'node:assert/strict';
import { it } from 'node:test';
import { adaptiveThreshold, clahe, equalize, full, read } from 'foveal';
import { onEachDevice } from '../../support/devices.js';
import { cv, withOpenCv } from '../../support/opencv.js';
import {
  assertPixels,
  elementAt,
  fovealError,
  imageOf,
  makePixels,
  randomPixels,
  saturate,
} from '../../support/pixels.js';
import { beyondSample, sampled } from '../../support/sample.js';
import { planeOf, wavyPixels } from '../../support/scenes.js';

function openCvClahe(pixels, { clipLimit = 40, tiles = 8 }) {
  const equaliser = new cv.CLAHE(clipLimit, new cv.Size(...(Array.isArray(tiles) ? tiles : [tiles, tiles])));
  return withOpenCv([pixels], (source, result) => equaliser.apply(source, result));
}

onEachDevice('contrast', (device) => {
  /** `expected` gets each channel of each image alone. */
  async function compare(pixels, ours, expected, tolerance) {
    const result = await read(ours(imageOf(pixels)), { device });
    for (let plane = 0; plane < pixels.channels * pixels.batch; plane++) {
      const place = [plane % pixels.channels, Math.floor(plane / pixels.channels)];
      assertPixels(planeOf(result, ...place), expected(planeOf(pixels, ...place)), tolerance);
    }
  }

  for (const [shape, options] of sampled(
    device,
    [
      [{}, { size: 11, offset: 2 }],
      [
        { channels: 3, batch: 2 },
        { size: 3, offset: -1.5 },
      ],
      [{}, { size: 7, offset: 3, method: 'gaussian', invert: true }],
      [{}, { size: 21, offset: 0, method: 'gaussian' }],
      [{ width: 5 }, { size: 75, offset: 4, invert: true }],
      [{}, { size: 11, offset: 300 }],
    ],
    3,
  )) {
    it(`thresholds as OpenCV does: ${JSON.stringify([shape, options])}`, () => {
      const { size, offset, method = 'mean', invert } = options;
      const kinds = [cv[`ADAPTIVE_THRESH_${method.toUpperCase()}_C`], invert ? cv.THRESH_BINARY_INV : cv.THRESH_BINARY];
      return compare(
        wavyPixels({ width: 83, height: 47, ...shape }),
        (image) => adaptiveThreshold(image, options),
        (plane) =>
          withOpenCv([plane], (source, result) => cv.adaptiveThreshold(source, result, 255, ...kinds, size, offset)),
      );
    });
  }

  it('thresholds other dtypes in their own units', beyondSample(device), async () => {
    for (const [dtype, offset] of [
      ['u16', 9000],
      ['i32', -1e9],
      ['f32', 20],
    ]) {
      const pixels = randomPixels({ dtype, width: 30, height: 1 });
      const at = (x) => pixels.data[Math.min(Math.max(x, 0), 29)];
      const isSet = (x) => at(x) > saturate((at(x - 1) + at(x) + at(x + 1)) / 3, dtype) - offset;
      await compare(
        pixels,
        (image) => adaptiveThreshold(image, { size: 3, offset }),
        () => makePixels({ width: 30 }, (x) => 255 * isSet(x)),
      );
    }
  });

  it('equalises as OpenCV does', async () => {
    const theirs = (plane) => withOpenCv([plane], cv.equalizeHist);
    const shape = { width: 83, height: 47 };
    await compare(wavyPixels(shape), equalize, theirs);
    for (const range of [
      [0, 255],
      [9, 9],
      [254, 255],
      [0, 2],
    ])
      await compare(randomPixels(shape, 1, range), equalize, theirs);
    for (const more of sampled(
      device,
      [
        { channels: 3, batch: 2 },
        { width: 3, batch: 5 },
      ],
      [],
    )) {
      await compare(wavyPixels({ ...shape, ...more }), equalize, theirs);
    }
  });

  it('equalises u16 by rank', beyondSample(device), () => {
    const pixels = randomPixels({ dtype: 'u16', width: 40, height: 9 }, 1, [3000, 3400]);
    const atMost = (level) => pixels.data.filter((value) => value <= level).length;
    const darkest = atMost(Math.min(...pixels.data));
    const ranked = (x, y) => Math.round((65535 * (atMost(elementAt(pixels, x, y)) - darkest)) / (360 - darkest));
    return compare(pixels, equalize, () => makePixels(pixels, ranked), { absolute: 1 });
  });

  for (const [shape, options] of sampled(
    device,
    [
      [{ width: 203, height: 131 }, { clipLimit: 2 }],
      [{ width: 128, height: 96 }, {}],
      [
        { width: 128, height: 97 },
        { clipLimit: 3.5, tiles: [4, 3] },
      ],
      [
        { width: 60, height: 50, channels: 3, batch: 2 },
        { clipLimit: 0, tiles: 2 },
      ],
      [{ width: 5, height: 3 }, { tiles: 8 }],
      [
        { width: 70, height: 50 },
        { tiles: 1, clipLimit: 0.01 },
      ],
      [
        { width: 90, height: 70, dtype: 'u16' },
        { tiles: [3, 2], clipLimit: 4 },
      ],
    ],
    7,
  )) {
    it(`has OpenCV's CLAHE: ${JSON.stringify([shape, options])}`, () =>
      compare(
        wavyPixels(shape, 1, { white: shape.dtype ? 65535 : 255 }),
        (image) => clahe(image, options),
        (plane) => openCvClahe(plane, options),
      ));
  }
});

it('refuses what has no levels to spread, and options out of range', () => {
  const blank = (dtype = 'u8') => full(0, { width: 4, height: 4, dtype });
  const refuses = (call, message) => assert.throws(call, fovealError('INVALID_ARGUMENT', message));
  refuses(() => equalize(blank('f32')), /equalize: image must be of dtype u8 or u16/);
  refuses(() => clahe(blank(), { tiles: [8, 0] }), /clahe: tiles/);
  refuses(() => clahe(blank(), { clipLimit: -1 }), /clipLimit must be/);
  refuses(() => adaptiveThreshold(blank(), { size: 4, offset: 0 }), /size must be odd/);
  refuses(() => adaptiveThreshold(blank(), { size: 3 }), /offset must be a finite number/);
});

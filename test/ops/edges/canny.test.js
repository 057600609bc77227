// Canny's edges against opencv.js, bit for bit.

import assert from 'node:assert/strict';
import { it } from 'node:test';
import { canny, full, read, toRgba } from 'foveal';
import { onEachDevice } from '../../support/devices.js';
import { cv, withOpenCv } from '../../support/opencv.js';
import { assertPixels, fovealError, imageOf, makePixels, randomPixels } from '../../support/pixels.js';
import { beyondSample, sampled } from '../../support/sample.js';
import { isOnSpiral, planeOf, wavyPixels } from '../../support/scenes.js';

const openCvEdges = (pixels, { low, high, l2 = false }) =>
  withOpenCv([pixels], (source, result) => cv.Canny(source, result, low, high, 3, l2));

onEachDevice('canny', (device) => {
  async function compare(pixels, options) {
    const edges = await read(canny(imageOf(pixels), options), { device });
    assertPixels(edges, openCvEdges(pixels, options), { label: JSON.stringify(options) });
    return edges.data.filter(Boolean).length;
  }

  const kinds = [1, 3].flatMap((channels) => [false, true].map((l2) => ({ channels, l2 })));
  for (const { channels, l2 } of sampled(device, kinds, 3)) {
    it(`equals OpenCV's for ${channels} channels${l2 ? ', with l2' : ''}`, async () => {
      const shape = { width: 301, height: 77, channels };
      assert.ok((await compare(wavyPixels(shape), { low: 40.5, high: 160.5, l2 })) > 500);
      await compare(randomPixels(shape), { low: 200, high: 700, l2 });
      // Few levels make many ties.
      await compare(randomPixels({ ...shape, width: 64 }, 2, [0, 2]), { low: 0, high: 6, l2 });
      const extremes = randomPixels(shape, 3, [0, 1]);
      await compare({ ...extremes, data: extremes.data.map((bit) => 255 * bit) }, { low: 1000, high: 1100, l2 });
      assert.equal(await compare(randomPixels(shape), { low: 0, high: 1e9, l2 }), 0);
    });
  }

  it('takes images of any size', beyondSample(device), async () => {
    for (const width of [1, 2, 15, 16, 17, 33]) {
      for (const height of [1, 2, 19]) await compare(randomPixels({ width, height }, width), { low: 100, high: 500 });
    }
  });

  it('follows a faint spiral all the way from one strong place', async () => {
    const size = { width: 400, height: 280 };
    const spiral = (start) => makePixels(size, (x, y) => isOnSpiral(x, y, size, 4) * (20 + Math.max(start - x - y, 0)));
    assert.ok((await compare(spiral(40), { low: 50, high: 150 })) > 20_000);
    assert.equal(await compare(spiral(0), { low: 50, high: 150 }), 0);
  });

  it('keeps the images of a batch apart', async () => {
    const [pixels, options] = [randomPixels({ width: 40, height: 5, batch: 9 }), { low: 50, high: 800 }];
    const edges = await read(canny(imageOf(pixels), options), { device });
    for (let at = 0; at < 9; at++) assertPixels(planeOf(edges, 0, at), openCvEdges(planeOf(pixels, 0, at), options));
  });

  it('ignores alpha', beyondSample(device), async () => {
    const [pixels, options] = [wavyPixels({ width: 40, height: 30, channels: 2 }), { low: 50, high: 150 }];
    for (const image of [imageOf(pixels), toRgba(imageOf(pixels))]) {
      assertPixels(await read(canny(image, options), { device }), openCvEdges(planeOf(pixels), options));
    }
  });
});

it('refuses other dtypes, and levels that are missing or swapped', () => {
  const refuses = (dtype, options, message) =>
    assert.throws(
      () => canny(full(0, { width: 4, height: 4, dtype }), options),
      fovealError('INVALID_ARGUMENT', message),
    );
  refuses('f32', { low: 1, high: 2 }, /canny: image must be of dtype u8/);
  refuses('u8', undefined, /low must be a finite number/);
  refuses('u8', { low: 200, high: 100 }, /high must be .* at least 200, but got 100/);
});

// The bilateral filter against opencv.js and its definition.

import assert from 'node:assert/strict';
import { it } from 'node:test';
import { bilateralFilter, full, read } from 'foveal';
import { onEachDevice } from '../../support/devices.js';
import { indexWithin } from '../../support/layout.js';
import { cv, withOpenCv } from '../../support/opencv.js';
import { assertPixels, elementAt, fovealError, imageOf, makePixels, saturate } from '../../support/pixels.js';
import { beyondSample, sampled } from '../../support/sample.js';
import { wavyPixels } from '../../support/scenes.js';

function plainBilateral(pixels, { size, spatialSigma, colorSigma, border = 'mirror' }) {
  const { width, height, channels, dtype } = pixels;
  const radius = size >> 1;
  const pixelAt = (x, y, batch) => {
    const [u, v] = [indexWithin(x, width, border), indexWithin(y, height, border)];
    const valueAt = (_, c) => (Number.isNaN(u + v) ? (border[c] ?? border) : elementAt(pixels, u, v, c, batch));
    return Array.from({ length: channels }, valueAt);
  };
  return makePixels(pixels, (x, y, channel, batch) => {
    const centre = pixelAt(x, y, batch);
    let [sum, total] = [0, 0];
    for (let cell = 0; cell < size * size; cell++) {
      const [dx, dy] = [(cell % size) - radius, Math.floor(cell / size) - radius];
      const other = pixelAt(x + dx, y + dy, batch);
      const distance = other.reduce((all, value, c) => all + Math.abs(value - centre[c]), 0);
      if (Math.hypot(dx, dy) > radius || !Number.isFinite(distance)) continue;
      const weight = Math.exp(-0.5 * ((Math.hypot(dx, dy) / spatialSigma) ** 2 + (distance / colorSigma) ** 2));
      [sum, total] = [sum + weight * other[channel], total + weight];
    }
    return total > 0 ? saturate(sum / total, dtype) : centre[channel];
  });
}

onEachDevice('bilateralFilter', (device) => {
  const filtered = (pixels, options) => read(bilateralFilter(imageOf(pixels), options), { device });

  for (const [channels, options] of sampled(device, [
    [3, { size: 9, spatialSigma: 75, colorSigma: 75 }],
    [1, { spatialSigma: 3, colorSigma: 12 }],
    [1, { size: 3, spatialSigma: 0.4, colorSigma: 1e4 }],
  ])) {
    it(`is within 1 of OpenCV's, and seldom off: ${JSON.stringify([channels, options])}`, async () => {
      const pixels = wavyPixels({ width: 70, height: 45, channels }, 1, { noise: 0.3 });
      const { size = 0, spatialSigma, colorSigma } = options;
      const theirs = withOpenCv([pixels], (source, result) =>
        cv.bilateralFilter(source, result, size, colorSigma, spatialSigma),
      );
      const ours = await filtered(pixels, options);
      assertPixels(ours, theirs, { absolute: 1 });
      assert.ok(ours.data.filter((value, at) => value !== theirs.data[at]).length < 0.05 * ours.data.length);
    });
  }

  for (const [format, white, border] of sampled(device, [
    [{ dtype: 'f32' }, 1, 'replicate'],
    [{ dtype: 'u8', channels: 4, batch: 2 }, 255, [9, 200, 130, 120]],
    [{ dtype: 'u16', channels: 2, width: 5 }, 65535, 30000],
    [{ dtype: 'i16' }, -30000, 'wrap'],
    [{ dtype: 'f64', channels: 3 }, 1e-6, 'reflect'],
  ])) {
    it(`follows its definition for ${JSON.stringify([format, border])}`, async () => {
      const pixels = wavyPixels({ width: 21, height: 9, ...format }, 2, { white, noise: 0.3 });
      const options = { size: 5, spatialSigma: 2, colorSigma: 0.2 * Math.abs(white), border };
      const absolute = Math.max(
        (format.dtype === 'f64' ? 1e-9 : 5e-5) * options.colorSigma,
        Math.abs(white) > 1 ? 1 : 0,
      );
      assertPixels(await filtered(pixels, options), plainBilateral(pixels, options), { absolute });
    });
  }

  it('keeps NaN, infinities and huge values to themselves', async () => {
    const pixels = wavyPixels({ dtype: 'f32', width: 21, height: 9 }, 3, { white: 1 });
    Object.assign(pixels.data, { 30: NaN, 31: NaN, 70: Infinity, 100: -Infinity, 150: 3e38 });
    const options = { size: 5, spatialSigma: 2, colorSigma: 0.01, border: 'replicate' };
    assertPixels(await filtered(pixels, options), plainBilateral(pixels, options), { absolute: 1e-6 });
  });

  it('leaves an image alone at a tiny sigma', beyondSample(device), async () => {
    const pixels = wavyPixels({ width: 21, height: 9 });
    assertPixels(await filtered(pixels, { size: 3, spatialSigma: 9, colorSigma: 1e-300 }), pixels);
    assertPixels(await filtered(pixels, { size: 3, spatialSigma: 1e-300, colorSigma: 1e300 }), pixels);
  });
});

it('refuses sizes and sigmas out of range', () => {
  const refuses = (options, message, code = 'INVALID_ARGUMENT') =>
    assert.throws(() => bilateralFilter(full(0, { width: 4, height: 4 }), options), fovealError(code, message));
  refuses({ spatialSigma: 2 }, /colorSigma must be a number above 0/);
  refuses({ size: 4, spatialSigma: 2, colorSigma: 2 }, /size must be odd/);
  refuses({ spatialSigma: 75, colorSigma: 75 }, /follows from spatialSigma .* at most 201/, 'LIMIT_EXCEEDED');
});

import assert from 'node:assert/strict';
import { it } from 'node:test';
import { meanShift, read } from 'foveal';
import { cacheOf } from '../../../dist/modules/engine/run/cache.js';
import { countWork, onEachDevice } from '../../support/devices.js';
import { compareOnNoise, meanShifted, nameOf } from '../../support/filters.js';
import { assertPixels, fovealError, imageOf, makePixels, randomPixels, randomSource } from '../../support/pixels.js';
import { sampled } from '../../support/sample.js';

const sizes = [
  { width: 1, height: 1 },
  { width: 3, height: 4, batch: 2 },
  { width: 32, height: 5 },
  { width: 21, height: 13 },
];

onEachDevice('meanShift', (device) => {
  for (const [format, options] of sampled(device, [
    [
      { dtype: 'u8', channels: 1 },
      { spatialSigma: 3, colorSigma: 40.5 },
    ],
    [
      { dtype: 'u8', channels: 1 },
      { spatialSigma: 1e6, colorSigma: 1e6, iterations: 1 },
    ],
    [
      { dtype: 'u8', channels: 3 },
      { spatialSigma: 2, colorSigma: 120 },
    ],
    [
      { dtype: 'i8', channels: 3 },
      { spatialSigma: 0, colorSigma: 70, joint: false, iterations: 9 },
    ],
    [
      { dtype: 'u16', channels: 2 },
      { spatialSigma: 2, colorSigma: 20000, joint: true },
    ],
    [
      { dtype: 'i32', channels: 5 },
      { spatialSigma: 1.5, colorSigma: 1e9, iterations: 2 },
    ],
  ])) {
    it(`is exact for integers: ${nameOf(format, options)}`, async () => {
      const reference = (pixels) => meanShifted(pixels, options);
      await compareOnNoise(device, format, (image) => meanShift(image, options), reference, { sizes });
    });
  }

  for (const [dtype, absolute] of sampled(device, [
    ['f32', 2e-7],
    ['f64', 1e-15],
  ])) {
    it(`smooths ${dtype} below 1 without truncating it, keeps edges, and leaves NaN where it is`, async () => {
      const random = randomSource(1);
      const valueAt = (x, y) => (x === 4 && y === 4 ? NaN : (x < 11 ? 0.2 : 0.8) + 0.05 * random());
      const pixels = makePixels({ dtype, width: 23, height: 12 }, valueAt);
      const options = { spatialSigma: 2, colorSigma: 0.1 };
      const result = await read(meanShift(imageOf(pixels), options), { device });
      assertPixels(result, meanShifted(pixels, options), { absolute });
      const flat = makePixels(pixels, (x, y) => (x === 4 && y === 4 ? NaN : x < 11 ? 0.225 : 0.825));
      assertPixels(result, flat, { absolute: 0.012 });
    });
  }

  it('neither compiles nor replans for a new colorSigma or iterations', async () => {
    const pixels = randomPixels({ width: 21, height: 13 });
    const check = async (options) =>
      assertPixels(await read(meanShift(imageOf(pixels), options), { device }), meanShifted(pixels, options));
    await check({ spatialSigma: 2, colorSigma: 30 });
    const plans = cacheOf(device).plans.length;
    const { compiles } = await countWork(device, () => check({ spatialSigma: 2.2, colorSigma: 90, iterations: 1 }));
    assert.deepEqual([compiles, cacheOf(device).plans.length], [0, plans]);
  });

  it('does not lose 1 in the mean of 41 white pixels', async () => {
    const white = makePixels({ width: 41 }, () => 255);
    assertPixels(await read(meanShift(imageOf(white), { spatialSigma: 30, colorSigma: 5 }), { device }), white);
  });
});

it('refuses bad mean shift options at the call', () => {
  const image = imageOf(makePixels({ width: 2, channels: 65 }, () => 0));
  const sigmas = { spatialSigma: 1, colorSigma: 1 };
  for (const [options, message, code = 'INVALID_ARGUMENT'] of [
    [{ spatialSigma: 1 }, /^meanShift: colorSigma must be a finite number of at least 0, but got undefined/],
    [{ ...sigmas, spatialSigma: -1 }, /spatialSigma must be/],
    [{ ...sigmas, iterations: 0 }, /iterations must be a whole number of at least 1/],
    [{ ...sigmas, iterations: 1e9 }, /iterations must be at most 1000/, 'LIMIT_EXCEEDED'],
    [{ ...sigmas, joint: true }, /at most 64 channels/, 'LIMIT_EXCEEDED'],
  ]) {
    assert.throws(() => meanShift(image, options), fovealError(code, message));
  }
});

// Convolution, and the filters that are one: Gaussian, Sobel and box.

import assert from 'node:assert/strict';
import { it } from 'node:test';
import { boxBlur, convolve, convolveSeparable, gaussianBlur, keep, read, sobel } from 'foveal';
import { countWork, onEachDevice, withTraits } from '../../support/devices.js';
import {
  BORDERS,
  compareOnNoise,
  convolved,
  gridOf,
  nameOf,
  outerProduct,
  overWindows,
} from '../../support/filters.js';
import {
  assertPixels,
  fovealError,
  imageOf,
  isFloat,
  makePixels,
  randomPixels,
  randomSource,
  rangeOf,
  saturate,
} from '../../support/pixels.js';
import { beyondSample, sampled } from '../../support/sample.js';

const random = randomSource(5);
const wholeTaps = (length) => Array.from({ length }, () => Math.floor(random() * 7) - 3);
const fractionalTaps = (length) => Array.from({ length }, () => (2 * random() - 0.5) / length);
const row = (values, dtype = 'f32') => imageOf(makePixels({ dtype, width: values.length }, (x) => values[x]));
const SMALL = [
  { width: 2, height: 3, batch: 2 },
  { width: 37, height: 19 },
];

/** A rounding error for each tap, adding up like a random walk, on the largest sum. Integers may miss a near tie. */
function toleranceOf(source, result, xTaps, yTaps) {
  const epsilon = { f32: 2 ** -24, f64: 2 ** -53 }[result];
  const gainOf = (taps) => taps.reduce((sum, tap) => sum + Math.abs(tap), 0);
  const largest = (isFloat(source) ? 100 : rangeOf(source)[1]) * gainOf(xTaps) * gainOf(yTaps);
  return epsilon ? largest * epsilon * Math.sqrt(xTaps.length + yTaps.length) : 1;
}

onEachDevice('convolution', (device) => {
  const valuesOf = async (image) => [...(await read(image, { device })).data];

  it('flips the taps, and centres an even filter at floor(length / 2)', beyondSample(device), async () => {
    const signal = row([1, 2, 3, 4]);
    assert.deepEqual(await valuesOf(convolveSeparable(signal, [1, 10], [1], { expand: true })), [1, 12, 23, 34, 40]);
    assert.deepEqual(await valuesOf(convolve(signal, [[1, 10]], { border: 0 })), [12, 23, 34, 40]);
  });

  for (const [format, lengths, options] of sampled(device, [
    [{ dtype: 'u8', channels: 1 }, [3, 4], { border: 'wrap', dtype: 'i16' }],
    [{ dtype: 'i8', channels: 3 }, [2, 5], { border: 'reflect' }],
    [{ dtype: 'u16', channels: 2 }, [6, 3], { border: 37, dtype: 'i32', expand: true }],
    [{ dtype: 'i32', channels: 1 }, [3, 2], { border: 'replicate', dtype: 'f64' }],
  ])) {
    it(`is exact for whole taps: ${nameOf(format, lengths, options)}`, async () => {
      const [xTaps, yTaps] = lengths.map(wholeTaps);
      const filter = (image) => convolveSeparable(image, xTaps, yTaps, options);
      await compareOnNoise(device, format, filter, (pixels) => convolved(pixels, outerProduct(xTaps, yTaps), options));
    });
  }

  for (const [format, lengths, options, sizes] of sampled(device, [
    [{ dtype: 'f32', channels: 1 }, [7, 6], {}],
    [{ dtype: 'u8', channels: 4 }, [1, 9], { dtype: 'f32', expand: true }],
    [{ dtype: 'i16', channels: 5 }, [35, 26], { border: 'reflect' }, SMALL],
    [{ dtype: 'f64', channels: 1 }, [4, 3], { border: 'wrap' }, SMALL],
    [{ dtype: 'f32', channels: 1 }, [3, 1203], { border: -7.5 }, SMALL],
    [{ dtype: 'f32', channels: 3 }, [2500, 2], {}, SMALL],
    [{ dtype: 'u8', channels: 1501 }, [5, 2], {}, [{ width: 3, height: 4 }]],
  ])) {
    it(`rounds once: ${nameOf(format, lengths, options)}`, async () => {
      const [xTaps, yTaps] = lengths.map(fractionalTaps);
      const filter = (image) => convolveSeparable(image, Float64Array.from(xTaps), yTaps, options);
      const reference = (pixels) => convolved(pixels, outerProduct(xTaps, yTaps), options);
      await compareOnNoise(device, format, filter, reference, {
        absolute: toleranceOf(format.dtype, options.dtype ?? format.dtype, xTaps, yTaps),
        sizes,
      });
    });
  }

  for (const [format, [width, height], options, sizes] of sampled(device, [
    [{ dtype: 'u8', channels: 3 }, [3, 3], {}],
    [{ dtype: 'i16', channels: 1 }, [11, 4], { border: 'wrap', dtype: 'i32', expand: true }],
    [{ dtype: 'u32', channels: 2 }, [2, 3], { border: 'replicate' }, SMALL],
    [
      { dtype: 'u8', channels: 1 },
      [97, 110],
      { border: 'reflect', dtype: 'i32' },
      [{ width: 19, height: 3, batch: 2 }],
    ],
  ])) {
    it(`takes a 2-D filter: ${nameOf(format, [width, height], options)}`, async () => {
      const rows = gridOf(width, height, () => wholeTaps(1)[0]);
      const reference = (pixels) => convolved(pixels, rows, options);
      await compareOnNoise(device, format, (image) => convolve(image, rows, options), reference, { sizes });
    });
  }

  it('spreads NaN exactly as far as the filter reaches', beyondSample(device), async () => {
    const pixels = makePixels({ dtype: 'f32', width: 60, height: 50 }, (x, y) => (x === 30 && y === 20 ? NaN : 1));
    const [xTaps, yTaps] = [Array(27).fill(1), Array(3).fill(1)];
    const result = await read(convolveSeparable(imageOf(pixels), xTaps, yTaps), { device });
    assertPixels(result, convolved(pixels, outerProduct(xTaps, yTaps)));
  });

  it('gives each of two queued filters its own taps, copied at the call', async () => {
    const impulse = makePixels({ dtype: 'f32', width: 65, height: 65 }, (x, y) => Number(x === 32 && y === 32));
    const jobs = [3, 65, 65].map(async (length) => {
      const taps = wholeTaps(length);
      const tapAt = (index) => taps[index - 32 + (length >> 1)] ?? 0;
      const expected = makePixels(impulse, (x, y) => tapAt(x) * tapAt(y));
      const image = convolveSeparable(imageOf(impulse), taps, taps, { border: 0 });
      taps.fill(9);
      assertPixels(await read(image, { device }), expected);
    });
    await Promise.all(jobs);
  });

  it('works in bands where scratch memory is short', async () => {
    const pixels = randomPixels({ width: 40, height: 12, batch: 2 });
    const rows = gridOf(1, 4200, () => wholeTaps(1)[0]);
    const options = { dtype: 'i32', border: 'replicate' };
    await withTraits(device, { scratchBytes: 2 ** 15 }, async (small) => {
      const { launches } = await countWork(small, async () => {
        const result = await read(convolve(imageOf(pixels), rows, options), { device: small });
        assertPixels(result, convolved(pixels, rows, options));
      });
      assert.ok(launches > 8, `${launches} launches`);
    });
  });

  it('blurs in one launch, and compiles nothing for another sigma or image size', async () => {
    const blur = async (width, sigma) => {
      const source = await keep(imageOf(randomPixels({ dtype: 'f32', width, height: 20 })), { device });
      const work = await countWork(device, async () =>
        (await keep(gaussianBlur(source, { sigma, size: 5 }), { device })).dispose(),
      );
      source.dispose();
      return work;
    };
    await blur(40, 1);
    assert.deepEqual(await blur(333, 1.3), { launches: 1, compiles: 0 });
  });

  it("gives OpenCV's fixed-point Gaussian taps for u8", beyondSample(device), async () => {
    const line = makePixels({ width: 7, height: 7 }, (x) => (x === 3 ? 255 : 0));
    const blurred = await valuesOf(gaussianBlur(imageOf(line), { sigma: 1, border: 'replicate' }));
    assert.deepEqual(blurred.slice(0, 7), [1, 14, 62, 102, 62, 14, 1]);
  });

  it('gives signed, unscaled Sobel gradients', beyondSample(device), async () => {
    const slope = imageOf(makePixels({ width: 3, height: 3 }, (x, y) => 100 + 10 * x - 30 * y));
    const [alongX, alongY] = await read([sobel(slope, { axis: 'x' }), sobel(slope, { axis: 'y' })], { device });
    assert.deepEqual(alongX.data, Int16Array.of(0, 80, 0, 0, 80, 0, 0, 80, 0));
    assert.deepEqual(alongY.data, Int16Array.of(0, 0, 0, -240, -240, -240, 0, 0, 0));
  });

  for (const [format, size, border, sizes] of sampled(device, [
    [{ dtype: 'u8', channels: 1 }, [3, 3], BORDERS[0]],
    [{ dtype: 'u8', channels: 3 }, [4, 2], BORDERS[1]],
    [{ dtype: 'i8', channels: 1 }, [10, 7], BORDERS[2]],
    [{ dtype: 'u8', channels: 1 }, [45, 37], BORDERS[3], SMALL],
    [{ dtype: 'u16', channels: 2 }, [1, 299], BORDERS[4], SMALL],
    [{ dtype: 'i16', channels: 1 }, [1001, 6], BORDERS[4], SMALL],
    [{ dtype: 'u32', channels: 1 }, [11, 2], BORDERS[0], SMALL],
    [{ dtype: 'u8', channels: 3 }, [70, 50], BORDERS[2], SMALL],
    [{ dtype: 'f32', channels: 1 }, [27, 9], BORDERS[0], SMALL],
    [{ dtype: 'f32', channels: 2 }, [5003, 2], BORDERS[1], [{ width: 20, height: 3 }]],
    [{ dtype: 'u8', channels: 1 }, [3, 64], BORDERS[0], [{ width: 37, height: 150 }]],
    [{ dtype: 'u8', channels: 3 }, [30, 101], BORDERS[1], [{ width: 9, height: 130 }]],
  ])) {
    it(`averages a box: ${nameOf(format, size, border)}`, async () => {
      const meanOf = (values) => saturate(values.reduce((sum, value) => sum + value) / values.length, format.dtype);
      const reference = (pixels) =>
        overWindows(
          pixels,
          gridOf(...size, () => 1),
          border,
          meanOf,
        );
      const tolerance = format.dtype === 'f32' ? { absolute: 1e-5, relative: 4e-7 } : {};
      await compareOnNoise(device, format, (image) => boxBlur(image, { size, border }), reference, {
        sizes,
        ...tolerance,
      });
    });
  }

  it('does not overflow where the sums of a box outgrow their type', beyondSample(device), async () => {
    for (const [dtype, size] of [
      ['u8', [43, 6]],
      ['u16', [8193, 4]],
    ]) {
      const white = makePixels({ dtype, width: 5, height: 3 }, () => rangeOf(dtype)[1]);
      assertPixels(await read(boxBlur(imageOf(white), { size }), { device }), white);
    }
  });

  it('keeps a NaN, or a huge value, out of the boxes that do not hold it', beyondSample(device), async () => {
    const pixels = makePixels({ dtype: 'f32', width: 90, height: 9 }, (x) => ({ 5: NaN, 40: 1e30 })[x] ?? 1);
    const means = await valuesOf(boxBlur(imageOf(pixels), { size: [27, 9] }));
    assert.ok(Number.isNaN(means[18]) && means[27] > 1e28 && means[53] > 1e28);
    for (const x of [19, 26, 54, 89]) assert.ok(Math.abs(means[x] - 1) < 1e-6, `${means[x]} at ${x}`);
  });
});

it('gives each result its dtype and size', () => {
  const gradientOf = (dtype) => sobel(row([1], dtype), { axis: 'x' }).dtype;
  assert.deepEqual(['u8', 'i8', 'u16', 'i32', 'f32'].map(gradientOf), ['i16', 'i16', 'i32', 'f64', 'f32']);
  const { width, height } = convolve(
    row([1, 2]),
    gridOf(4, 3, () => 1),
    { expand: true },
  );
  assert.deepEqual([width, height], [5, 3]);
});

it('refuses bad filters at the call', () => {
  const image = row([1, 2, 3], 'u8');
  for (const [call, message, code = 'INVALID_ARGUMENT'] of [
    [() => convolveSeparable(image, [], [1]), /^convolveSeparable: xTaps must be an array of one or more numbers/],
    [() => convolveSeparable(image, [1], [1, NaN]), /yTaps\[1\] must be a finite number, but got NaN/],
    [() => convolve(image, [1, 2]), /rows\[0\] must be an array/],
    [() => convolve(image, [[1, 2], [3]]), /rows\[1\] must be 2 long/],
    [() => convolve(image, [[1]], { border: 'zero' }), /border must be/],
    [() => convolve(image, [[1]], { anchor: 0 }), /unknown option 'anchor'/],
    [() => gaussianBlur(image), /sigma, size or both/],
    [() => gaussianBlur(image, { sigma: 0 }), /sigma must be a number above 0/],
    [() => gaussianBlur(image, { size: [3, 4] }), /size\[1\] must be odd, but got 4/],
    [() => gaussianBlur(image, { sigma: 1e9 }), /sigma must be at most 10922/, 'LIMIT_EXCEEDED'],
    [() => boxBlur(image, { size: 65536 }), /size must be at most 65535/, 'LIMIT_EXCEEDED'],
    [() => boxBlur(image, { size: [1, 2, 3] }), /size must be a number, or a pair/],
    [() => boxBlur(image.data), /^boxBlur: image must be an image/],
    [() => sobel(image, {}), /axis must be 'x' or 'y'/],
  ]) {
    assert.throws(call, fovealError(code, message));
  }
});

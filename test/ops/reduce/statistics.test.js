import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import fc from 'fast-check';
import { histogram, minMaxLoc, otsuLevel, read } from 'foveal';
import { cacheOf } from '../../../dist/modules/engine/run/cache.js';
import { countWork, onEachDevice } from '../../support/devices.js';
import { assertPixels, DTYPES, fovealError, imageOf, isFloat, makePixels, randomPixels } from '../../support/pixels.js';
import { referenceHistogram, referenceMinMaxLoc, row } from '../../support/reductions.js';
import { beyondSample, sampled } from '../../support/sample.js';

onEachDevice('minMaxLoc', (device) => {
  const find = (image, mask) => minMaxLoc(image, { mask, device });
  const check = async (pixels, mask) =>
    assert.deepEqual(await find(imageOf(pixels), mask && imageOf(mask)), referenceMinMaxLoc(pixels, mask));

  it('skips NaN, and finds infinities', async () => {
    const found = { value: Infinity, x: 2, y: 0 };
    assert.deepEqual(await find(row([NaN, NaN, Infinity])), { min: found, max: found });
    assert.equal(await find(row([NaN, NaN, NaN])), null);
  });

  it('takes every dtype', async () => {
    for (const dtype of sampled(device, DTYPES.toReversed(), 8))
      await check(randomPixels({ dtype, width: 101, height: 37 }));
  });

  it('gives the first of many ties, at any size', async () => {
    const [width, height] = [5000, 20].map((max) => fc.integer({ min: 1, max }));
    const property = fc.asyncProperty(fc.record({ width, height }), fc.integer({ min: 0, max: 255 }), (size, top) =>
      check(randomPixels(size, size.width, [0, top])),
    );
    await fc.assert(property, { seed: 4, numRuns: 30 });
  });

  it('finds an extreme on either side of every block', async () => {
    for (const place of [0, 3, 4, 2047, 2048, 32767, 32768, 69_999]) {
      await check(makePixels({ dtype: 'f32', width: 70_000 }, (x) => (x === place ? 2 : x === 69_999 - place ? 0 : 1)));
    }
  });

  it('looks only under the mask, even for the limits of the dtype', async () => {
    const size = { width: 300, height: 40 };
    await check(randomPixels(size), randomPixels(size, 2, [0, 1]));
    await check(
      makePixels(size, () => 255),
      makePixels(size, (x, y) => Number(x > 200 && y > 30)),
    );
    assert.equal(await find(imageOf(randomPixels(size)), imageOf(makePixels(size, () => 0))), null);
  });
});

onEachDevice('histogram', (device) => {
  const countsOf = async (image, options) => [...(await read(histogram(image, options), { device })).data];
  async function check(pixels, options = {}) {
    const counts = histogram(imageOf(pixels), { ...options, mask: options.mask && imageOf(options.mask) });
    assertPixels(await read(counts, { device }), referenceHistogram(pixels, options));
  }

  it('includes the end of the range, and leaves out NaN and what is beyond it', async () => {
    const image = row([-1, 0, 0.9, 1, 3.5, 4, 4.5, NaN, Infinity]);
    assert.deepEqual(await countsOf(image, { bins: 4, min: 0, max: 4 }), [2, 1, 0, 2]);
  });

  it('puts a float that is exactly on an edge in the bin that starts there', beyondSample(device), async () => {
    for (const Type of [Float32Array, Float64Array]) {
      for (const step of [7, 41, 47, 49]) {
        const edges = row(
          Array.from({ length: 30 }, (_, bin) => bin * step),
          Type,
        );
        assert.deepEqual(await countsOf(edges, { bins: 30, min: 0, max: 30 * step }), Array(30).fill(1));
      }
    }
  });

  it('takes the range of the finite floats by default', async () => {
    assert.deepEqual(await countsOf(row([2, 3, 9, 10, NaN, -Infinity]), { bins: 2 }), [2, 2]);
    assert.deepEqual(await countsOf(row([-3e38, 1e38, 3e38]), { bins: 2 }), [1, 2]);
    assert.deepEqual(await countsOf(row([7, 7, 7]), { bins: 2 }), [3, 0]);
    assert.deepEqual(await countsOf(row([NaN]), { bins: 2 }), [0, 0]);
  });

  it('takes every dtype', async () => {
    for (const dtype of sampled(device, DTYPES.toReversed(), 8)) {
      const pixels = randomPixels({ dtype, width: 101, height: 37 });
      await check(pixels, isFloat(dtype) ? { bins: 16, min: -64, max: 64 } : {});
    }
  });

  it('puts integers in exactly the right bins', beyondSample(device), async () => {
    const every = makePixels({ dtype: 'u16', width: 256, height: 256 }, (x, y) => 256 * y + x);
    const ranges = [{ bins: 7, min: 3, max: 60_000 }, { bins: 65_536 }, { bins: 49, min: -4.5, max: 240.5 }];
    for (const range of ranges) await check(every, range);
  });

  it('counts each channel and image apart, under a mask', async () => {
    const size = { width: 45, height: 31, batch: 3 };
    await check(randomPixels({ dtype: 'i32', channels: 3, ...size }, 1, [0, 99]), {
      bins: 10,
      min: 0,
      max: 100,
      mask: randomPixels(size, 2, [0, 1]),
    });
    await check(randomPixels({ dtype: 'u32', width: 3, height: 7, channels: 5, batch: 40 }), { bins: 4 });
  });

  it('counts large images, flat or not', async () => {
    await check(randomPixels({ width: 1024, height: 600 }));
    await check(makePixels({ width: 1024, height: 600 }, () => 200));
  });

  it('neither compiles nor replans for a new range', async () => {
    for (const dtype of ['u8', 'f32']) {
      const pixels = randomPixels({ dtype, width: 40, height: 9 }, 1, [0, 255]);
      await check(pixels, { bins: 16, min: 10, max: 200 });
      const plans = cacheOf(device).plans.length;
      const { compiles } = await countWork(device, async () => {
        await check(pixels, { bins: 16, min: 32, max: 96 });
        await check(pixels, { bins: 16, min: 3, max: 250 });
      });
      assert.deepEqual([compiles, cacheOf(device).plans.length], [0, plans]);
    }
  });
});

onEachDevice('otsuLevel', (device) => {
  it('separates two clusters of any dtype', beyondSample(device), async () => {
    assert.equal(await otsuLevel(row([-90, -80, 50, 60], Int8Array), { device }), -80);
    assert.equal(await otsuLevel(row([-90, -80, 50, 60], Int32Array), { device }), -80);
    const level = await otsuLevel(row([0.1, 0.2, NaN, 0.8, 0.9]), { device });
    assert.ok(level >= Math.fround(0.2) && level < 0.2001, `got ${level}`);
  });

  it('gives a flat image its value, and NaN for nothing', beyondSample(device), async () => {
    const [image, mask] = [row([9, 9, 200], Uint8Array), (values) => row(values, Uint8Array)];
    assert.equal(await otsuLevel(image, { mask: mask([1, 1, 0]), device }), 9);
    assert.equal(await otsuLevel(image, { mask: mask([0, 0, 0]), device }), NaN);
    assert.equal(await otsuLevel(row([5], Int32Array), { mask: mask([0]), device }), NaN);
    assert.equal(await otsuLevel(row([2.5, 2.5]), { device }), 2.5);
    assert.equal(await otsuLevel(row([NaN]), { device }), NaN);
  });
});

describe('the arguments of statistics', () => {
  const image = imageOf(randomPixels({ width: 4, height: 3 }));
  const mask = imageOf(randomPixels({ width: 3, height: 4 }));

  it('must be one image of one channel, for a place or a level', async () => {
    for (const measure of [minMaxLoc, otsuLevel]) {
      await assert.rejects(
        measure(imageOf(randomPixels({ width: 4, channels: 3 }))),
        fovealError('SHAPE_MISMATCH', /1 channel/),
      );
      await assert.rejects(
        measure(imageOf(randomPixels({ width: 4, batch: 2 }))),
        fovealError('SHAPE_MISMATCH', /not a batch/),
      );
      await assert.rejects(measure(image, { mask }), fovealError('SHAPE_MISMATCH', /mask/));
    }
  });

  it('must describe some bins', () => {
    for (const options of [
      { bins: 0 },
      { bins: 2.5 },
      { bins: 2 ** 25 },
      { min: 5, max: 5 },
      { min: 256 },
      { max: NaN },
    ]) {
      assert.throws(
        () => histogram(image, options),
        fovealError('INVALID_ARGUMENT', /histogram: (bins|min|max) must be/),
      );
    }
    assert.throws(() => histogram(image, { mask }), fovealError('SHAPE_MISMATCH', /histogram: mask/));
  });
});

import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import fc from 'fast-check';
import { add, all, any, countNonZero, divide, fromPixels, keep, max, mean, min, product, read, sum } from 'foveal';
import { countWork, onEachDevice } from '../../support/devices.js';
import { assertPixels, DTYPES, fovealError, imageOf, isFloat, makePixels, randomPixels } from '../../support/pixels.js';
import { AXES, referenceReduce, row } from '../../support/reductions.js';
import { beyondSample, sampled } from '../../support/sample.js';

const REDUCTIONS = { sum, product, min, max, mean, countNonZero, any, all };

const AXIS_SETS = Array.from({ length: 15 }, (_, index) => AXES.filter((_, bit) => ((index + 1) >> bit) & 1));

onEachDevice('reductions', (device) => {
  const valuesOf = async (image) => [...(await read(image, { device })).data];

  async function check(name, pixels, options = {}) {
    const { mask, weights } = options;
    const images = { ...(mask && { mask: imageOf(mask) }), ...(weights && { weights: imageOf(weights) }) };
    const actual = await read(REDUCTIONS[name](imageOf(pixels), { ...options, ...images }), { device });
    const rounds = name === 'mean' || name === 'product' || (name === 'sum' && isFloat(pixels.dtype));
    const relative = rounds ? (actual.dtype === 'f32' ? 1e-6 : 1e-12) : 0;
    assertPixels(actual, referenceReduce(name, pixels, options), { relative, label: `${name} ${options.axis}` });
  }

  it('give worked results', beyondSample(device), async () => {
    const image = fromPixels(Int16Array.of(1, -2, 3, 4, 0, 6), { width: 3, height: 2 });
    assert.deepEqual(await valuesOf(sum(image)), [12]);
    assert.deepEqual(await valuesOf(sum(image, { axis: 'y' })), [5, -2, 9]);
    assert.deepEqual(await valuesOf(product(image, { axis: 'x' })), [-6, 0]);
    assert.deepEqual(await valuesOf(min(image, { axis: 'x' })), [-2, 0]);
    assert.deepEqual(await valuesOf(max(image)), [6]);
    assert.deepEqual(await valuesOf(mean(image)), [2]);
    assert.deepEqual(await valuesOf(mean(image, { axis: 'x', weights: row([1, 0, 3]) })), [2.5, 5.5]);
    assert.deepEqual(await valuesOf(countNonZero(image)), [5]);
    assert.deepEqual(await valuesOf(any(image, { axis: 'x' })), [255, 255]);
    assert.deepEqual(await valuesOf(all(image, { axis: 'x' })), [255, 0]);
  });

  it('take every dtype', async () => {
    const names = Object.keys(REDUCTIONS);
    const cases = DTYPES.flatMap((dtype) => names.map((name) => ({ dtype, name })));
    for (const [seed, { dtype, name }] of sampled(device, cases, 28).entries()) {
      const range =
        name === 'product' ? [1, 2] : isFloat(dtype) ? [0, 9] : names.indexOf(name) > 4 ? [0, 9] : undefined;
      const size = name === 'product' ? { width: 5, height: 3 } : { width: 37, height: 21 };
      for (const axis of ['x', 'y']) await check(name, randomPixels({ dtype, ...size }, seed, range), { axis });
    }
  });

  it('take any set of axes, at any shape', async () => {
    const shapes = [
      { dtype: 'u8', width: 33, height: 9, channels: 3, batch: 4 },
      { dtype: 'i32', width: 5, height: 7, channels: 6, batch: 3 },
      { dtype: 'i16', width: 3, height: 70, channels: 1, batch: 9 },
      { dtype: 'u16', width: 32, height: 40, channels: 4, batch: 2 },
    ];
    const cases = shapes.flatMap((shape) => AXIS_SETS.map((axis) => ({ shape, axis })));
    for (const { shape, axis } of sampled(device, cases, 22)) await check('sum', randomPixels(shape), { axis });
    for (const { shape, axis } of sampled(device, cases.toReversed(), 60))
      await check('max', randomPixels(shape), { axis });
  });

  it('are right on either side of every block size', async () => {
    for (const length of [4, 16, 32, 256, 1024, 4096, 32768, 65536].flatMap((size) => [size - 1, size, size + 1])) {
      await check('sum', randomPixels({ dtype: 'i32', width: length, height: 2 }, length), { axis: 'x' });
      await check('sum', randomPixels({ dtype: 'i32', width: 3, height: length }, length), { axis: 'y' });
    }
  });

  it('match plain loops at random sizes', beyondSample(device), async () => {
    const [width, height, batch] = [70, 200, 4].map((most) => fc.integer({ min: 1, max: most }));
    const property = fc.asyncProperty(
      fc.record({ width, height, batch }),
      fc.constantFrom(...AXIS_SETS),
      (size, axis) => check('min', randomPixels({ dtype: 'f32', ...size }, size.width), { axis }),
    );
    await fc.assert(property, { seed: 4, numRuns: 25 });
  });

  it('take many short lines, and many small images', beyondSample(device), async () => {
    await check('sum', randomPixels({ dtype: 'f32', width: 3, height: 2001 }, 1, [0, 1]), { axis: 'x' });
    await check('min', randomPixels({ width: 100, height: 30, channels: 3 }), { axis: 'channel' });
    await check('mean', randomPixels({ width: 5, height: 5, batch: 3000 }));
  });

  it('leave out row padding, whatever it holds', async () => {
    for (const width of [17, 300]) {
      const ones = await keep(
        divide(...[1, 1].map((value) => imageOf(makePixels({ width, height: 5 }, () => value)))),
        { device },
      );
      assert.deepEqual(await valuesOf(sum(ones)), [5 * width]);
      assert.deepEqual(await valuesOf(countNonZero(add(ones, 1))), [5 * width]);
      ones.dispose();
    }
  });

  it('skip what a mask leaves out, and broadcast it', async () => {
    const size = { width: 21, height: 13, batch: 2 };
    const pixels = randomPixels({ dtype: 'f32', channels: 2, ...size }, 1, [0, 9]);
    const mask = randomPixels(size, 2, [0, 1]);
    for (const name of sampled(device, ['sum', 'min', 'mean', 'all'], 4)) await check(name, pixels, { mask });
  });

  it('divide a mean by the mask’s count, or by the weights under it', beyondSample(device), async () => {
    const size = { width: 21, height: 13, batch: 2 };
    const pixels = randomPixels({ dtype: 'f32', channels: 3, ...size }, 1, [0, 9]);
    const mask = randomPixels(size, 2, [0, 1]);
    await check('mean', pixels, { mask: randomPixels({ dtype: 'i16', width: 21 }, 3, [-1, 1]), axis: AXES });
    await check('mean', pixels, { mask, weights: randomPixels({ width: 1, height: 13 }, 4), axis: 'y' });
  });

  it('give the stated values under an empty mask', beyondSample(device), async () => {
    const [image, mask] = [row([4, 5, 6], Int16Array), row([0, 0, 0], Uint8Array)];
    const results = [sum, min, max, mean, any, all].map((reduce) => valuesOf(reduce(image, { mask })));
    assert.deepEqual((await Promise.all(results)).flat(), [0, 32767, -32768, NaN, 0, 255]);
  });

  it('propagate, skip or replace NaN', beyondSample(device), async () => {
    const image = row([NaN, 2, -3, NaN]);
    const cases = [sum(image), sum(image, { nan: 10 }), product(image, { nan: 1 }), min(image), max(image)];
    assert.deepEqual((await Promise.all(cases.map(valuesOf))).flat(), [NaN, 19, -6, -3, 2]);
    assert.deepEqual(await valuesOf(countNonZero(image)), [4]);
    assert.deepEqual(await valuesOf(sum(image, { mask: row([0, 1, 1, 0], Uint8Array) })), [-1]);
  });

  it('tell infinities from NaN', async () => {
    assert.deepEqual(await valuesOf(min(row([NaN, NaN, Infinity]))), [Infinity]);
    assert.deepEqual(await valuesOf(max(row([NaN, NaN]))), [NaN]);
    assert.deepEqual(await valuesOf(sum(row([1, Infinity, ...Array(5000).fill(2)]))), [Infinity]);
  });

  it('add integers in 64 bits', async () => {
    const filled = (Type, value, width) => fromPixels(new Type(width).fill(value), { width, height: 1 });
    assert.deepEqual(await valuesOf(sum(filled(Uint16Array, 65535, 300_000))), [65535 * 300_000]);
    assert.deepEqual(await valuesOf(sum(filled(Int16Array, -32768, 300_000))), [-32768 * 300_000]);
    assert.deepEqual(await valuesOf(sum(filled(Uint8Array, 255, 17_000_000))), [255 * 17_000_000]);
    const count = 3_000_001;
    assert.deepEqual(await valuesOf(sum(filled(Uint32Array, 2 ** 32 - 1, count))), [(2 ** 32 - 1) * count]);
  });

  it('give 0 for a product of integers that overflows before its zero', beyondSample(device), async () => {
    assert.deepEqual(await valuesOf(product(row([...Array(999).fill(30000), 0], Int16Array))), [0]);
  });

  it('add 10⁸ f32 values to within 1e-6', async () => {
    // A software adapter's buffers are smaller. Equal values are the hard case: every rounding goes the same way.
    const width = device.backend.isSoftware ? 1e7 : 1e8;
    const tenths = fromPixels(new Float32Array(width).fill(0.1), { width, height: 1, borrow: true });
    const [total] = await valuesOf(sum(tenths));
    assert.ok(Math.abs(total / (width * Math.fround(0.1)) - 1) < 1e-6, `got ${total}`);
  });

  it('add a column of 600,000 ones', async () => {
    assert.deepEqual(await valuesOf(sum(imageOf(makePixels({ width: 1, height: 600_000 }, () => 1)))), [600_000]);
  });

  it('compute a per-element input as they read it', beyondSample(device), async () => {
    const [image, mask] = await keep(
      [1, 2].map((seed) => imageOf(randomPixels({ dtype: 'f32', width: 64, height: 8 }, seed))),
      { device },
    );
    const launchesOf = async (result) => (await countWork(device, () => read(result))).launches;
    assert.equal(await launchesOf(sum(image, { mask, nan: 0 })), await launchesOf(sum(image)));
  });
});

describe('the arguments of reductions', () => {
  const image = imageOf(randomPixels({ width: 4, height: 3 }));
  const other = imageOf(randomPixels({ width: 3, height: 3 }));

  it('must name different, known axes', () => {
    assert.throws(() => sum(image, { axis: 'z' }), fovealError('INVALID_ARGUMENT', /sum: axis must be .*'z'/));
    for (const axis of [[], ['x', 'x'], 0, null])
      assert.throws(() => min(image, { axis }), fovealError('INVALID_ARGUMENT'));
  });

  it('must fit the image', () => {
    assert.throws(() => max(image, { mask: other }), fovealError('SHAPE_MISMATCH', /max: mask .*4×3.*3×3/));
    assert.throws(() => mean(image, { weights: other }), fovealError('SHAPE_MISMATCH', /mean: weights/));
  });

  it('must be of the right kind', () => {
    assert.throws(() => any([1, 2]), fovealError('INVALID_ARGUMENT', /any: image must be an image/));
    assert.throws(() => sum(image, { nan: '0' }), fovealError('INVALID_ARGUMENT', /nan must be a number/));
    assert.throws(() => sum(image, { weights: image }), fovealError('INVALID_ARGUMENT', /unknown option 'weights'/));
  });
});

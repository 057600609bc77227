import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import fc from 'fast-check';
import { absdiff, fromPixels, integral, keep, read, scan } from 'foveal';
import { countWork, onEachDevice, withTraits } from '../../support/devices.js';
import { assertPixels, DTYPES, fovealError, imageOf, isFloat, makePixels, randomPixels } from '../../support/pixels.js';
import { AXES, referenceIntegral, referenceScan, row } from '../../support/reductions.js';
import { beyondSample, sampled } from '../../support/sample.js';

const OPS = ['sum', 'product', 'min', 'max', 'count'];

const WIDENED = { u8: 'u32', u16: 'u32', i8: 'i32', i16: 'i32' };

const TOLERANCES = { f32: 1e-5, f64: 1e-13 };

/** Runs of equal keys, about `length` long on every axis. */
const keysFor = (shape, length) =>
  makePixels({ ...shape, dtype: 'i32' }, (...place) => Math.floor(place.reduce((a, b) => a + b) / length) % 2);

onEachDevice('scan', (device) => {
  const valuesOf = async (image) => [...(await read(image, { device })).data];

  async function check(pixels, options) {
    const { op = 'sum', keys } = options;
    const usual = op === 'count' ? 'u32' : (op[0] !== 'm' && WIDENED[pixels.dtype]) || pixels.dtype;
    const actual = await read(scan(imageOf(pixels), { ...options, keys: keys && imageOf(keys) }), { device });
    const relative = op === 'sum' || op === 'product' ? TOLERANCES[pixels.dtype] : 0;
    assertPixels(actual, referenceScan(pixels, { dtype: usual, ...options }), {
      relative,
      label: `${op} ${options.axis}`,
    });
  }

  it('gives worked results', beyondSample(device), async () => {
    const [image, keys] = [row([1, 2, 3, 4, 5, 6], Uint8Array), row([0, 0, 1, 1, 1, 0], Int32Array)];
    assert.deepEqual(await valuesOf(scan(image)), [1, 3, 6, 10, 15, 21]);
    assert.deepEqual(await valuesOf(scan(image, { keys })), [1, 3, 3, 7, 12, 6]);
    assert.deepEqual(await valuesOf(scan(image, { keys, exclusive: true })), [0, 1, 0, 3, 7, 0]);
    assert.deepEqual(await valuesOf(scan(image, { op: 'min', exclusive: true })), [255, 1, 1, 1, 1, 1]);
  });

  it('takes every dtype and operation', async () => {
    const cases = DTYPES.flatMap((dtype) => OPS.map((op) => ({ dtype, op })));
    for (const [seed, { dtype, op }] of sampled(device, cases, 32).entries()) {
      const range = isFloat(dtype) ? [0.5, 1.5] : op === 'count' ? [0, 2] : undefined;
      const pixels = randomPixels({ dtype, width: 37, height: 21 }, seed, range);
      await check(pixels, { op, axis: 'x', exclusive: seed % 2 === 0 });
      await check(pixels, { op, axis: 'y', exclusive: seed % 2 === 1 });
    }
  });

  it('goes along any axis of any shape, with and without keys', async () => {
    const shapes = [
      { dtype: 'u8', width: 33, height: 9, channels: 3, batch: 4 },
      { dtype: 'i32', width: 5, height: 7, channels: 6, batch: 3 },
      { dtype: 'i16', width: 3, height: 700, channels: 1, batch: 2 },
    ];
    const cases = shapes.flatMap((shape) => AXES.map((axis) => ({ shape, axis })));
    for (const { shape, axis } of sampled(device, cases, 5)) await check(randomPixels(shape), { axis });
    for (const { shape, axis } of sampled(device, cases.toReversed(), 9)) {
      await check(randomPixels(shape), { axis, op: 'max', exclusive: true, keys: keysFor(shape, 3) });
    }
  });

  it('counts ones exactly on either side of every block size', async () => {
    for (const length of sampled(device, [256, 4, 64, 65536, 4096, 16384], 3).flatMap((size) => [
      size - 1,
      size,
      size + 1,
    ])) {
      for (const [axis, size] of Object.entries({ x: { width: length, height: 1 }, y: { width: 8, height: length } })) {
        if (axis === 'y' && length > 5000) continue;
        const ones = fromPixels(new Float32Array(size.width * size.height).fill(1), size);
        const expected = makePixels({ dtype: 'f32', ...size }, (x, y) => (axis === 'x' ? x : y));
        assertPixels(await read(scan(ones, { axis, exclusive: true }), { device }), expected);
      }
    }
  });

  it('carries segments across chunks, and ends them inside', async () => {
    const sizes = { x: { width: 70_001, height: 1 }, y: { width: 16, height: 5000 } };
    for (const [axis, size] of Object.entries(sizes)) {
      for (const length of [7, 3000, 50_000]) await check(randomPixels(size), { axis, keys: keysFor(size, length) });
    }
  });

  it('matches plain loops at random sizes', beyondSample(device), async () => {
    const [width, height, batch] = [300, 100, 2].map((max) => fc.integer({ min: 1, max }));
    const property = fc.asyncProperty(fc.record({ width, height, batch }), fc.constantFrom('x', 'y'), (size, axis) =>
      check(randomPixels({ dtype: 'u32', ...size }, size.width), { axis }),
    );
    await fc.assert(property, { seed: 4, numRuns: 20 });
  });

  it('broadcasts keys', beyondSample(device), async () => {
    await check(randomPixels({ width: 20, height: 4, channels: 2 }), { keys: keysFor({ width: 20 }, 3) });
  });

  it('wraps integers, unless the result is f64', async () => {
    const image = row([2 ** 32 - 1, 2, 2 ** 32 - 1], Uint32Array);
    assert.deepEqual(await valuesOf(scan(image)), [2 ** 32 - 1, 1, 0]);
    assert.deepEqual(await valuesOf(scan(image, { dtype: 'f64' })), [2 ** 32 - 1, 2 ** 32 + 1, 2 ** 33]);
  });

  it('propagates NaN in sums, and skips it in extremes', async () => {
    const image = row([NaN, 2, NaN, 1]);
    assert.deepEqual(await valuesOf(scan(row([1, NaN, 2]))), [1, NaN, NaN]);
    assert.deepEqual(await valuesOf(scan(image, { op: 'min' })), [Infinity, 2, 2, 1]);
    assert.deepEqual(await valuesOf(scan(image, { op: 'min', dtype: 'u8' })), [255, 2, 2, 1]);
  });

  it('keeps a long f32 sum accurate', beyondSample(device), async () => {
    await check(
      makePixels({ dtype: 'f32', width: 500_000 }, (x) => (x % 1000) / 1000 + 0.1),
      { axis: 'x' },
    );
  });

  it('keeps an f32 sum of equal values, whose roundings all go one way, within 1e-4', async () => {
    const tenths = makePixels({ dtype: 'f32', width: 16, height: 10_000 }, () => 0.1);
    const actual = await read(scan(imageOf(tenths), { axis: 'y' }), { device });
    assertPixels(actual, referenceScan(tenths, { axis: 'y', dtype: 'f32' }), { relative: 1e-4 });
  });

  it('gives the same results where groups may wait for each other', { skip: device.kind === 'wasm' }, async () => {
    // Only NVIDIA promises that waiting ends, but a software adapter runs each group that it starts to the end as well.
    const mayWait = device.backend.traits.groupsMayWait || device.backend.isSoftware === true;
    const width = device.backend.traits.groupsMayWait ? 3_000_001 : 150_001;
    const pixels = randomPixels({ dtype: 'u32', width });
    const expected = referenceScan(pixels, { dtype: 'u32', exclusive: true });
    for (const groupsMayWait of new Set([false, mayWait])) {
      const scanned = (other) => read(scan(imageOf(pixels), { exclusive: true }), { device: other });
      assertPixels(await withTraits(device, { groupsMayWait }, scanned), expected);
    }
  });

  it('rounds a long f32 sum alike on every run', async () => {
    const image = imageOf(randomPixels({ dtype: 'f32', width: 100_000 }));
    assertPixels(await read(scan(image), { device }), await read(scan(image), { device }));
  });

  it('computes a per-element input as it reads it', beyondSample(device), async () => {
    const image = await keep(imageOf(randomPixels({ width: 64, height: 8 })), { device });
    assert.equal((await countWork(device, () => read(scan(absdiff(image, 9))))).launches, 1);
  });
});

onEachDevice('integral', (device) => {
  async function check(pixels, options = {}) {
    const squaresWords = options.squared && /32/.test(pixels.dtype) && isFloat(options.dtype ?? 'f64');
    const relative = isFloat(pixels.dtype) || squaresWords ? TOLERANCES[options.dtype ?? 'f64'] : 0;
    const actual = await read(integral(imageOf(pixels), options), { device });
    assertPixels(actual, referenceIntegral(pixels, options), { relative, label: JSON.stringify(options) });
  }

  it('gives a worked result', beyondSample(device), async () => {
    const image = fromPixels(Uint8Array.of(1, 2, 3, 4), { width: 2, height: 2 });
    assert.deepEqual([...(await read(integral(image), { device })).data], [0, 0, 0, 0, 1, 3, 0, 4, 10]);
    const squares = integral(image, { squared: true, dtype: 'u32' });
    assert.deepEqual([...(await read(squares, { device })).data], [0, 0, 0, 0, 1, 5, 0, 10, 30]);
  });

  it('takes every dtype, squared or not', async () => {
    const cases = DTYPES.flatMap((dtype) =>
      [false, true].flatMap((squared) => ['f64', isFloat(dtype) ? 'f32' : 'u32'].map((to) => ({ dtype, squared, to }))),
    );
    for (const { dtype, squared, to } of sampled(device, cases.toReversed(), 32)) {
      await check(randomPixels({ dtype, width: 70, height: 40 }, 1, isFloat(dtype) ? [0, 9] : undefined), {
        squared,
        dtype: to,
      });
    }
  });

  it('is right on either side of every tile and band', async () => {
    for (const width of sampled(device, [63, 1, 127, 62, 128, 300], 2)) {
      for (const height of sampled(device, [200, 1, 15, 16], 3))
        await check(randomPixels({ width, height, batch: 2 }), { dtype: 'u32' });
    }
    await check(randomPixels({ width: 70, height: 9, channels: 5 }), { dtype: 'u32' });
  });

  it('keeps the variance of a bright, nearly flat image', async () => {
    await check(randomPixels({ width: 1920, height: 1080 }, 1, [250, 251]), { squared: true });
  });
});

describe('the arguments of scans', () => {
  const image = imageOf(randomPixels({ dtype: 'f32', width: 4, height: 3 }));
  const invalid = (message) => fovealError('INVALID_ARGUMENT', message);

  it('must be known choices', () => {
    assert.throws(() => scan(image, { axis: 'z' }), invalid(/scan: axis must be .*'z'/));
    assert.throws(() => scan(image, { axis: ['x', 'y'] }), invalid(/axis/));
    assert.throws(() => scan(image, { op: 'mean' }), invalid(/op must be/));
    assert.throws(() => scan(image, { exclusive: 1 }), invalid(/exclusive must be true or false/));
    assert.throws(() => scan(image, { dtype: 'u32' }), invalid(/dtype must be 'f32' or 'f64'/));
    assert.throws(() => integral(image, { dtype: 'u8' }), invalid(/integral: dtype/));
    assert.throws(() => integral(image, { tilted: true }), invalid(/unknown option 'tilted'/));
  });

  it('must fit the image', () => {
    const keys = imageOf(randomPixels({ width: 5, height: 3 }));
    assert.throws(() => scan(image, { keys }), fovealError('SHAPE_MISMATCH', /scan: keys .*4×3.*5×3/));
  });
});

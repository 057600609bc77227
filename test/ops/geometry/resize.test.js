import assert from 'node:assert/strict';
import { it } from 'node:test';
import fc from 'fast-check';
import { fromPixels, keep, read, resize } from 'foveal';
import { cacheOf } from '../../../dist/modules/engine/run/cache.js';
import { onEachDevice, withTraits } from '../../support/devices.js';
import { assertPixels, fovealError, imageOf, makePixels, randomPixels, roundHalfEven } from '../../support/pixels.js';
import { assertNear, blendTaps, tapsAt } from '../../support/sampling.js';

function resizeTaps(index, from, to, interpolation = to < from ? 'area' : 'linear') {
  if (interpolation !== 'area') return tapsAt(((2 * index + 1) * from - to) / (2 * to), interpolation);
  const [start, end] = [(index * from) / to, ((index + 1) * from) / to];
  const taps = [];
  for (let at = Math.floor(start); at < end; at++) {
    taps.push([at, (Math.min(end, at + 1) - Math.max(start, at)) / (end - start)]);
  }
  return taps;
}

const CASES = [
  { dtype: 'u8', interpolation: undefined, error: 1e-4 },
  { dtype: 'u8', interpolation: 'cubic', error: 1e-4 },
  { dtype: 'i16', interpolation: 'linear', error: 0.02 },
  { dtype: 'f32', interpolation: 'area', error: 5e-5 },
  { dtype: 'u32', interpolation: 'nearest', error: 0 },
  { dtype: 'f64', interpolation: 'cubic', error: 1e-11 },
];

onEachDevice('resize', (device) => {
  async function assertResized(pixels, { width, height, interpolation }, error) {
    const exactAt = (x, y, channel, batch) => {
      const columns = resizeTaps(x, pixels.width, width, interpolation);
      return blendTaps(
        pixels,
        columns,
        resizeTaps(y, pixels.height, height, interpolation),
        channel,
        batch,
        'replicate',
      );
    };
    const resized = await read(resize(imageOf(pixels), { width, height, interpolation }), { device });
    assertNear(resized, { ...pixels, width, height }, exactAt, error);
  }

  it('builds and uploads its tables once', async ({ mock }) => {
    const image = await keep(imageOf(randomPixels({ width: 50, height: 30 })), { device });
    const resized = () => read(resize(image, { width: 33, height: 41 }));
    const first = await resized();
    const [plans, upload] = [cacheOf(device).plans.length, mock.method(device.backend, 'upload')];
    assertPixels(await resized(), first);
    assert.deepEqual([upload.mock.callCount(), cacheOf(device).plans.length], [0, plans]);
    image.dispose();
  });

  for (const { dtype, interpolation, error } of CASES) {
    it(`resizes ${dtype} by ${interpolation ?? 'the default'}`, async () => {
      const upTo = (max) => fc.integer({ min: 1, max });
      const sources = fc.record({ width: upTo(70), height: upTo(40), channels: upTo(5), batch: upTo(3) });
      const property = fc.asyncProperty(sources, upTo(70), upTo(40), (source, width, height) =>
        assertResized(randomPixels({ ...source, dtype }), { width, height, interpolation }, error),
      );
      await fc.assert(property, { seed: 3, numRuns: dtype === 'f64' ? 4 : 20 });
    });
  }

  if (device.kind !== 'wasm')
    it('gives the same where a GPU thread takes several rows', () =>
      withTraits(device, { threads: 1 }, async (small) => {
        const resized = resize(imageOf(randomPixels({ width: 30, height: 20, batch: 3 })), { width: 45, height: 31 });
        assertPixels(await read(resized, { device: small }), await read(resized, { device }));
      }));

  it('gives worked values', async () => {
    const row = fromPixels(new Uint8Array([0, 40, 200]), { width: 3, height: 1 });
    const values = async (options) => [...(await read(resize(row, { height: 1, ...options }), { device })).data];
    assert.deepEqual(await values({ width: 6 }), [0, 10, 30, 80, 160, 200]);
    assert.deepEqual(await values({ width: 2 }), [13, 147]);
    assert.deepEqual(await values({ width: 2, interpolation: 'nearest' }), [0, 200]);
  });

  it('halves bytes exactly, rounding ties to even', async () => {
    for (const channels of [1, 3, 5]) {
      const pixels = randomPixels({ width: 74, height: 10, channels, batch: 2 });
      const meanAt = (x, y, ...rest) => blendTaps(pixels, resizeTaps(x, 2, 1), resizeTaps(y, 2, 1), ...rest, 0);
      const expected = makePixels({ ...pixels, width: 37, height: 5 }, (...place) => roundHalfEven(meanAt(...place)));
      assertPixels(await read(resize(imageOf(pixels), { scale: 0.5 }), { device }), expected);
    }
  });

  it('averages exactly through the stages of a great reduction', async () => {
    await assertResized(randomPixels({ width: 1999, height: 301, channels: 2 }), { width: 3, height: 2 }, 1e-3);
    await assertResized(randomPixels({ width: 2, height: 5003 }), { width: 9, height: 1 }, 1e-3);
  });

  it('gives transparent pixels no say with premultiply', async () => {
    const edge = fromPixels(Uint8Array.of(255, 255, 255, 255, 0, 0, 0, 0), { width: 2, height: 1, channels: 4 });
    const halved = async (premultiply) => [...(await read(resize(edge, { width: 1, premultiply }), { device })).data];
    assert.deepEqual(await halved(true), [255, 255, 255, 128]);
    assert.deepEqual(await halved(false), [128, 128, 128, 128]);
    const hidden = fromPixels(Float32Array.of(0.5, 1, NaN, 0, NaN, 0, 9, 0), { width: 4, height: 1, channels: 2 });
    const { data } = await read(resize(hidden, { width: 2, premultiply: true }), { device });
    assert.deepEqual([...data], [0.5, 0.5, 0, 0]);
  });

  it('divides the blend of weighted colours by the blend of alpha', async () => {
    for (const [dtype, channels, width, height] of [
      ['u8', 4, 31, 4],
      ['u8', 4, 1, 1],
      ['u16', 2, 9, 13],
    ]) {
      const pixels = randomPixels({ dtype, width: 19, height: 7, channels });
      const isAlpha = (at) => at % channels === channels - 1;
      const products = (value, at) => (isAlpha(at) ? value : value * pixels.data[at - (at % channels) + channels - 1]);
      const weighted = { ...pixels, dtype: 'f64', data: Float64Array.from(pixels.data, products) };
      const blend = (x, y, c) =>
        blendTaps(weighted, resizeTaps(x, 19, width), resizeTaps(y, 7, height), c, 0, 'replicate');
      const expected = makePixels({ dtype, width, height, channels }, (x, y, c) =>
        Math.round(blend(x, y, c) / (isAlpha(c) ? 1 : blend(x, y, channels - 1))),
      );
      const resized = await read(resize(imageOf(pixels), { width, height, premultiply: true }), { device });
      assertPixels(resized, expected, { absolute: 1 });
    }
  });

  it('spreads NaN only to pixels that give it weight', async () => {
    const pixels = makePixels({ dtype: 'f32', width: 25, height: 7 }, (x, y) =>
      x === 5 && y === 3 ? Number.NaN : x + y,
    );
    await assertResized(pixels, { width: 10, height: 3 }, 1e-5);
    await assertResized(pixels, { width: 75, height: 7 }, 1e-5);
  });
});

it('works out the size of a resize', () => {
  const image = fromPixels(new Uint8Array(50 * 30), { width: 50, height: 30 });
  const sizeOf = (options) => [resize(image, options).width, resize(image, options).height];
  assert.deepEqual(sizeOf({ scale: 1.25 }), [63, 38]);
  assert.deepEqual(sizeOf({ scale: [2, 0.001] }), [100, 1]);
  assert.deepEqual(sizeOf({ width: 20 }), [20, 12]);
  assert.deepEqual(sizeOf({ height: 60 }), [100, 60]);
  for (const options of [
    undefined,
    {},
    { scale: 2, width: 9 },
    { scale: 0 },
    { scale: [1] },
    { width: 2.5 },
    { scale: 2, interpolation: 'best' },
  ]) {
    assert.throws(() => resize(image, options), fovealError('INVALID_ARGUMENT', /^resize: /));
  }
  assert.throws(() => resize(image, { scale: 1e4 }), fovealError('LIMIT_EXCEEDED'));
});

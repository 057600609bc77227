import assert from 'node:assert/strict';
import { it } from 'node:test';
import fc from 'fast-check';
import { findBlobs, fromPixels, keep, label, read } from 'foveal';
import { cacheOf } from '../../../dist/modules/engine/run/cache.js';
import { countWork, onEachDevice } from '../../support/devices.js';
import { assertPixels, fovealError, imageOf, makePixels, randomSource } from '../../support/pixels.js';
import { floodRegions, spiral } from '../../support/regions.js';

const regionsOf = (mask, connectivity) => floodRegions(mask, { isMember: (value) => value !== 0, connectivity });

function labelsOf(mask, regions) {
  const labels = { ...mask, dtype: 'u32', data: new Uint32Array(mask.data.length) };
  const counts = Array(mask.batch).fill(0);
  for (const { image, pixels } of regions) {
    counts[image]++;
    for (const pixel of pixels) labels.data[pixel] = counts[image];
  }
  return labels;
}

function blobOf({ width }, { pixels }) {
  const [across, down] = [(pixel) => pixel % width, (pixel) => Math.floor(pixel / width)].map((coordinateOf) => {
    const values = pixels.map(coordinateOf);
    const first = values.reduce((a, b) => Math.min(a, b));
    const length = values.reduce((a, b) => Math.max(a, b)) - first + 1;
    return { first, length, mean: values.reduce((a, b) => a + b) / values.length };
  });
  const box = { x: across.first, y: down.first, width: across.length, height: down.length };
  return { ...box, area: pixels.length, centroid: { x: across.mean, y: down.mean } };
}

function noiseMask(size, density, seed) {
  const random = randomSource(seed);
  return makePixels(size, () => (random() < density ? 1 + Math.floor(255 * random()) : 0));
}

const HARD = { width: 333, height: 201 };
const HARD_MASKS = {
  'a spiral': spiral(HARD.width, HARD.height),
  'a checkerboard': makePixels(HARD, (x, y) => (x + y) % 2),
  'a comb joined at the bottom': makePixels(HARD, (x, y) => Number(x % 2 === 0 || y === HARD.height - 1)),
  'rising diagonals': makePixels(HARD, (x, y) => Number((x + y) % 3 === 0)),
  'falling diagonals': makePixels(HARD, (x, y) => Number((x + 2 * y) % 3 === 0)),
  'a full mask': makePixels(HARD, () => 255),
  'an empty mask': makePixels(HARD, () => 0),
  'one row': noiseMask({ width: 5000, height: 1 }, 0.9, 1),
  'one column': noiseMask({ width: 1, height: 5000 }, 0.9, 1),
  'noise that barely connects': noiseMask({ width: 1000, height: 700 }, 0.5, 1),
};

onEachDevice('blobs', (device) => {
  async function assertBlobs(mask, connectivity, minArea = 0) {
    const regions = regionsOf(mask, connectivity);
    assertPixels(await read(label(imageOf(mask), { connectivity }), { device }), labelsOf(mask, regions));
    if (mask.batch > 1) return;
    const expected = regions.filter(({ pixels }) => pixels.length >= minArea).map((region) => blobOf(mask, region));
    assert.deepEqual(await findBlobs(imageOf(mask), { connectivity, minArea, device }), expected);
  }

  it('gives worked values, for a mask of any dtype', async () => {
    const rows = [
      [0, 0, 0, 0.25],
      [-1, 0, 0, Number.NaN],
      [-0, 5, 0, 1e-9],
    ];
    const mask = fromPixels(new Float32Array(rows.flat()), { width: 4, height: 3 });
    assert.deepEqual([...(await read(label(mask), { device })).data], [0, 0, 0, 1, 2, 0, 0, 1, 0, 2, 0, 1]);
    assert.deepEqual(await findBlobs(mask, { device }), [
      { x: 3, y: 0, width: 1, height: 3, area: 3, centroid: { x: 3, y: 1 } },
      { x: 0, y: 1, width: 2, height: 2, area: 2, centroid: { x: 0.5, y: 1.5 } },
    ]);
  });

  for (const connectivity of [4, 8]) {
    it(`equals a flood fill on noise, ${connectivity}-connected`, async () => {
      const upTo = (max) => fc.integer({ min: 1, max });
      const sizes = fc.record({ width: upTo(200), height: upTo(120), batch: fc.constantFrom(1, 1, 3) });
      const property = fc.asyncProperty(sizes, upTo(9), upTo(6), fc.nat(), (size, tenths, minArea, seed) =>
        assertBlobs(noiseMask(size, tenths / 10, seed), connectivity, minArea),
      );
      await fc.assert(property, { seed: connectivity, numRuns: 30 });
    });

    for (const [name, mask] of Object.entries(HARD_MASKS)) {
      it(`labels ${name}, ${connectivity}-connected`, () => assertBlobs(mask, connectivity));
    }
  }

  it('lists every blob when they just fill a copy or the table, and when they do not', async () => {
    // The first copy holds 256 records, and this size's table 300.
    for (const count of [255, 256, 257, 300, 301]) {
      const isSet = (x, y) => x % 2 === 0 && y % 2 === 0 && (y / 2) * 80 + x / 2 < count;
      await assertBlobs(
        makePixels({ width: 160, height: 120 }, (x, y) => Number(isSet(x, y))),
        8,
      );
    }
  });

  it('numbers each of many small images from 1', () =>
    assertBlobs(noiseMask({ width: 9, height: 3, batch: 600 }, 0.4, 1), 8));

  it('neither compiles nor plans for a new minArea', async () => {
    const mask = noiseMask({ width: 200, height: 150 }, 0.55, 2);
    await assertBlobs(mask, 4, 20);
    const plans = cacheOf(device).plans.length;
    const { compiles } = await countWork(device, async () => {
      for (const minArea of [21, 70, 300]) await assertBlobs(mask, 4, minArea);
    });
    assert.deepEqual([compiles, cacheOf(device).plans.length], [0, plans]);
  });

  it('sums coordinates past 32 bits', async () => {
    const mask = fromPixels(new Uint8Array(200_000 * 3).fill(1), { width: 200_000, height: 3 });
    const whole = { x: 0, y: 0, width: 200_000, height: 3, area: 600_000, centroid: { x: 99_999.5, y: 1 } };
    assert.deepEqual(await findBlobs(mask, { device }), [whole]);
  });

  it('outlives the disposal of its mask, and frees what it used', async () => {
    const before = device.memory().used;
    const mask = await keep(imageOf(HARD_MASKS['a checkerboard']), { device });
    const found = findBlobs(mask, { connectivity: 4 });
    mask.dispose();
    assert.equal((await found).length, (HARD.width * HARD.height - 1) / 2);
    assert.equal(device.memory().used, before);
  });
});

it('refuses bad masks and options', async () => {
  const bytes = new Uint8Array(12);
  const mask = fromPixels(bytes, { width: 4, height: 3 });
  assert.throws(() => label(mask, { connectivity: 6 }), fovealError('INVALID_ARGUMENT', /connectivity must be 4 or 8/));
  assert.throws(() => label(fromPixels(bytes, { width: 2, height: 2, channels: 3 })), fovealError('SHAPE_MISMATCH'));
  await assert.rejects(findBlobs(fromPixels(bytes, { width: 2, height: 2, batch: 3 })), fovealError('SHAPE_MISMATCH'));
  await assert.rejects(findBlobs(mask, { minArea: -1 }), fovealError('INVALID_ARGUMENT', /minArea/));
  await assert.rejects(findBlobs(mask, { signal: AbortSignal.abort('stop') }), (reason) => reason === 'stop');
});

import assert from 'node:assert/strict';
import { it } from 'node:test';
import fc from 'fast-check';
import { read } from 'foveal';
import { cacheOf } from '../../../dist/modules/engine/run/cache.js';
import { removeSpeckles } from '../../../dist/modules/ops/stereo/refine/speckles.js';
import { countWork, onEachDevice } from '../../support/devices.js';
import { assertPixels, imageOf, makePixels, randomSource } from '../../support/pixels.js';
import { floodRegions, spiral } from '../../support/regions.js';

const UNKNOWN = 65535;

function withoutSpeckles(map, { maxSize, maxDifference }) {
  const data = map.data.slice();
  const joins = (a, b) => Math.abs(a - b) <= maxDifference;
  for (const { pixels } of floodRegions(map, { isMember: (value) => value !== UNKNOWN, joins, connectivity: 4 })) {
    if (pixels.length <= maxSize) for (const pixel of pixels) data[pixel] = UNKNOWN;
  }
  return { ...map, data };
}

onEachDevice('the speckle filter', (device) => {
  const filter = (map, limits) => read(removeSpeckles(imageOf(map), limits), { device });
  const assertFiltered = async (map, limits) => assertPixels(await filter(map, limits), withoutSpeckles(map, limits));

  it('joins neighbours along a slope, but not diagonally or through unknown pixels', async () => {
    const _ = UNKNOWN;
    const rows = [
      [10, 12, 14, 16, 19],
      [_, _, _, 65534, 19],
      [7, 7, 7, _, 65534],
    ];
    const map = makePixels({ dtype: 'u16', width: 5, height: 3 }, (x, y) => rows[y][x]);
    const { data } = await filter(map, { maxSize: 3, maxDifference: 2 });
    assert.deepEqual([...data], [10, 12, 14, 16, ...Array(11).fill(_)]);
  });

  it('equals a flood fill on noise of any size and batch', async () => {
    const upTo = (max) => fc.integer({ min: 1, max });
    const cases = fc.record({ width: upTo(200), height: upTo(90), batch: upTo(3), levels: upTo(6), maxSize: upTo(60) });
    const property = fc.asyncProperty(cases, fc.nat(), ({ levels, maxSize, ...size }, seed) => {
      const random = randomSource(seed);
      const noise = () => (random() < 0.15 ? UNKNOWN : UNKNOWN - 1 - Math.floor(random() * levels));
      return assertFiltered(makePixels({ dtype: 'u16', ...size }, noise), { maxSize, maxDifference: 1 });
    });
    await fc.assert(property, { seed: 1, numRuns: 40 });
  });

  it('neither compiles nor plans for new limits', async () => {
    const random = randomSource(3);
    const map = makePixels({ dtype: 'u16', width: 70, height: 40 }, () => Math.floor(random() * 9));
    await assertFiltered(map, { maxSize: 2, maxDifference: 1 });
    const plans = cacheOf(device).plans.length;
    const { compiles } = await countWork(device, async () => {
      await assertFiltered(map, { maxSize: 9, maxDifference: 2 });
      await assertFiltered(map, { maxSize: 1, maxDifference: 0 });
    });
    assert.deepEqual([compiles, cacheOf(device).plans.length], [0, plans]);
  });

  it('counts every pixel of a region that crosses many tiles', async () => {
    const line = spiral(621, 187);
    const map = makePixels({ ...line, dtype: 'u16' }, (x, y) => (line.data[y * 621 + x] ? x + y : UNKNOWN));
    const length = line.data.filter(Boolean).length;
    assertPixels(await filter(map, { maxSize: length - 1, maxDifference: 1 }), map);
    assert.ok((await filter(map, { maxSize: length, maxDifference: 1 })).data.every((value) => value === UNKNOWN));
  });
});

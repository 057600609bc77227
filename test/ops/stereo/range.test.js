import assert from 'node:assert/strict';
import { it } from 'node:test';
import { estimateDisparityRange } from 'foveal';
import { Checks } from '../../../dist/modules/image/checks.js';
import { diagnosePair } from '../../../dist/modules/ops/stereo/survey/diagnose.js';
import { onEachDevice } from '../../support/devices.js';
import { elementAt, fovealError, imageOf, makePixels, randomPixels } from '../../support/pixels.js';

const SIZE = { width: 256, height: 96 };
const NOISE = randomPixels({ width: 1024, height: 128 }, 3);

/** Noise that varies over `grain` pixels along x and two along y. It is defined a little outside the image too. */
function texture(x, y, grain) {
  const [u, v] = [x / grain + 300, y / 2 + 20];
  const blend = (at, valueAt) => (1 - (at % 1)) * valueAt(Math.floor(at)) + (at % 1) * valueAt(Math.floor(at) + 1);
  return blend(v, (row) => blend(u, (column) => elementAt(NOISE, column, row)));
}

/** A wall at one disparity, and a box in front of it at another. The right view may be `drop` rows lower. */
function scene({ wall, box = wall, drop = 0, size = SIZE }) {
  const grain = Math.max(2, size.width / 128);
  const isBox = (x, y) => Math.abs(x / size.width - 0.6) < 0.1 && Math.abs(y / size.height - 0.5) < 0.2;
  const view = (side) =>
    makePixels(size, (x, row) => {
      const y = row - side * drop;
      return isBox(x + side * box, y) ? texture(x + side * box, y + 100, grain) : texture(x + side * wall, y, grain);
    });
  return [view(0), view(1)].map(imageOf);
}

function assertCovers({ minDisparity, disparities }, low, high, most) {
  const found = `${disparities} disparities from ${minDisparity}`;
  assert.ok(minDisparity <= low && minDisparity + disparities > high, `${found} miss ${low}…${high}`);
  assert.ok(disparities <= most, `${found} are more than ${most}`);
}

onEachDevice('estimateDisparityRange', (device) => {
  const estimate = (options) => estimateDisparityRange(...scene(options), { device });

  it('covers the scene, from 0 where that is cheap', async () => {
    const range = await estimate({ wall: 6, box: 40 });
    assertCovers(range, 0, 40, 48);
    assert.equal(range.minDisparity, 0);
    assertCovers(await estimate({ wall: 80, box: 90 }), 80, 90, 32);
    assert.deepEqual(await estimate({ wall: 0 }), { minDisparity: 0, disparities: 16 });
  });

  it('finds negative disparities', async () => {
    assertCovers(await estimate({ wall: -20, box: 9 }), -20, 9, 48);
    assertCovers(await estimate({ wall: -1, box: 5 }), -1, 5, 16);
  });

  it('scales up for a wide pair, as far as the limit', async () => {
    const size = { width: 4096, height: 96 };
    assertCovers(await estimate({ wall: 50, box: 600, size }), 50, 600, 704);
    const cut = await estimate({ wall: -400, box: 900, size });
    assertCovers(cut, -400, -400, 1024);
    assert.equal(cut.disparities, 1024);
  });

  it('copes with tiny and flat images', async () => {
    assertCovers(await estimate({ wall: 3, size: { width: 24, height: 12 } }), 3, 3, 16);
    assert.deepEqual(await estimate({ wall: 0, size: { width: 1, height: 1 } }), { minDisparity: 0, disparities: 1 });
    const flat = imageOf(makePixels(SIZE, () => 90));
    assert.deepEqual(await estimateDisparityRange(flat, flat, { device }), { minDisparity: 0, disparities: 128 });
  });
});

onEachDevice('diagnosePair', (device) => {
  const faultOf = async ([left, right], range) =>
    (await diagnosePair(new Checks('stereo'), left, right, { device, range })).fault;
  const pair = scene({ wall: 6, box: 40 });

  it('finds no fault in a good pair, or a blank one', async () => {
    assert.equal(await faultOf(pair, { minDisparity: 0, disparities: 41 }), undefined);
    assert.equal(await faultOf(scene({ wall: -4, box: 20 })), undefined);
    assert.equal(await faultOf(Array(2).fill(imageOf(makePixels(SIZE, () => 0)))), undefined);
  });

  it('sees swapped views, unless the range expects negative disparities', async () => {
    assert.deepEqual(await faultOf(pair.toReversed()), { kind: 'swapped' });
    assert.equal(await faultOf(pair.toReversed(), { minDisparity: -48, disparities: 48 }), undefined);
  });

  it('measures how far apart the rows are', async () => {
    const { kind, rows } = await faultOf(scene({ wall: 6, box: 40, drop: -3 }));
    assert.deepEqual([kind, Math.round(rows)], ['unrectified', 3]);
  });

  it('sees a range that misses the box, which is 8% of the scene', async () => {
    const { kind, shareOutside } = await faultOf(pair, { minDisparity: 0, disparities: 32 });
    assert.equal(kind, 'range');
    assert.ok(Math.abs(shareOutside - 0.08) < 0.02, `${shareOutside}`);
  });

  it('sees views of different scenes', async () => {
    assert.deepEqual(await faultOf([pair[0], imageOf(randomPixels(SIZE))]), { kind: 'unrelated' });
  });
});

it('estimateDisparityRange refuses bad arguments', async () => {
  const [image, narrow, floats] = [SIZE, { width: 4 }, { ...SIZE, dtype: 'f32' }].map((shape) =>
    imageOf(randomPixels(shape)),
  );
  const refused = (code, message, ...args) =>
    assert.rejects(estimateDisparityRange(...args), fovealError(code, message));
  await refused('SHAPE_MISMATCH', /^estimateDisparityRange: right/, image, narrow);
  await refused('INVALID_ARGUMENT', /^estimateDisparityRange: left/, floats, image);
  await refused('INVALID_ARGUMENT', /unknown option/, image, image, { paths: 4 });
});

import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import { fromPixels, scoreDisparity } from 'foveal';
import { onEachDevice } from '../../support/devices.js';
import { fovealError, imageOf, makePixels, randomPixels, randomSource } from '../../support/pixels.js';

const row = (...values) => fromPixels(Float32Array.from(values), { width: values.length, height: 1 });

onEachDevice('scoreDisparity', (device) => {
  it('counts unknown estimates as bad, and leaves out unknown truth', async () => {
    const estimate = row(10, 11, 13, NaN, Infinity, 5, Infinity);
    const truth = row(10, 10, 10, 10, 10, NaN, Infinity);
    assert.deepEqual(await scoreDisparity(estimate, truth, { device }), {
      bad: 3 / 5,
      meanError: 4 / 3,
      density: 3 / 5,
    });
    assert.equal((await scoreDisparity(estimate, truth, { device, tolerance: 0 })).bad, 4 / 5);
    assert.equal((await scoreDisparity(estimate, truth, { device, tolerance: 1e300 })).bad, 2 / 5);
  });

  it("needs both 3 px and 5% for an error by KITTI's rule", async () => {
    const estimate = row(13, 13.5, 104.5, 105.5, -104, 7);
    const truth = row(10, 10, 100, 100, -100, Infinity);
    assert.equal((await scoreDisparity(estimate, truth, { device, tolerance: 'kitti' })).bad, 2 / 5);
  });

  it('gives NaN where there is nothing to measure', async () => {
    assert.deepEqual(await scoreDisparity(row(1, 2), row(NaN, NaN), { device }), {
      bad: NaN,
      meanError: NaN,
      density: NaN,
    });
    assert.deepEqual(await scoreDisparity(row(NaN, NaN), row(1, 2), { device }), {
      bad: 1,
      meanError: NaN,
      density: 0,
    });
  });

  it('equals a plain loop on a batch under one mask', async () => {
    const random = randomSource(3);
    const shape = { dtype: 'f32', width: 131, height: 37, batch: 2 };
    const [estimate, truth] = [0.2, 0.3].map((holes) =>
      makePixels(shape, () => (random() < holes ? NaN : Math.floor(64 * random()) / 16)),
    );
    const mask = randomPixels({ width: 131, height: 37 }, 4, [0, 2]);
    const errors = [...truth.data].flatMap((value, at) =>
      Number.isNaN(value) || !mask.data[at % mask.data.length] ? [] : [Math.abs(estimate.data[at] - value)],
    );
    const known = errors.filter((error) => error >= 0);
    assert.deepEqual(await scoreDisparity(imageOf(estimate), imageOf(truth), { device, mask: imageOf(mask) }), {
      bad: errors.filter((error) => !(error <= 1)).length / errors.length,
      meanError: known.reduce((sum, error) => sum + error) / known.length,
      density: known.length / errors.length,
    });
  });
});

describe('scoreDisparity', () => {
  it('refuses bad arguments', async () => {
    await assert.rejects(scoreDisparity(row(1, 2), row(1)), fovealError('SHAPE_MISMATCH', /truth must be the size/));
    await assert.rejects(scoreDisparity(row(1, 2), row(1, 2), { mask: row(1) }), fovealError('SHAPE_MISMATCH', /mask/));
    await assert.rejects(
      scoreDisparity(row(1), row(1), { tolerance: -1 }),
      fovealError('INVALID_ARGUMENT', /tolerance/),
    );
  });
});

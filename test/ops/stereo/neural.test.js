// neuralStereoMatch as a whole. Its accuracy is judged on the CPU, which every other device must then equal.

import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import { fileURLToPath } from 'node:url';
import { convert, fromPixels, read, scoreDisparity, stereoMatch } from 'foveal';
import { neuralStereoMatch } from 'foveal/neural';
import { load, loadDisparity } from 'foveal/node';
import { devices, openTestDevice } from '../../support/devices.js';
import { assertPixels, elementAt, fovealError, imageOf, makePixels, randomPixels } from '../../support/pixels.js';
import { launchesOnModestGpu } from '../../support/plans.js';
import { scenePair } from '../../support/stereo-reference.js';

const sample = (name) => fileURLToPath(new URL(`../../../samples/${name}.png`, import.meta.url));

function match(pair, options, device = 'wasm') {
  const { disparity, confidence } = neuralStereoMatch(...pair.map(imageOf), options);
  return read([disparity, confidence], { device });
}

const shareOf = (values, test) => values.filter(test).length / values.length;

describe('neuralStereoMatch', () => {
  const shape = { width: 93, height: 41, channels: 3 };
  const pair = scenePair(shape, { far: 4, near: 11 });

  it('makes a tenth fewer errors than the standard matcher on a noisy pair, and knows which they are', async () => {
    const views = await read(await Promise.all([load(sample('left')), load(sample('right'))]), { device: 'wasm' });
    const noisy = views.map((view, seed) => {
      const noise = randomPixels({ ...view, dtype: 'i8' }, seed + 1, [-7, 7]).data;
      return { ...view, data: view.data.map((level, at) => Math.min(Math.max(level + noise[at], 0), 255)) };
    });
    const truth = await loadDisparity(sample('truth'));
    const badIn = async (map) => (await scoreDisparity(map, truth, { device: 'wasm' })).bad;
    const [disparity, confidence] = await match(noisy, { disparities: 64 });
    const standard = await badIn(stereoMatch(...noisy.map(imageOf), { disparities: 64, fill: true }));
    const neural = await badIn(imageOf(disparity));
    assert.ok(neural < 0.9 * standard, `${neural} against ${standard}`);

    const { data: known } = await read(truth, { device: 'wasm' });
    const judged = [...known.keys()].filter((at) => Number.isFinite(known[at]));
    const rightAmong = (test) =>
      shareOf(
        judged.filter((at) => test(confidence.data[at])),
        (at) => Math.abs(disparity.data[at] - known[at]) <= 1,
      );
    assert.ok(rightAmong((chance) => chance > 0.95) > 0.95);
    assert.ok(rightAmong((chance) => chance < 0.5) < 0.65);
  });

  it('is dense and within any range, at any size', async () => {
    for (const [width, height, disparities, minDisparity] of [
      [93, 41, 1, 0],
      [93, 41, 13, -3],
      [1, 1, 16, 0],
      [17, 2, 16, 500],
      [3, 70, 16, -40],
    ]) {
      const [disparity, confidence] = await match(scenePair({ ...shape, width, height }, { far: 4, near: 11 }), {
        disparities,
        minDisparity,
      });
      assert.ok(disparity.data.every((value) => value >= minDisparity && value < minDisparity + disparities));
      assert.ok(confidence.data.every((chance) => chance > 0 && chance < 1));
    }
  });

  it('finds the same scene from an odd or negative start, and in u16', async () => {
    const [plain] = await match(pair, { disparities: 16 });
    const wide = await read(
      pair.map((view) => convert(imageOf(view), 'u16', { scale: 16 })),
      { device: 'wasm' },
    );
    for (const [views, minDisparity] of [
      [pair, 1],
      [pair, -3],
      [wide, 0],
    ]) {
      const [{ data }] = await match(views, { disparities: 16, minDisparity });
      assert.ok(shareOf(data, (value, at) => Math.abs(value - plain.data[at]) <= 0.5) > 0.9);
    }
  });

  it('matches each pair of a batch as if alone, also in bands', async () => {
    const batch = scenePair({ ...shape, height: 301, batch: 2 }, { far: 4, near: 11 });
    const second = (pixels) =>
      makePixels({ ...pixels, batch: 1 }, (x, y, channel) => elementAt(pixels, x, y, channel, 1));
    const alone = await match(batch.map(second), { disparities: 16 });
    // The matcher has one buffer of scratch memory for all workers, so this limit suits only a few.
    const device = await openTestDevice('wasm', { threads: 2 });
    Object.assign(device.backend.traits, { scratchBytes: 2 ** 20, maxBufferBytes: 2 ** 20 });
    const together = await match(batch, { disparities: 16 }, device).finally(() => device.close());
    for (const [at, map] of together.entries()) assertPixels(second(map), alone[at]);
  });

  it('leaves out what is masked or doubtful', async () => {
    const mask = makePixels({ ...shape, channels: 1 }, (x, y) => (x > 30 && x < 45 && y > 9 ? 0 : 255));
    const options = { disparities: 16, mask: imageOf(mask) };
    const [disparity, confidence] = await match(pair, options);
    assert.ok(
      mask.data.every((kept, at) => !kept === Number.isNaN(disparity.data[at]) && !kept === !confidence.data[at]),
    );

    const minConfidence = confidence.data.toSorted()[confidence.data.length >> 1];
    const [kept] = await match(pair, { ...options, minConfidence });
    const data = disparity.data.map((value, at) => (confidence.data[at] < minConfidence ? NaN : value));
    assertPixels(kept, { ...disparity, data });
  });

  it("fits 12 megapixels into WebGPU's default limits", () => {
    const view = fromPixels(new Uint8Array(4000 * 3000), { width: 4000, height: 3000 });
    assert.ok(launchesOnModestGpu(neuralStereoMatch(view, view, { disparities: 256 }).disparity).length < 2000);
  });

  it('refuses what it cannot match, under its own name', () => {
    const [left, right] = pair.map(imageOf);
    const refused = (message) => fovealError('INVALID_ARGUMENT', new RegExp(`^neuralStereoMatch: .*${message}`));
    assert.throws(() => neuralStereoMatch(left, right, { paths: 4 }), refused('paths'));
    assert.throws(() => neuralStereoMatch(left, right, { minConfidence: 2 }), refused('minConfidence'));
    assert.throws(() => neuralStereoMatch(convert(left, 'f32'), right), /neuralStereoMatch: .*left/);
    assert.throws(() => neuralStereoMatch(left, imageOf(randomPixels({ width: 9 }))), /neuralStereoMatch: .*right/);
  });

  for (const device of devices.filter(({ kind }) => kind !== 'wasm')) {
    const cases = [
      [
        { ...shape, batch: 2 },
        { disparities: 15, minDisparity: -1 },
      ],
      [{ dtype: 'u16', width: 701, height: 403 }, { disparities: 100 }],
    ];
    const skip =
      device.backend.isSoftware &&
      !process.env.FOVEAL_TEST_SLOW &&
      'a software adapter takes half a minute to compile it';
    it(`gives the CPU's maps on ${device.kind}`, { skip }, async () => {
      for (const [size, options] of cases) {
        const views = scenePair(size, { far: 4, near: 11 });
        const [got, expected] = [await match(views, options, device), await match(views, options)];
        for (const [at, map] of got.entries()) assertPixels(map, expected[at]);
      }
    });
  }
});

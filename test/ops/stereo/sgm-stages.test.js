// The matcher's stages, each alone and on noise, against their plain twins.

import assert from 'node:assert/strict';
import { it } from 'node:test';
import { read } from 'foveal';
import { descriptorsOf } from '../../../dist/modules/ops/stereo/sgm/descriptors.js';
import { penaltyImage } from '../../../dist/modules/ops/stereo/sgm/penalties.js';
import { onEachDevice } from '../../support/devices.js';
import { assertPixels, imageOf, randomPixels } from '../../support/pixels.js';
import { beyondSample } from '../../support/sample.js';
import { packPenalties, runCosts, runPaths, runWinners, storedOnGpu } from '../../support/sgm-stages.js';
import {
  costsTwin,
  descriptorsTwin,
  directionsOf,
  evidenceTwin,
  pathCostsTwin,
  penaltiesTwin,
  sumOf,
  UNKNOWN,
  winnersTwin,
} from '../../support/sgm-twins.js';

onEachDevice("the matcher's inputs", (device) => {
  const batch = { width: 75, height: 19, batch: 2 };

  it('say which neighbours are darker than a pixel', async () => {
    for (const [shape, range] of [
      [batch, [0, 255]],
      [batch, [126, 129]],
      [{ dtype: 'i32', width: 23, height: 2 }, [-3000, 3000]],
    ]) {
      const gray = randomPixels(shape, 1, range);
      assertPixels(
        await read(descriptorsOf(imageOf(gray)), { device }),
        descriptorsTwin(gray, gray.dtype === 'u8' ? 1 : 1024),
      );
    }
  });

  it('lower the large penalty at edges, and to 0 where a path starts', async () => {
    for (const [shape, range, small, large] of [
      [batch, [118, 138], 12, 60],
      [batch, [0, 255], 0, 97],
      [batch, [0, 20], 90, 97],
      [{ width: 1, height: 3 }, [0, 20], 5, 40],
    ]) {
      const guide = randomPixels(shape, 2, range);
      const penalties = await read(penaltyImage(imageOf(guide), small, large), { device });
      assertPixels(penalties, packPenalties(penaltiesTwin(guide, small, large)), { label: `${small} to ${large}` });
    }
  });
});

const DEFAULTS = { minDisparity: 0, smallPenalty: 12, uniqueness: 1, subpixel: false, stride: 1 };

/** Bands of four rows, which straddle the batch's images, and on the CPU several strips. */
function smallBands({ schedule, threads }) {
  return schedule === 'gpu'
    ? { scratchBytes: 4 * 5 * 48 * 32 }
    : { scratchBytes: 4 * 2 * 45 * 32, threads: threads + 2 };
}

const onGpu = (traits) => (own) => own.schedule === 'gpu' && traits;

const EVERY_KIND = ['rows', 'columns', 'diagonals'];

/** `paired` is what the traits make a GPU choose. */
const LAYOUTS = {
  'a batch in bands': {
    size: { width: 45, height: 9, batch: 2 },
    disparities: 21,
    paths: 8,
    traits: smallBands,
    inBands: true,
    paired: EVERY_KIND,
  },
  'samples 4 pixels apart': {
    size: { width: 67, height: 5, batch: 1 },
    disparities: 70,
    paths: 4,
    stride: 4,
    traits: onGpu({ threads: 2 ** 20 }),
    paired: [],
  },
  'a direction to each team': {
    size: { width: 43, height: 11, batch: 1 },
    disparities: 46,
    paths: 8,
    traits: onGpu({ threads: 2 ** 20 }),
    paired: [],
    isBeyondSample: true,
  },
  'both directions to each team, on a crowded GPU': {
    size: { width: 131, height: 13, batch: 1 },
    disparities: 125,
    paths: 8,
    traits: onGpu({ threads: 64, teamSize: 8 }),
    paired: EVERY_KIND,
    isBeyondSample: true,
  },
};

/** What the CPU keeps of the directions' path costs. */
function addedOnCpu(paths, costs) {
  const added = paths.map((path) => ({ ...path, data: path.data.map((cost, at) => cost - costs.data[at]) }));
  const axes = paths.length / 2;
  return [[added[0], added[axes]], added.slice(1, axes), added.slice(axes + 1)].map(sumOf);
}

for (const [name, layout] of Object.entries(LAYOUTS)) {
  const { size, disparities, paths, stride = 1 } = layout;
  const testWith = (options) => ({ ...DEFAULTS, ...layout, ...options });
  const volumeOf = (seed, range) => randomPixels({ ...size, dtype: 'i32', channels: disparities }, seed, range);

  onEachDevice(`the matcher's stages, with ${name},`, (device) => {
    const sampled = layout.isBeyondSample && beyondSample(device);

    it('count differing bits, and give a match outside the image a neutral cost', sampled, async () => {
      const [left, right] = [size.width, size.width * stride - (stride >> 1)].map((width, seed) =>
        randomPixels({ ...size, width, dtype: 'u32' }, seed + 1, [0, 2 ** 30 - 1]),
      );
      [left.data[20], right.data[20]] = [0, 2 ** 30 - 1];
      for (const minDisparity of [0, 7, -30, 500]) {
        const test = testWith({ minDisparity });
        const label = `from ${minDisparity}`;
        assertPixels(await runCosts(device, test, left, right), costsTwin(left, right, test), { label });
      }
    });

    it('aggregate costs along each path', sampled, async () => {
      const guide = randomPixels(size, 3, [0, 20]);
      // Noise never lets a path's costs climb to their limit. One disparity that is always free does.
      const noise = volumeOf(4, [0, 30]);
      const valley = { ...noise, data: noise.data.map((_, at) => (at % disparities === 2 ? 0 : 30)) };
      for (const [costs, smallPenalty, large] of [
        [noise, 12, 60],
        [noise, 1, 9],
        [noise, 0, 0],
        [valley, 97, 97],
        [valley, 3, 97],
      ]) {
        const penalties = penaltiesTwin(guide, smallPenalty, large);
        const twins = directionsOf(paths).map((direction) => pathCostsTwin(costs, penalties, smallPenalty, direction));
        const volumes = await runPaths(device, testWith({ smallPenalty }), costs, penalties);
        const stored = device.kind === 'wasm' ? addedOnCpu(twins, costs) : storedOnGpu(twins, layout);
        for (const [at, expected] of stored.entries()) {
          assertPixels(volumes[at], expected, { label: `volume ${at} with penalties ${smallPenalty} and ${large}` });
        }
      }
    });

    /** Gives the values of the left view and the right. */
    const assertWinners = async (sums, options) => {
      const test = testWith({ givesEvidence: true, ...options });
      const [winners, evidence] = await runWinners(device, test, sums);
      assertPixels(evidence, evidenceTwin(sums, test), { label: JSON.stringify(options) });
      assertPixels(winners, winnersTwin(sums, test), { label: JSON.stringify(options) });
      return [0, 1].map((view) => winners.data.filter((_, at) => at % 2 === view));
    };
    const share = (values, isCounted) => values.filter(isCounted).length / values.length;
    const isUnknown = (value) => value === UNKNOWN;

    it('pick the cheapest disparity, and the lowest on a tie', sampled, async () => {
      for (const range of [
        [0, 3],
        [0, 500],
        [80 * paths, 90 * paths],
      ]) {
        await assertWinners(volumeOf(5, range), {});
      }
    });

    it('drop a winner that has a close rival', sampled, async () => {
      for (const [uniqueness, range] of [
        [0.5, [0, 500]],
        [0.95, [200, 500]],
        [0.5, [1, disparities]],
      ]) {
        const [left] = await assertWinners(volumeOf(6, range), { uniqueness });
        const dropped = share(left, isUnknown);
        assert.ok(dropped > 0.05 && dropped < 0.99, `${dropped} dropped at ${uniqueness}`);
      }
    });

    it('refine a winner between its neighbours', sampled, async () => {
      for (const most of [20, 500]) {
        const [left] = await assertWinners(volumeOf(7, [0, most]), { subpixel: true });
        assert.ok(share(left, (value) => value % 16 !== 0) > 0.5);
      }
    });

    it('leave a right pixel unknown only if no left pixel meets it', sampled, async () => {
      for (const [minDisparity, unmet] of [
        [9 * stride, 9],
        [-4, 0],
        [1 - disparities - 6 * stride, 6],
        [500, size.width],
      ]) {
        const [, right] = await assertWinners(volumeOf(8, [0, 500]), { minDisparity });
        assert.equal(right.filter(isUnknown).length, unmet * size.height * size.batch);
      }
    });
  });
}

// Work that would keep a GPU, or its compiler, busy for too long.

import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import * as f from 'foveal';
import { compileWgsl } from '../../dist/modules/targets/wgsl/index.js';
import { countWork, devices, withTraits } from '../support/devices.js';
import { assertPixels, imageOf, randomPixels } from '../support/pixels.js';
import { launchesOnModestGpu } from '../support/plans.js';

const stored = (shape) => imageOf(randomPixels(shape));
const ones = (side) => Array.from({ length: side }, () => Array(side).fill(1 / side ** 2));
const iterated = f.defineOperation((x, turns) => f.loop(turns, x.to('f32'), (value) => value.mul(0.5).add(1)));

const LONG_JOBS = {
  meanShift: (image, size) => f.meanShift(image, { spatialSigma: size / 6, colorSigma: 40 }),
  convolve: (image, size) => f.convolve(image, ones(size)),
  'an own loop': (image, size) => iterated(image, size ** 2),
  matchTemplate: (image, size) =>
    f.matchTemplate(image, f.crop(image, { width: size, height: size }), { method: 'zsad' }),
};

describe('a long launch', () => {
  const photo = f.fromPixels(new Uint8Array(4000 * 3000), { width: 4000, height: 3000 });

  it('is split in proportion to its work, into pieces of one kernel', () => {
    for (const [name, job] of Object.entries(LONG_JOBS)) {
      const [short, long, longer] = [3, 63, 127].map((size) =>
        launchesOnModestGpu(job(photo, size)).filter(({ key }) => key.endsWith('in pieces')),
      );
      assert.equal(short.length, 0, name);
      assert.ok(long.length > 3 && longer.length > 2 * long.length, `${name}: ${long.length}, ${longer.length}`);
      assert.equal(new Set(longer.map(({ key }) => key)).size, 1, name);
    }
  });

  for (const device of devices.filter(({ backend }) => backend.traits.schedule === 'gpu')) {
    it(`gives the same pixels in pieces, which go to the driver one by one, on ${device.kind}`, (context) =>
      withTraits(device, { launchLimit: { cost: 2 ** 17, leastThreads: 1 } }, async (slow) => {
        const image = stored({ width: 150, height: 70 });
        const fences = context.mock.method(slow.backend, 'fence').mock;
        for (const [label, job] of Object.entries(LONG_JOBS)) {
          const whole = await f.read(job(image, 5), { device });
          const { launches: few } = await countWork(device, () => f.read(job(image, 5), { device }));
          fences.resetCalls();
          const inPieces = async () => assertPixels(await f.read(job(image, 5), { device: slow }), whole, { label });
          const { launches } = await countWork(slow, inPieces);
          assert.ok(launches > few && fences.callCount() >= launches - few, `${label}: ${launches} launches`);
        }
      }));
  }
});

it('fuses no long or emulated code into a kernel that would repeat it', () => {
  const features = { packedDot: true, subgroupSizes: { min: 0, max: 0 } };
  const linesOf = (image) =>
    launchesOnModestGpu(image).reduce(
      (lines, { source }) => lines + compileWgsl(source, features).code.split('\n').length,
      0,
    );
  const warp = (dtype, width) =>
    f.warpPerspective(stored({ dtype, width, height: 4 }), [1, 0.1, 5, 0, 1, -2, 0, 0.002, 1], {
      interpolation: 'cubic',
    });
  const any = (image) => f.any(image, { axis: 'channel' });
  const cases = [
    [warp('i32', 15), any],
    [warp('i32', 40), (image) => f.convert(image, 'u8')],
    [warp('f32', 15), f.countNonZero],
    [f.exp(stored({ dtype: 'f64', width: 40, height: 4, channels: 3 })), f.countNonZero],
  ];
  for (const [image, reader] of cases) {
    const [together, apart] = [linesOf(reader(image)), linesOf(image) + linesOf(reader(stored(image)))];
    assert.ok(together < 1.2 * apart, `${together} lines against ${apart}`);
  }
});

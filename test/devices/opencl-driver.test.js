// A few kernels on whichever OpenCL driver is installed, for what the suites of operations do not reach.

import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { describe, it } from 'node:test';
import { promisify } from 'node:util';
import { listDevices } from 'foveal';
import * as ir from '../../dist/modules/kernel/index.js';
import { foveal } from '../support/command.js';
import { BARE_OPENCL, openTestDevice } from '../support/devices.js';
import { computeAll } from '../support/kernels.js';
import { randomSource } from '../support/pixels.js';

const { available, reason } = (await listDevices({ all: true })).find(({ kind }) => kind === 'opencl');
const listed = process.env.FOVEAL_TEST_DEVICES?.split(',');
const skip = listed ? !listed.includes('opencl') && 'FOVEAL_TEST_DEVICES leaves it out' : !available && reason;

async function lacking(features, task) {
  const device = await openTestDevice('opencl');
  device.backend.forgo(features);
  await task(device).finally(() => device.close());
}

describe('an OpenCL driver', { skip }, () => {
  for (const [what, features] of [
    ['as it is', {}],
    ['without exact quotients', { roundsCorrectly: false, capability: 0 }],
    ['with the least that a device may have', BARE_OPENCL],
  ]) {
    it(`rounds each f32 operation correctly, ${what}`, () =>
      lacking(features, async (device) => {
        const random = randomSource(3);
        const [a, b] = [0, 1].map(() => Float32Array.from({ length: 4096 }, () => 2 ** (40 * random() - 20)));
        const cases = [
          [(x, y) => x.div(y), (x, y) => x / y],
          [(x) => x.sqrt(), Math.sqrt],
          [(x, y) => x.mul(y).sub(x), (x, y) => Math.fround(x * y) - x],
        ];
        const kernels = cases.map(([compute]) => ({ element: 'f32', compute }));
        const expected = cases.map(([, plain]) => a.map((x, at) => plain(x, b[at])));
        assert.deepEqual(await computeAll(device, 'f32', [a, b], kernels, 1), expected);
      }));
  }

  it('wraps and divides by 0 harmlessly, with numbers that fit no argument', () =>
    lacking({ parameterBytes: 8 }, async (device) => {
      const edges = [-(2 ** 31), -1, 0, 2 ** 31 - 1];
      const [a, b] = [0, 2].map((shift) => Int32Array.from({ length: 16 }, (_, at) => edges[(at >> shift) & 3]));
      const cases = [
        [(x, y) => ir.select(y.eq(0), 7, x.div(y)), (x, y) => (y === 0 ? 7 : x / y)],
        [(x, y) => ir.select(y.eq(0), 7, x.rem(y)), (x, y) => (y === 0 ? 7 : x % y)],
        [(x, y) => x.add(y).lt(x).to('i32'), (x, y) => ((x + y) | 0) < x],
        [(x) => x.abs().lt(0).to('i32'), (x) => x === edges[0]],
      ];
      const kernels = cases.map(([compute]) => ({ element: 'i32', compute }));
      const expected = cases.map(([, plain]) => a.map((x, at) => plain(x, b[at])));
      assert.deepEqual(await computeAll(device, 'i32', [a, b], kernels, 1), expected);
    }));

  it('lets Node exit cleanly with work still queued', async () => {
    const source = `import { full, keep } from 'foveal';
      console.log((await keep(full(7, { width: 4096, height: 4096 }))).device.kind);`;
    const options = { env: { ...process.env, FOVEAL_DEVICE: 'opencl' }, timeout: 120_000 };
    const result = await promisify(execFile)(process.execPath, ['--input-type=module', '-e', source], options);
    assert.deepEqual(result, { stdout: 'opencl\n', stderr: '' });
  });

  it('is selected by --device', async () => {
    assert.match((await foveal(['devices', '--device', 'opencl'])).stdout, /^opencl +.+\(selected\)$/m);
  });
});

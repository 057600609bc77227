// What every command shares: help, errors, exit codes and the choice of device.

import assert from 'node:assert/strict';
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync, readFileSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { describe, it } from 'node:test';
import { assertRefused, BIN, foveal } from '../support/command.js';

const withoutCuda = { env: { CUDA_VISIBLE_DEVICES: '' } };

describe('foveal', () => {
  it('runs as a program of its own', { skip: process.platform === 'win32' }, () => {
    const { version } = JSON.parse(readFileSync(new URL('../../package.json', import.meta.url)));
    assert.equal(execFileSync(BIN, ['--version'], { encoding: 'utf8' }), `${version}\n`);
  });

  it('prints help on request, and fails with it when there is no command', async () => {
    const asked = await foveal(['devices', '--help']);
    assert.deepEqual([asked.status, asked.stderr], [0, '']);
    assert.match(asked.stdout, /--device <kind>.*--json/s);
    const bare = await foveal([]);
    assert.deepEqual([bare.status, bare.stdout], [2, '']);
    assert.match(bare.stderr, /Commands:.*devices/s);
  });

  it('refuses bad usage in one line', async () => {
    assertRefused(await foveal(['devise']), /unknown command 'devise'.*devices/);
    assertRefused(await foveal(['devices', '--device', 'tpu']), /'tpu' is invalid.*cuda, webgpu, opencl, wasm/);
    assertRefused(await foveal(['devices'], { env: { FOVEAL_DEVICE: 'tpu' } }), /FOVEAL_DEVICE must be/);
  });

  it('ends quietly when nobody reads its results', async () => {
    const child = spawn(process.execPath, [BIN, '--help']);
    child.stdout.destroy();
    const [stderr, [status]] = await Promise.all([text(child.stderr), once(child, 'close')]);
    assert.deepEqual([status, stderr], [0, '']);
  });

  it('fails when its results cannot be written', (t) => {
    const stdout = openSync(BIN, 'r');
    t.after(() => closeSync(stdout));
    const run = spawnSync(process.execPath, [BIN, '--help'], { stdio: ['ignore', stdout, 'pipe'], encoding: 'utf8' });
    assertRefused(run, /cannot write the results/);
  });

  it('prints an error as JSON, also when parsing fails', async () => {
    const run = await foveal(['devices', '--fast', '--json']);
    assertRefused(run, /unknown option/);
    assert.deepEqual(run.records(), [{ error: { code: 'INVALID_ARGUMENT', message: "unknown option '--fast'" } }]);
  });
});

describe('foveal devices', () => {
  it('lists each kind, with the reason for a missing one', async () => {
    const { status, stdout } = await foveal(['devices'], withoutCuda);
    assert.match(stdout, /^cuda +not available: .+\nwebgpu +.+\nopencl +.+\nwasm +WebAssembly.*\(selected\)\n$/);
    assert.equal(status, 0);
    const [{ devices }] = (await foveal(['devices', '--json'], withoutCuda)).records();
    assert.deepEqual(
      devices.map(({ kind }) => kind),
      ['cuda', 'webgpu', 'wasm', 'opencl'],
    );
    for (const { available, name, reason } of devices) assert.ok(available ? name : reason);
  });

  it('fails when the device asked for is missing', async () => {
    const run = await foveal(['devices', '--device', 'cuda', '--json'], withoutCuda);
    assert.deepEqual([run.status, run.records()[0].error.code], [2, 'DEVICE_UNAVAILABLE']);
  });
});

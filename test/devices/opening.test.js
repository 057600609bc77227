// Drivers and systems that are not whole, played by stand-ins.

import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { describe, it } from 'node:test';
import { fromPixels, keep, listDevices, openDevice, read, sum } from 'foveal';
import { openWithDriver } from '../../dist/modules/devices/cuda/backend.js';
import { gpuKindsToTry, KINDS } from '../../dist/modules/devices/kinds.js';
import { loadFailure } from '../../dist/modules/devices/native-package.js';
import { standInDriver } from '../support/cuda-driver.js';
import { devices, openTestDevice } from '../support/devices.js';
import { assertPixels, fovealError, imageOf, randomPixels } from '../support/pixels.js';

const PIXELS = randomPixels({ width: 1024, height: 600 });

describe('a CUDA driver', () => {
  /** The only GPU is the stand-in. */
  function install({ mock }, quirks) {
    const driver = standInDriver(quirks);
    for (const [kind, entry] of Object.entries(KINDS)) {
      if (kind === 'cuda') mock.method(entry, 'open', (options) => openWithDriver(driver, options));
      else if (kind !== 'wasm') mock.method(entry, 'open', () => Promise.reject(new Error('absent')));
    }
    return driver;
  }

  it('that cannot compile is passed over, and says why', async (context) => {
    const driver = install(context, { failures: { cuModuleLoadDataEx: 221 } });
    const device = await openDevice();
    assert.equal(device.kind, 'wasm');
    await device.close();
    await assert.rejects(openDevice('cuda'), fovealError('DEVICE_UNAVAILABLE', /JIT_COMPILER_NOT_FOUND.*PTX compiler/));
    assert.equal((await listDevices())[0].available, false);
    assert.deepEqual([...driver.held], []);
  });

  for (const canView of [true, false]) {
    it(`moves pixels ${canView ? 'in Node' : 'in Electron, which cannot view its memory'}`, async (context) => {
      const driver = install(context, { canView });
      const device = await openDevice();
      assert.equal(device.kind, 'cuda');
      assertPixels(await read(imageOf(PIXELS), { device }), PIXELS);
      await device.close();
      assert.deepEqual([...driver.held], []);
    });
  }

  for (const canReplay of [true, false]) {
    it(`that ${canReplay ? 'can' : 'cannot'} make graphs gets every launch of a series that recurs`, async (context) => {
      const driver = install(context, { failures: canReplay ? {} : { cuGraphInstantiateWithFlags: 2 } });
      const device = await openDevice();
      const { backend } = device;
      const program = await backend.compile({ name: 'nothing', groupSize: 32, body() {} });
      const seriesWith = (number) => {
        for (const groups of [1, 2, 3]) backend.launch(program, groups, [2 ** 40, 512], Uint32Array.of(number, 7));
        backend.flush();
        return driver.launched.splice(0);
      };
      const [first, other] = [seriesWith(5), seriesWith(6)];
      assert.equal(first[2], '3,0,0,0,0,0,1,0,0,0,2,0,0,0,0,0,0,5,0,0,0,7,0,0,0');
      const again = [5, 5, 5, 6].map(seriesWith);
      const replayed = canReplay ? first.map((launch) => `${launch} replayed`) : first;
      assert.deepEqual(again, [first, replayed, replayed, other]);
      await device.close();
      assert.deepEqual([...driver.held], []);
    });
  }

  it('reads an array that is sent again and again where it lies, and sees its changes', async (context) => {
    const driver = install(context);
    const device = await openDevice();
    const data = new Uint8Array(1024 * 600);
    for (let frame = 0; frame < 5; frame++) {
      const image = fromPixels(data.fill(frame), { width: 1024, height: 600, borrow: true });
      assert.deepEqual((await read(image, { device })).data, data);
    }
    assert.ok(driver.held.has(Number(driver.addressOf(data))));
    await device.close();
    assert.deepEqual([...driver.held], []);
  });

  it('that has timed out asks for a new process, and gives way to the next device', async (context) => {
    const failures = {};
    install(context, { failures });
    const kept = await keep(imageOf(PIXELS), { device: 'auto' });
    Object.assign(failures, { cuEventQuery: 702, cuStreamCreate: 702 });
    await assert.rejects(read(kept), fovealError('DEVICE_LOST', /LAUNCH_TIMEOUT; only a new process/));
    await assert.rejects(openDevice('cuda'), fovealError('DEVICE_UNAVAILABLE', /new process can use CUDA again$/));
    assert.equal((await keep(imageOf(PIXELS), { device: 'auto' })).device.kind, 'wasm');
  });
});

describe('a WebGPU driver', { skip: !devices.some(({ kind }) => kind === 'webgpu') }, () => {
  async function withShaders(rewrite, task) {
    const owner = await openTestDevice('webgpu');
    const gpuDevice = owner.backend.device;
    const create = gpuDevice.createShaderModule.bind(gpuDevice);
    gpuDevice.createShaderModule = (shader) => create({ ...shader, code: rewrite(shader.code) });
    await task(gpuDevice, owner).finally(() => owner.close());
  }

  it('keeps its subgroups if they are in order', () =>
    withShaders(String, async ({ features }, { backend }) => {
      assert.equal(backend.traits.teamSize > 1, features.has('subgroups'));
    }));

  it('whose subgroups take every other thread does without them', () => {
    const interleaved = (code) => {
      const size = Number(/@workgroup_size\((\d+)\)/.exec(code)[1]);
      return code.replaceAll('i32(local)', `i32(2 * local % ${size} + 2 * local / ${size})`);
    };
    return withShaders(interleaved, async (gpuDevice) => {
      const device = await openDevice('webgpu', { gpuDevice });
      const pixels = randomPixels({ width: 300, height: 20 });
      const rows = Array.from({ length: 20 }, (_, y) => pixels.data.subarray(300 * y, 300 * (y + 1)));
      const { data } = await read(sum(imageOf(pixels), { axis: 'x' }), { device });
      assert.deepEqual(
        [...data],
        rows.map((row) => row.reduce((total, value) => total + value, 0)),
      );
      assert.equal(device.backend.traits.teamSize, 1);
      await device.close();
    });
  });

  it('that cannot compile is refused on opening', () =>
    withShaders(
      () => 'no shader',
      (gpuDevice) =>
        assert.rejects(openDevice('webgpu', { gpuDevice }), fovealError('DEVICE_UNAVAILABLE', /first kernel/)),
    ));
});

describe('Linux', { skip: process.platform !== 'linux' }, () => {
  it('is asked for a GPU only if it has a node to render with', ({ mock }) => {
    const triesWith = (nodes) => {
      mock.method(fs, 'existsSync', (path) => nodes.some((node) => node.startsWith(path)));
      mock.method(fs, 'readdirSync', (path) => nodes.map((node) => node.slice(path.length + 1)));
      syncBuiltinESMExports();
      const kinds = gpuKindsToTry();
      mock.restoreAll();
      syncBuiltinESMExports();
      return kinds.includes('webgpu');
    };
    const machines = [[], ['/dev/dri/card0'], ['/dev/dri/card0', '/dev/dri/renderD128'], ['/dev/nvidiactl']];
    assert.deepEqual(machines.map(triesWith), [false, false, true, true]);
  });

  it('without a GPU runs a program in silence', { skip: gpuKindsToTry().includes('webgpu') }, () => {
    const program = "const { full, read } = require('foveal'); read(full(1, { width: 1, height: 1 }));";
    const options = { cwd: new URL('.', import.meta.url), encoding: 'utf8' };
    const { status, stdout, stderr } = spawnSync(process.execPath, ['-e', program], options);
    assert.deepEqual([status, stdout, stderr], [0, '', '']);
  });
});

it('advises installing a native package only where that can help', () => {
  const cases = [
    ["Cannot find package 'webgpu' imported from /app/x.js", /run npm install webgpu$/],
    ["/lib/libc.so.6: version `GLIBC_2.34' not found (required by dawn.node)", /needs glibc 2\.34 or later/],
    ["/lib/libstdc++.so.6: version `GLIBCXX_3.4.30' not found", /libstdc\+\+ with GLIBCXX_3\.4\.30/],
    ['Error loading shared library ld-linux-x86-64.so.2: No such file or directory', /needs glibc, which Alpine lacks/],
    ['libstdc++.so.6: cannot open shared object file: No such file or directory', /system's libstdc\+\+\.so\.6$/],
    ["Cannot find module '/app/webgpu/dist/linux-arm/dawn.node'\nRequire stack:", /has no build for/],
    ['A dynamic import callback was invoked without --experimental-vm-modules', /Jest needs that flag/],
  ];
  for (const [message, advice] of cases) assert.match(loadFailure('webgpu', new Error(message)).message, advice);
});

// OpenCL drivers of every kind and in every state, played by a stand-in.

import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import { convert, divide, flip, fromPixels, full, keep, listDevices, openDevice, read } from 'foveal';
import { KINDS } from '../../dist/modules/devices/kinds.js';
import { openWithLoader } from '../../dist/modules/devices/opencl/backend.js';
import { standInLoader } from '../support/opencl-loader.js';
import { assertPixels, fovealError, imageOf, randomPixels } from '../support/pixels.js';

const PIXELS = randomPixels({ width: 1024, height: 9000 });
const SMALL = imageOf(randomPixels({ width: 32, height: 2 }));
const FLIPPED = flip(SMALL, 'x');

const CPU = { name: 'Stand-in CPU', type: 2, sharesMemory: 1 };
const NVIDIA = { extensions: 'cl_khr_fp64 cl_nv_compiler_options cl_nv_device_attribute_query', major: 9, minor: 0 };
const WITH_SUBGROUPS = { extensions: 'cl_khr_fp64 cl_khr_subgroup_shuffle', subgroups: 16 };

/** The stand-in is all that there is, besides WebAssembly. */
function install({ mock }, ...description) {
  const loader = standInLoader(...description);
  mock.method(KINDS.opencl, 'open', (options) => openWithLoader(loader, options));
  mock.method(KINDS.opencl, 'isWorthTrying', () => true);
  for (const kind of ['cuda', 'webgpu']) mock.method(KINDS[kind], 'open', () => Promise.reject(new Error('absent')));
  return loader;
}

/** Closing must give back all that the driver lent, whatever the task has done to it. */
async function withDevice(loader, task, kind = 'opencl') {
  const device = await openDevice(kind, { threads: 1 });
  await task(device);
  await device.close();
  assert.deepEqual([...loader.held.values()], []);
}

const unavailable = (message) => fovealError('DEVICE_UNAVAILABLE', message);

describe('choosing an OpenCL device', () => {
  it('counts GPUs with their own memory first, and names the devices when an index is past them', async (test) => {
    install(test, [
      CPU,
      { name: 'Old', version: 'OpenCL 1.1 ' },
      { name: 'Shared', sharesMemory: 1 },
      { name: 'Card' },
    ]);
    for (const [index, name] of ['Card', 'Shared', 'Stand-in CPU (software)'].entries()) {
      const device = await openDevice('opencl', { index });
      assert.deepEqual([device.kind, device.name], ['opencl', name]);
      await device.close();
    }
    await assert.rejects(openDevice('opencl', { index: 3 }), unavailable(/Old cannot be used: it has OpenCL 1\.1/));
    await assert.rejects(openDevice('opencl', { index: 4 }), unavailable(/index 4: 0 is Card, 1 is Shared, 2 is/));
  });

  for (const [what, devices, kind] of [
    ['a GPU', [CPU, {}], 'opencl'],
    ['no CPU', [CPU], 'wasm'],
    ['no GPU whose groups are too small', [{ groupSize: 128 }], 'wasm'],
    ['no GPU that lacks local memory', [{ localBytes: 4096 }], 'wasm'],
    ['no GPU without a compiler', [{ hasCompiler: 0 }], 'wasm'],
  ]) {
    it(`takes ${what} unasked`, (test) =>
      withDevice(install(test, devices), (device) => assert.equal(device.kind, kind), 'auto'));
  }

  it('starts no driver unasked on a system without a GPU', (test) => {
    const loader = install(test);
    KINDS.opencl.isWorthTrying.mock.mockImplementation(() => false);
    return withDevice(loader, () => assert.equal(KINDS.opencl.open.mock.callCount(), 0), 'auto');
  });

  it('says what to install where the loader has no drivers', async (test) => {
    install(test, []);
    const { kind, available, reason } = (await listDevices({ all: true })).at(-1);
    assert.deepEqual([kind, available], ['opencl', false]);
    assert.match(reason, /found no device; install your GPU's .*driver/);
  });

  it('refuses a GPU that builds nothing, or that another program holds, and keeps nothing of it', async (test) => {
    const loader = install(test);
    loader.refuses = () => true;
    await assert.rejects(openDevice('opencl'), unavailable(/could not run a first kernel.*no such thing/));
    for (const name of ['clCreateBuffer', 'clCreateCommandQueue', 'clCreateContext']) {
      loader.failures[name] = -2;
      await assert.rejects(openDevice('opencl'), unavailable(new RegExp(`${name} gave CL_DEVICE_NOT_AVAILABLE`)));
    }
    assert.deepEqual([...loader.held.values()], []);
  });
});

describe('what an OpenCL device has', () => {
  for (const [what, hardware, quirks, teamSize, exchange] of [
    ['subgroups', WITH_SUBGROUPS, {}, 16, /sub_group_shuffle/],
    ['subgroups that mix threads up', WITH_SUBGROUPS, { subgroupSize: 4 }, 1],
    ['subgroups that do not build', WITH_SUBGROUPS, { refuses: (source) => source.includes('sub_group') }, 1],
    ['inline PTX', NVIDIA, {}, 32, /shfl\.sync/],
    ['inline PTX that does not build', NVIDIA, { refuses: (source) => source.includes('asm') }, 1],
    ['an NVIDIA GPU too old for the PTX', { ...NVIDIA, major: 5 }, {}, 1],
  ]) {
    it(`makes teams of ${teamSize} from ${what}`, (test) => {
      const loader = Object.assign(install(test, [hardware]), quirks);
      return withDevice(loader, ({ backend: { traits } }) => {
        const { source, options } = loader.builds.at(-1);
        assert.deepEqual([traits.teamSize, traits.groupsMayWait], [teamSize, teamSize === 32]);
        if (exchange) assert.match(source, exchange);
        assert.match(options, teamSize === 16 ? /-cl-std=CL3\.0/ : /-cl-std=CL1\.2/);
      });
    });
  }

  for (const isLacking of [false, true]) {
    it(`asks for f64 and exact quotients ${isLacking ? 'only ' : ''}where they are`, (test) => {
      const loader = install(test, [isLacking ? { extensions: '', f32: 0x3f } : {}]);
      return withDevice(loader, async (device) => {
        const floats = convert(SMALL, 'f32');
        await read(convert(divide(floats, floats), 'f64'), { device });
        const { source, options } = loader.builds.at(-1);
        assert.equal(device.backend.traits.emulatesF64, isLacking);
        assert.deepEqual(
          [/\bdouble\b/.test(source), options.includes('correctly-rounded'), source.includes('f64_div')],
          [!isLacking, !isLacking, isLacking],
        );
      });
    });
  }

  for (const canView of [true, false]) {
    it(`moves more pixels than its chunks hold ${canView ? 'in Node' : 'in Electron'}`, (test) =>
      withDevice(install(test, [{}], { canView }), async (device) =>
        assertPixels(await read(imageOf(PIXELS), { device }), PIXELS),
      ));
  }

  for (const [maker, description, pinCount] of [
    ["NVIDIA's driver", NVIDIA, 2],
    ['another driver', {}, 0],
  ]) {
    it(`${pinCount ? 'pins' : 'copies'} arrays that keep coming back on ${maker}, and sees their changes`, (test) => {
      const loader = install(test, [description]);
      return withDevice(loader, async (device) => {
        const [data, into] = [0, 64].map((offset) => new Uint8Array(offset + 1024 * 600).subarray(offset));
        for (let frame = 0; frame < 5; frame++) {
          await read(fromPixels(data.fill(frame), { width: 1024, height: 600, borrow: true }), { device, into });
          assert.deepEqual(into, data);
        }
        assert.equal([...loader.held.values()].filter(({ array }) => array).length, pinCount);
      });
    });
  }

  it('keeps to its limits on a buffer, on all memory and on a group', (test) => {
    const loader = install(test, [{ bufferBytes: 2 ** 20, memoryBytes: 2 ** 21 }]);
    const block = (height) => full(1, { width: 1024, height, dtype: 'u8' });
    return withDevice(loader, async (device) => {
      await assert.rejects(keep(block(1025), { device }), fovealError('LIMIT_EXCEEDED', /one buffer is 1048576/));
      await keep([block(1024), block(1000)], { device });
      await assert.rejects(keep(block(100), { device }), fovealError('OUT_OF_MEMORY', /opencl has no room/));
      loader.kernelGroupSize = 64;
      await assert.rejects(read(FLIPPED, { device }), fovealError('LIMIT_EXCEEDED', /groups of only 64/));
    });
  });
});

describe('an OpenCL driver in trouble', () => {
  for (const [what, quirks, code, message] of [
    ['refuses a kernel', { refuses: () => true }, 'INTERNAL', /refused \w+: error: no such thing/],
    ['has no memory to build in', { failures: { clBuildProgram: -6 } }, 'OUT_OF_MEMORY', /CL_OUT_OF_HOST_MEMORY/],
    ['has no room for a buffer', { failures: { clCreateBuffer: -4 } }, 'OUT_OF_MEMORY', /no room/],
    ['finds so on moving it', { failures: { clEnqueueMigrateMemObjects: -5 } }, 'OUT_OF_MEMORY', /no room/],
    ['finds so at a launch', { failures: { clEnqueueNDRangeKernel: -4 } }, 'OUT_OF_MEMORY', /ALLOCATION_FAILURE/],
  ]) {
    it(`${what}: ${code}, and the device still works`, (test) => {
      const loader = install(test);
      return withDevice(loader, async (device) => {
        Object.assign(loader, quirks);
        await assert.rejects(read(FLIPPED, { device }), fovealError(code, message));
        Object.assign(loader, { failures: {}, refuses: () => false });
        await read(FLIPPED, { device });
        assert.equal(device.memory().used, 0);
      });
    });
  }

  for (const [what, quirks, message] of [
    ['ends a command with an error', { progress: -4 }, /command ended with CL_MEM_OBJECT_ALLOCATION_FAILURE/],
    ['has lost its queue', { failures: { clFlush: -36 } }, /clFlush gave CL_INVALID_COMMAND_QUEUE/],
    ['refuses a launch', { failures: { clEnqueueNDRangeKernel: -9999 } }, /gave error -9999/],
  ]) {
    it(`${what}: DEVICE_LOST, for good`, (test) => {
      const loader = install(test);
      return withDevice(loader, async (device) => {
        Object.assign(loader, quirks);
        await assert.rejects(read(FLIPPED, { device }), fovealError('DEVICE_LOST', message));
        Object.assign(loader, { failures: {}, progress: 0 });
        await assert.rejects(read(SMALL, { device }), fovealError('DEVICE_LOST', message));
      });
    });
  }

  it('is slow, and timers run meanwhile', (test) => {
    const loader = install(test);
    return withDevice(loader, async (device) => {
      loader.progress = 1;
      const finishing = device.finish();
      assert.equal(await Promise.race([finishing, setTimeout(20, 'timer')]), 'timer');
      loader.progress = 0;
      await finishing;
    });
  });
});

import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import { add, flip, full, keep, openDevice, read } from 'foveal';
import { cpuQuota } from '../../dist/modules/devices/cpu-quota.js';
import { assertPixels, fovealError, imageOf, randomPixels } from '../support/pixels.js';

const MIB = 2 ** 20;

describe('the memory of wasm', () => {
  /** Plays a system that refuses a maximum over 64 MiB. It must come first, before there is a memory to take over. */
  it('settles for a smaller maximum, and moves kernels and kept images aside for a large image', async (context) => {
    const { Memory } = WebAssembly;
    context.mock.method(WebAssembly, 'Memory', function refusing(limits) {
      if (limits.maximum > 1024) throw new RangeError('Out of memory');
      return new Memory(limits);
    });
    const device = await openDevice('wasm', { threads: 2 });
    const block = (mebibytes) => keep(full(1, { width: MIB / 64, height: 64 * mebibytes, dtype: 'u8' }), { device });
    const pixels = randomPixels({ width: 2048, height: 2600 });
    const small = randomPixels({ width: 8, height: 8 }, 1, [0, 200]);

    const first = await block(1);
    const kept = await keep(imageOf(pixels), { device });
    const second = await block(20);
    const sum = await read(add(imageOf(small), 1), { device });
    const third = await block(20);
    await read(flip(imageOf(small), 'x'), { device });
    for (const image of [first, second, third]) image.dispose();
    (await block(56)).dispose();

    assertPixels(await read(kept), pixels);
    assertPixels(await read(add(imageOf(small), 1), { device }), sum);
    await assert.rejects(block(60), fovealError('OUT_OF_MEMORY'));
    await assert.rejects(block(64), fovealError('LIMIT_EXCEEDED'));
    await device.close();
  });

  it('passes from a closed device to the next', async (context) => {
    const { mock } = context.mock.method(WebAssembly, 'Memory');
    const closed = [];
    for (const threads of [1, 3, 2, 1]) {
      const device = await openDevice('wasm', { threads });
      const { data } = await read(add(full(threads, { width: 900, height: 900 }), 1), { device });
      assert.ok(data.every((value) => value === threads + 1));
      await device.close();
      closed.push(device);
    }
    assert.ok(mock.callCount() <= 1, `${mock.callCount()} memories`);
    for (const device of closed) await assert.rejects(device.finish(), fovealError('DISPOSED'));
  });
});

describe('the CPU quota', () => {
  const VERSION_2 = '30 24 0:26 / /sys/fs/cgroup rw,nosuid shared:4 - cgroup2 cgroup2 rw,nsdelegate\n';
  const quotaOf = (mounts, groups, files) => {
    const all = { '/proc/self/mountinfo': mounts, '/proc/self/cgroup': groups };
    return cpuQuota((path) => all[path] ?? files[path.replace('/sys/fs/cgroup/', '')] ?? '');
  };

  it('is that of a container', () => {
    assert.equal(quotaOf(VERSION_2, '0::/\n', { 'cpu.max': '150000 100000\n' }), 1.5);
  });

  it('is the least of the groups above the process', () => {
    const files = { 'a/cpu.max': '200000 100000\n', 'a/b/cpu.max': 'max 100000\n', 'a/b/c/cpu.max': '400000 100000\n' };
    assert.equal(quotaOf(VERSION_2, '0::/a/b/c\n', { ...files, 'other/cpu.max': '1000 100000\n' }), 2);
  });

  it('is found in version 1, whose mount starts at the container', () => {
    const mounts = `39 36 0:35 /docker/f0 /sys/fs/cgroup/cpuset ro - cgroup cgroup rw,cpuset
37 36 0:33 /docker/f0 /sys/fs/cgroup/cpu,cpuacct ro master:9 - cgroup cgroup rw,cpu,cpuacct\n`;
    const files = { 'cpu,cpuacct/job/cpu.cfs_quota_us': '300000\n', 'cpu,cpuacct/job/cpu.cfs_period_us': '100000\n' };
    assert.equal(quotaOf(mounts, '5:cpuset:/docker/f0\n4:cpu,cpuacct:/docker/f0/job\n', files), 3);
    const unlimited = { ...files, 'cpu,cpuacct/job/cpu.cfs_quota_us': '-1\n' };
    assert.equal(quotaOf(mounts, '4:cpu,cpuacct:/docker/f0/job\n', unlimited), Infinity);
  });

  it('is infinite on other systems', () => assert.equal(quotaOf('', '', {}), Infinity));
});

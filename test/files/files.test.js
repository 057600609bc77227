// Paths: reading, writing whole files or none, and disparity maps.

import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import { describe, it } from 'node:test';
import { pathToFileURL } from 'node:url';
import { fromPixels, keep, read } from 'foveal';
import { encode, load, loadDisparity, save, saveDisparity } from 'foveal/node';
import { onEachDevice } from '../support/devices.js';
import { scratchFolder } from '../support/folders.js';
import { assertPixels, fovealError, imageOf, randomPixels } from '../support/pixels.js';

const on = { device: 'wasm' };
const posix = { skip: process.platform === 'win32' };
const valuesOf = async (loading) => [...(await read(await loading, on)).data];
const row = (data, channels = 1) => fromPixels(data, { width: data.length / channels, height: 1, channels });
const dot = row(Uint8Array.of(7));

onEachDevice('save', (device) => {
  it('writes a kept image in the format that the extension names', async (t) => {
    const at = scratchFolder(t);
    const pixels = randomPixels({ dtype: 'u16', width: 19, height: 5, channels: 3 });
    const kept = await keep(imageOf(pixels), { device });
    for (const [name, magic] of Object.entries({ 'a [1].PNG': '\x89PNG', 'ü.tif': 'II*\0', 'a.ppm': 'P6\n1' })) {
      await save(kept, at(name), { device });
      assert.equal(fs.readFileSync(at(name), 'latin1').slice(0, 4), magic);
      assertPixels(await read(await load(pathToFileURL(at(name))), { device }), pixels);
    }
    kept.dispose();
    await assert.rejects(save(kept, at('late.png')), fovealError('DISPOSED', /^save:/));
  });
});

describe('load', () => {
  it('names the file and the cause', async (t) => {
    const at = scratchFolder(t);
    fs.writeFileSync(at('empty.png'), '');
    await assert.rejects(load(at('no.png')), fovealError('BAD_FILE', /^load: cannot read '.*no.png': no such file/));
    await assert.rejects(load(at('empty.png')), fovealError('BAD_FILE', /empty.png': it is empty/));
    await assert.rejects(load(at()), fovealError('BAD_FILE', /a folder/));
    await assert.rejects(load(7), fovealError('INVALID_ARGUMENT', /source must be a file path or a Uint8Array/));
    await assert.rejects(load(at('no.png'), { max: 1 }), fovealError('INVALID_ARGUMENT', /unknown option/));
  });

  it('goes by contents, and sees that a file has changed', async (t) => {
    const path = scratchFolder(t)('frame.png');
    for (const width of [5, 7]) {
      fs.writeFileSync(path, await encode(imageOf(randomPixels({ width, channels: 3 })), 'webp', on));
      assert.equal((await load(path)).width, width);
    }
  });

  it('refuses a huge file without reading it', async (t) => {
    const path = scratchFolder(t)('huge');
    const png = await encode(imageOf(randomPixels({ width: 3, height: 3 })), 'png', on);
    const cases = [
      ['junk', 'BAD_FILE'],
      ['P5 30000 30000 255\n', 'LIMIT_EXCEEDED'],
      [png, 'LIMIT_EXCEEDED'],
    ];
    const peakKilobytes = process.resourceUsage().maxRSS;
    for (const [start, code] of cases) {
      fs.writeFileSync(path, start);
      fs.truncateSync(path, 2 ** 30);
      await assert.rejects(load(path, { maxPixels: 8 }), fovealError(code));
    }
    assert.ok(process.resourceUsage().maxRSS - peakKilobytes < 200_000);
  });
});

describe('writing', () => {
  it('leaves the old file whole, and nothing else, when the disk takes only part', posix, (t) => {
    const at = scratchFolder(t);
    fs.writeFileSync(at('old.pgm'), 'old');
    const script = `import { fromPixels } from 'foveal'; import { save } from 'foveal/node';
      await save(fromPixels(new Uint8Array(1e6), { width: 1000, height: 1000 }), process.argv[1], { device: 'wasm' });`;
    const node = [process.execPath, '--input-type=module', '-e', script, at('old.pgm')];
    const { stderr } = spawnSync('sh', ['-c', 'ulimit -f 100 && exec "$@"', 'sh', ...node], { encoding: 'utf8' });
    assert.match(stderr, /save: cannot write '.*old.pgm': file too large/);
    assert.deepEqual(fs.readdirSync(at()), ['old.pgm']);
    assert.equal(fs.readFileSync(at('old.pgm'), 'utf8'), 'old');
  });

  it('leaves the old file whole when aborted in the middle', async (t) => {
    const at = scratchFolder(t);
    fs.writeFileSync(at('old.pgm'), 'old');
    const controller = new AbortController();
    const watcher = fs.watch(at(), () => controller.abort('stop'));
    t.after(() => watcher.close());
    const large = fromPixels(new Uint8Array(9e6), { width: 3000, height: 3000 });
    await assert.rejects(
      save(large, at('old.pgm'), { ...on, signal: controller.signal }),
      (reason) => reason === 'stop',
    );
    assert.deepEqual(fs.readdirSync(at()), ['old.pgm']);
    assert.equal(fs.readFileSync(at('old.pgm'), 'utf8'), 'old');
  });

  it('writes through links, and keeps permissions', posix, async (t) => {
    const at = scratchFolder(t);
    fs.writeFileSync(at('real.png'), 'old', { mode: 0o600 });
    for (const target of ['real.png', 'new.png']) {
      fs.symlinkSync(target, at(`to-${target}`));
      await save(dot, at(`to-${target}`), on);
      assert.equal(fs.readlinkSync(at(`to-${target}`)), target);
      assert.deepEqual(await valuesOf(load(at(target))), [7]);
    }
    assert.equal(fs.statSync(at('real.png')).mode & 0o777, 0o600);
  });

  it('refuses a path that it cannot write', async (t) => {
    const at = scratchFolder(t);
    fs.mkdirSync(at('folder.png'));
    await assert.rejects(save(dot, at('folder.png'), on), fovealError('BAD_FILE', /it is a folder/));
    await assert.rejects(save(dot, at('no', 'a.png'), on), fovealError('BAD_FILE', /folder '.*no' does not exist/));
    await assert.rejects(save(dot, at('a.gif'), on), fovealError('INVALID_ARGUMENT', /must end in one of .png/));
    assert.deepEqual(fs.readdirSync(at()), ['folder.png']);
  });
});

describe('disparity files', () => {
  it('stores unknown as infinity in PFM', async (t) => {
    const path = scratchFolder(t)('map.pfm');
    await saveDisparity(row(Float32Array.of(0, -5.25, 300, NaN)), path, on);
    assert.deepEqual(await valuesOf(load(path)), [0, -5.25, 300, Infinity]);
    assert.deepEqual(await valuesOf(loadDisparity(path)), [0, -5.25, 300, NaN]);
  });

  it("follows KITTI's PNG convention", async (t) => {
    const path = scratchFolder(t)('map.png');
    await saveDisparity(row(Float32Array.of(0, 1.5, 10.003, 255.999, NaN)), path, on);
    assert.deepEqual(await valuesOf(load(path)), [1, 384, 2560, 65535, 0]);
    assert.deepEqual(await valuesOf(loadDisparity(path)), [1 / 256, 1.5, 10, 65535 / 256, NaN]);
  });

  it("refuses what KITTI's PNG cannot hold", async (t) => {
    const at = scratchFolder(t);
    for (const value of [-0.5, 256]) {
      const saving = saveDisparity(row(Float32Array.of(1, value)), at('map.png'), on);
      await assert.rejects(saving, fovealError('INVALID_ARGUMENT', /at \(1, 0\) is .*use PFM/));
    }
    await assert.rejects(saveDisparity(dot, at('map.jpg'), on), fovealError('INVALID_ARGUMENT', /\.pfm, \.png/));
    assert.deepEqual(fs.readdirSync(at()), []);
  });

  it('scales 8-bit maps, accepts grey stored as RGB, and refuses a colour picture', async () => {
    const png = (values) => encode(row(Uint8Array.from(values), 3), 'png', on);
    assert.deepEqual(await valuesOf(loadDisparity(await png([0, 0, 0, 10, 10, 10]), { scale: 4 })), [NaN, 2.5]);
    await assert.rejects(loadDisparity(await png([1, 1, 2])), fovealError('BAD_FILE', /not a disparity map/));
    await assert.rejects(loadDisparity('map.png', { scale: 0 }), fovealError('INVALID_ARGUMENT', /scale/));
  });
});

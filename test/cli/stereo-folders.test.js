// foveal stereo on folders of frames.

import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { describe, it } from 'node:test';
import { setImmediate } from 'node:timers/promises';
import { loadDisparity } from 'foveal/node';
import { overlap } from '../../dist/modules/cli/overlap.js';
import { Progress } from '../../dist/modules/cli/progress.js';
import { assertRefused, foveal, fovealHere } from '../support/command.js';
import { scratchFolder } from '../support/folders.js';
import { medianOf, savePair, saveTruth } from '../support/pair-files.js';

/** Frame i has the disparity 3 + i. */
async function withFrames(test, count) {
  const at = scratchFolder(test);
  for (let frame = 0; frame < count; frame++) await savePair(at(`l/${frame}.png`), at(`r/${frame}.png`), 3 + frame);
  const run = (line) => fovealHere(`stereo l r --disparities 16 ${line}`.split(' '), { cwd: at() });
  return { at, run };
}

const leftsOf = (result) => result.records().map(({ left }) => left);

describe('foveal stereo on folders', () => {
  it('gives each frame its own outputs, and reports in the order of their numbers', async (t) => {
    const { at, run } = await withFrames(t, 11);
    fs.writeFileSync(at('l/notes.txt'), '');
    fs.writeFileSync(at('l/._0.png'), '');
    await saveTruth(at('truth/2.pfm'), 5);
    const result = await run('-o out/maps --format png --preview out/views --truth truth --json');
    assert.equal(result.status, 0, result.stderr);
    assert.match(result.stderr, /^matched 11 frames in /m);
    assert.equal(result.records().length, 11);
    for (const [frame, { left, outputs, score }] of result.records().entries()) {
      assert.deepEqual(
        [left, ...outputs],
        ['l', 'out/maps', 'out/views'].map((folder) => `${folder}/${frame}.png`),
      );
      assert.equal(Math.round(await medianOf(loadDisparity(at(outputs[0])))), 3 + frame);
      assert.ok(frame === 2 ? score.bad < 0.1 : score === undefined);
    }
  });

  it('pairs names that differ in their extension or their side', async (t) => {
    const { at, run } = await withFrames(t, 0);
    await savePair(at('l/a.png'), at('r/a.pgm'), 4);
    await savePair(at('l/left_7.png'), at('r/right_7.png'), 4);
    const { status, stdout } = await run('-o out');
    assert.match(stdout, /^l\/a.png: disparities 0 to 15, .*\nl\/left_7.png: .*\n$/);
    assert.deepEqual([status, ...fs.readdirSync(at('out'))], [0, 'a.pfm', 'left_7.pfm']);
  });

  it('pairs names whatever else they hold, and ignores a subfolder named like a picture', async (t) => {
    const { at, run } = await withFrames(t, 0);
    const names = {
      LEFT_1: 'RIGHT_1',
      bright_left: 'bright_right',
      'caf\u00e9': 'cafe\u0301',
      left_upright: 'right_upright',
    };
    for (const [left, right] of Object.entries(names)) await savePair(at(`l/${left}.pgm`), at(`r/${right}.pgm`), 4);
    fs.mkdirSync(at('l/old.png'));
    const result = await run('--json');
    assert.deepEqual(
      [result.status, ...result.records().map(({ left, right }) => [left, right])],
      [0, ...Object.entries(names).map(([left, right]) => [`l/${left}.pgm`, `r/${right}.pgm`])],
    );
  });

  it('reports bad frames, finishes the rest, and resumes with what is missing', async (t) => {
    const { at, run } = await withFrames(t, 6);
    fs.truncateSync(at('r/1.png'), 500);
    fs.rmSync(at('r/2.png'));
    fs.rmSync(at('l/3.png'));
    fs.copyFileSync(at('l/4.png'), at('l/4.jpg'));
    const first = await run('-o out --json');
    const errors = first.records().map(({ error }) => error?.message ?? 'none');
    assert.match(
      errors.join('|'),
      /^none\|.*'r\/1.png'.*truncated.*\|'l\/2.png' has no partner.*\|'r\/3.png' has no.*\|.*same name\|none$/,
    );
    assert.match(first.stderr, /matched 2 frames .*; 4 failed\n$/);
    assert.deepEqual([first.status, ...fs.readdirSync(at('out'))], [2, '0.pfm', '5.pfm']);

    for (const frame of [1, 2, 3]) await savePair(at(`l/${frame}.png`), at(`r/${frame}.png`), 4);
    fs.rmSync(at('l/4.jpg'));
    const second = await run('-o out --json --resume');
    assert.deepEqual([second.status, ...leftsOf(second)], [0, 'l/1.png', 'l/2.png', 'l/3.png', 'l/4.png']);
    assert.deepEqual(leftsOf(await run('-o out --json --resume')), []);
  });

  it('splits frames among shards, counted from 0 or 1, whatever is already done', async (t) => {
    const { run } = await withFrames(t, 5);
    const shard = async (part, more = '') => leftsOf(await run(`-o out --json --shard ${part}/3${more}`));
    assert.deepEqual(await shard(1), ['l/0.png', 'l/3.png']);
    assert.deepEqual(await shard(2, ' --resume'), ['l/1.png', 'l/4.png']);
    assert.deepEqual([await shard(3), await shard(0)], [['l/2.png'], ['l/2.png']]);
    assertRefused(await run('--shard 4/3'), /--shard/);
  });

  it('keeps outputs off the inputs and off each other', { skip: process.platform === 'win32' }, async (t) => {
    const { at, run } = await withFrames(t, 2);
    assertRefused(await run('-o r/../l'), /also an input folder/);
    assertRefused(await run('-o out --format png --preview ./out'), /same names/);
    assert.deepEqual(fs.readdirSync(at()), ['l', 'r']);
    fs.mkdirSync(at('out'));
    fs.symlinkSync('../r/1.png', at('out/0.png'));
    const { status, stderr } = await run('--preview out');
    assert.match(stderr, /'out\/0.png' would overwrite the input 'r\/1.png'.*matched 1 frame /s);
    assert.equal(status, 2);
  });

  it('leaves only whole files when it is interrupted', { skip: process.platform === 'win32' }, async (t) => {
    const { at } = await withFrames(t, 1);
    for (let copy = 1; copy < 60; copy++)
      for (const side of 'lr') fs.linkSync(at(side, '0.png'), at(side, `${copy}.png`));
    fs.mkdirSync(at('out'));
    const onStart = (child) => {
      let events = 0;
      const watcher = fs.watch(at('out'), () => ++events === 9 && child.kill('SIGINT'));
      t.after(() => watcher.close());
    };
    const { signal, stderr } = await foveal('stereo l r --disparities 16 -o out'.split(' '), { cwd: at(), onStart });
    assert.deepEqual([signal, stderr], ['SIGINT', '']);
    const names = fs.readdirSync(at('out'));
    assert.ok(names.length < 60);
    for (const name of names) assert.ok(name.endsWith('.pfm') && (await loadDisparity(at('out', name))), name);
  });
});

describe('overlap', () => {
  it('loads ahead and stores behind, within its depth, while one item computes', async () => {
    const active = { load: 0, compute: 0, store: 0 };
    const seen = [];
    const stage = (name, ticks) => async (item) => {
      active[name]++;
      for (let tick = 0; tick < ticks; tick++) {
        await setImmediate();
        seen.push({ ...active });
      }
      active[name]--;
      if (name === 'load' && item === 2) throw new Error('bad');
      return item;
    };
    const stages = { load: stage('load', 5), compute: stage('compute', 2), store: stage('store', 5) };
    const results = [];
    for await (const { value } of overlap([0, 1, 2, 3, 4, 5, 6, 7], 4, stages)) results.push(value);
    assert.deepEqual(results, [0, 1, undefined, 3, 4, 5, 6, 7]);
    assert.ok(seen.every(({ load, compute, store }) => compute <= 1 && load + compute + store <= 4));
    assert.ok(seen.some(({ load, compute, store }) => load && compute && store));
  });
});

describe('Progress', () => {
  it('draws a bar below the results on a terminal, and none in a log', () => {
    const [terminal, log] = [true, false].map((isTTY) => {
      const written = [];
      new Progress(2, { isTTY, write: (text) => written.push(text) }).advance(() => written.push('result\n'));
      return written.join('').replaceAll('\r\x1b[K', '<erase>');
    });
    assert.match(terminal, /^\[-{24}\] 0\/2 frames<erase>result\n\[#{12}-{12}\] 1\/2 frames, .* left$/);
    assert.equal(log, 'result\n');
  });
});

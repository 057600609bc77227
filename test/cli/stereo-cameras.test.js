// The options of foveal stereo for real cameras and for video.

import assert from 'node:assert/strict';
import { it } from 'node:test';
import { smoothOverTime, stereoMatch } from 'foveal';
import { load, loadDisparity } from 'foveal/node';
import { assertRefused, fovealHere } from '../support/command.js';
import { scratchFolder } from '../support/folders.js';
import { pixelsOf, savePair, savePixels } from '../support/pair-files.js';
import { assertPixels } from '../support/pixels.js';

const runIn = (at, line) => fovealHere(`stereo ${line}`.split(' '), { cwd: at() });

it("writes the library's fast map, its confidence, and only the confident pixels", async (t) => {
  const at = scratchFolder(t);
  await savePair(at('l.png'), at('r.png'), 8);
  const flags = '--disparities 16 --quality fast --fill --min-confidence 0.5';
  const { status, stderr } = await runIn(at, `l.png r.png ${flags} -o d.pfm --confidence c.pfm`);
  assert.deepEqual([status, stderr], [0, '']);
  const options = { disparities: 16, quality: 'fast', fill: true, minConfidence: 0.5, confidence: true };
  const { disparity, confidence } = stereoMatch(await load(at('l.png')), await load(at('r.png')), options);
  assertPixels(await pixelsOf(loadDisparity(at('d.pfm'))), await pixelsOf(disparity));
  assertPixels(await pixelsOf(load(at('c.pfm'))), await pixelsOf(confidence));
});

it('aligns each pair of a folder, and says where it cannot', async (t) => {
  const at = scratchFolder(t);
  for (const drop of [0, 3]) await savePair(at(`l/${drop}.png`), at(`r/${drop}.png`), 8, { drop });
  for (const side of ['l', 'r']) await savePixels(at(`${side}/blank.png`), {}, () => 90);
  const { records, stderr } = await runIn(at, 'l r --disparities 16 --align --json --confidence trust');
  const [good, dropped, blank] = records();
  assert.deepEqual(good.alignment.matrix, [1, 0, 0, 0, 1, 0]);
  assert.ok(Math.abs(dropped.alignment.before - 3) < 0.1 && dropped.alignment.after < 0.1 && dropped.density > 0.9);
  assert.equal(blank.alignment.before, null);
  assert.match(stderr, /blank.png: too few points match for --align/);
  const { dtype, data } = await pixelsOf(load(at('trust/3.png')));
  assert.ok(dtype === 'u8' && data.sort()[data.length >> 1] > 200);
});

it('smooths each frame by the result before it, and starts afresh at a new size', async (t) => {
  const at = scratchFolder(t);
  const disparities = [8, 9, 9];
  for (const [frame, d] of disparities.entries()) await savePair(at(`l/${frame}.png`), at(`r/${frame}.png`), d);
  for (const side of ['l', 'r']) await savePixels(at(`${side}/3.png`), { width: 50 }, (x, y) => (x * y) % 251);
  assert.equal((await runIn(at, 'l r --disparities 16 --smooth -o maps')).status, 0);
  const left = await load(at('l/0.png'));
  const rights = await Promise.all([0, 1, 2].map((frame) => load(at(`r/${frame}.png`))));
  const expected = rights
    .map((right) => stereoMatch(left, right, { disparities: 16 }))
    .reduce((previous, map) => smoothOverTime(map, previous, { left, previousLeft: left }));
  assertPixels(await pixelsOf(loadDisparity(at('maps/2.pfm'))), await pixelsOf(expected));
});

it('refuses what these options cannot do', async (t) => {
  const at = scratchFolder(t);
  await savePair(at('l.png'), at('r.png'), 8);
  for (const [flags, message] of [
    ['--smooth', /--smooth needs folders of frames or a film/],
    ['--smooth --shard 1/2', /--smooth needs every frame/],
    ['--min-confidence 50', /from 0 to 1/],
    ['--confidence c.jpg', /--confidence/],
  ]) {
    assertRefused(await runIn(at, `l.png r.png ${flags}`), message);
  }
});

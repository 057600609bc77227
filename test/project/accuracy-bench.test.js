// npm run bench:accuracy, on pairs whose scores can be worked out.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { it } from 'node:test';
import { fileURLToPath } from 'node:url';
import { scratchFolder } from '../support/folders.js';
import { savePair, savePixels } from '../support/pair-files.js';

it('the accuracy benchmark scores each pair by its own rule, and averages them', async (t) => {
  const at = scratchFolder(t);
  for (const dataset of ['KITTI', 'Middlebury']) {
    await savePair(at(dataset, 'left.png'), at(dataset, 'right.png'), 8);
    // Unknown at the left; elsewhere wrong by 2 px in a quarter of the rows, which KITTI's rule forgives.
    await savePixels(at(dataset, 'truth.png'), {}, (x, y) => (x < 16 ? 0 : 4 * (y % 4 === 0 ? 10 : 8)));
    writeFileSync(
      at(dataset, 'meta.json'),
      JSON.stringify({ dataset, truth: 'truth.png', truthScale: 4, disparities: 16 }),
    );
  }
  const script = fileURLToPath(new URL('../../dist/bench/accuracy.js', import.meta.url));
  const flags = '--device wasm --json --qualities standard fast --conditions clean camera gamma-1.5'.split(' ');
  const lines = execFileSync(process.execPath, [script, at(), ...flags], { encoding: 'utf8' });
  const [{ pairs, mean }, fast] = lines
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  assert.deepEqual([pairs.KITTI.clean, pairs.Middlebury.clean, mean.clean].map(Math.floor), [0, 25, 12]);
  assert.ok(mean.density > 95 && Math.abs(pairs.Middlebury['bad known'] - 25) < 1);
  // The truth is wrong where the pictures are not, so confidence cannot tell.
  assert.ok(Math.abs(pairs.Middlebury['best 80%'] - 25) < 2);
  for (const score of [mean['gamma-1.5'], mean.camera, fast.mean.clean]) assert.ok(Math.abs(score - mean.clean) < 1);
  assert.equal(fast.matcher, 'foveal fast');
});

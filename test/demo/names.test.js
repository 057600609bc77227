import assert from 'node:assert/strict';
import { join } from 'node:path';
import { it } from 'node:test';
import { runnerImport } from 'vite';
import { ROOT } from '../support/install.js';

const { pairsAmong } = (await runnerImport(join(ROOT, 'demo/src/depth/inputs/names.ts'))).module;
const pairsOf = (...names) => pairsAmong(names.map((name) => ({ name }))).map((pair) => pair.map(({ name }) => name));

it('the demo pairs pictures by their names or folders, left first', () => {
  for (const pair of [
    ['left01.jpg', 'right01.jpg'],
    ['bright_LEFT.png', 'bright_RIGHT.png'],
    ['imgL.png', 'imgR.png'],
    ['scene/im0.png', 'scene/im1.png'],
    ['left-and-right/cam0/7.png', 'left-and-right/cam1/7.png'],
    ['left-120001.png', 'right-120002.png'],
  ]) {
    assert.deepEqual(pairsOf(pair[1], 'brightly.png', pair[0]), [pair]);
  }
});

it('the demo does not shift pairs when a picture is missing', () => {
  assert.deepEqual(pairsOf('left/1.png', 'left/2.png', 'right/2.png', 'right/3.png'), [['left/2.png', 'right/2.png']]);
});

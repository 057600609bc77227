import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import { read } from 'foveal';
import { load, save } from 'foveal/node';
import sharp from 'sharp';
import { assertRefused, fovealHere } from '../support/command.js';
import { scratchFolder } from '../support/folders.js';
import { elementAt } from '../support/pixels.js';
import { cutOut, screenFile } from '../support/screens.js';

const [SCREEN, LARGE_SCREEN, TICK] = ['100.png', '150.png', 'tick.png'].map(screenFile);

describe('foveal find', () => {
  it('prints a line for each match, and outlines them in a preview', async (test) => {
    const path = scratchFolder(test);
    const { status, stdout } = await fovealHere(['find', SCREEN, TICK, '--preview', path('found.png')]);
    assert.equal(status, 0);
    assert.deepEqual(stdout.match(/^x \d+ {2}y 228 {2}28×28 {2}score [01]\.\d{3} {2}scale 1$/gm).length, 3);
    const preview = await read(await load(path('found.png')), { device: 'wasm' });
    const colorAt = (x, y) => [0, 1, 2].map((channel) => elementAt(preview, x, y, channel)).join();
    assert.deepEqual([colorAt(20, 228), colorAt(47, 255), colorAt(48, 255)], ['255,0,255', '255,0,255', '32,33,36']);
  });

  it('takes a list or a range of scales, and prints JSON', async (test) => {
    const template = scratchFolder(test)('save.png');
    await save(await cutOut('blue Save'), template, { device: 'wasm' });
    for (const scales of ['1,1.5', '1.4..1.6']) {
      const [{ matches }] = (
        await fovealHere(['find', LARGE_SCREEN, template, '--scales', scales, '--json'])
      ).records();
      const { score, ...box } = matches.find(({ x }) => x > 500);
      assert.deepEqual([matches.length, box], [3, { x: 600, y: 150, width: 144, height: 48, scale: 1.5 }]);
    }
  });

  it('compares colours across profiles, and stored values where a profile was dropped', async (test) => {
    const path = scratchFolder(test);
    const on = { device: 'wasm' };
    await save(await cutOut('blue Save'), path('srgb.png'), on);
    await sharp(path('srgb.png')).withIccProfile('p3').toFile(path('p3.png'));
    await save(await load(path('p3.png')), path('untagged.png'), on);
    const bestScore = async (...files) =>
      (await fovealHere(['find', ...files, '--device', 'wasm', '--json'])).records()[0].matches[0]?.score;
    assert.ok((await bestScore(SCREEN, path('p3.png'))) > 0.95);
    assert.equal(await bestScore(path('p3.png'), path('untagged.png')), 1);
  });

  it('exits with 1 when it finds nothing', async () => {
    const { status, records } = await fovealHere(['find', LARGE_SCREEN, TICK, '--json']);
    assert.deepEqual([status, records()], [1, [{ matches: [] }]]);
  });

  it('refuses bad input in one line', async () => {
    assertRefused(await fovealHere(['find', SCREEN, 'missing.png']), /missing\.png/);
    assertRefused(await fovealHere(['find', SCREEN, TICK, '--scales', '1,,2']), /--scales/);
    assertRefused(await fovealHere(['find', SCREEN, TICK, '--min-score', '80']), /from 0 to 1/);
    assertRefused(await fovealHere(['find', SCREEN, TICK, '--preview', SCREEN]), /would overwrite the input/);
  });
});

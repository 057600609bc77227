// foveal stereo on one pair.

import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { describe, it } from 'node:test';
import { fileURLToPath } from 'node:url';
import { stereoMatch } from 'foveal';
import { neuralStereoMatch } from 'foveal/neural';
import { load, loadDisparity } from 'foveal/node';
import { assertRefused, foveal, fovealHere } from '../support/command.js';
import { onEachDevice } from '../support/devices.js';
import { scratchFolder } from '../support/folders.js';
import { medianOf, pixelsOf, SIZE, savePair, savePixels, saveTruth } from '../support/pair-files.js';
import { assertPixels } from '../support/pixels.js';

const MIDDLEBURY = `cam0=[500 0 96; 0 500 48; 0 0 1]\ncam1=[500 0 98; 0 500 48; 0 0 1]
doffs=2\nbaseline=100\nwidth=192\nheight=96\nndisp=24\n`;

/** A folder with l.png and r.png, and a function that runs the command on them there. */
async function withPair(test, disparity = 8, options = undefined) {
  const at = scratchFolder(test);
  await savePair(at('l.png'), at('r.png'), disparity, options);
  const run = (line, pair = 'l.png r.png') => fovealHere(`stereo ${pair} ${line}`.trim().split(' '), { cwd: at() });
  return { at, run };
}

function assertNear(actual, expected, tolerance) {
  assert.ok(Math.abs(actual - expected) <= tolerance, `${actual} is not within ${tolerance} of ${expected}`);
}

onEachDevice('foveal stereo', ({ kind }) => {
  it("writes the library's map, and reports it as JSON", async (t) => {
    const { at } = await withPair(t);
    const line = `stereo l.png r.png -o d.pfm --disparities 16 --min-disparity -2 --paths 4 --json --device ${kind}`;
    const result = await foveal(line.split(' '), { cwd: at() });
    assert.equal(result.status, 0, result.stderr);
    const views = [await load(at('l.png')), await load(at('r.png'))];
    const expected = await pixelsOf(stereoMatch(...views, { disparities: 16, minDisparity: -2, paths: 4 }));
    assertPixels(await pixelsOf(loadDisparity(at('d.pfm'))), expected);
    const [{ milliseconds, ...report }] = result.records();
    assert.ok(milliseconds > 0);
    const density = expected.data.filter(Number.isFinite).length / expected.data.length;
    const settings = { device: kind, minDisparity: -2, disparities: 16 };
    assert.deepEqual(report, { left: 'l.png', right: 'r.png', ...SIZE, ...settings, density, outputs: ['d.pfm'] });
  });
});

describe('foveal stereo', () => {
  it('does what npm start promises', async (t) => {
    const at = scratchFolder(t);
    fs.cpSync(fileURLToPath(new URL('../../samples', import.meta.url)), at('samples'), { recursive: true });
    const { scripts } = JSON.parse(fs.readFileSync(new URL('../../package.json', import.meta.url)));
    const { status, stdout, stderr } = await foveal(scripts.start.split(' ').slice(2), { cwd: at() });
    assert.deepEqual([status, stderr], [0, '']);
    assert.match(stdout, /^device +wasm .*\n.*741×500.*\ntime +[\d.]+ ms/);
    assert.ok(Number(/error +([\d.]+)%/.exec(stdout)[1]) < 12, stdout);
    const { width, channels, data } = await pixelsOf(load(at('disparity.png')));
    assert.deepEqual([width, channels], [741, 3]);
    assert.ok(new Set(data).size > 200);
  });

  it("writes every output, with the calibration's range and units", async (t) => {
    const { at, run } = await withPair(t);
    fs.writeFileSync(at('calib.txt'), MIDDLEBURY);
    await saveTruth(at('t.pfm'), 16);
    const outputs = '-o d.pfm -o d.png --preview p.jpg --depth z.tif --cloud c.ply';
    const result = await run(`${outputs} --calibration calib.txt --truth t.pfm --truth-scale 2 --json`);
    assert.deepEqual([result.status, result.stderr], [0, '']);
    const [report] = result.records();
    assert.deepEqual([report.minDisparity, report.disparities], [0, 24]);
    assert.deepEqual(report.outputs, ['d.pfm', 'd.png', 'p.jpg', 'z.tif', 'c.ply']);
    assert.ok(report.score.bad < 0.1 && report.score.meanError < 0.3, result.stdout);
    for (const name of ['d.pfm', 'd.png']) assertNear(await medianOf(loadDisparity(at(name))), 8, 0.1);
    // 500 px × 0.1 m / (8 px + 2 px)
    assertNear(await medianOf(load(at('z.tif'))), 5, 0.05);
    assert.equal((await load(at('p.jpg'))).channels, 3);
    const points = Math.round(report.density * SIZE.width * SIZE.height);
    assert.match(fs.readFileSync(at('c.ply'), 'latin1'), new RegExp(`element vertex ${points}\n.*uchar red`, 's'));
  });

  it('rectifies with a calibration of raw cameras', async (t) => {
    const { at, run } = await withPair(t, 8, { drop: 6 });
    const camera = (cy) => ({ fx: 200, fy: 200, cx: 96, cy });
    fs.writeFileSync(
      at('rig.json'),
      JSON.stringify({ raw: { left: camera(45), right: camera(51), translation: [-0.2, 0, 0] } }),
    );
    const result = await run('--calibration rig.json --depth z.pfm --json');
    assert.deepEqual([result.status, result.stderr], [0, '']);
    assert.ok(result.records()[0].density > 0.8);
    assertNear(await medianOf(load(at('z.pfm'))), 5, 0.1);
  });

  it('estimates the range, or the part of it that is not given', async (t) => {
    const { at, run } = await withPair(t, 40);
    const result = await run('-o d.png --json');
    assert.deepEqual([result.status, result.stderr], [0, '']);
    assert.ok(result.records()[0].disparities < 100);
    assertNear(await medianOf(loadDisparity(at('d.png'))), 40, 0.1);
    const [{ minDisparity, disparities }] = (await run('--min-disparity -30 --json')).records();
    assert.ok(minDisparity === -30 && disparities > 70);
  });

  it('warns of swapped views, a small range and a lack of rectification, with the remedy', async (t) => {
    const { at, run } = await withPair(t, 30);
    await savePair(at('l.png'), at('low.png'), 30, { drop: 6 });
    const cases = [
      [await run('--disparities 64', 'r.png l.png'), /swapped.*other order/],
      [await run('--disparities 16'), /range.*--disparities \d+/],
      [await run('--disparities 64', 'l.png low.png'), /rectified.*try --align, or .*--calibration/],
    ];
    for (const [{ status, stderr }, message] of cases) {
      assert.match(stderr, /^foveal: warning: [^\n]+\n$/);
      assert.match(stderr, message);
      assert.equal(status, 0);
    }
  });

  it('refuses bad files and options in one line, and writes nothing', async (t) => {
    const { at, run } = await withPair(t);
    await savePixels(at('small.png'), { width: 20 }, () => 0);
    fs.writeFileSync(at('cut.png'), fs.readFileSync(at('r.png')).subarray(0, 999));
    const before = fs.readdirSync(at());
    const cases = [
      ['l.png small.png', '', /'small.png' must be the size of 'l.png', 192×96/],
      ['l.png none.png', '', /cannot read 'none.png': no such file/],
      ['l.png cut.png', '', /'cut.png': it is truncated/],
      ['l.png .', '', /two files or two folders/],
      [undefined, '--truth small.png', /'small.png' must be the size/],
      [undefined, '--disparities 12x', /--disparities.*from 1 to 1024/],
      [undefined, '--depth z.pfm', /--depth needs --calibration/],
      [undefined, '--calibration cut.png', /cut.png/],
      [undefined, '-o d.jpg', /-o must end in one of .pfm, .png/],
      [undefined, '--preview no/p.png', /folder 'no' does not exist/],
      [undefined, '--shard 1/2', /--shard needs folders/],
    ];
    for (const [pair, options, message] of cases) assertRefused(await run(`-o d.pfm ${options}`, pair), message);
    const noGpu = { cwd: at(), env: { CUDA_VISIBLE_DEVICES: '' } };
    assertRefused(await foveal('stereo l.png r.png -o d.pfm --device cuda'.split(' '), noGpu), /cuda is not available/);
    assert.deepEqual(fs.readdirSync(at()), before);
  });

  it('writes no output if one of them fails late', async (t) => {
    const { at, run } = await withPair(t, -4);
    fs.writeFileSync(at('d.pfm'), 'old');
    const result = await run('-o d.pfm -o d.png --preview p.png --min-disparity -8 --disparities 16 --json');
    assert.equal(result.status, 2);
    assert.match(result.records()[0].error.message, /use PFM/);
    assert.deepEqual(fs.readdirSync(at()), ['d.pfm', 'l.png', 'r.png']);
    assert.equal(fs.readFileSync(at('d.pfm'), 'utf8'), 'old');
  });

  it('never overwrites an input, by any name', { skip: process.platform === 'win32' }, async (t) => {
    const { at, run } = await withPair(t);
    const before = fs.readFileSync(at('r.png'));
    fs.symlinkSync('r.png', at('soft.png'));
    fs.linkSync(at('r.png'), at('hard.png'));
    fs.symlinkSync('.', at('here'));
    for (const output of ['-o soft.png', '--preview hard.png', '-o here/r.png']) {
      assertRefused(await run(output), /would overwrite the input 'r.png'/);
    }
    assertRefused(await run('-o new.png --preview here/new.png'), /would overwrite the output 'new.png'/);
    assert.deepEqual(fs.readFileSync(at('r.png')), before);
  });
});

describe('foveal stereo --quality best', () => {
  it("writes the neural matcher's maps, and refuses 4 paths", async (t) => {
    const { at, run } = await withPair(t);
    const line = 'stereo l.png r.png --quality best -o d.pfm --confidence c.pfm --disparities 16 --min-confidence 0.5';
    const result = await foveal(line.split(' '), { cwd: at() });
    assert.equal(result.status, 0, result.stderr);
    const views = [await load(at('l.png')), await load(at('r.png'))];
    const { disparity, confidence } = neuralStereoMatch(...views, { disparities: 16, minConfidence: 0.5 });
    assertPixels(await pixelsOf(loadDisparity(at('d.pfm'))), await pixelsOf(disparity));
    assertPixels(await pixelsOf(load(at('c.pfm'))), await pixelsOf(confidence));
    assertRefused(await run('--quality best --paths 4'), /--quality best .* --paths 4/);
  });
});

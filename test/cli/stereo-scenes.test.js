// foveal stereo's smaller matches, and its outputs in three dimensions, of a flat wall 5 m away.

import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { describe, it } from 'node:test';
import { fileURLToPath } from 'node:url';
import { splitStereo } from 'foveal';
import { load } from 'foveal/node';
import validator from 'gltf-validator';
import { assertRefused, fovealHere } from '../support/command.js';
import { scratchFolder } from '../support/folders.js';
import { medianOf, pixelsOf, SIZE, savePair, saveTruth } from '../support/pair-files.js';
import { elementAt } from '../support/pixels.js';

const RIG = {
  rectified: { focal: 500, baseline: 0.2, disparityOffset: 4, ...SIZE },
  disparityRange: { minDisparity: 0, disparities: 33 },
  unit: 'm',
};

async function withWall(test) {
  const at = scratchFolder(test);
  await savePair(at('l.png'), at('r.png'), 16);
  fs.writeFileSync(at('rig.json'), JSON.stringify(RIG));
  const run = (line) => fovealHere(`stereo l.png r.png --calibration rig.json ${line}`.split(' '), { cwd: at() });
  return { at, run };
}

describe('foveal stereo in three dimensions', () => {
  it('writes millimetres, a mesh, normals and the views', async (t) => {
    const { at, run } = await withWall(t);
    const result = await run('--depth z.png --mesh m.glb --normals n.pfm --rectified both.png');
    assert.deepEqual([result.status, result.stderr], [0, '']);
    assert.ok(Math.abs((await medianOf(load(at('z.png')))) - 5000) < 25);
    const { issues, info } = await validator.validateBytes(Uint8Array.from(fs.readFileSync(at('m.glb'))));
    assert.deepEqual([issues.numErrors, issues.numWarnings], [0, 0]);
    assert.ok(info.totalTriangleCount > 1.5 * SIZE.width * SIZE.height);
    const facing = (await pixelsOf(load(at('n.pfm')))).data.filter((part, at) => at % 3 === 2 && part < -0.8);
    assert.ok(facing.length > 0.6 * SIZE.width * SIZE.height);
    const { left, right } = splitStereo(await load(at('both.png')));
    assert.deepEqual(
      [await pixelsOf(left), await pixelsOf(right)],
      [await pixelsOf(load(at('l.png'))), await pixelsOf(load(at('r.png')))],
    );
  });

  it('leaves out what lies beyond --max-depth', async (t) => {
    const { at, run } = await withWall(t);
    await run('--depth z.png --cloud c.ply --mesh m.ply --max-depth 2');
    assert.ok((await pixelsOf(load(at('z.png')))).data.every((value) => value === 0));
    for (const name of ['c.ply', 'm.ply']) assert.match(fs.readFileSync(at(name), 'latin1'), /element vertex 0\n/);
    assertRefused(await run('--max-depth 2'), /--max-depth needs --depth/);
    assertRefused(await run('--mesh m.obj'), /\.ply or \.glb/);
    assertRefused(await run('--mesh m.ply --mesh-format glb'), /ends in \.glb/);
    assertRefused(await run('--depth z.pfm --depth-format tif'), /one of \.tif, \.tiff,/);
  });

  it('keeps the distances with --scale, and scales the range and the truth', async (t) => {
    const { at, run } = await withWall(t);
    await saveTruth(at('t.pfm'), 16);
    const [report] = (await run('--scale 0.5 --depth z.pfm --truth t.pfm --json')).records();
    assert.deepEqual([report.width, report.height, report.disparities], [96, 48, 17]);
    assert.ok(report.score.bad < 0.15 && report.score.meanError < 0.3);
    assert.ok(Math.abs((await medianOf(load(at('z.pfm')))) - 5) < 0.05);
    assertRefused(await run('--scale 50'), /at most 1/);
  });

  it('warns of truth with the other sign, which a negative --truth-scale mends', async (t) => {
    const { at, run } = await withWall(t);
    await saveTruth(at('t.pfm'), -16);
    assert.match(
      (await run('--truth t.pfm')).stderr,
      /'t.pfm' look to be of the opposite sign; try --truth-scale -1\n$/,
    );
    const mended = await run('--truth t.pfm --truth-scale -1 --json');
    assert.ok(mended.stderr === '' && mended.records()[0].score.bad < 0.15);
  });

  it("puts a key in a preview's corner, with distances only if they are metres", async (t) => {
    const at = scratchFolder(t);
    const samples = ['left.png', 'right.png'].map((name) =>
      fileURLToPath(new URL(`../../samples/${name}`, import.meta.url)),
    );
    const previewOf = async (unit, ...more) => {
      fs.writeFileSync(at('rig.json'), JSON.stringify({ rectified: { focal: 1000, baseline: 0.2 }, unit }));
      const line = '--calibration rig.json --scale 0.5 --disparities 32 --preview p.ppm'.split(' ');
      await fovealHere(['stereo', ...samples, ...line, ...more], { cwd: at() });
      return pixelsOf(load(at('p.ppm')));
    };
    const plain = await previewOf('m', '--no-key');
    const rowsChanged = ({ data }) =>
      plain.height - Math.floor(data.findIndex((value, at) => value !== plain.data[at]) / 3 / plain.width);
    const keyed = await previewOf('m');
    assert.deepEqual([rowsChanged(keyed), rowsChanged(await previewOf(undefined))], [23, 16]);
    const [far, near] = [12, 92].map((x) => [0, 2].map((channel) => elementAt(keyed, x, plain.height - 12, channel)));
    assert.ok(far[1] > far[0] && near[0] > near[1]);
  });
});

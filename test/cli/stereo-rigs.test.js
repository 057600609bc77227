// foveal stereo with raw rigs: from pictures of a wall one metre away, to its depth.

import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { it } from 'node:test';
import { load, saveCalibration } from 'foveal/node';
import { unproject } from '../../dist/modules/camera/lens.js';
import { assertRefused, fovealHere } from '../support/command.js';
import { scratchFolder } from '../support/folders.js';
import { medianOf, savePixels } from '../support/pair-files.js';
import { elementAt, randomPixels } from '../support/pixels.js';
import { matrixOf, openCvYaml } from '../support/rigs.js';

const SIZE = { width: 192, height: 144 };
const FIRST = { ...SIZE, fx: 150, fy: 150, cx: 93, cy: 69, distortion: [-0.05, 0.01, 0, 0] };
const SECOND = { ...SIZE, fx: 153, fy: 153, cx: 98, cy: 75, distortion: [-0.04, 0.01, 0, 0] };
const BASELINE = 0.1;

const noise = randomPixels({ width: 256, height: 256 });

function wall(x, y) {
  const [u, v] = [128 + 45 * x, 128 + 45 * y];
  const blend = (at, valueAt) => (1 - (at % 1)) * valueAt(Math.floor(at)) + (at % 1) * valueAt(Math.floor(at) + 1);
  return blend(v, (row) => blend(u, (column) => elementAt(noise, column, row)));
}

/** Both cameras look along z, and the second stands at `place`. */
async function photograph(path, cameras, place = [BASELINE, 0], name = '.png') {
  for (const [side, camera] of cameras.entries()) {
    await savePixels(path(`${'ab'[side]}${name}`), { width: camera.width, height: camera.height }, (column, row) => {
      const [x, y, z] = unproject(camera, [column, row]);
      return wall(x / z + side * place[0], y / z + side * place[1]);
    });
  }
}

async function measure(path, args) {
  const run = await fovealHere(['stereo', ...args.split(' '), '--depth', 'depth.pfm', '--json'], { cwd: path() });
  assert.equal(run.status, 0, run.stderr);
  return { ...run.records()[0], stderr: run.stderr, depth: await medianOf(load(path('depth.pfm'))) };
}

function assertOneMetre({ depth, density }) {
  assert.ok(Math.abs(depth - 1) < 0.02 && density > 0.6, `${depth} m, with ${density} known`);
}

function writeUnnamed(path, x) {
  const intrinsics = { K1: matrixOf(FIRST), D1: FIRST.distortion, K2: matrixOf(SECOND), D2: SECOND.distortion };
  writeFileSync(path('rig.yml'), openCvYaml({ ...intrinsics, R: [0, 0, 0], T: [x, 0, 0] }, ''));
}

for (const lens of ['pinhole', 'fisheye']) {
  it(`tells from the pictures that four unnamed terms are a ${lens} lens's`, async (test) => {
    const path = scratchFolder(test);
    await photograph(
      path,
      [FIRST, SECOND].map((camera) => ({ ...camera, lens })),
    );
    writeUnnamed(path, -1000 * BASELINE);
    const result = await measure(path, 'a.png b.png --calibration rig.yml --unit mm --field-of-view 55');
    assertOneMetre(result);
    assert.match(result.stderr, new RegExp(`^foveal: a.png: [^\\n]* fit --lens ${lens}\\n$`));
    assert.deepEqual(result.rig, { baseline: BASELINE, unit: 'm', lens, second: 'right', order: 'given' });
  });
}

it('settles the order of the images and the sign of the baseline, and says so', async (test) => {
  const path = scratchFolder(test);
  await photograph(path, [FIRST, SECOND]);
  await saveCalibration({ raw: { left: FIRST, right: SECOND, translation: [-BASELINE, 0, 0] } }, path('rig.json'));
  const exchanged = await measure(path, 'b.png a.png --calibration rig.json');
  assertOneMetre(exchanged);
  assert.match(exchanged.stderr, /^foveal: warning: [^\n]* exchanged \(--order exchanged\)\n$/);

  const positive = { raw: { left: FIRST, right: SECOND, translation: [BASELINE, 0, 0] } };
  await saveCalibration(positive, path(), { format: 'ros' });
  const files = 'a.png b.png --calibration left.yaml --calibration right.yaml';
  const reversed = await measure(path, files);
  assertOneMetre(reversed);
  assert.match(reversed.stderr, /^foveal: warning: [^\n]* wrong sign[^\n]*\(--reverse translation\)\n$/);
  const { stderr, rig } = await measure(path, `${files} --order given --disparities 48`);
  assert.equal(rig.second, 'left');
  assert.match(stderr, /^foveal: warning: [^\n]*the views look swapped[^\n]*\n$/);
});

it('measures with a swapped rig of two sizes, and a vertical one', async (test) => {
  const path = scratchFolder(test);
  const larger = { ...SECOND, width: 240, height: 160, fx: 170, fy: 170, cx: 121, cy: 82 };
  for (const [right, place, second] of [
    [larger, [-BASELINE, 0], 'left'],
    [SECOND, [0, BASELINE], 'below'],
  ]) {
    await photograph(path, [FIRST, right], place);
    await saveCalibration({ raw: { left: FIRST, right, translation: [-place[0], -place[1], 0] } }, path('rig.json'));
    const result = await measure(path, 'a.png b.png --calibration rig.json');
    assertOneMetre(result);
    assert.deepEqual([result.stderr, result.rig.second], ['', second]);
  }
});

it('waits for a frame that shows something, and warns of an unknown unit and an empty map', async (test) => {
  const path = scratchFolder(test);
  for (const side of 'ab') await savePixels(path(side, '1.png'), SIZE, () => 0);
  await photograph(
    path,
    [FIRST, SECOND].map((camera) => ({ ...camera, lens: 'fisheye' })),
    undefined,
    '/2.png',
  );
  for (const [side, top] of [
    ['a', 0],
    ['b', 100],
  ])
    await savePixels(path(side, '3.png'), SIZE, (x, y) => elementAt(noise, x, top + y));
  writeUnnamed(path, -1000 * BASELINE);
  const run = await fovealHere('stereo a b --calibration rig.yml --disparities 32 --depth depths --json'.split(' '), {
    cwd: path(),
  });
  assert.deepEqual(
    run.records().map(({ rig }) => rig.lens),
    ['pinhole', 'fisheye', 'fisheye'],
  );
  assert.match(run.stderr, /1.png: too little matches to tell the lens model.*baseline of 100 is hardly in metres/s);
  assert.match(run.stderr, /3.png: the map is almost empty/);
  assertRefused(
    await fovealHere('stereo a b --lens fisheye'.split(' '), { cwd: path() }),
    /--lens needs --calibration/,
  );
});

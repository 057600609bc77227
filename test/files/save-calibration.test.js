import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { it } from 'node:test';
import { read, rectify } from 'foveal';
import { loadCalibration, saveCalibration } from 'foveal/node';
import { parse } from 'yaml';
import { scratchFolder } from '../support/folders.js';
import { assertPixels, fovealError } from '../support/pixels.js';
import { assertNear, imagesFor } from '../support/rig-maps.js';
import { FROM_POSE, STORED, UNUSUAL_RIGS } from '../support/rigs.js';

const CALIBRATIONS = {
  'a pose': FROM_POSE,
  'a stored rectification': STORED,
  'rectified images': { rectified: STORED.rectified },
  ...Object.fromEntries(Object.entries(UNUSUAL_RIGS).map(([name, { raw }]) => [name, { raw }])),
};

async function viewsOf(calibration, images) {
  const { left, right, mask: _, ...rest } = rectify(...images, calibration);
  return { ...rest, maps: await read([left, right], { device: 'wasm' }) };
}

for (const [name, rig] of Object.entries(CALIBRATIONS)) {
  it(`saveCalibration keeps ${name} in each format`, async (test) => {
    const path = scratchFolder(test);
    const calibration = { ...rig, unit: 'm' };
    assert.deepEqual(await loadCalibration(...(await saveCalibration(calibration, path('rig.json')))), calibration);
    const images = imagesFor(rig.raw ?? FROM_POSE.raw);
    const expected = await viewsOf(calibration, images);
    for (const format of ['opencv', 'ros']) {
      const loaded = await loadCalibration(...(await saveCalibration(calibration, path('rig.yml'), { format })));
      const { camera, maps, swapped, turns } = await viewsOf(loaded, images);
      assert.deepEqual([loaded.unit, swapped, turns], ['m', expected.swapped, expected.turns], format);
      assertNear(camera, expected.camera, 1e-9);
      for (const side of [0, 1]) assertPixels(maps[side], expected.maps[side], { absolute: 1e-3 });
    }
  });
}

it("saveCalibration writes OpenCV's pose and Q, and numbers that YAML 1.1 reads", async (test) => {
  const path = scratchFolder(test);
  const raw = { ...FROM_POSE.raw, translation: [-0.125, 1e-7, 0] };
  await saveCalibration({ raw }, path('rig.yml'));
  const entriesOf = (name) =>
    parse(readFileSync(path(name), 'utf8').replace(/%YAML.*| !!\S+/g, ''), { version: '1.1' });
  assert.deepEqual(entriesOf('rig.yml').T, { rows: 3, cols: 1, dt: 'd', data: raw.translation });
  await saveCalibration(STORED, path('stored.yml'));
  // Depth is 56 / (8 d + 16), which is focal · baseline / (d + 2).
  assert.deepEqual(entriesOf('stored.yml').Q.data, [1, 0, 0, -30, 0, 1, 0, -23, 0, 0, 0, 56, 0, 0, 8, 16]);
  assert.equal((await loadCalibration(path('rig.yml'))).unit, undefined);
});

it("saveCalibration names ROS's two files, and refuses what a format cannot hold", async (test) => {
  const path = scratchFolder(test);
  const ros = { format: 'ros' };
  const refused = (message, ...args) =>
    assert.rejects(saveCalibration(...args), fovealError('INVALID_ARGUMENT', message));
  const rig = (changes) => ({ raw: { ...FROM_POSE.raw, ...changes } });
  await refused(/\.json, \.yml or \.yaml/, STORED, path('rig.txt'));
  await refused(/width and height/, rig({ width: undefined, height: undefined }), path(), ros);
  await refused(/in metres, but the baseline of 125 /, rig({ translation: [-125, 0, 0] }), path(), ros);
  await refused(/rectified.cx/, { rectified: { focal: 1, baseline: 1 } }, path('rig.yml'));
  assert.deepEqual(readdirSync(path()), []);
  assert.deepEqual(await saveCalibration(STORED, path(), ros), [path('left.yaml'), path('right.yaml')]);
  assert.deepEqual(await saveCalibration(STORED, path('a.yaml'), ros), [path('a-left.yaml'), path('a-right.yaml')]);
});

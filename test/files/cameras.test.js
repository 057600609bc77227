import assert from 'node:assert/strict';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, it } from 'node:test';
import { pathToFileURL } from 'node:url';
import { loadCalibration, savePointCloud } from 'foveal/node';
import { npz } from '../support/maker-files.js';
import { fovealError } from '../support/pixels.js';
import { FROM_POSE, INTRINSICS, KITTI_ODOMETRY, POSE, ROS, STORED } from '../support/rigs.js';

const folder = mkdtempSync(join(tmpdir(), 'foveal-cameras-'));
after(() => rmSync(folder, { recursive: true }));

function fileOf(name, contents) {
  writeFileSync(join(folder, name), contents);
  return join(folder, name);
}

it('loadCalibration reads one file or several, by path or URL', async () => {
  const [left, right] = [fileOf('left.yaml', `\ufeff${ROS[0]}`), fileOf('right.yaml', ROS[1])];
  assert.deepEqual(await loadCalibration(left, pathToFileURL(right)), { ...STORED, unit: 'm' });
  assert.deepEqual(await loadCalibration(fileOf('rig.json', JSON.stringify(STORED))), STORED);
  const arrays = npz({ ...INTRINSICS, ...POSE, size: [64, 48], map: Array(2 ** 18).fill(0) });
  assert.deepEqual(await loadCalibration(fileOf('rig.npz', arrays)), FROM_POSE);
  const { rectified } = await loadCalibration(fileOf('calib.txt', KITTI_ODOMETRY), { kittiCameras: 'gray' });
  assert.equal(rectified.baseline, 0.25);
});

it('loadCalibration names the file at fault', async () => {
  const good = fileOf('good.yaml', ROS[0]);
  const damaged = fileOf('damaged.yaml', ROS[1].replace('projection_matrix', 'other'));
  const refused = (code, message, ...paths) => assert.rejects(loadCalibration(...paths), fovealError(code, message));
  await refused('BAD_FILE', /^loadCalibration: '[^']*damaged.yaml': projection_matrix is missing$/, good, damaged);
  await refused('BAD_FILE', /absent.yaml': no such file/, good, join(folder, 'absent.yaml'));
  await refused('BAD_FILE', /folder/, folder);
  await refused('LIMIT_EXCEEDED', /large.yaml' is larger than 1 MiB/, fileOf('large.yaml', Buffer.alloc(2 ** 20 + 1)));
  await refused('INVALID_ARGUMENT', /path 1/, 5);
});

it('savePointCloud writes binary PLY', async () => {
  const path = join(folder, 'cloud.ply');
  const positions = Float32Array.of(1, -2, 0.5, 0, 0, 2);
  const start = (count) =>
    `ply\nformat binary_little_endian 1.0\nelement vertex ${count}\nproperty float x\nproperty float y\nproperty float z\n`;
  const [first, second] = ['0000803f000000c00000003f', '000000000000000000000040'];
  const assertFile = (header, hex) =>
    assert.deepEqual(
      readFileSync(path),
      Buffer.concat([Buffer.from(`${header}end_header\n`), Buffer.from(hex, 'hex')]),
    );

  await savePointCloud({ positions }, path);
  assertFile(start(2), first + second);
  await savePointCloud({ positions, colors: Uint8Array.of(255, 0, 1, 2, 3, 4) }, path);
  assertFile(
    `${start(2)}property uchar red\nproperty uchar green\nproperty uchar blue\n`,
    `${first}ff0001${second}020304`,
  );
  await savePointCloud({ positions: new Float32Array(0) }, path);
  assertFile(start(0), '');
});

it('savePointCloud refuses a bad cloud, and keeps the older file', async () => {
  const path = fileOf('old.ply', 'old');
  const positions = new Float32Array(3);
  for (const cloud of [null, Promise.resolve(), { positions: [1, 2, 3] }, { positions, colors: new Uint8Array(4) }]) {
    await assert.rejects(savePointCloud(cloud, path), fovealError('INVALID_ARGUMENT', /cloud/));
  }
  await assert.rejects(savePointCloud({ positions }, join(folder, 'a.pcd')), fovealError('INVALID_ARGUMENT', /\.ply/));
  assert.equal(readFileSync(path, 'utf8'), 'old');
});

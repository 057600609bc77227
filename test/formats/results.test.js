// Files' contents without a file system.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { it } from 'node:test';
import { encodePfm, encodePly, fromPixels, parseCalibration, stringifyCalibration } from 'foveal';
import { saveCalibration, saveMesh, savePointCloud } from 'foveal/node';
import { scratchFolder } from '../support/folders.js';
import { fovealError } from '../support/pixels.js';

const CLOUD = { positions: Float32Array.of(0, 0, 2, 0, 1, 2, 1, 0, 2), colors: new Uint8Array(9).fill(7) };
const MESH = { ...CLOUD, indices: Uint32Array.of(0, 1, 2) };
const MAP = { data: Float32Array.of(1.5, NaN), dtype: 'f32', width: 1, height: 2, channels: 1, batch: 1 };
const RIG = { rectified: { width: 64, height: 48, focal: 70, cx: 31, cy: 23, baseline: 0.1 }, unit: 'm' };

it('encodePly gives what savePointCloud and saveMesh write', async (t) => {
  const at = scratchFolder(t);
  await savePointCloud(CLOUD, at('cloud.ply'));
  await saveMesh(MESH, at('mesh.ply'));
  assert.deepEqual(Buffer.from(encodePly(CLOUD)), readFileSync(at('cloud.ply')));
  assert.deepEqual(Buffer.from(encodePly(MESH)), readFileSync(at('mesh.ply')));
  assert.throws(() => encodePly(undefined), fovealError('INVALID_ARGUMENT', /toPointCloud or toMesh/));
  const stray = { ...MESH, indices: Uint32Array.of(0, 1, 3) };
  assert.throws(() => encodePly(stray), fovealError('INVALID_ARGUMENT', /indices must be below 3/));
});

it('encodePfm writes the bottom row first, and refuses what a PFM cannot hold', () => {
  const bytes = Buffer.from(encodePfm(MAP));
  assert.equal(bytes.toString('latin1', 0, 10), 'Pf\n1 2\n-1\n');
  assert.deepEqual([bytes.length, bytes.readFloatLE(10), bytes.readFloatLE(14)], [18, NaN, 1.5]);
  const image = fromPixels(MAP.data, { width: 1, height: 2 });
  for (const wrong of [image, null, { ...MAP, data: Uint8Array.of(1, 2) }, { ...MAP, height: 1, channels: 2 }]) {
    assert.throws(() => encodePfm(wrong), fovealError('INVALID_ARGUMENT', /pixels/));
  }
  assert.throws(() => encodePfm({ ...MAP, height: 1, batch: 2 }), fovealError('SHAPE_MISMATCH', /one image/));
});

it('stringifyCalibration gives what saveCalibration writes', async (t) => {
  const path = scratchFolder(t)('rig.yml');
  await saveCalibration(RIG, path);
  assert.equal(stringifyCalibration(RIG, { format: 'opencv' }), readFileSync(path, 'utf8'));
  assert.deepEqual(parseCalibration(stringifyCalibration(RIG)), RIG);
  assert.throws(() => stringifyCalibration(RIG, { format: 'ros' }), fovealError('INVALID_ARGUMENT', /format/));
});

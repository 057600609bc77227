// Depth images and meshes in files, as other programs read them.

import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { it } from 'node:test';
import { WebIO } from '@gltf-transform/core';
import { fromPixels } from 'foveal';
import { load, saveDepth, saveMesh } from 'foveal/node';
import validator from 'gltf-validator';
import { ffmpeg, withFfmpeg } from '../support/films.js';
import { scratchFolder } from '../support/folders.js';
import { pixelsOf } from '../support/pair-files.js';
import { fovealError } from '../support/pixels.js';

const METRES = Float32Array.of(0.0004, 1.2344, 1.2346, 65.535, 65.54, NaN, Infinity, -1);
const depth = fromPixels(METRES, { width: 4, height: 2 });

const MESH = {
  positions: Float32Array.of(0, 0, 2, 0, 1, 2, 1, 0, 2),
  indices: Uint32Array.of(0, 1, 2),
  colors: Uint8Array.of(255, 0, 0, 0, 188, 0, 0, 0, 255),
};

it('saveDepth writes millimetres in 16-bit grey, and 0 where it cannot', withFfmpeg, async (t) => {
  const at = scratchFolder(t);
  await saveDepth(depth, at('depth.png'), { device: 'wasm' });
  const [bits, colorType] = readFileSync(at('depth.png')).subarray(24);
  assert.deepEqual([bits, colorType], [16, 0]);
  const { buffer } = Uint8Array.from(ffmpeg('-i depth.png -pix_fmt gray16le -f rawvideo', '-', { cwd: at() }));
  assert.deepEqual([...new Uint16Array(buffer)], [0, 1234, 1235, 65535, 0, 0, 0, 0]);
});

it('saveDepth writes floats as they are', async (t) => {
  const at = scratchFolder(t);
  for (const name of ['depth.pfm', 'depth.tif']) {
    await saveDepth(depth, at(name), { device: 'wasm' });
    assert.deepEqual([...(await pixelsOf(load(at(name)))).data], [...METRES]);
  }
});

it('saveMesh writes binary PLY', async (t) => {
  const path = scratchFolder(t)('mesh.ply');
  await saveMesh(MESH, path);
  const [header, body] = readFileSync(path, 'latin1').split('end_header\n');
  assert.match(header, /element vertex 3\n.*blue\nelement face 1\nproperty list uchar int vertex_indices\n$/s);
  assert.equal(Buffer.from(body, 'latin1').toString('hex', 3 * 15), '03000000000100000002000000');
});

it("saveMesh writes GLB that Khronos's validator passes, also without colours or triangles", async (t) => {
  const path = scratchFolder(t)('mesh.GLB');
  const empty = { positions: new Float32Array(), indices: new Uint32Array() };
  for (const mesh of [empty, { ...MESH, colors: undefined }, MESH]) {
    await saveMesh(mesh, path);
    const { issues, info } = await validator.validateBytes(Uint8Array.from(readFileSync(path)));
    assert.deepEqual([issues.numErrors, issues.numWarnings, info.totalTriangleCount], [0, 0, mesh.indices.length / 3]);
  }
  const [node] = (await new WebIO().readBinary(Uint8Array.from(readFileSync(path)))).getRoot().listNodes();
  const [primitive] = node.getMesh().listPrimitives();
  assert.deepEqual(primitive.getAttribute('POSITION').getArray(), MESH.positions);
  // sRGB's 188 is half the light, and the scene has y up and looks along −z.
  assert.equal(primitive.getAttribute('COLOR_0').getArray()[4].toFixed(2), '0.50');
  assert.deepEqual(
    [0, 5, 10].map((at) => node.getWorldMatrix()[at]),
    [1, -1, -1],
  );
});

it('saveDepth and saveMesh refuse bad arguments, and write nothing', async (t) => {
  const at = scratchFolder(t);
  const refused = (saving, message) => assert.rejects(saving, fovealError('INVALID_ARGUMENT', message));
  await refused(saveDepth(depth, at('depth.jpg')), /png/);
  await assert.rejects(saveDepth(fromPixels(new Uint16Array(1), { width: 1, height: 1 }), at('depth.png')), /f32/);
  await refused(saveMesh(MESH, at('mesh.obj')), /\.ply or \.glb/);
  await refused(saveMesh({ ...MESH, indices: Uint32Array.of(0, 1, 3) }, at('mesh.ply')), /indices must be below 3/);
  await refused(saveMesh({ ...MESH, positions: new Float32Array(9).fill(NaN) }, at('mesh.glb')), /finite/);
  await refused(saveMesh({ positions: MESH.positions }, at('mesh.ply')), /mesh.indices/);
  assert.deepEqual(readdirSync(at()), []);
});

// Depth limits, normals and meshes, on planes whose geometry is known.

import assert from 'node:assert/strict';
import { it } from 'node:test';
import { disparityToDepth, read, toMesh, toNormals, toPointCloud } from 'foveal';
import { onEachDevice } from '../../support/devices.js';
import { assertPixels, elementAt, fovealError, imageOf, makePixels, randomSource } from '../../support/pixels.js';
import { sampled } from '../../support/sample.js';

const SIZE = { width: 41, height: 23 };
const CAMERA = { focal: 100, cx: 15.5, cy: 9, baseline: 0.2, disparityOffset: 3 };

const mapOf = (valueAt, size = SIZE) => imageOf(makePixels({ dtype: 'f32', ...size }, valueAt));
const unit = (vector) => vector.map((part) => part / Math.hypot(...vector));

/** The disparities of the plane with this normal, which crosses the optical axis at `depth`. */
function plane([nx, ny, nz], depth) {
  const { focal, cx, cy, baseline, disparityOffset } = CAMERA;
  return (x, y) => {
    const z = (nz * depth) / ((nx * (x - cx)) / focal + (ny * (y - cy)) / focal + nz);
    return (focal * baseline) / z - disparityOffset;
  };
}

const [NEAR, FAR] = [unit([0.5, -0.3, -1]), unit([-0.4, 0.2, -1])];
const twoPlanes = (x, y) => (x < 20 ? plane(NEAR, 1) : plane(FAR, 2))(x, y);

function trianglesOf({ positions, indices }) {
  const point = (index) => [...positions.subarray(3 * index, 3 * index + 3)];
  return Array.from({ length: indices.length / 3 }, (_, at) => [...indices.subarray(3 * at, 3 * at + 3)].map(point));
}

function normalOf([a, b, c]) {
  const [u, v] = [b, c].map((corner) => corner.map((part, axis) => part - a[axis]));
  return unit([0, 1, 2].map((axis) => u[(axis + 1) % 3] * v[(axis + 2) % 3] - u[(axis + 2) % 3] * v[(axis + 1) % 3]));
}

onEachDevice('scenes', (device) => {
  it('keeps depths within the limits, both included', async () => {
    const disparity = mapOf((x) => [16, 8, 4, 2, 1][x], { width: 5, height: 1 });
    const [camera, limits] = [
      { focal: 16, baseline: 1 },
      { minDepth: 2, maxDepth: 8 },
    ];
    assert.deepEqual(
      [...(await read(disparityToDepth(disparity, camera, limits), { device })).data],
      [NaN, 2, 4, 8, NaN],
    );
    const { positions } = await toPointCloud(disparity, camera, { ...limits, device });
    assert.deepEqual([...positions.filter((_, at) => at % 3 === 2)], [2, 4, 8]);
  });

  for (const size of sampled(device, [3, 5, 7, 9], [5])) {
    it(`finds each plane's normal up to its edge, in a window of ${size}`, async () => {
      const isHole = (x, y) => x === 7 && y === 11;
      const disparity = mapOf((x, y) => (isHole(x, y) ? NaN : twoPlanes(x, y)));
      const expected = makePixels({ dtype: 'f32', ...SIZE, channels: 3 }, (x, y, axis) =>
        isHole(x, y) ? NaN : (x < 20 ? NEAR : FAR)[axis],
      );
      assertPixels(await read(toNormals(disparity, CAMERA, { size }), { device }), expected, { absolute: 1e-4 });
    });
  }

  it('gives no normal to a lone pixel or a thin line', async () => {
    const disparity = mapOf((x, y) => (y === 5 || (x === 9 && y === 15) ? 30 : 10));
    const normals = await read(toNormals(disparity, CAMERA, { size: 5 }), { device });
    assert.deepEqual([5, 15, 16].map((y) => elementAt(normals, 9, y, 2)).map(Math.round), [NaN, NaN, -1]);
  });

  it('makes triangles that lie in their planes, face the camera, and break at the edge', async () => {
    const color = imageOf(makePixels({ ...SIZE, channels: 3 }, (x, y, channel) => [x, y, 7][channel]));
    const mesh = await toMesh(mapOf(twoPlanes), CAMERA, { color, device });
    const triangles = trianglesOf(mesh);
    assert.equal(triangles.length, 2 * 39 * 22);
    for (const [at, corners] of triangles.entries()) {
      const expected = mesh.colors[3 * mesh.indices[3 * at]] < 20 ? NEAR : FAR;
      assert.ok(normalOf(corners).every((part, axis) => Math.abs(part - expected[axis]) < 1e-3));
    }
    const { positions, colors } = mesh;
    assert.deepEqual({ positions, colors }, await toPointCloud(mapOf(twoPlanes), CAMERA, { color, device }));
    assert.equal((await toMesh(mapOf(twoPlanes), CAMERA, { maxDepth: 1.4, device })).indices.length, 6 * 19 * 22);
  });

  it('makes a triangle of any three good corners, and leaves out points that none uses', async () => {
    const random = randomSource(1);
    const known = makePixels(SIZE, () => random() < 0.6);
    const mesh = await toMesh(
      mapOf((x, y) => (elementAt(known, x, y) ? 10 : NaN)),
      CAMERA,
      { device },
    );
    const perSquare = makePixels({ width: 40, height: 22 }, (x, y) =>
      Math.max(0, [0, 1, 2, 3].filter((at) => elementAt(known, x + (at & 1), y + (at >> 1))).length - 2),
    );
    assert.equal(
      mesh.indices.length / 3,
      perSquare.data.reduce((sum, count) => sum + count),
    );
    assert.equal(new Set(mesh.indices).size, mesh.positions.length / 3);
    assert.ok(trianglesOf(mesh).every((corners) => normalOf(corners)[2] < -0.999));
  });

  it('parts far surfaces that are under a pixel apart, and near ones by maxStep', async () => {
    const countOf = async (values, more) => {
      const disparity = mapOf((x) => values[x], { width: 2, height: 2 });
      return (await toMesh(disparity, { focal: 100, baseline: 1 }, { ...more, device })).indices.length / 3;
    };
    const counts = [[[2, 2.5]], [[40, 41]], [[40, 42]], [[40, 42], { maxStep: 2 }]].map((job) => countOf(...job));
    assert.deepEqual(await Promise.all(counts), [0, 2, 0, 2]);
  });
});

it('scenes refuse bad arguments', async () => {
  const [map, invalid] = [mapOf(() => 1), (message) => fovealError('INVALID_ARGUMENT', message)];
  assert.throws(() => disparityToDepth(map, CAMERA, { minDepth: 3, maxDepth: 2 }), invalid(/maxDepth must be above 3/));
  assert.throws(() => disparityToDepth(map, CAMERA, { maxDepth: NaN }), invalid(/maxDepth/));
  assert.throws(() => toNormals(map, CAMERA, { size: 4 }), invalid(/size/));
  await assert.rejects(toMesh(map, CAMERA, { maxStep: 0 }), invalid(/maxStep/));
});

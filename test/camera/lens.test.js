import assert from 'node:assert/strict';
import { test } from 'node:test';
import { project, unproject } from '../../dist/modules/camera/lens.js';

const matrix = { fx: 400, fy: 410, cx: 320, cy: 240 };
const pinhole = { ...matrix, distortion: [-0.28, 0.07, 0.002, -0.001, 0.01, 0.02, 0.003, 0.001, 0.002, 0, -0.001, 0] };
const fisheye = { ...matrix, lens: 'fisheye', distortion: [0.02, -0.01, 0.003, -0.0004] };

const assertNear = (actual, expected, tolerance) =>
  assert.ok(
    expected.every((value, at) => Math.abs(value - actual[at]) < tolerance),
    `${actual} is not ${expected}`,
  );

test('unproject inverts project, also behind a fisheye', () => {
  for (const [camera, widest] of [
    [pinhole, 0.9],
    [fisheye, 1.8],
  ]) {
    for (let step = 0; step <= 20; step++) {
      const [lean, turn] = [(widest * step) / 20, step * 2.4];
      const ray = [Math.sin(lean) * Math.cos(turn), Math.sin(lean) * Math.sin(turn), Math.cos(lean)];
      assertNear(unproject(camera, project(camera, ray)), ray, 1e-9);
    }
  }
});

test('a pixel beyond the fold of a lens has no ray', () => {
  assert.equal(unproject({ ...matrix, distortion: [-0.4] }, [700, 240]), undefined);
});

// Fisheyes, and rigs whose cameras do not simply stand left and right.

import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import { read, rectify, resize, scaleCalibration, undistort } from 'foveal';
import { project } from '../../../dist/modules/camera/lens.js';
import { onEachDevice } from '../../support/devices.js';
import { elementAt, fovealError } from '../../support/pixels.js';
import { assertNear, coordinates, imagesFor, mapAt, PIXELS } from '../../support/rig-maps.js';
import { FISHEYE_LEFT, FISHEYE_RIGHT, FROM_POSE, LEFT, SIZE, STORED, TURN, UNUSUAL_RIGS } from '../../support/rigs.js';

/** From native OpenCV 4.13's stereoRectify and initUndistortRectifyMap, those of cv.fisheye but for `tilted`. */
const OPENCV = {
  camera: { focal: 29.702499, cx: 37.552343, cy: 23.572406, baseline: 3.72893557 / 29.702499 },
  left: [6.8235, 11.885, 53.8027, 6.6497, 26.6223, 21.3244, 9.9495, 41.6679, 55.4916, 40.3678],
  right: [5.754, 7.6749, 54.9664, 3.5038, 26.2764, 18.0361, 8.6634, 39.202, 55.7205, 38.423],
  undistorted: [10.5761, 9.3528, 52.3718, 10.1453, 30.0073, 20.0264, 11.6788, 38.3893, 51.9471, 37.4618],
  tilted: [7.6807, 7.2646, 55.8053, 7.8511, 30.0036, 20.0153, 9.0537, 40.2519, 55.2924, 39.6041],
};

const dot = (a, b) => a.reduce((sum, value, at) => sum + value * b[at], 0);
const turned = (matrix, point) => [0, 3, 6].map((row) => dot(matrix.slice(row, row + 3), point));

/** Where a map of coordinates shows a raw pixel, by Newton's method. */
function placeOf(map, [u, v]) {
  let [x, y] = [map.width / 2, map.height / 2];
  for (let step = 0; step < 8; step++) {
    const [column, row] = [Math.round(x), Math.round(y)];
    const [u0, v0, u1, v1, u2, v2] = mapAt(map, [
      [column, row],
      [column + 1, row],
      [column, row + 1],
    ]);
    const determinant = (u1 - u0) * (v2 - v0) - (u2 - u0) * (v1 - v0);
    x = column + ((u - u0) * (v2 - v0) - (v - v0) * (u2 - u0)) / determinant;
    y = row + ((v - v0) * (u1 - u0) - (u - u0) * (v1 - v0)) / determinant;
  }
  return [x, y];
}

/** Photographs some points with the rig, and measures how far they are from the camera of the left view. */
async function assertMeasures(raw, views, device) {
  const maps = await read([views.left, views.right], { device });
  const { focal, cx, cy, baseline, disparityOffset } = views.camera;
  for (const point of [
    [0.03, 0.02, 0.9],
    [-0.12, 0.1, 1.2],
    [0.1, -0.08, 0.8],
  ]) {
    const seen = [point, turned(raw.rotation, point).map((value, axis) => value + raw.translation[axis])];
    const order = views.swapped ? [1, 0] : [0, 1];
    const [left, right] = order.map((side, at) => placeOf(maps[at], project([raw.left, raw.right][side], seen[side])));
    assertNear([left[1]], [right[1]], 0.03);
    const depth = (focal * baseline) / (left[0] - right[0] + disparityOffset);
    const distance = (depth * Math.hypot(left[0] - cx, left[1] - cy, focal)) / focal;
    assertNear([distance / Math.hypot(...seen[order[0]])], [1], 0.005);
  }
}

onEachDevice('unusual rigs', (device) => {
  it('rectifies fisheyes as native OpenCV does', async () => {
    const raw = { left: FISHEYE_LEFT, right: FISHEYE_RIGHT, rotation: TURN, translation: [-0.125, 0.006, 0.01] };
    const views = rectify(coordinates(), coordinates(), { raw });
    assertNear(views.camera, OPENCV.camera, 1e-4);
    for (const side of ['left', 'right']) {
      assertNear(mapAt(await read(views[side], { device }), PIXELS), OPENCV[side], 5e-4);
    }
  });

  it('undistorts a fisheye and a tilted sensor as native OpenCV does', async () => {
    const tilted = { ...LEFT, distortion: [...LEFT.distortion, ...Array(7).fill(0), 0.02, -0.03] };
    const maps = await read([undistort(coordinates(), FISHEYE_LEFT), undistort(coordinates(), tilted)], { device });
    assertNear(mapAt(maps[0], PIXELS), OPENCV.undistorted, 5e-4);
    assertNear(mapAt(maps[1], PIXELS), OPENCV.tilted, 5e-4);
  });

  for (const [name, { raw, ...expected }] of Object.entries(UNUSUAL_RIGS)) {
    it(`measures with ${name}`, async () => {
      const views = rectify(...imagesFor(raw), { raw });
      assert.deepEqual([views.swapped, views.turns], [expected.swapped, expected.turns]);
      await assertMeasures(raw, views, device);
    });
  }

  it('measures the same at any zoom or field of view', async () => {
    const { raw } = UNUSUAL_RIGS['a camera below'];
    const [plain, zoomed, framed] = [{}, { zoom: 0.8 }, { fieldOfView: 90 }].map((options) =>
      rectify(...imagesFor(raw), { raw }, options),
    );
    assertNear([zoomed.camera.focal, framed.camera.focal], [0.8 * plain.camera.focal, SIZE.width / 2], 1e-9);
    for (const views of [zoomed, framed]) await assertMeasures(raw, views, device);
  });

  it('measures the same from resized images, with scaleCalibration', async () => {
    const { raw } = UNUSUAL_RIGS['cameras of two sizes'];
    const images = imagesFor(raw).map((image) => resize(image, { scale: 1.3 }));
    await assertMeasures(raw, rectify(...images, scaleCalibration({ raw }, 1.3)), device);
  });

  it('keeps the middle of a fisheye that sees behind itself', async () => {
    const lens = { lens: 'fisheye', fx: 16, fy: 16, cx: 31.5, cy: 23.5 };
    const views = rectify(coordinates(), coordinates(), { raw: { left: lens, right: lens, translation: [-1, 0, 0] } });
    assertNear(views.camera, { focal: 32 / Math.tan(Math.PI / 3), cx: 31.5, cy: 23.5 }, 1e-9);
    assert.equal(elementAt(await read(views.mask, { device }), 0, 0), 255);
  });
});

describe('scaleCalibration', () => {
  it('scales a stored rectification and the range, and keeps lengths', () => {
    const range = { minDisparity: 3, disparities: 20 };
    const { rectified, disparityRange, unit } = scaleCalibration({ ...STORED, disparityRange: range, unit: 'm' }, 0.5);
    const expected = { width: 32, height: 24, focal: 28, cx: 14.75, cy: 11.25, baseline: 0.125, disparityOffset: 1 };
    assert.deepEqual([rectified, disparityRange, unit], [expected, { minDisparity: 1, disparities: 11 }, 'm']);
    assert.throws(() => scaleCalibration(STORED, 0), fovealError('INVALID_ARGUMENT', /factor/));
  });
});

describe('rectify and undistort', () => {
  it('refuse what they cannot do', () => {
    const image = coordinates();
    const invalid = (call, message) => assert.throws(call, fovealError('INVALID_ARGUMENT', message));
    invalid(() => rectify(image, image, FROM_POSE, { zoom: 1, fieldOfView: 90 }), /either/);
    invalid(() => undistort(image, LEFT, { fieldOfView: 180 }), /below 180/);
    invalid(() => undistort(image, { ...LEFT, lens: 'fisheye' }), /at most 4 numbers for a fisheye/);
    invalid(() => rectify(image, image, { raw: { ...FROM_POSE.raw, translation: [0, 0.1, 1] } }), /side by side/);
    const { raw } = UNUSUAL_RIGS['cameras of two sizes'];
    assert.throws(() => rectify(image, image, { raw }), fovealError('SHAPE_MISMATCH', /second camera's .* 96×80/));
    assert.throws(() => undistort(image, raw.right), fovealError('SHAPE_MISMATCH', /96×80/));
  });
});

import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import { parseCalibration, read, rectify } from 'foveal';
import { countWork, onEachDevice } from '../../support/devices.js';
import { assertPixels, elementAt, fovealError, imageOf, makePixels, randomPixels } from '../../support/pixels.js';
import { assertNear, coordinates, mapAt, PIXELS } from '../../support/rig-maps.js';
import {
  FROM_POSE,
  KITTI_ODOMETRY,
  KITTI_RAW,
  LEFT,
  MIDDLEBURY,
  RIGHT,
  SIZE,
  STORED,
  TURN,
} from '../../support/rigs.js';

const RATIONAL_AND_PRISM = [0.05, -0.02, 0.01, 0.004, -0.002, -0.003, 0.001];

/** What native OpenCV 4.13's stereoRectify and initUndistortRectifyMap give for one rig. */
const OPENCV = {
  raw: {
    left: LEFT,
    right: { ...RIGHT, distortion: [...RIGHT.distortion, ...RATIONAL_AND_PRISM] },
    rotation: TURN,
    translation: [-0.125, 0.006, 0.01],
  },
  camera: { focal: 61, cx: 40.62715, cy: 23.7424, baseline: 7.6581121 / 61, disparityOffset: 0 },
  left: [6.3617, 11.6562, 54.0447, 7.7295, 28.3442, 22.2345, 9.9574, 42.616, 55.5555, 40.0835],
  right: [4.7312, 6.8249, 53.2613, 3.9723, 26.7378, 18.2258, 8.0669, 38.604, 53.7797, 36.7539],
};

function project({ fx, fy, cx, cy, distortion = [] }, [X, Y, Z]) {
  const [k1, k2, p1, p2, k3, k4, k5, k6, s1, s2, s3, s4] = [...distortion, ...Array(12).fill(0)];
  const [x, y] = [X / Z, Y / Z];
  const r2 = x * x + y * y;
  const radial = (1 + k1 * r2 + k2 * r2 ** 2 + k3 * r2 ** 3) / (1 + k4 * r2 + k5 * r2 ** 2 + k6 * r2 ** 3);
  return [
    fx * (x * radial + 2 * p1 * x * y + p2 * (r2 + 2 * x * x) + s1 * r2 + s2 * r2 ** 2) + cx,
    fy * (y * radial + p1 * (r2 + 2 * y * y) + 2 * p2 * x * y + s3 * r2 + s4 * r2 ** 2) + cy,
  ];
}

/** Nothing where the point falls off the sensor. */
function rawPoint(source, { focal, cx, cy }, x, y) {
  const turn = source.rectification;
  const point = project(
    source,
    [0, 1, 2].map((i) => turn[i] * (x - cx) + turn[3 + i] * (y - cy) + turn[6 + i] * focal),
  );
  const inside = point.map((value, axis) => Math.min(Math.max(value, 0), [SIZE.width, SIZE.height][axis] - 1));
  return point.every((value, axis) => Math.abs(value - inside[axis]) <= 0.5) ? inside : undefined;
}

function referenceView(image, source, camera) {
  return makePixels({ ...image, width: camera.width, height: camera.height }, (column, row, channel, batch) => {
    const point = rawPoint(source, camera, column, row);
    if (!point) return 0;
    const [x, y] = point;
    let sum = 0;
    for (const u of [Math.floor(x), Math.floor(x) + 1]) {
      for (const v of [Math.floor(y), Math.floor(y) + 1]) {
        const weight = (1 - Math.abs(u - x)) * (1 - Math.abs(v - y));
        if (weight > 0) sum += weight * elementAt(image, u, v, channel, batch);
      }
    }
    return Math.round(sum);
  });
}

onEachDevice('rectify', (device) => {
  it('gives the views and maps that native OpenCV gives from R and T', async () => {
    const views = rectify(coordinates(), coordinates(), { raw: OPENCV.raw });
    assertNear(views.camera, OPENCV.camera, 1e-4);
    for (const side of ['left', 'right']) {
      assertNear(mapAt(await read(views[side], { device }), PIXELS), OPENCV[side], 5e-4);
    }
  });

  it('resamples by a stored rectification, and marks what the left camera saw', async () => {
    const rectified = { ...STORED.rectified, width: 75, height: 51 };
    const raw = { ...STORED.raw, right: { ...STORED.raw.right, distortion: OPENCV.raw.right.distortion } };
    const left = randomPixels({ ...SIZE, channels: 3, batch: 2 }, 1);
    const right = randomPixels({ ...SIZE, dtype: 'u16', batch: 2 }, 2);
    const views = rectify(imageOf(left), imageOf(right), { raw, rectified });
    const results = await read([views.left, views.right, views.mask], { device });
    assertPixels(results[0], referenceView(left, raw.left, rectified), { absolute: 1 });
    assertPixels(results[1], referenceView(right, raw.right, { ...rectified, cx: rectified.cx + 2 }), { absolute: 2 });
    const mask = makePixels({ width: 75, height: 51, batch: 2 }, (x, y) =>
      rawPoint(raw.left, rectified, x, y) ? 255 : 0,
    );
    assert.ok(mask.data.includes(0) && mask.data.includes(255));
    assertPixels(results[2], mask);
  });

  it('shows no ghost where the polynomial folds back', async () => {
    // The distorted radius r − r³/3 peaks at r = 1, and is back at the image's centre at r = √3.
    const lens = { fx: 20, fy: 20, cx: 31, cy: 24, distortion: [-1 / 3], rectification: [1, 0, 0, 0, 1, 0, 0, 0, 1] };
    const rectified = { focal: 15, cx: 31, cy: 24, baseline: 1 };
    const views = rectify(coordinates(), coordinates(), { raw: { left: lens, right: lens }, rectified });
    const [mask, left] = await read([views.mask, views.left], { device });
    assert.deepEqual(
      [0, 14, 16, 26].map((step) => elementAt(mask, 31 + step, 24)),
      [255, 255, 0, 0],
    );
    assert.equal(elementAt(left, 31 + 26, 24), 0);
  });

  it('takes one launch for a view, and compiles nothing for a new calibration', async () => {
    const view = (calibration) => () => read(rectify(coordinates(), coordinates(), calibration).left, { device });
    await view(STORED)();
    assert.deepEqual(await countWork(device, view(FROM_POSE)), { launches: 1, compiles: 0 });
  });

  it('passes the images of a rectified rig through', async () => {
    const [left, right] = [coordinates(), coordinates()];
    const lens = { fx: 56, fy: 56, cx: 30, cy: 23, distortion: [0, 0, 0, 0, 0] };
    const ideal = { raw: { left: lens, right: { ...lens, cx: 32 }, translation: [-0.125, 0, 0] } };
    for (const calibration of [parseCalibration(MIDDLEBURY), parseCalibration(KITTI_ODOMETRY), ideal]) {
      const views = rectify(left, right, calibration);
      assert.ok(views.left === left && views.right === right);
      assert.deepEqual(views.camera, { focal: 56, cx: 30, cy: 23, baseline: 0.125, disparityOffset: 2 });
      assertPixels(
        await read(views.mask, { device }),
        makePixels(SIZE, () => 255),
      );
    }
  });
});

describe('rectify', () => {
  const withSize = (width, height, calibration) => {
    const image = coordinates({ width, height });
    const views = rectify(image, image, calibration);
    return { ...views, isUntouched: views.left === image };
  };

  it("tells KITTI's raw images from its rectified ones by their size", () => {
    const calibration = parseCalibration(KITTI_RAW);
    const [raw, rectified] = [withSize(64, 48, calibration), withSize(58, 44, calibration)];
    assert.deepEqual([raw.isUntouched, raw.left.width, raw.mask.height, rectified.isUntouched], [false, 58, 44, true]);
    assert.deepEqual(raw.camera, rectified.camera);
    assert.throws(() => withSize(60, 44, calibration), fovealError('SHAPE_MISMATCH', /64×48 or 58×44, but .* 60×44/));
  });

  it('refuses a calibration for another size, even one that states none', () => {
    assert.throws(() => withSize(32, 24, STORED), fovealError('SHAPE_MISMATCH', /of 64×48, but these are 32×24/));
    for (const calibration of [{ raw: OPENCV.raw }, parseCalibration(KITTI_ODOMETRY)]) {
      assert.throws(() => withSize(32, 24, calibration), fovealError('SHAPE_MISMATCH', /add width and height/));
      assert.throws(() => withSize(128, 96, calibration), fovealError('SHAPE_MISMATCH', /add width and height/));
    }
    assert.equal(withSize(128, 96, { raw: { ...OPENCV.raw, width: 128, height: 96 } }).left.width, 128);
  });

  it('keeps the views centred where the corners cannot be undistorted', () => {
    const lens = { fx: 30, fy: 30, cx: 30, cy: 25, distortion: [-0.57] };
    const { camera } = withSize(64, 48, { raw: { left: lens, right: lens, translation: [-1, 0, 0] } });
    assertNear(camera, { cx: 30, cy: 25 }, 2);
  });

  it('refuses bad arguments', () => {
    const image = coordinates();
    const refuses = (calibration, message) =>
      assert.throws(() => rectify(image, image, calibration), fovealError('INVALID_ARGUMENT', message));
    refuses(Promise.resolve(STORED), /await/);
    refuses('calib.txt', /calibration must be an object/);
    refuses({}, /raw and rectified/);
    refuses({ raw: { ...OPENCV.raw, left: { ...LEFT, model: 'fisheye' } } }, /raw.left .* got 'model'/);
    refuses({ raw: { ...OPENCV.raw, translation: [Number.NaN, 0, 0] } }, /raw.translation\[0\]/);
    assert.throws(() => rectify(image, coordinates({ width: 8 }), STORED), fovealError('SHAPE_MISMATCH', /right/));
  });
});

it('sees a change to a calibration that it has used, to the options and to the size', () => {
  const calibration = structuredClone({ raw: OPENCV.raw });
  const image = imageOf(randomPixels(SIZE));
  const cameraOf = (options) => rectify(image, image, calibration, options).camera;
  const first = { ...cameraOf() };
  cameraOf().focal = 0;
  assert.deepEqual(cameraOf(), first);
  assert.equal(cameraOf({ zoom: 2 }).focal, 2 * first.focal);
  calibration.raw.translation[0] *= 2;
  assert.ok(cameraOf({ zoom: 2 }).baseline > 1.9 * first.baseline);
  const other = imageOf(randomPixels({ width: 999, height: 9 }));
  assert.throws(() => rectify(other, other, calibration, { zoom: 2 }), fovealError('SHAPE_MISMATCH'));
});

// The solvers, on the corners that known cameras would see.

import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import { calibrateCamera, calibrateStereo } from 'foveal';
import { cameraOf, chance, pixelOf, posesFor, rayOf, turnBy, viewsOf } from '../support/boards.js';

const BOARD = { columns: 6, rows: 5, square: 0.03 };
const SIZE = { width: 640, height: 480 };
const GIVEN = { ...BOARD, ...SIZE };
const NOISE = 0.08;

const pinhole = (fx) => cameraOf(640, 480, fx, { distortion: [-0.2, 0.06, 0.001, -0.0005] });
const fisheye = (fx) => cameraOf(640, 480, fx, { lens: 'fisheye', distortion: [0.02, -0.01] });
const rigOf = (left, right, shift = [-0.06, 0.001, 0.002], roll = 0.01) => ({
  left,
  right,
  link: { turn: turnBy(0.01, -0.02, roll), shift },
});
const RIG = rigOf(pinhole(520), pinhole(526));

function capture(rig, count, posing, board = BOARD) {
  const random = chance(11);
  return viewsOf(rig, board, posesFor(rig, board, count, random, posing), NOISE, random);
}

/** Some rays across the picture must reach the pixels that they do in the true camera. */
function assertCamera(found, truth) {
  assert.equal(found.lens, truth.lens ?? 'pinhole');
  assert.ok(Math.abs(found.fx / truth.fx - 1) < 0.005, `fx is ${found.fx}, not ${truth.fx}`);
  for (const share of [0.2, 0.5, 0.8]) {
    const [x, y] = [share * truth.width, share * truth.height];
    const pixel = pixelOf(found, rayOf(truth, x, y));
    assert.ok(Math.hypot(pixel.x - x, pixel.y - y) < 2.5, `(${x}, ${y}) went to (${pixel.x}, ${pixel.y})`);
  }
}

function assertRig({ calibration: { raw, unit }, rms, rowError }, { left, right, link }) {
  assertCamera(raw.left, left);
  assertCamera(raw.right, right);
  const miss = Math.hypot(...raw.translation.map((part, axis) => part - link.shift[axis]));
  assert.ok(miss < 0.02 * Math.hypot(...link.shift), `the translation is ${raw.translation}`);
  assert.ok(Math.abs(Math.hypot(...raw.translation) / Math.hypot(...link.shift) - 1) < 0.003);
  assert.ok(raw.rotation.every((entry, at) => Math.abs(entry - link.turn.flat()[at]) < 0.006));
  assert.ok(Math.abs(rms / (Math.SQRT2 * NOISE) - 1) < 0.15 && rowError < 0.3, `${rms} and ${rowError} px`);
  assert.equal(unit, 'm');
}

describe('calibrateCamera', () => {
  const lefts = (views) => views.map(({ left }) => left);

  for (const camera of [pinhole(520), fisheye(200)]) {
    it(`recovers a ${camera.lens ?? 'pinhole'} camera, and chooses that model`, () => {
      const fit = calibrateCamera(lefts(capture({ left: camera }, 14)), GIVEN);
      assertCamera(fit.camera, camera);
      assert.deepEqual([fit.camera.width, fit.camera.height, fit.warnings], [640, 480, []]);
    });
  }

  it('uses the model that it is given', () => {
    const { camera } = calibrateCamera(lefts(capture({ left: RIG.left }, 8)), { ...GIVEN, lens: 'fisheye' });
    assert.deepEqual([camera.lens, camera.distortion.length], ['fisheye', 4]);
  });

  it('refuses views that settle too little, and says what to photograph', () => {
    const [view, other] = lefts(capture(RIG, 2));
    assert.throws(() => calibrateCamera([view, other], GIVEN), /2 views are too few; take 15/);
    assert.throws(() => calibrateCamera(new Array(10).fill(view), GIVEN), /only 1 of the views/);
    const far = capture({ left: pinhole(3000) }, 8, { lean: 0.02, size: [0.2, 0.3] });
    assert.throws(() => calibrateCamera(lefts(far), GIVEN), /tilt it/);
  });

  it('warns of few views', () => {
    assert.match(calibrateCamera(lefts(capture(RIG, 5)), GIVEN).warnings.join(), /only 5 of the views/);
  });

  it('refuses corners that do not suit the board or the picture', () => {
    const views = lefts(capture(RIG, 6));
    for (const [change, message] of [
      [{ rows: 4 }, /6×4 corners/],
      [{ columns: 5, rows: 6 }, /columns and rows/],
      [{ width: 160, height: 120 }, /outside 160×120/],
      [{ square: 0 }, /board\.square/],
    ]) {
      assert.throws(() => calibrateCamera(views, { ...GIVEN, ...change }), { code: 'INVALID_ARGUMENT', message });
    }
  });
});

describe('calibrateStereo', () => {
  const rigs = {
    'a swapped fisheye rig': rigOf(fisheye(200), fisheye(204), [0.1, 0.002, 0]),
    'a vertical rig of two sizes': rigOf(pinhole(520), cameraOf(800, 600, 640), [0.001, -0.05, 0]),
  };
  for (const [name, rig] of Object.entries(rigs)) {
    it(`recovers ${name}`, () => {
      const rightSize = { width: rig.right.width, height: rig.right.height };
      assertRig(calibrateStereo(capture(rig, 14), { ...GIVEN, rightSize }), rig);
    });
  }

  it('drops the pairs that disagree, and takes corners from either end', () => {
    const views = capture(RIG, 16);
    views[2].right = views[2].right.map(({ x, y }) => ({ x: x + 3, y: y + 2 }));
    views[5].left[7] = views[5].left[8];
    views[9].right.reverse();
    const fit = calibrateStereo(views, GIVEN);
    assertRig(fit, RIG);
    const dropped = fit.views.flatMap(({ used }, at) => (used ? [] : at));
    assert.deepEqual(dropped, [2, 5]);
  });

  it('warns of a square in millimetres', () => {
    assert.match(calibrateStereo(capture(RIG, 8), { ...GIVEN, square: 30 }).warnings.join(), /30 m is unlikely/);
  });

  it('allows for a board that is bowed by 1.7 mm, and says so', () => {
    const fit = calibrateStereo(capture(RIG, 12, {}, { ...BOARD, curl: 0.3 }), GIVEN);
    assertRig(fit, RIG);
    assert.match(fit.warnings.join(), /bent by 1\.1%/);
  });

  it('refuses pictures that are not pairs, or are the same', () => {
    const views = capture(RIG, 8);
    const shuffled = views.map(({ left }, at) => ({ left, right: views.at(at - 1).right }));
    assert.throws(() => calibrateStereo(shuffled, GIVEN), /taken at one moment/);
    const same = views.map(({ left }) => ({ left, right: left }));
    assert.throws(() => calibrateStereo(same, GIVEN), /not one camera's/);
  });
});

// Matrices from points and angles, against opencv.js and against the maps that made the points.

import assert from 'node:assert/strict';
import { it } from 'node:test';
import { affineMatrix, perspectiveMatrix, rotationMatrix } from 'foveal';
import { cv } from '../../support/opencv.js';
import { fovealError, randomSource } from '../../support/pixels.js';
import { pointMat, pointsOf, randomPoints } from '../../support/points.js';

const HOMOGRAPHY = [1.1, 0.2, -30, -0.1, 0.9, 12, 2e-4, -3e-4, 1];
const AFFINE = HOMOGRAPHY.slice(0, 6);
const SQUARE = pointsOf([0, 0, 100, 0, 100, 100, 0, 100]);

function moved([a, b, c, d, e, f, g = 0, h = 0, i = 1], points) {
  return points.map(({ x, y }) => {
    const divisor = g * x + h * y + i;
    return { x: (a * x + b * y + c) / divisor, y: (d * x + e * y + f) / divisor };
  });
}

function squaredError(matrix, from, to) {
  return moved(matrix, from).reduce((sum, { x, y }, at) => sum + (x - to[at].x) ** 2 + (y - to[at].y) ** 2, 0);
}

function assertNear(actual, expected, relative) {
  const isNear = (value, at) => Math.abs(value - expected[at]) <= relative * Math.abs(expected[at]) + 1e-12;
  assert.ok(actual.length === expected.length && actual.every(isNear), `${actual} is not ${expected}`);
}

it('solves for four points and for three as OpenCV does', () => {
  const [from, to] = [pointsOf([12, 20, 600, 45, 580, 410, 40, 390]), pointsOf([0, 0, 499, 0, 499, 699, 0, 699])];
  const mats = (count) => [from, to].map((points) => pointMat(points.slice(0, count), 'f32'));
  assertNear(perspectiveMatrix(from, to), [...cv.getPerspectiveTransform(...mats(4)).data64F], 1e-9);
  assertNear(affineMatrix(from.slice(0, 3), to.slice(0, 3)), [...cv.getAffineTransform(...mats(3)).data64F], 1e-9);
});

it('turns about a point as OpenCV does', () => {
  const center = { x: 320.5, y: 240 };
  assertNear(rotationMatrix({ center, degrees: 33 }), [...cv.getRotationMatrix2D(center, 33, 1).data64F], 1e-12);
  const theirs = cv.getRotationMatrix2D(center, -400, 0.25).data64F;
  assertNear(rotationMatrix({ center, degrees: -400, scale: 0.25 }), [...theirs], 1e-12);
});

for (const [solve, matrix] of [
  [perspectiveMatrix, HOMOGRAPHY],
  [affineMatrix, AFFINE],
]) {
  it(`${solve.name} has the least squared distances for noisy points`, () => {
    const [from, random] = [randomPoints(40, 1000, 1), randomSource(2)];
    assertNear(solve(from, moved(matrix, from)), matrix, 1e-9);
    const to = moved(matrix, from).map(({ x, y }) => ({ x: x + 8 * random(), y: y + 8 * random() }));
    const best = solve(from, to);
    for (const at of best.keys()) {
      for (const factor of [1 - 1e-5, 1 + 1e-5]) {
        assert.ok(squaredError(best.with(at, best[at] * factor), from, to) > squaredError(best, from, to));
      }
    }
  });

  it(`${solve.name} stays exact far from the origin, and for tiny shapes`, () => {
    for (const placing of [
      [1, 0, 4e6, 0, 1, 5e6],
      [1e-7, 0, 0, 0, 1e-7, 0],
    ]) {
      const [from, to] = [moved(placing, SQUARE), moved(matrix, SQUARE)];
      assert.ok(squaredError(solve(from, to), from, to) < 1e-12);
    }
  });

  it(`${solve.name} refuses points that do not settle a matrix`, () => {
    const invalid = (message) => fovealError('INVALID_ARGUMENT', message);
    const inLine = pointsOf([0, 0, 0.1, 0.3, 0.2, 0.6, 0.7, 2.1]);
    assert.throws(() => solve(inLine, SQUARE), invalid(/from must have .* repeat or line up/));
    assert.throws(() => solve(SQUARE, Array(4).fill({ x: 5, y: 5 })), invalid(/to must have .* repeat or line up/));
    assert.throws(() => solve(SQUARE.slice(0, 2), SQUARE), invalid(/from must be an array of [34] or more points/));
    assert.throws(() => solve(SQUARE, [...SQUARE, { x: 9, y: 3 }]), invalid(/to must be as many points as from, 4/));
    assert.throws(() => solve(SQUARE, SQUARE.with(2, { x: 1, y: NaN })), invalid(/to\[2\]\.y must be a finite/));
    assert.throws(() => solve(SQUARE.with(0, [0, 0]), SQUARE), invalid(/from\[0\] must be a point/));
  });
}

it('refuses a homography from four points of which three line up', () => {
  const lined = SQUARE.with(1, { x: 50, y: 50 });
  assert.throws(() => perspectiveMatrix(lined, SQUARE), fovealError('INVALID_ARGUMENT', /no three are on one line/));
});

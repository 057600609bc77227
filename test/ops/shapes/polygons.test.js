// The polygon functions against opencv.js, worked cases and their definitions.

import assert from 'node:assert/strict';
import { it } from 'node:test';
import { convexHull, minAreaRect, polygonArea, polygonLength, simplifyPolygon } from 'foveal';
import { cv } from '../../support/opencv.js';
import { fovealError, randomSource } from '../../support/pixels.js';
import { distanceToSegment, pointMat, pointsOf, randomPoints } from '../../support/points.js';

/** Small grids make many points repeat and line up. */
const CLOUDS = Array.from({ length: 200 }, (_, seed) => randomPoints(1 + (seed % 37), [3, 8, 500][seed % 3], seed));

const assertNear = (actual, expected) =>
  assert.ok(Math.abs(actual - expected) <= 1e-4 * (1 + expected), `${actual} is not ${expected}`);

const textOf = (points) => points.map(({ x, y }) => `${x},${y}`).sort();

it('measures areas and lengths as OpenCV does', () => {
  for (const points of CLOUDS) {
    const mat = pointMat(points);
    assert.equal(polygonArea(points), cv.contourArea(mat));
    assertNear(polygonLength(points), cv.arcLength(mat, true));
    assertNear(polygonLength(points, { closed: false }), cv.arcLength(mat, false));
  }
  assert.deepEqual([polygonArea([]), polygonLength([]), convexHull([]), simplifyPolygon([], 1)], [0, 0, [], []]);
});

it("finds OpenCV's hull, clockwise from the leftmost point", () => {
  assert.deepEqual(convexHull(pointsOf([4, 4, 2, 0, 0, 4, 1, 1, 4, 0, 0, 0])), pointsOf([0, 0, 4, 0, 4, 4, 0, 4]));
  for (const points of CLOUDS) {
    const theirs = new cv.Mat();
    cv.convexHull(pointMat(points), theirs);
    assert.deepEqual(textOf(convexHull(Object.freeze(points))), [...new Set(textOf(pointsOf(theirs.data32S)))]);
  }
});

it("finds a rectangle of OpenCV's area that holds every point", () => {
  for (const points of CLOUDS) {
    const { center, width, height, degrees, corners } = minAreaRect(points);
    const { size } = cv.minAreaRect(pointMat(points));
    assertNear(width * height, size.width * size.height);
    assertNear(polygonArea(corners), width * height);
    assert.ok(degrees > -45 && degrees <= 45);
    const [cos, sin] = [Math.cos, Math.sin].map((part) => part((degrees * Math.PI) / 180));
    for (const { x, y } of [...points, ...corners]) {
      const [dx, dy] = [x - center.x, y - center.y];
      assert.ok(
        Math.abs(dx * cos + dy * sin) <= width / 2 + 1e-9 && Math.abs(dy * cos - dx * sin) <= height / 2 + 1e-9,
      );
    }
  }
});

it('is not misled by points that repeat or line up but for rounding', () => {
  for (const [at, points] of CLOUDS.entries()) {
    const turn = ({ x, y }, angle) => ({
      x: x * Math.cos(angle) - y * Math.sin(angle),
      y: x * Math.sin(angle) + y * Math.cos(angle),
    });
    const flat = at % 4 === 0 ? points.map(({ x }) => ({ x, y: 7 })) : points;
    const turned = flat.flatMap((point) => [turn(point, at), turn(turn(point, 1), at - 1)]);
    const [expected, { width, height }] = [minAreaRect(flat), minAreaRect(turned)];
    assertNear(width * height, expected.width * expected.height);
    if (at % 4 === 0) assertNear(width + height, expected.width);
  }
});

it("lists a rectangle's corners from the top left", () => {
  const corners = pointsOf([1, 2, 4, 2, 4, 10, 1, 10]);
  const expected = { center: { x: 2.5, y: 6 }, width: 3, height: 8, degrees: 0, corners };
  assert.deepEqual(minAreaRect(corners.toReversed()), expected);
  assertNear(minAreaRect(pointsOf([0, 0, 8, 6])).degrees, 36.8699);
});

it('simplifies to some of the points, in order, with the rest within the tolerance', () => {
  for (const [at, points] of CLOUDS.entries()) {
    const [tolerance, closed] = [[0, 1, 2.5, 60][at % 4], at % 5 > 1];
    const kept = simplifyPolygon(points, tolerance, { closed }).map((point) => points.indexOf(point));
    if (!closed) assert.deepEqual([kept[0], kept.at(-1)], [0, points.length - 1]);
    let passed = 0;
    for (const [side, from] of (closed ? kept : kept.slice(0, -1)).entries()) {
      const to = kept[(side + 1) % kept.length];
      let index = from;
      do {
        assert.ok(distanceToSegment(points[index], points[from], points[to]) <= tolerance + 1e-9);
        index = (index + 1) % points.length;
        passed++;
      } while (index !== to);
    }
    assert.equal(passed, points.length - (closed ? 0 : 1));
  }
});

it('leaves the four corners of a ragged quadrilateral, as OpenCV does, wherever its outline starts', () => {
  const [corners, random] = [pointsOf([40, 30, 400, 70, 370, 500, 10, 450]), randomSource(1)];
  const outline = corners.flatMap((from, side) =>
    Array.from({ length: 50 }, (_, step) => {
      const along = (axis) => from[axis] + ((corners[(side + 1) % 4][axis] - from[axis]) * step) / 50;
      const ragged = (axis) => Math.round(along(axis) + (step && 4 * random() - 2));
      return { x: ragged('x'), y: ragged('y') };
    }),
  );
  for (let start = 0; start < outline.length; start += 13) {
    const [points, theirs] = [[...outline.slice(start), ...outline.slice(0, start)], new cv.Mat()];
    cv.approxPolyDP(pointMat(points), theirs, 30, true);
    assert.deepEqual(textOf(simplifyPolygon(points, 30)), textOf(corners));
    assert.deepEqual(textOf(pointsOf(theirs.data32S)), textOf(corners));
  }
});

it('names the point that is wrong', () => {
  const refuses = (call, message) => assert.throws(call, fovealError('INVALID_ARGUMENT', message));
  refuses(() => polygonArea({ points: [] }), /polygonArea: points must be an array of points/);
  refuses(() => convexHull([{ x: 1, y: 2 }, [3, 4]]), /points\[1\] must be a point, { x, y }, but got \[3, 4\]/);
  refuses(() => polygonLength([{ x: Infinity, y: 0 }]), /points\[0\]\.x must be a finite number/);
  refuses(() => minAreaRect([]), /1 or more points/);
  refuses(() => simplifyPolygon([], -1), /tolerance must be/);
});

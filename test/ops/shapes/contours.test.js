// Contours against opencv.js: the same points in the same order, and the same nesting.

import assert from 'node:assert/strict';
import { it } from 'node:test';
import { drawShapes, findContours, full, read } from 'foveal';
import { onEachDevice } from '../../support/devices.js';
import { cv, matOf } from '../../support/opencv.js';
import { assertPixels, fovealError, imageOf, makePixels, randomSource } from '../../support/pixels.js';
import { pointsOf } from '../../support/points.js';
import { isOnSpiral, wavyPixels } from '../../support/scenes.js';

/** Each with its parent itself, not an index, so that the list's order does not matter. */
function openCvContours(mask) {
  const [mat, found, hierarchy] = [matOf(mask), new cv.MatVector(), new cv.Mat()];
  cv.findContours(mat, found, hierarchy, cv.RETR_TREE, cv.CHAIN_APPROX_SIMPLE);
  const contours = Array.from({ length: found.size() }, (_, at) => {
    const points = found.get(at);
    return { points: pointsOf(points.data32S), area: cv.contourArea(points), ...cv.boundingRect(points) };
  });
  for (const [at, contour] of contours.entries()) {
    const parent = contours[hierarchy.data32S[4 * at + 3]];
    Object.assign(contour, { isHole: parent !== undefined && !parent.isHole, parent });
  }
  for (const held of [mat, found, hierarchy]) held.delete();
  return contours;
}

const described = (contour, parent) => JSON.stringify({ ...contour, parent: parent?.points.slice(0, 3) });

const maskOf = (size, isSet) => makePixels(size, (x, y) => (isSet(x, y, size) ? 255 : 0));

onEachDevice('findContours', (device) => {
  async function compare(mask, minArea = 0) {
    const theirs = openCvContours(mask).filter(({ area }) => area >= minArea);
    for (const holes of [true, false]) {
      const ours = await findContours(imageOf(mask), { holes, minArea, device });
      assert.deepEqual(
        ours.map((contour) => described(contour, ours[contour.parent])).sort(),
        theirs
          .filter(({ parent }) => holes || !parent)
          .map((contour) => described(contour, contour.parent))
          .sort(),
      );
    }
  }

  it('gives the worked case, in row order', async () => {
    const rows = ['###.#', '#.#..', '###..'];
    const mask = imageOf(makePixels({ dtype: 'f32', width: 5, height: 3 }, (x, y) => (rows[y][x] === '#' ? 0.1 : 0)));
    const square = { x: 0, y: 0, width: 3, height: 3 };
    assert.deepEqual(await findContours(mask, { holes: true, device }), [
      { points: pointsOf([0, 0, 0, 2, 2, 2, 2, 0]), area: 4, ...square, isHole: false, parent: -1 },
      { points: pointsOf([4, 0]), area: 0, x: 4, y: 0, width: 1, height: 1, isHole: false, parent: -1 },
      { points: pointsOf([0, 1, 1, 0, 2, 1, 1, 2]), area: 2, ...square, isHole: true, parent: 0 },
    ]);
  });

  it('follows noise of any density, at sizes around a word', async () => {
    const random = randomSource(3);
    for (const width of [1, 2, 15, 16, 31, 32, 33, 64, 70]) {
      for (const density of [0, 0.2, 0.45, 0.6, 0.85, 1]) {
        await compare(maskOf({ width, height: 1 + Math.floor(30 * random()) }, () => random() < density));
      }
    }
  });

  it('nests rings, and follows a spiral, a checkerboard and long sides', async () => {
    const size = { width: 131, height: 64 };
    await compare(maskOf(size, isOnSpiral));
    await compare(maskOf(size, (x, y) => (x + y) % 2 === 0));
    await compare(maskOf(size, (x, y) => Math.floor(Math.hypot(x - 60, y - 30) / 2) % 2 === 0));
    await compare(maskOf(size, (x, y) => Math.min(x, y, 130 - x, 63 - y) % 2 === 0));
    const random = randomSource(4);
    await compare(maskOf(size, (_, y) => y % 7 < 3 !== random() < 0.02));
  });

  it('leaves out small contours, and renumbers the parents', async () => {
    const { data, ...shape } = wavyPixels({ width: 120, height: 90 }, 2, { noise: 0.5 });
    for (const minArea of [0.5, 6, 200]) await compare({ ...shape, data: data.map((v) => v > 120) }, minArea);
  });

  it('gives polygons that drawShapes fills to the same mask', async () => {
    const { data, ...shape } = wavyPixels({ width: 77, height: 50 }, 5, { noise: 0.6 });
    const mask = { ...shape, data: data.map((value) => (value > 115 ? 255 : 0)) };
    const polygon = (await findContours(imageOf(mask), { holes: true, device })).map(({ points }) => points);
    assertPixels(await read(drawShapes(full(0, shape), [{ polygon, color: 255, fill: true }]), { device }), mask);
  });
});

it('refuses what is not one mask', async () => {
  const blank = (more) => full(0, { width: 4, height: 4, ...more });
  await assert.rejects(
    findContours(blank({ channels: 3 })),
    fovealError('SHAPE_MISMATCH', /mask must be .* 1 channel/),
  );
  await assert.rejects(findContours(blank({ batch: 2 })), fovealError('SHAPE_MISMATCH', /not a batch/));
  await assert.rejects(findContours(blank(), { minArea: -1 }), fovealError('INVALID_ARGUMENT', /minArea/));
  await assert.rejects(findContours(blank({ width: 1, height: 2 ** 27 })), fovealError('LIMIT_EXCEEDED'));
});

// Warps, resizing and blobs against opencv.js, which checks the conventions that a plain reference could share with them.

import assert from 'node:assert/strict';
import { it } from 'node:test';
import { findBlobs, read, remap, resize, warpAffine, warpPerspective } from 'foveal';
import { onEachDevice } from '../../support/devices.js';
import { cv, withOpenCv } from '../../support/opencv.js';
import { assertPixels, imageOf, makePixels, randomPixels } from '../../support/pixels.js';

const FLAGS = { nearest: cv.INTER_NEAREST, linear: cv.INTER_LINEAR, cubic: cv.INTER_CUBIC, area: cv.INTER_AREA };
const BORDERS = { 0: cv.BORDER_CONSTANT, replicate: cv.BORDER_REPLICATE, mirror: cv.BORDER_REFLECT_101 };

const pixels = randomPixels({ width: 64, height: 48, channels: 3 });
const size = { width: 55, height: 61 };

function warpedByOpenCv(warp, matrix, { interpolation, border, inverse }) {
  const matrixPixels = makePixels({ dtype: 'f64', width: 3, height: matrix.length / 3 }, (x, y) => matrix[3 * y + x]);
  const flags = FLAGS[interpolation] | (inverse ? cv.WARP_INVERSE_MAP : 0);
  return withOpenCv([pixels, matrixPixels], (source, mat, result) =>
    warp(source, result, mat, new cv.Size(size.width, size.height), flags, BORDERS[border]),
  );
}

onEachDevice('geometry beside OpenCV', (device) => {
  const run = (image) => read(image, { device });

  for (const options of [
    { interpolation: 'linear', border: 0, inverse: false },
    { interpolation: 'cubic', border: 'mirror', inverse: true },
  ]) {
    it(`warps as OpenCV does, ${options.interpolation}`, async () => {
      const matrix = [0.913, 0.371, -6.2, -0.284, 1.127, 11.7, 0.0011, -0.0023, 1];
      for (const [ours, theirs, entries] of [
        [warpAffine, cv.warpAffine, matrix.slice(0, 6)],
        [warpPerspective, cv.warpPerspective, matrix],
      ]) {
        const warped = await run(ours(imageOf(pixels), entries, { ...size, ...options }));
        assertPixels(warped, warpedByOpenCv(theirs, entries, options), { absolute: 1 });
      }
    });
  }

  it('remaps as OpenCV does', async () => {
    const maps = [1, 2].map((seed) => randomPixels({ dtype: 'f32', ...size }, seed, [-5, 70]));
    for (const [interpolation, absolute] of Object.entries({ nearest: 0, linear: 1 })) {
      const expected = withOpenCv([pixels, ...maps], (source, x, y, result) =>
        cv.remap(source, result, x, y, FLAGS[interpolation], BORDERS.replicate),
      );
      const remapped = await run(remap(imageOf(pixels), ...maps.map(imageOf), { interpolation, border: 'replicate' }));
      assertPixels(remapped, expected, { absolute });
    }
  });

  it('resizes as OpenCV does', async () => {
    for (const [interpolation, width, height] of [
      ['linear', 101, 37],
      ['cubic', 101, 77],
      ['area', 27, 19],
      ['area', 32, 24],
    ]) {
      const expected = withOpenCv([pixels], (source, result) =>
        cv.resize(source, result, new cv.Size(width, height), 0, 0, FLAGS[interpolation]),
      );
      assertPixels(await run(resize(imageOf(pixels), { width, height, interpolation })), expected, {
        absolute: 1,
        label: interpolation,
      });
    }
  });

  it('measures blobs as OpenCV does', async () => {
    const noise = randomPixels({ width: 150, height: 90 });
    const mask = { ...noise, data: noise.data.map((value) => (value > 160 ? 255 : 0)) };
    const rows = [];
    withOpenCv([mask], (source, labels) => {
      const [stats, centroids] = [new cv.Mat(), new cv.Mat()];
      const count = cv.connectedComponentsWithStats(source, labels, stats, centroids);
      for (let at = 1; at < count; at++) rows.push([...stats.intPtr(at), ...centroids.doublePtr(at)].join());
      for (const mat of [stats, centroids]) mat.delete();
    });
    const blobs = await findBlobs(imageOf(mask), { device });
    const found = blobs.map(({ x, y, width, height, area, centroid }) =>
      [x, y, width, height, area, centroid.x, centroid.y].join(),
    );
    assert.ok(found.length > 100);
    assert.deepEqual(found.sort(), rows.sort());
  });
});

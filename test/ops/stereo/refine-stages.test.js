// The steps on a disparity map, each alone, against their plain twins.

import assert from 'node:assert/strict';
import { it } from 'node:test';
import { read } from 'foveal';
import { refineEdges } from '../../../dist/modules/ops/stereo/refine/edges.js';
import { fillHoles } from '../../../dist/modules/ops/stereo/refine/fill.js';
import { consistentLeftView } from '../../../dist/modules/ops/stereo/refine/maps.js';
import { onEachDevice } from '../../support/devices.js';
import { assertPixels, imageOf, makePixels, randomPixels, randomSource } from '../../support/pixels.js';
import { edgesTwin, fillTwin, leftRightTwin } from '../../support/refine-twins.js';
import { UNKNOWN } from '../../support/sgm-twins.js';

const BATCH = { width: 75, height: 19, batch: 2 };
const NARROW = { width: 7, height: 5 };

/** Disparities of up to 6 pixels. Holes grow more common down the image, whose last row is all unknown. */
function holedMap(shape) {
  const random = randomSource(3);
  return makePixels({ ...shape, dtype: 'u16' }, (_, y) =>
    random() < y / (shape.height - 1) ? UNKNOWN : Math.floor(97 * random()),
  );
}

onEachDevice('the steps on a disparity map', (device) => {
  it('keep the pixels that the right view points back at', async () => {
    for (const [size, minDisparity, tolerance] of [
      [BATCH, 0, 1],
      [BATCH, -9, 0.3],
      [BATCH, 5, 0],
      [BATCH, 5, 1e6],
      [BATCH, 5, Infinity],
      [NARROW, -3, 2],
    ]) {
      const views = holedMap({ ...size, channels: 2 });
      const map = await read(consistentLeftView(imageOf(views), minDisparity, tolerance), { device });
      assertPixels(map, leftRightTwin(views, minDisparity, tolerance), { label: `within ${tolerance}` });
      assert.ok(map.data.some((value) => value !== UNKNOWN));
    }
  });

  it('bridge holes within a surface, and fill others from behind', async () => {
    for (const [size, minDisparity, subpixel] of [
      [BATCH, 0, true],
      [BATCH, -9, false],
      [NARROW, -3, true],
    ]) {
      const map = holedMap(size);
      const filled = await read(fillHoles(imageOf(map), minDisparity, subpixel), { device });
      assertPixels(filled, fillTwin(map, minDisparity, subpixel), { label: `from ${minDisparity}` });
    }
  });

  it('move edges by weighted medians', async () => {
    for (const [size, channels] of [
      [BATCH, 3],
      [NARROW, 1],
    ]) {
      const map = randomPixels({ ...size, dtype: 'u16' }, 5, [0, 16 * 1023]);
      const guide = randomPixels({ ...size, channels }, 6, [100, 140]);
      const refined = await read(refineEdges(imageOf(map), imageOf(guide)), { device });
      assertPixels(refined, edgesTwin(map, guide));
    }
  });
});

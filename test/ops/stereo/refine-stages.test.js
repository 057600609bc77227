// The steps on a disparity map, each alone, against their plain twins.

import assert from 'node:assert/strict';
import { it } from 'node:test';
import { read } from 'foveal';
import { refineEdges } from '../../../dist/modules/ops/stereo/refine/edges.js';
import { enlarge } from '../../../dist/modules/ops/stereo/refine/enlarge.js';
import { fillHoles } from '../../../dist/modules/ops/stereo/refine/fill.js';
import { consistentLeftView } from '../../../dist/modules/ops/stereo/refine/maps.js';
import { onEachDevice } from '../../support/devices.js';
import { assertPixels, imageOf, makePixels, randomPixels, randomSource } from '../../support/pixels.js';
import { edgesTwin, enlargeTwin, fillTwin, leftRightTwin } from '../../support/refine-twins.js';
import { UNKNOWN } from '../../support/sgm-twins.js';
import { everyNth } from '../../support/stereo-reference.js';

const BATCH = { width: 75, height: 19, batch: 2 };
const NARROW = { width: 7, height: 5 };

/** Disparities of up to 6 pixels. Holes grow more common down the image, whose last row is all unknown. */
function holedMap(shape) {
  const random = randomSource(3);
  return makePixels({ ...shape, dtype: 'u16' }, (_, y) =>
    random() < y / (shape.height - 1) ? UNKNOWN : Math.floor(97 * random()),
  );
}

/** Slanted planes side by side, with holes of every width. */
function holedPlanes(shape) {
  const random = randomSource(4);
  const isHole = (x, y) => (x + 5 * y) % 71 < 3 * y || random() < 0.05;
  return makePixels({ ...shape, dtype: 'u16' }, (x, y) => (isHole(x, y) ? UNKNOWN : x < 50 ? 3 * x + y : 400 - 2 * x));
}

onEachDevice('the steps on a disparity map', (device) => {
  it('keep the pixels that the right view points back at', async () => {
    for (const [size, minDisparity, tolerance, stride = 1] of [
      [BATCH, 0, 1],
      [BATCH, -9, 0.3],
      [BATCH, 5, 0],
      [BATCH, 5, 1e6],
      [BATCH, 5, Infinity],
      [NARROW, -3, 2, 4],
    ]) {
      const views = holedMap({ ...size, channels: 2 });
      const map = await read(consistentLeftView(imageOf(views), { minDisparity, stride }, tolerance), { device });
      assertPixels(map, leftRightTwin(views, { minDisparity, stride }, tolerance), { label: `within ${tolerance}` });
      assert.ok(map.data.some((value) => value !== UNKNOWN));
    }
  });

  it('bridge holes within a surface, continue planes, and fill others from behind', async () => {
    for (const [map, minDisparity, subpixel, stride] of [
      [holedMap(BATCH), 0, true, 1],
      [holedMap(BATCH), -9, false, 1],
      [holedPlanes(BATCH), 4, true, 1],
      [holedPlanes(BATCH), 0, true, 2],
      [holedMap(NARROW), -3, true, 2],
    ]) {
      const gray = randomPixels({ ...map, dtype: 'u8' }, 6, [100, 140]);
      const geometry = { minDisparity, disparities: 26, subpixel, stride };
      const filled = await read(fillHoles(imageOf(map), imageOf(gray), geometry), { device });
      assertPixels(filled, fillTwin(map, gray, geometry), { label: JSON.stringify(geometry) });
    }
  });

  it('carry a plane across the band that the right camera misses', async () => {
    const plane = makePixels({ dtype: 'u16', width: 75, height: 19, batch: 2 }, (x, y) => 480 - 2 * x + y);
    const holed = { ...plane, data: plane.data.map((value, at) => (at % plane.width < 35 ? UNKNOWN : value)) };
    const geometry = { minDisparity: 0, disparities: 64, subpixel: true, stride: 1 };
    assertPixels(
      await read(fillHoles(imageOf(holed), imageOf(makePixels(BATCH, () => 9)), geometry), { device }),
      plane,
    );
  });

  it('enlarge a map of samples along the edges of the picture', async () => {
    for (const [size, stride, subpixel] of [
      [BATCH, 2, true],
      [{ width: 64, height: 16 }, 4, false],
      [NARROW, 8, true],
    ]) {
      const gray = randomPixels(size, 6, [100, 120]);
      const samples = everyNth(gray, stride);
      const map = everyNth(holedMap(size), stride);
      const enlarged = await read(enlarge(...[map, samples, gray].map(imageOf), { stride, subpixel }), { device });
      assertPixels(enlarged, enlargeTwin(map, gray, { stride, subpixel }), { label: `by ${stride}` });
    }
  });

  it('move edges by weighted medians', async () => {
    for (const [size, channels, stride] of [
      [BATCH, 3, 1],
      [NARROW, 1, 2],
    ]) {
      const map = randomPixels({ ...size, dtype: 'u16' }, 5, [0, 16 * 1023]);
      const guide = randomPixels({ ...size, channels }, 6, [100, 140]);
      const holed = holedMap(size);
      const refined = await read(refineEdges(...[map, holed, guide].map(imageOf), stride), { device });
      assertPixels(refined, edgesTwin(map, holed, guide, stride));
    }
  });
});

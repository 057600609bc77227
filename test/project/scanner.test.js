// The scanner example.

import assert from 'node:assert/strict';
import { join } from 'node:path';
import { it } from 'node:test';
import { drawShapes, full, read } from 'foveal';
import { load, save } from 'foveal/node';
import { findPage } from '../../examples/scanner/scan.js';
import { onEachDevice } from '../support/devices.js';
import { newFolder, ROOT, run } from '../support/install.js';
import { elementAt } from '../support/pixels.js';
import { pointsOf } from '../support/points.js';
import { beyondSample } from '../support/sample.js';

const TABLE = full([150, 110, 60], { width: 700, height: 560, dtype: 'u8' });
const CORNERS = pointsOf([200, 60, 560, 110, 600, 500, 90, 450]);

/** A sheet with a red dot near its top left corner, and a pen that touches it. */
const photoOf = (polygon) =>
  drawShapes(TABLE, [
    { line: pointsOf([20, 100, 150, 250]), color: 20, thickness: 12 },
    { polygon, color: 230, fill: true },
    { circle: { x: 240, y: 110, radius: 20 }, color: [255, 0, 0], fill: true },
  ]);

onEachDevice('the scanner', (device) => {
  it('finds the corners of a sheet, and none on a bare table', beyondSample(device), async () => {
    const found = await findPage(photoOf(CORNERS), { device });
    const isNear = ({ x, y }, at) => Math.hypot(found[at].x - x, found[at].y - y) < 6;
    assert.ok(CORNERS.every(isNear), JSON.stringify(found));
    assert.equal(await findPage(TABLE, { device }), undefined);
  });
});

it('runs the scanner as a script, and writes the page upright', async () => {
  const folder = newFolder();
  await save(photoOf(CORNERS), join(folder, 'photo.png'), { device: 'wasm' });
  await run(folder, process.execPath, join(ROOT, 'examples/scanner/main.js'), 'photo.png', 'page.png');
  const page = await read(await load(join(folder, 'page.png')), { device: 'wasm' });
  const greenAt = (x, y) => elementAt(page, Math.round(x * page.width), Math.round(y * page.height), 1);
  assert.deepEqual(
    [greenAt(0.13, 0.15), greenAt(0.98, 0.02), greenAt(0.98, 0.98), greenAt(0.02, 0.98)],
    [0, 230, 230, 230],
  );
});

// An image, or anything else with a size, given where a size is asked for.

import assert from 'node:assert/strict';
import { it } from 'node:test';
import {
  crop,
  findContours,
  frameLayout,
  fromFrame,
  fromPixels,
  full,
  identity,
  keep,
  minAreaRect,
  ramp,
  read,
  resize,
  scaleCalibration,
  warpAffine,
} from 'foveal';
import { fovealError } from '../support/pixels.js';

const image = full(3, { width: 4, height: 2, channels: 3, dtype: 'u16' });
const large = full(0, { width: 9, height: 7 });
const describe = ({ width, height, channels, dtype }) => `${width}×${height}×${channels} ${dtype}`;

it('takes the size of an image, kept, read or spread, and as much of its shape as the function has options for', async () => {
  const kept = await keep(image, { device: 'wasm' });
  const pixels = await read(kept);
  for (const size of [image, kept, pixels, { ...image }, { ...kept }, { ...pixels }]) {
    for (const made of [full(0, size), identity(size), ramp('x', size)]) assert.equal(describe(made), '4×2×3 u16');
    for (const made of [resize(large, size), crop(large, size), warpAffine(large, [1, 0, 0, 0, 1, 0], size)]) {
      assert.equal(describe(made), '4×2×1 f32');
    }
    assert.equal(describe(fromPixels(new Uint8Array(24), { ...size, borrow: true })), '4×2×3 u8');
    assert.equal(describe(fromFrame(new Uint8Array(12), { ...size, format: 'nv12' })), '4×2×3 u8');
    assert.equal(frameLayout('nv12', size).byteLength, 12);
  }
  kept.dispose();
});

it('takes the size of a match, a blob or a canvas', () => {
  const box = { x: 1, y: 1, width: 4, height: 2 };
  const canvas = { width: 4, height: 2, getContext() {}, [Symbol.toStringTag]: 'OffscreenCanvas' };
  for (const size of [{ ...box, score: 1, scale: 2 }, { ...box, area: 8, centroid: { x: 2, y: 1 } }, canvas]) {
    for (const made of [resize(large, size), full(0, size)]) assert.equal(describe(made), '4×2×1 f32');
  }
});

it('takes the size of a contour, a rotated rectangle or a rig', async () => {
  const [contour] = await findContours(full(255, { width: 4, height: 2, dtype: 'u8' }), { device: 'wasm' });
  const upright = { ...minAreaRect(contour.points), width: 4, height: 2 };
  const size = { width: 4, height: 2 };
  const lens = { ...size, fx: 5, fy: 5, cx: 2, cy: 1, distortion: [0, 0, 0, 0] };
  const raw = { ...size, left: lens, right: lens, rotation: [1, 0, 0, 0, 1, 0, 0, 0, 1], translation: [-1, 0, 0] };
  for (const lender of [contour, upright, lens, raw, { ...size, focal: 5, cx: 2, cy: 1, baseline: 1 }]) {
    for (const made of [resize(large, lender), full(0, lender), crop(large, lender)])
      assert.equal(describe(made), '4×2×1 f32');
  }
});

it('lends a size to a calibration', () => {
  const { rectified } = scaleCalibration({ rectified: { ...image, focal: 5, cx: 2, cy: 1, baseline: 1 } }, 2);
  assert.deepEqual([rectified.width, rectified.height], [8, 4]);
});

it('still finds a misspelt option', () => {
  assert.equal(describe(full(0, { ...image, dtype: 'u8', channels: 1 })), '4×2×1 u8');
  assert.throws(
    () => resize(large, { ...image, interpolaton: 'cubic' }),
    fovealError('INVALID_ARGUMENT', /interpolaton/),
  );
  assert.throws(() => resize(large, { width: 4, height: 2, dtype: 'u8' }), fovealError('INVALID_ARGUMENT', /dtype/));
});

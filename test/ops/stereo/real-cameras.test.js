// What the matcher promises of imperfect pictures. Every device gives the same maps, so one device is enough.

import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import { convert, read, stereoMatch } from 'foveal';
import { assertPixels, imageOf, makePixels } from '../../support/pixels.js';
import { grain, photograph, shareOf, shareWrong } from '../../support/stereo-scenes.js';

const SIZE = { width: 256, height: 160 };
const onWasm = (images) => read(images, { device: 'wasm' });

const wall = (disparity, contrast) => ({ disparity, shade: (x, y) => 110 + contrast * grain(x, y) });
const inBox =
  ([left, top, right, bottom]) =>
  (x, y) =>
    x >= left && x < right && y >= top && y < bottom;
const post = { disparity: 22, covers: inBox([150, 60, 200, 160]), shade: (x, y) => 170 + 60 * grain(x + 99, y) };

for (const quality of ['standard', 'fast']) {
  const match = ({ left, right }, options) =>
    stereoMatch(imageOf(left), imageOf(right), { disparities: 32, fill: true, quality, ...options });

  describe(`${quality} matching`, () => {
    it('finds faint texture under noise', async () => {
      const scene = photograph(SIZE, [post, wall(7, 12)], { sigma: 4 });
      const wrong = shareWrong(await onWasm(match(scene)), scene.truth);
      assert.ok(wrong < 0.04, `${wrong}`);
    });

    it('gives 16-bit counts the same map on any offset', async () => {
      const { left, right, truth } = photograph(SIZE, [post, wall(7, 12)], { sigma: 2 });
      const mapOn = async (offset) => {
        const counts = await onWasm([left, right].map((view) => convert(imageOf(view), 'u16', { scale: 3, offset })));
        return onWasm(match({ left: counts[0], right: counts[1] }));
      };
      const plain = await mapOn(0);
      assertPixels(await mapOn(22000), plain);
      assert.ok(shareWrong(plain, truth) < 0.03);
    });

    it('trusts texture, and neither sky, stripes nor what only one camera sees', async () => {
      const sky = { disparity: 0, covers: inBox([-99, 0, 999, 40]), shade: () => 230 };
      const stripes = { disparity: 14, covers: inBox([30, 105, 125, 160]), shade: (x) => (x % 6 < 3 ? 60 : 190) };
      const { disparity, confidence } = match(photograph(SIZE, [post, stripes, sky, wall(7, 60)], { sigma: 1.5 }), {
        confidence: true,
      });
      const [map, trust] = await onWasm([disparity, confidence]);
      assert.equal(shareOf(map, Number.isFinite), 1);
      assert.equal(
        shareOf(trust, (value) => value >= 0 && value <= 1),
        1,
      );
      const trusted = (box) => shareOf(trust, (value) => value >= 0.5, box);
      const doubted = {
        sky: [0, 0, 256, 28],
        stripes: [60, 120, 100, 160],
        shadow: [138, 68, 146, 100],
        band: [0, 50, 5, 100],
      };
      for (const [name, box] of Object.entries(doubted)) assert.ok(trusted(box) < 0.05, `${name}: ${trusted(box)}`);
      assert.ok(trusted([20, 52, 120, 92]) > 0.98 && trusted([160, 72, 190, 160]) > 0.98);
    });

    it('drops exactly the pixels below minConfidence', async () => {
      const scene = photograph(SIZE, [post, wall(7, 12)], { sigma: 4 });
      const { disparity, confidence } = match(scene, { confidence: true });
      const [map, trust] = await onWasm([disparity, confidence]);
      const kept = await onWasm(match(scene, { minConfidence: 0.4 }));
      assertPixels(kept, { ...map, data: map.data.map((value, at) => (trust.data[at] < 0.4 ? NaN : value)) });
      assert.ok(kept.data.some(Number.isNaN) && kept.data.some(Number.isFinite));
    });

    it('has no confidence in a blank pair', async () => {
      const blank = makePixels(SIZE, () => 128);
      assert.ok((await onWasm(match({ left: blank, right: blank }, { minConfidence: 0.4 }))).data.every(Number.isNaN));
    });
  });
}

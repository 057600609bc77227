import assert from 'node:assert/strict';
import { it } from 'node:test';
import { integral, otsuLevel, read } from 'foveal';
import { onEachDevice } from '../../support/devices.js';
import { cv, withOpenCv } from '../../support/opencv.js';
import { assertPixels, imageOf, makePixels, randomPixels, randomSource } from '../../support/pixels.js';
import { beyondSample } from '../../support/sample.js';

onEachDevice('OpenCV', (device) => {
  it('gives the same integral', beyondSample(device), async () => {
    const pixels = randomPixels({ width: 150, height: 70, channels: 3 });
    const expected = withOpenCv([pixels], (image, result) => cv.integral(image, result, cv.CV_32S));
    assertPixels(await read(integral(imageOf(pixels), { dtype: 'i32' }), { device }), expected);
  });

  /** Two overlapping hills. */
  function hills(dtype, scale, seed) {
    const random = randomSource(seed);
    const valueAt = (x) => scale * ((x < 40 ? 30 : 120) + 40 * (random() + random() + random()));
    return makePixels({ dtype, width: 128, height: 64 }, valueAt);
  }

  it('gives the same Otsu level', async () => {
    for (const [seed, pixels] of [hills('u8', 1, 1), hills('u8', 1, 2), hills('u16', 200, 3)].entries()) {
      let expected;
      withOpenCv([pixels], (image, result) => {
        expected = cv.threshold(image, result, 0, 255, cv.THRESH_OTSU);
      });
      assert.equal(await otsuLevel(imageOf(pixels), { device }), expected, `image ${seed}`);
    }
  });
});

// A colour as the border gives each channel what its own number would, and those are tested against plain loops elsewhere.

import assert from 'node:assert/strict';
import { it } from 'node:test';
import * as foveal from 'foveal';
import { onEachDevice } from '../support/devices.js';
import { assertPixels, elementAt, fovealError, imageOf, makePixels, randomPixels } from '../support/pixels.js';
import { sampled } from '../support/sample.js';

const { boxBlur, convolve, defineOperation, full, gaussianBlur, lookup, medianBlur, pad, read, warpAffine } = foveal;

const OPERATIONS = Object.entries({
  pad: (image, border) => pad(image, { left: 3, bottom: 20, border }),
  warpAffine: (image, border) => warpAffine(image, [0.9, 0.3, 4, -0.3, 0.9, 2], { border }),
  lookup: (image, border) => lookup(image, [-1, 2, 99], { axis: 'y', border }),
  gaussianBlur: (image, border) => gaussianBlur(image, { size: 3, border }),
  convolve: (image, border) => convolve(image, [[1, -2, 1]], { border, expand: true, dtype: 'i16' }),
  boxBlur: (image, border) => boxBlur(image, { border }),
  'a large boxBlur': (image, border) => boxBlur(image, { size: 65, border }),
  medianBlur: (image, border) => medianBlur(image, { border }),
});

onEachDevice('a colour as the border', (device) => {
  const color = [200, 7, 90];
  const image = imageOf(randomPixels({ width: 21, height: 9, channels: 3 }));

  for (const [name, operation] of sampled(device, OPERATIONS, OPERATIONS.slice(0, 2))) {
    it(`serves ${name}`, async () => {
      const plain = await Promise.all(color.map((border) => read(operation(image, border), { device })));
      const expected = makePixels(plain[0], (x, y, channel) => elementAt(plain[channel], x, y, channel));
      assertPixels(await read(operation(image, color), { device }), expected);
    });
  }

  it('is saturated, and opaque where it has no alpha', async () => {
    const pixel = full([1, 2, 3, 4], { width: 1, height: 1, dtype: 'u8' });
    const { data } = await read(pad(pixel, { left: 1, border: [300, -1, 2.5] }), { device });
    assert.deepEqual([...data], [255, 0, 2, 255, 1, 2, 3, 4]);
  });
});

it('refuses a colour that does not suit the image', () => {
  const refuses = (call, message) => assert.throws(call, fovealError('INVALID_ARGUMENT', message));
  const padded = (channels, border) => () => pad(full(0, { width: 2, height: 2, channels }), { border });
  refuses(padded(1, [1, 2, 3]), /pad: border must be .* one for each channel \(1\), but got \[1, 2, 3\]/);
  refuses(padded(3, [1, '2', 3]), /border\[1\] must be a number/);
  refuses(padded(5, [1, 2, 3, 4, 5]), /a colour for up to 4 channels/);
  refuses(() => defineOperation((pixel) => pixel, { border: [1, 2, 3] }), /border must be a name or one number/);
});

import assert from 'node:assert/strict';
import { it } from 'node:test';
import { medianBlur, read } from 'foveal';
import { onEachDevice } from '../../support/devices.js';
import { addNonFinite, compareOnNoise, gridOf, nameOf, overWindows } from '../../support/filters.js';
import { fovealError, imageOf, makePixels } from '../../support/pixels.js';
import { sampled } from '../../support/sample.js';

function medianOf(values) {
  const numbers = Float64Array.from(values.filter((value) => !Number.isNaN(value))).sort();
  return numbers[(numbers.length - 1) >> 1] ?? NaN;
}

onEachDevice('medianBlur', (device) => {
  for (const [format, options, change] of sampled(device, [
    [{ dtype: 'u8', channels: 1 }, {}],
    [{ dtype: 'u8', channels: 3 }, { size: 5 }],
    [{ dtype: 'i8', channels: 2 }, { border: 'mirror' }],
    [
      { dtype: 'i16', channels: 1 },
      { size: 5, border: -9 },
    ],
    [{ dtype: 'u32', channels: 5 }, { border: 'wrap' }],
    [{ dtype: 'f32', channels: 1 }, { size: 5 }, addNonFinite],
    [{ dtype: 'f32', channels: 3 }, {}],
    [{ dtype: 'f64', channels: 1 }, { border: NaN }, addNonFinite],
  ])) {
    it(`equals a sort: ${nameOf(format, options)}`, async () => {
      const { size = 3, border = 'replicate' } = options;
      const reference = (pixels) =>
        overWindows(
          pixels,
          gridOf(size, size, () => 1),
          border,
          medianOf,
        );
      await compareOnNoise(device, format, (image) => medianBlur(image, options), reference, { change });
    });
  }

  it('removes a speck and keeps an edge', async () => {
    const step = makePixels({ width: 8, height: 5 }, (x) => (x < 4 ? 10 : 200));
    const specked = { ...step, data: step.data.with(17, 255) };
    assert.deepEqual(await read(medianBlur(imageOf(specked)), { device }), step);
  });
});

it('refuses other sizes of median', () => {
  const image = imageOf(makePixels({ width: 2 }, () => 0));
  assert.throws(
    () => medianBlur(image, { size: 7 }),
    fovealError('INVALID_ARGUMENT', /size must be 3 or 5, but got 7/),
  );
});

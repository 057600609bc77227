import assert from 'node:assert/strict';
import { it } from 'node:test';
import { dilate, erode, morphClose, morphOpen, read } from 'foveal';
import { onEachDevice } from '../../support/devices.js';
import { addNonFinite, compareOnNoise, dilated, eroded, gridOf, nameOf } from '../../support/filters.js';
import { assertPixels, fovealError, imageOf, makePixels, randomPixels, randomSource } from '../../support/pixels.js';
import { beyondSample, sampled } from '../../support/sample.js';

const random = randomSource(3);
const rectangle = (width, height) => gridOf(width, height, () => 1);
const dot = (size, atX, atY) => makePixels({ width: size, height: size }, (x, y) => (x === atX && y === atY ? 255 : 0));

/** Under a large element, noise gives the same extreme everywhere. A few spikes on zero show each edge of it. */
function keepSpikes(data) {
  for (let at = 0; at < data.length; at++) if (random() > 6 / data.length) data[at] = 0;
}

onEachDevice('morphology', (device) => {
  for (const [format, size, options] of sampled(device, [
    [{ dtype: 'u8', channels: 1 }, [3, 3]],
    [{ dtype: 'u8', channels: 3 }, [4, 4]],
    [{ dtype: 'i16', channels: 2 }, [7, 10]],
    [{ dtype: 'u32', channels: 5 }, [6, 1]],
    [{ dtype: 'f32', channels: 1 }, [2, 5], { change: addNonFinite }],
    [{ dtype: 'f64', channels: 1 }, [1, 11], { change: addNonFinite }],
  ])) {
    it(`erodes with a rectangle: ${nameOf(format, size)}`, async () => {
      const reference = (pixels) => eroded(pixels, rectangle(...size));
      await compareOnNoise(device, format, (image) => erode(image, { size }), reference, options);
    });
  }

  for (const [format, size, imageSize] of sampled(device, [
    [{ dtype: 'u8', channels: 1 }, [19, 19], { width: 150, height: 70 }],
    [{ dtype: 'u8', channels: 1 }, [31, 31], { width: 90, height: 101 }],
    [{ dtype: 'i8', channels: 3 }, [70, 2], { width: 301, height: 5 }],
    [{ dtype: 'u16', channels: 1 }, [2, 333], { width: 3, height: 1500, batch: 2 }],
    [{ dtype: 'u8', channels: 1 }, [1100, 1], { width: 9000, height: 1 }],
    [{ dtype: 'u8', channels: 1 }, [101, 101], { width: 330, height: 400 }],
    [{ dtype: 'u8', channels: 3 }, [3, 64], { width: 21, height: 300, batch: 2 }],
  ])) {
    it(`dilates with a large rectangle: ${nameOf(format, size)}`, async () => {
      const reference = (pixels) => dilated(dilated(pixels, rectangle(size[0], 1)), rectangle(1, size[1]));
      const options = { sizes: [imageSize], change: keepSpikes };
      await compareOnNoise(device, format, (image) => dilate(image, { size }), reference, options);
    });
  }

  const sparse = {
    sizes: [
      { width: 2, height: 2 },
      { width: 70, height: 45, batch: 2 },
    ],
    change: keepSpikes,
  };
  for (const [format, [width, height], density, options] of sampled(device, [
    [{ dtype: 'i8', channels: 1 }, [4, 3], 0.5],
    [{ dtype: 'u8', channels: 3 }, [23, 12], 0.8, sparse],
    [{ dtype: 'i32', channels: 1 }, [30, 40], 0.1, sparse],
    [{ dtype: 'f32', channels: 2 }, [14, 9], 0.7, { ...sparse, change: addNonFinite }],
  ])) {
    it(`dilates with any element: ${nameOf(format, [width, height])}`, async () => {
      const element = gridOf(width, height, () => Number(random() < density));
      const reference = (pixels) => dilated(pixels, element);
      await compareOnNoise(device, format, (image) => dilate(image, { element }), reference, options);
    });
  }

  it('does not assume a set centre, nor reflect the element', async () => {
    const element = gridOf(3, 3, (x, y) => Number(x === 0 && y === 1));
    assertPixels(await read(dilate(imageOf(dot(5, 2, 2)), { element }), { device }), dot(5, 3, 2));
  });

  it('gives NaN, or the value that never wins, where the element covers no pixel', beyondSample(device), async () => {
    const element = [[1, ...Array(200).fill(0)]];
    for (const [dtype, nothing] of [
      ['i16', 32767],
      ['f32', NaN],
    ]) {
      const pixels = randomPixels({ dtype, width: 4, height: 2 });
      assertPixels(
        await read(erode(imageOf(pixels), { element }), { device }),
        makePixels(pixels, () => nothing),
      );
    }
  });

  it('takes elements of any size', beyondSample(device), async () => {
    const pixels = dot(20, 3, 17);
    const everywhere = makePixels(pixels, () => 255);
    const lines = makePixels(pixels, (x, y) => (x === 3 || y === 17 ? 255 : 0));
    for (const [shape, expected] of Object.entries({ rect: everywhere, ellipse: everywhere, cross: lines })) {
      assertPixels(await read(dilate(imageOf(pixels), { size: 1e9, shape }), { device }), expected, { label: shape });
    }
  });

  it('opens and closes without moving anything, even with an even element', beyondSample(device), async () => {
    const isInBlock = (x, y) => x >= 6 && x < 10 && y >= 5 && y < 11;
    const mask = (isSet) => makePixels({ width: 20, height: 16, channels: 3 }, (x, y) => (isSet(x, y) ? 255 : 0));
    const isMarked = (x, y) => isInBlock(x, y) || (x === 15 && y > 3);
    assertPixels(await read(morphOpen(imageOf(mask(isMarked)), { size: 4 }), { device }), mask(isInBlock));
    const closed = await read(morphClose(imageOf(mask((x, y) => !isMarked(x, y))), { size: 4 }), { device });
    assertPixels(
      closed,
      mask((x, y) => !isInBlock(x, y)),
    );
  });
});

it('refuses bad elements at the call', () => {
  const image = imageOf(dot(3, 1, 1));
  for (const [call, message] of [
    [() => dilate(image, { size: 0 }), /^dilate: size must be a whole number of at least 1, but got 0/],
    [() => erode(image, { size: [3, 2.5] }), /^erode: size\[1\] must be a whole number/],
    [() => morphOpen(image, { shape: 'disc' }), /^morphOpen: shape must be 'rect', 'ellipse' or 'cross'/],
    [() => morphClose(image, { element: [[0, 2]] }), /^morphClose: element\[0\]\[1\] must be 0 or 1/],
    [() => dilate(image, { element: [[0, 0]] }), /element must hold a 1/],
    [() => dilate(image, { element: [[1], [1, 1]] }), /element\[1\] must be 1 long/],
    [() => dilate(image, { element: [[1]], size: 3 }), /either element, or size and shape/],
    [() => dilate(image, 3), /options must be an object/],
  ]) {
    assert.throws(call, fovealError('INVALID_ARGUMENT', message));
  }
});

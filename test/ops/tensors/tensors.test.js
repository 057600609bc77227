// Tensors against plain loops and opencv.js.

import assert from 'node:assert/strict';
import { it } from 'node:test';
import { fromTensor, full, read, toTensor } from 'foveal';
import { onEachDevice } from '../../support/devices.js';
import { cv, withOpenCv } from '../../support/opencv.js';
import { assertPixels, elementAt, fovealError, imageOf, makePixels, randomPixels } from '../../support/pixels.js';
import { beyondSample, sampled } from '../../support/sample.js';

const IMAGENET = { mean: [0.485, 0.456, 0.406], std: [0.229, 0.224, 0.225] };

/** `valueAt` takes the four indices in the order of `dims`. */
function assertTensor({ data, dims }, expectedDims, valueAt, absolute = 1e-6) {
  assert.deepEqual(dims, expectedDims);
  const [batch, height, width, channels] = dims;
  const expected = makePixels({ dtype: 'f32', batch, height, width, channels }, (c, b, d, a) => valueAt(a, b, c, d));
  assert.equal(data.length, expected.data.length);
  assertPixels({ ...expected, data }, expected, { absolute });
}

onEachDevice('tensors', (device) => {
  const tensorOf = (pixels, options) => toTensor(imageOf(pixels), { ...options, device });

  it('normalises each channel of a batch, in either layout and order, and drops alpha', async () => {
    const pixels = randomPixels({ width: 21, height: 5, channels: 4, batch: 2 });
    const valueAt = (x, y, from, to, n) =>
      (elementAt(pixels, x, y, from, n) / 255 - IMAGENET.mean[to]) / IMAGENET.std[to];
    assertTensor(await tensorOf(pixels, IMAGENET), [2, 3, 5, 21], (n, c, y, x) => valueAt(x, y, c, c, n));
    const last = await tensorOf(pixels, { ...IMAGENET, layout: 'nhwc', order: 'bgr' });
    assertTensor(last, [2, 5, 21, 3], (n, y, x, c) => valueAt(x, y, 2 - c, c, n));
  });

  it('resizes linearly, as OpenCV does, however far it shrinks', beyondSample(device), async () => {
    const pixels = randomPixels({ width: 90, height: 20, channels: 3 });
    const theirs = withOpenCv([pixels], (source, result) => cv.resize(source, result, new cv.Size(24, 32)));
    const tensor = await tensorOf(pixels, { width: 24, height: 32 });
    assertTensor(tensor, [1, 3, 32, 24], (_, c, y, x) => elementAt(theirs, x, y, c) / 255, 1.01 / 255);
    assert.deepEqual(
      [tensor.scale, tensor.offset],
      [
        { x: 24 / 90, y: 1.6 },
        { x: 0, y: 0 },
      ],
    );
    assert.deepEqual((await tensorOf(pixels, { width: 45 })).dims, [1, 3, 10, 45]);
  });

  it('letterboxes, and says how to map a box back', async () => {
    const isInBox = (x, y) => x >= 40 && x < 80 && y >= 8 && y < 24;
    const pixels = makePixels({ width: 128, height: 48, channels: 3 }, (x, y) => 255 * isInBox(x, y));
    const tensor = await tensorOf(pixels, { width: 32, height: 32, fit: 'letterbox' });
    const { scale, offset } = tensor;
    assert.deepEqual(
      [scale, offset],
      [
        { x: 0.25, y: 0.25 },
        { x: 0, y: 10 },
      ],
    );
    assertTensor(tensor, [1, 3, 32, 32], (_n, _c, y, x) =>
      y < 10 || y >= 22 ? 114 / 255 : isInBox((x - offset.x) / scale.x, (y - offset.y) / scale.y),
    );
  });

  it('takes grey, 16 bits and floats, and fills an array', beyondSample(device), async () => {
    const gray = randomPixels({ dtype: 'u16', width: 3, height: 2 });
    const valueAt = (_n, _c, y, x) => elementAt(gray, x, y) / 65535;
    assertTensor(await tensorOf(gray), [1, 1, 2, 3], valueAt);
    assertTensor(await tensorOf(gray, { channels: 3 }), [1, 3, 2, 3], valueAt);
    const [floats, into] = [randomPixels({ dtype: 'f64', width: 3, height: 2 }, 1, [0, 1]), new Float32Array(6)];
    const { dims } = await tensorOf(floats, { mean: 0.5, std: 0.5, into });
    assertTensor({ data: into, dims }, [1, 1, 2, 3], (_n, _c, y, x) => 2 * elementAt(floats, x, y) - 1);
  });

  for (const [batch, channels, height, width] of sampled(device, [
    [2, 3, 4, 19],
    [1, 21, 3, 5],
    [3, 1, 2, 2],
  ])) {
    it(`makes an image of ${[batch, channels, height, width].join('×')}`, async () => {
      const shape = { dtype: 'f32', width, height, channels, batch };
      const data = Float32Array.from({ length: batch * channels * height * width }, (_, at) => at);
      const image = fromTensor(data, [batch, channels, height, width]);
      const expected = makePixels(shape, (x, y, c, n) => ((n * channels + c) * height + y) * width + x);
      const last = fromTensor(data, [batch, height, width, channels], { layout: 'nhwc' });
      assertPixels(await read(last, { device }), { ...shape, data });
      data.fill(0);
      assertPixels(await read(image, { device }), expected);
    });
  }
});

it('reads dims without a batch, or without channels too', () => {
  const shapeOf = (dims, options) => {
    const { dtype, batch, channels, height, width } = fromTensor(new Uint8Array(24), dims, options);
    return [dtype, batch, channels, height, width];
  };
  assert.deepEqual(shapeOf([2, 3, 4]), ['u8', 1, 2, 3, 4]);
  assert.deepEqual(shapeOf([2, 3, 4], { layout: 'nhwc' }), ['u8', 1, 4, 2, 3]);
  assert.deepEqual(shapeOf([4, 6]), ['u8', 1, 1, 4, 6]);
  assert.throws(() => shapeOf([1, 5, 5]), fovealError('SHAPE_MISMATCH', /data must be 25 long for dims \[1, 5, 5\]/));
  assert.throws(() => shapeOf([24]), fovealError('INVALID_ARGUMENT', /dims must be 2, 3 or 4 lengths/));
  assert.throws(() => fromTensor(['a'], [1, 1]), fovealError('INVALID_ARGUMENT', /data must be a typed array/));
});

it('refuses numbers that would feed a network wrongly', async () => {
  const photo = full(0, { width: 4, height: 4, channels: 3, dtype: 'u8' });
  const refuses = (options, message) =>
    assert.rejects(toTensor(photo, options), fovealError('INVALID_ARGUMENT', message));
  await refuses({ mean: 127.5, std: 127.5 }, /mean must be on a scale where white is 1/);
  await refuses({ std: [1, 0, 1] }, /std must be above 0/);
  await refuses({ mean: [0.5, 0.5] }, /one for each channel \(3\)/);
  await refuses({ fit: 'contain' }, /fit must be 'stretch' or 'letterbox'/);
  await refuses({ into: new Float32Array(5) }, /into must be a Float32Array of 48/);
});

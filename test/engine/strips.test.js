// A batch of narrow images is laid out in strips, and must give what each image gives alone.

import { it } from 'node:test';
import {
  add,
  boxBlur,
  convolve,
  dilate,
  gaussianBlur,
  medianBlur,
  morphOpen,
  read,
  resize,
  sobel,
  threshold,
} from 'foveal';
import { onEachDevice } from '../support/devices.js';
import { assertPixels, imageOf, randomPixels } from '../support/pixels.js';
import { sampled } from '../support/sample.js';

const CASES = [
  [{ width: 7, height: 7, batch: 70 }, (image) => gaussianBlur(image, { size: 13, sigma: 2 })],
  [{ width: 1, height: 1, batch: 17 }, (image) => boxBlur(image, { size: 3, border: 9 })],
  [{ width: 28, height: 28, batch: 65 }, (image) => threshold(medianBlur(add(image, 3)), 100)],
  [{ width: 5, height: 9, channels: 3, batch: 128 }, (image) => morphOpen(image, { size: [4, 2] })],
  [{ width: 40, height: 3, dtype: 'f32', batch: 16 }, (image) => dilate(image, { size: 7, shape: 'ellipse' })],
  [{ width: 7, height: 5, batch: 70 }, (image) => resize(image, { scale: 2 })],
  [
    { width: 15, height: 41, channels: 2, dtype: 'i16', batch: 19 },
    (image) => sobel(image, { axis: 'x', border: 'wrap' }),
  ],
  [{ width: 9, height: 2, batch: 33 }, (image) => convolve(image, [[1, -2, 0, 4]], { border: 'reflect' })],
  [{ width: 9, height: 4, batch: 33 }, (image) => convolve(image, [[1, 0, 0]], { expand: true })],
  [{ width: 39, height: 20, channels: 3, batch: 20 }, (image) => resize(image, { width: 2, height: 33 })],
  [{ width: 3, height: 3, dtype: 'f64', batch: 20 }, (image) => resize(image, { width: 17, interpolation: 'cubic' })],
];

/** Too few for strips. */
const FEW = 15;

onEachDevice('a narrow batch', (device) => {
  for (const [shape, operation] of sampled(device, CASES)) {
    it(`equals its parts: ${JSON.stringify(shape)} ${operation}`, async () => {
      const pixels = randomPixels(shape);
      const whole = await read(operation(imageOf(pixels)), { device });
      const partOf = ({ data, batch, ...rest }, first) => {
        const length = data.length / batch;
        return { ...rest, batch: FEW, data: data.subarray(first * length, (first + FEW) * length) };
      };
      for (let next = 0; next < shape.batch; next += FEW) {
        const first = Math.min(next, shape.batch - FEW);
        assertPixels(partOf(whole, first), await read(operation(imageOf(partOf(pixels, first))), { device }));
      }
    });
  }
});

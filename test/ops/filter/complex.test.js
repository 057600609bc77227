import assert from 'node:assert/strict';
import { it } from 'node:test';
import { convolve, convolveSeparable, full, read } from 'foveal';
import { complexPixels, numberAt, plus, times } from '../../support/complex.js';
import { onEachDevice } from '../../support/devices.js';
import { assertPixels, fovealError, imageOf, makePixels, randomSource } from '../../support/pixels.js';
import { sampled } from '../../support/sample.js';

const X_TAPS = [[1, 2], -3, [0, 1], [2, -1]];
const Y_TAPS = [
  [2, 0],
  [1, 1],
  [-1, 3],
];
const asPair = (tap) => (typeof tap === 'number' ? [tap, 0] : tap);
const ROWS = Y_TAPS.map((down) => X_TAPS.map((across) => times(down, asPair(across))));

function plainConvolution(pixels, { expand, border }, dtype) {
  const { width, height } = pixels;
  const [columns, rows] = [X_TAPS.length, Y_TAPS.length];
  const sampleAt = (x, y) => {
    if (border === 'wrap') return numberAt(pixels, (x + width) % width, (y + height) % height);
    return x >= 0 && x < width && y >= 0 && y < height ? numberAt(pixels, x, y) : asPair(border ?? 0);
  };
  const [dx, dy] = expand ? [0, 0] : [columns >> 1, rows >> 1];
  const size = expand ? { width: width + columns - 1, height: height + rows - 1 } : { width, height };
  return complexPixels({ ...size, dtype }, (x, y) =>
    ROWS.flatMap((row, j) => row.map((tap, i) => times(tap, sampleAt(x + dx - i, y + dy - j)))).reduce(plus),
  );
}

const CASES = [
  ['f32', 2, { border: 'wrap' }],
  ['f64', 2, { expand: true }],
  ['f32', 2, { border: 7 }],
  ['f32', 2, { border: [7, -2], expand: true }],
  ['u8', 1, { border: 7 }],
  ['f64', 1, { border: 'wrap' }],
];

onEachDevice('convolution with complex taps', (device) => {
  for (const [dtype, channels, options] of sampled(device, CASES, 6)) {
    it(`of ${channels} channels of ${dtype}, with ${JSON.stringify(options)}`, async () => {
      const random = randomSource(5);
      const pixels = makePixels({ dtype, channels, width: 35, height: 11 }, () => Math.floor(random() * 50));
      const expected = plainConvolution(pixels, options, dtype === 'f64' ? dtype : 'f32');
      const [image, asked] = [imageOf(pixels), { ...options, complex: true }];
      const images = [convolve(image, ROWS, asked), convolveSeparable(image, X_TAPS, Y_TAPS, asked)];
      for (const result of await read(images, { device })) assertPixels(result, expected);
    });
  }
});

it('refuses taps that could be meant in two ways', () => {
  const image = full([1, 2], { width: 4, height: 4 });
  const refuses = (rows, options, message) =>
    assert.throws(() => convolve(image, rows, options), fovealError('INVALID_ARGUMENT', message));
  refuses([[1, 0, 0, 1]], { complex: true }, /write each complex tap as \[real, imaginary\]/);
  refuses([[[1, 2, 3]]], { complex: true }, /a number or \[real, imaginary\]/);
  refuses([[[1, NaN]]], { complex: true }, /rows\[0\]\[0\] must be a finite number/);
  refuses(ROWS, {}, /rows\[0\]\[0\] must be a finite number/);
});

// The filters and morphology against opencv.js.

import { it } from 'node:test';
import { boxBlur, convolve, dilate, erode, gaussianBlur, medianBlur, morphClose, morphOpen, read, sobel } from 'foveal';
import { onEachDevice } from '../../support/devices.js';
import { nameOf } from '../../support/filters.js';
import { cv, withOpenCv } from '../../support/opencv.js';
import { assertPixels, imageOf, randomPixels, randomSource } from '../../support/pixels.js';
import { beyondSample, sampled } from '../../support/sample.js';

const BORDERS = {
  mirror: cv.BORDER_REFLECT_101,
  reflect: cv.BORDER_REFLECT,
  replicate: cv.BORDER_REPLICATE,
  0: cv.BORDER_CONSTANT,
};

const pairOf = (value) => (Array.isArray(value) ? value : [value, value]);
const sizeOf = (size) => new cv.Size(...pairOf(size));

onEachDevice('filters and opencv.js', (device) => {
  async function compare(format, ours, theirs, tolerance) {
    const pixels = randomPixels({ width: 53, height: 41, ...format });
    assertPixels(await read(ours(imageOf(pixels)), { device }), withOpenCv([pixels], theirs), tolerance);
  }

  function compareGaussian(format, options, tolerance) {
    const { size = 0, sigma = 0, border = 'mirror' } = options;
    const theirs = (source, result) => cv.GaussianBlur(source, result, sizeOf(size), ...pairOf(sigma), BORDERS[border]);
    return compare(format, (image) => gaussianBlur(image, options), theirs, { label: nameOf(options), ...tolerance });
  }

  for (const [channels, options] of sampled(device, [
    [1, { sigma: 2 }],
    [3, { size: [3, 5], border: 'replicate' }],
    [2, { size: [7, 9], border: 0 }],
    [1, { sigma: [6.1, 5], border: 'reflect' }],
  ])) {
    it(`blurs u8 bit for bit: ${nameOf({ channels }, options)}`, () => compareGaussian({ channels }, options));
  }

  it('rounds the taps as OpenCV does, whatever the sigma', async () => {
    const random = randomSource(7);
    for (let count = 0; count < 30; count++) await compareGaussian({}, { size: 13, sigma: 2 + 9 * random() });
    await compareGaussian({}, { size: 13 });
  });

  it('blurs f32, with more taps for a sigma than u8', beyondSample(device), () =>
    compareGaussian({ dtype: 'f32' }, { sigma: 1 }, { absolute: 2e-5 }),
  );

  for (const [axis, size] of sampled(device, [
    ['x', 3],
    ['y', 5],
    ['x', 7],
  ])) {
    it(`takes the ${size}×${size} Sobel gradient along ${axis}`, () => {
      const theirs = (source, result) =>
        cv.Sobel(source, result, cv.CV_16S, Number(axis === 'x'), Number(axis === 'y'), size);
      return compare({}, (image) => sobel(image, { axis, size }), theirs);
    });
  }

  it('convolves as filter2D correlates, with the filter flipped', beyondSample(device), async () => {
    const rows = [
      [1, -2, 0],
      [0, 3, 1],
      [-1, 0, -1],
    ];
    const flipped = cv.matFromArray(3, 3, cv.CV_32F, rows.flat().reverse());
    await compare(
      { channels: 3 },
      (image) => convolve(image, rows),
      (source, result) => cv.filter2D(source, result, -1, flipped),
    );
    flipped.delete();
  });

  it('has the same box and median by default', beyondSample(device), async () => {
    await compare({}, boxBlur, (source, result) => cv.blur(source, result, sizeOf(3)));
    await compare({}, medianBlur, (source, result) => cv.medianBlur(source, result, 3));
  });

  for (const [ours, operation, shape, size] of sampled(device, [
    [dilate, 'DILATE', 'ellipse', [21, 14]],
    [erode, 'ERODE', 'cross', [4, 6]],
    [erode, 'ERODE', 'ellipse', [6, 5]],
    [morphOpen, 'OPEN', 'rect', 3],
    [morphClose, 'CLOSE', 'rect', 3],
  ])) {
    it(`has the same ${ours.name}: ${nameOf(shape, size)}`, async () => {
      const element = cv.getStructuringElement(cv[`MORPH_${shape.toUpperCase()}`], sizeOf(size));
      const theirs = (source, result) => cv.morphologyEx(source, result, cv[`MORPH_${operation}`], element);
      await compare({}, (image) => ours(image, { shape, size }), theirs);
      element.delete();
    });
  }
});

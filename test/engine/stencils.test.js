// Random dtypes, channel counts, filter sizes and borders, which between them take every schedule of a stencil.

import { it } from 'node:test';
import fc from 'fast-check';
import { boxBlur, convolve, convolveSeparable, dilate, erode, read } from 'foveal';
import { onEachDevice } from '../support/devices.js';
import { BORDERS, convolved, dilated, eroded, gridOf, outerProduct, overWindows } from '../support/filters.js';
import { assertPixels, DTYPES, imageOf, isFloat, randomPixels, randomSource, saturate } from '../support/pixels.js';
import { beyondSample } from '../support/sample.js';

const upTo = (max) => fc.noBias(fc.integer({ min: 1, max }));

const cases = fc.record({
  shape: fc.record({
    dtype: fc.constantFrom(...DTYPES),
    width: upTo(70),
    height: upTo(40),
    channels: fc.constantFrom(1, 1, 2, 3, 4, 7),
    batch: upTo(2),
  }),
  size: fc.oneof(
    ...[
      [6, 6],
      [14, 14],
      [150, 3],
      [3, 150],
    ].map((sides) => fc.tuple(...sides.map(upTo))),
  ),
  border: fc.constantFrom(...BORDERS),
  flag: fc.boolean(),
  seed: fc.nat(),
});

/** Small whole taps keep every sum exact, in floats too. Some read the same backwards. */
function wholeTaps(length, random) {
  const taps = Array.from({ length }, () => Math.floor(random() * 5) - 2);
  return random() < 0.5 ? taps : taps.map((_, at) => taps[Math.min(at, length - 1 - at)]);
}

/** Each gives a result, what it should be, and any tolerance. */
const FILTERS = {
  convolveSeparable(pixels, { size, border, flag: expand }, random) {
    const [xTaps, yTaps] = size.map((length) => wholeTaps(length, random));
    const options = { border, expand };
    return [
      convolveSeparable(imageOf(pixels), xTaps, yTaps, options),
      convolved(pixels, outerProduct(xTaps, yTaps), options),
    ];
  },
  convolve(pixels, { size, border, flag: expand }, random) {
    const taps = wholeTaps(size[0] * size[1], random);
    const rows = gridOf(...size, (x, y) => taps[y * size[0] + x]);
    return [convolve(imageOf(pixels), rows, { border, expand }), convolved(pixels, rows, { border, expand })];
  },
  boxBlur(pixels, { size, border }) {
    const meanOf = (values) => saturate(values.reduce((sum, value) => sum + value) / values.length, pixels.dtype);
    const expected = overWindows(
      pixels,
      gridOf(...size, () => 1),
      border,
      meanOf,
    );
    return [boxBlur(imageOf(pixels), { size, border }), expected, { relative: pixels.dtype === 'f32' ? 4e-7 : 0 }];
  },
  morphology(pixels, { size, flag: dilates }, random) {
    const density = random() < 0.5 ? 1 : random();
    const element = gridOf(...size, (x, y) => Number(x + y === 0 || random() < density));
    return [(dilates ? dilate : erode)(imageOf(pixels), { element }), (dilates ? dilated : eroded)(pixels, element)];
  },
};

onEachDevice('random stencils', (device) => {
  for (const [seed, [name, filter]] of Object.entries(FILTERS).entries()) {
    it(`${name} equals its reference`, beyondSample(device), async () => {
      const holds = async (chosen) => {
        const pixels = randomPixels(chosen.shape, chosen.seed);
        if (isFloat(pixels.dtype)) pixels.data.set(pixels.data.map(Math.round));
        const [image, expected, tolerance] = filter(pixels, chosen, randomSource(chosen.seed));
        assertPixels(await read(image, { device }), expected, tolerance);
      };
      await fc.assert(fc.asyncProperty(cases, holds), { seed, numRuns: 10, endOnFailure: true });
    });
  }

  it('ends each image of a batch at its own last row, wherever that falls in a tile', async () => {
    for (const height of [257, 259, 262, 264]) {
      const pixels = randomPixels({ width: 20, height, batch: 2 }, height);
      for (const filter of [FILTERS.boxBlur, FILTERS.convolveSeparable]) {
        const [image, expected] = filter(pixels, { size: [3, 7], border: 'mirror', flag: false }, randomSource(1));
        assertPixels(await read(image, { device }), expected);
      }
    }
  });
});

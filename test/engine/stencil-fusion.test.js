// Stencils with pixel functions on either side: fewer launches, and the very results of the separate steps.

import assert from 'node:assert/strict';
import { it } from 'node:test';
import fc from 'fast-check';
import * as foveal from 'foveal';
import { pixelImage } from '../../dist/modules/engine/index.js';
import { cacheOf } from '../../dist/modules/engine/run/cache.js';
import { countWork, onEachDevice } from '../support/devices.js';
import { BORDERS, convolved, overWindows } from '../support/filters.js';
import { assertPixels, imageOf, randomPixels } from '../support/pixels.js';
import { beyondSample } from '../support/sample.js';

const { absdiff, add, boxBlur, convert, convolveSeparable, dilate, flip, gaussianBlur, keep, medianBlur } = foveal;
const { applyTable, mergeChannels, multiply, read, sobel, threshold, toGray } = foveal;

const largestAround = {
  name: 'largest around',
  reads: ({ reach, rule }) => ({ area: { x: -reach, y: -1, width: 2 * reach + 1, height: 3 }, rule, fill: 'fill' }),
  cost: 8,
  compute({ at, inputs: [image], variant: { reach } }) {
    const [a, b] = [image.near(at, -reach, -1), image.near(at, reach, 1)];
    return a.add(b.subSat(a));
  },
};

function diagonalMax(image, reach, border) {
  const [rule, fill] = typeof border === 'number' ? ['fill', border] : [border, 0];
  return pixelImage(largestAround, { shape: image, inputs: [image], variant: { reach, rule }, numbers: { fill } });
}

const BEFORE = [
  (image) => toGray(image),
  (image) => convert(image, 'f32', { scale: 0.5 }),
  (image) => absdiff(image, flip(image, 'x')),
  (image) => add(image, [3, 50, 7, 90].slice(0, image.channels)),
  (image) => flip(image, 'y'),
];

const FILTERS = [
  (image, border) => gaussianBlur(image, { sigma: 1.2, border }),
  (image, border) => boxBlur(image, { size: [3, 5], border }),
  (image, border) => boxBlur(image, { size: [41, 39], border }),
  (image, border) => medianBlur(image, { border }),
  (image, border) => sobel(image, { axis: 'x', border }),
  (image) => dilate(image, { size: [700, 1] }),
];

const AFTER = [
  (image) => threshold(image, 100),
  (image, input) => absdiff(image, input),
  (image) => multiply(image, image, { dtype: 'f32' }),
  (image) => (image.channels === 1 ? mergeChannels([image, add(image, 1), image]) : toGray(image)),
];

onEachDevice('fusing stencils', (device) => {
  const launchesOf = async (build, shape) => {
    const source = await keep(imageOf(randomPixels({ width: 70, height: 41, ...shape })), { device });
    const { launches } = await countWork(device, async () => (await keep(build(source), { device })).dispose());
    source.dispose();
    return launches;
  };

  const inSteps = async (image, ...steps) => {
    let result = image;
    for (const step of steps) result = imageOf(await read(step(result), { device }));
    return read(result, { device });
  };

  it('runs threshold(gaussianBlur(toGray(x))) as one launch', async () => {
    const steps = [toGray, (image) => gaussianBlur(image, { sigma: 1.5 }), (image) => threshold(image, 128)];
    const chain = (image) => steps.reduce((result, step) => step(result), image);
    assert.equal(await launchesOf(chain, { channels: 3 }), 1);
    const image = imageOf(randomPixels({ width: 70, height: 41, channels: 3 }));
    assertPixels(await read(chain(image), { device }), await inSteps(image, ...steps));
  });

  it('runs a colour unsharp mask, and a neighbourhood between two pixel functions, as one launch each', async () => {
    const sharpened = (image) => absdiff(add(image, image), boxBlur(add(image, 1)));
    assert.equal(await launchesOf(sharpened, { channels: 3 }), 1);
    assert.equal(await launchesOf((image) => threshold(diagonalMax(toGray(image), 2, 'wrap'), 9), { channels: 3 }), 1);
    assert.equal(await launchesOf(foveal.census, { channels: 3 }), 1);
  });

  it('stores a filter that two kernels read, and filters once', async () => {
    const twice = (image) => {
      const blurred = boxBlur(image);
      return add(blurred, flip(blurred, 'x'));
    };
    assert.equal(await launchesOf(twice), 2);
  });

  it('gives what the steps give one by one', beyondSample(device), async () => {
    const cases = fc.record({
      shape: fc.record({
        width: fc.noBias(fc.integer({ min: 9, max: 90 })),
        height: fc.noBias(fc.integer({ min: 1, max: 40 })),
        channels: fc.constantFrom(1, 3, 4),
        batch: fc.constantFrom(1, 2),
      }),
      steps: fc.tuple(...[BEFORE, FILTERS, AFTER].map((choices) => fc.noBias(fc.constantFrom(...choices)))),
      border: fc.constantFrom(...BORDERS),
    });
    const holds = async ({ shape, steps: [before, filter, after], border }) => {
      const image = imageOf(randomPixels(shape));
      const expected = await inSteps(
        image,
        before,
        (input) => filter(input, border),
        (input) => after(input, image),
      );
      assertPixels(await read(after(filter(before(image), border), image), { device }), expected);
    };
    await fc.assert(fc.asyncProperty(cases, holds), { seed: 1, numRuns: 30, endOnFailure: true });
  });

  it('reads neighbourhoods with every border, from tiles or without', async () => {
    const shapes = [
      { width: 45, height: 19, channels: 3, batch: 2 },
      { width: 7, height: 5 },
      { width: 33, height: 9, dtype: 'u16' },
      { width: 20, height: 3, channels: 6 },
      { width: 64, height: 12 },
    ];
    for (const [at, shape] of shapes.entries()) {
      const [pixels, border, reach] = [randomPixels(shape), BORDERS[at % BORDERS.length], at === 2 ? 900 : 3];
      const taps = [0, 1, 2].map((y) =>
        Array.from({ length: 2 * reach + 1 }, (_, x) => Number(y !== 1 && x === y * reach)),
      );
      const expected = overWindows(pixels, taps, border, (values) => Math.max(...values));
      assertPixels(await read(diagonalMax(add(imageOf(pixels), 0), reach, border), { device }), expected);
    }
  });
});

onEachDevice('new numbers', (device) => {
  const pixels = randomPixels({ dtype: 'f32', width: 40, height: 9 }, 1, [0, 100]);
  pixels.data.set(pixels.data.map(Math.round));

  it('neither compile nor plan, in pixel functions, weights or borders', async () => {
    const plans = [];
    for (const number of [1, 2, 3, 2]) {
      const [xTaps, yTaps] = [Array.from({ length: 31 }, (_, at) => at * number), [number, 5, -1]];
      const image = multiply(convolveSeparable(imageOf(pixels), xTaps, yTaps, { border: number }), number);
      const taps = yTaps.map((y) => xTaps.map((x) => x * y * number));
      const { compiles } = await countWork(device, async () =>
        assertPixels(await read(image, { device }), convolved(pixels, taps, { border: number })),
      );
      plans.push(cacheOf(device).plans.length);
      assert.equal(compiles > 0, plans.length === 1);
    }
    assert.equal(new Set(plans).size, 1);
  });

  it('upload a table only when its contents change', async (test) => {
    const source = await keep(imageOf(randomPixels({ width: 32, height: 2 }, 1, [0, 2])), { device });
    const { data } = await read(source);
    const upload = test.mock.method(device.backend, 'upload');
    const uploads = [];
    for (const top of [7, 7, 9, 9, 7]) {
      const before = upload.mock.callCount();
      const result = await read(applyTable(source, [top, 1, 2]));
      assert.deepEqual(
        result.data,
        data.map((value) => value || top),
      );
      uploads.push(upload.mock.callCount() - before);
    }
    source.dispose();
    assert.deepEqual(uploads, [1, 0, 1, 0, 1]);
  });
});

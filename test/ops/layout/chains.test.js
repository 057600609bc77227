// Random chains of layout and colour operations, fused, against the same steps stored one at a time.

import { it } from 'node:test';
import fc from 'fast-check';
import * as foveal from 'foveal';
import { onEachDevice } from '../../support/devices.js';
import { AXES, BORDERS } from '../../support/layout.js';
import { assertPixels, imageOf, randomPixels } from '../../support/pixels.js';
import { sampledRuns } from '../../support/sample.js';

const { read } = foveal;

const choose = (items, number) => items[number % items.length];

const colored = (convert) => (image) => (image.channels <= 4 ? convert(image) : image);

/** Each takes an image, and two numbers to make its choices with. */
const STEPS = {
  crop: (image, a, b) => foveal.crop(image, { x: (a % 9) % image.width, y: (b % 5) % image.height }),
  pad: (image, a, b) => foveal.pad(image, { left: a % 20, top: b % 3, right: b % 7, border: choose(BORDERS, a) }),
  flip: (image, a) => foveal.flip(image, choose(Object.keys(AXES), a)),
  shift: (image, a, b) => foveal.shift(image, { [choose(Object.keys(AXES), a)]: b }),
  transpose: (image) => foveal.transpose(image),
  lookup: (image, a, b) =>
    foveal.lookup(image, [b % 3, -1, a % 5], { axis: choose(['channel', 'batch'], a), border: choose(BORDERS, b) }),
  split: (image, a) => choose(foveal.splitChannels(image), a),
  merge: (image) => foveal.mergeChannels([image, foveal.ramp('x', { ...shapeOf(image), channels: 1 })]),
  stack: (image, a) => foveal.stack([foveal.full(a % 100, shapeOf(image)), image]),
  unstack: (image, a) => choose(foveal.unstack(image), a),
  table: (image) =>
    foveal.applyTable(
      image,
      Array.from({ length: 256 }, (_, level) => level ^ 0x55),
    ),
  gray: colored(foveal.toGray),
  rgba: colored(foveal.toRgba),
};

function shapeOf({ dtype, width, height, channels, batch }) {
  return { dtype, width, height, channels, batch };
}

function sourceOf(format, width, height) {
  if (typeof format === 'number') return imageOf(randomPixels({ width, height, channels: format, batch: 2 }));
  const { data } = randomPixels({ width: foveal.frameLayout(format, { width, height }).byteLength });
  return foveal.fromFrame(data, { format, width, height });
}

onEachDevice('layout chains', (device) => {
  it('gives the same result fused as stored', () => {
    const formats = fc.constantFrom(1, 3, 6, 'nv12', 'nv12mt', 'i420', 'yuyv', 'bgra');
    const steps = fc.array(fc.tuple(fc.constantFrom(...Object.keys(STEPS)), fc.nat(999), fc.nat(999)), {
      minLength: 2,
      maxLength: 4,
    });
    const sizes = [fc.integer({ min: 1, max: 140 }), fc.integer({ min: 1, max: 70 })];
    const property = fc.asyncProperty(formats, ...sizes, steps, async (format, width, height, chain) => {
      let fused = sourceOf(format, width, height);
      let stored = await read(fused, { device });
      for (const [name, a, b] of chain) {
        fused = STEPS[name](fused, a, b);
        stored = await read(STEPS[name](imageOf(stored), a, b), { device });
      }
      assertPixels(await read(fused, { device }), stored);
    });
    return fc.assert(property, { seed: 1, numRuns: sampledRuns(device, 30, 3), endOnFailure: true });
  });
});

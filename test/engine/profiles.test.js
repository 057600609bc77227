// What the engine finds out about a pixel function that declares nothing, and what it keys kernels on.

import assert from 'node:assert/strict';
import { it } from 'node:test';
import { read } from 'foveal';
import { profileOf } from '../../dist/modules/engine/graph/probe.js';
import { pixelImage } from '../../dist/modules/engine/index.js';
import { onEachDevice } from '../support/devices.js';
import { assertPixels, elementAt, imageOf, makePixels, randomPixels } from '../support/pixels.js';

const PIXELS = randomPixels({ dtype: 'i32', width: 20, height: 6 }, 1, [0, 5]);

function imageBy(compute, size) {
  const shape = { ...imageOf(PIXELS), ...size };
  return pixelImage({ name: 'probed', compute }, { shape, inputs: [imageOf(PIXELS)], numbers: { step: 1 } });
}

it('infers how a pixel function reads its input', () => {
  const readsOf = (readAt, size) =>
    profileOf(imageBy(({ at, inputs: [image], number }) => readAt(image, at, number('step', 'i32')), size)).reads[0];
  const here = (image, at) => image.at(at).mul(image.at(at));
  assert.equal(readsOf(here), 'same');
  assert.equal(readsOf(here, { width: 9 }), 'moved');
  assert.equal(
    readsOf((image, at, step) => image.at(at.move({ x: image.width.sub(at.x).sub(step) }))),
    'moved',
  );
  assert.equal(
    readsOf((image, at) => image.at(at.move({ x: at.x.shr(1) }))),
    'many',
  );
  assert.equal(
    readsOf((image, at) => image.at(at.move({ x: at.x.add(image.at(at)) }))),
    'many',
  );
  assert.equal(
    readsOf((image, at) => image.at(at).add(image.at(at.move({ y: at.y.add(1) })))),
    'many',
  );
});

it('counts the operations of a pixel function', () => {
  const squaring = ({ at, inputs: [image] }) => Array.from({ length: 40 }).reduce((x) => x.mul(x), image.at(at));
  assert.equal(profileOf(imageBy(squaring)).cost, 40);
});

onEachDevice('kernel keys', (device) => {
  it('tell apart closures of one text in a variant', async () => {
    const applying = { name: 'apply', compute: ({ at, inputs: [image], variant }) => variant(image.at(at)) };
    for (const factor of [2, 3]) {
      const image = pixelImage(applying, { shape: PIXELS, inputs: [imageOf(PIXELS)], variant: (x) => x.mul(factor) });
      assertPixels(
        await read(image, { device }),
        makePixels(PIXELS, (x, y) => factor * elementAt(PIXELS, x, y)),
      );
    }
  });
});

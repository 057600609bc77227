// Splitting and merging channels and batches.

import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import { flip, full, mergeChannels, read, splitChannels, stack, unstack } from 'foveal';
import { countWork, onEachDevice } from '../../support/devices.js';
import { forShapes, kindsFor } from '../../support/layout.js';
import { assertPixels, elementAt, fovealError, imageOf, makePixels, randomPixels } from '../../support/pixels.js';

/** Consecutive slices of the pixels, of these lengths. */
function slices(pixels, length, counts) {
  let end = 0;
  return counts.map((count) => {
    const [channel, batch] = length === 'channels' ? [end, 0] : [0, end];
    end += count;
    return makePixels({ ...pixels, [length]: count }, (x, y, c, b) => elementAt(pixels, x, y, c + channel, b + batch));
  });
}

const ones = (count) => Array(count).fill(1);

onEachDevice('joins', (device) => {
  const kinds = kindsFor(device);

  async function expectJoin(join, length, shape, counts) {
    const whole = randomPixels({ ...shape, [length]: counts.reduce((sum, count) => sum + count) });
    const joined = join(slices(whole, length, counts).map(imageOf));
    assertPixels(await read(joined, { device }), whole, { label: `${counts.length} parts` });
  }

  for (const [split, length] of [
    [splitChannels, 'channels'],
    [unstack, 'batch'],
  ]) {
    it(`splits the ${length}`, () =>
      forShapes(kinds, [], async (shape) => {
        const pixels = randomPixels(shape);
        const parts = await read(split(imageOf(pixels)), { device });
        assert.equal(parts.length, shape[length]);
        for (const [at, part] of slices(pixels, length, ones(shape[length])).entries()) assertPixels(parts[at], part);
      }));
  }

  it('merges planes and images of several channels', () =>
    forShapes(kindsFor(device, 1), [], async (shape) => {
      for (const counts of [ones(shape.channels), [shape.channels, 1], [1, 2, 1, 1, 3, 1, 1, 1]]) {
        await expectJoin(mergeChannels, 'channels', shape, counts);
      }
    }));

  it('stacks images and batches', () =>
    forShapes(kinds, [], async (shape) => {
      for (const counts of [[1], [1, shape.batch, 2], [...ones(8), shape.batch, 1]]) {
        await expectJoin(stack, 'batch', shape, counts);
      }
    }));

  it('reorders channels through a split, a merge and a flip', async () => {
    const pixels = randomPixels({ width: 37, height: 3, channels: 3 });
    const [red, green, blue] = splitChannels(imageOf(pixels));
    const merged = mergeChannels([mergeChannels([green, red]), blue, imageOf(pixels)]);
    const expected = makePixels({ ...pixels, channels: 6 }, (x, y, c) =>
      elementAt(pixels, x, y, [2, 1, 0, 2, 0, 1][c]),
    );
    assertPixels(await read(flip(merged, 'channel'), { device }), expected);
  });

  it('joins 10,000 images, and 50 channels, with about one launch for each', async () => {
    const stacking = await countWork(device, () => expectJoin(stack, 'batch', { width: 3, height: 1 }, ones(10_000)));
    assert.ok(stacking.launches <= 10_000 && stacking.compiles <= 1, JSON.stringify(stacking));
    const shape = { width: 32, height: 5, batch: 2 };
    const merging = await countWork(device, () => expectJoin(mergeChannels, 'channels', shape, ones(50)));
    assert.ok(merging.launches <= 51 && merging.compiles <= 1, JSON.stringify(merging));
  });
});

describe('join arguments', () => {
  const blank = (shape) => full(0, { width: 6, height: 4, ...shape });

  it('names the image that does not fit', () => {
    assert.throws(() => stack([]), fovealError('INVALID_ARGUMENT', /stack: images must be an array/));
    assert.throws(() => stack([blank(), null]), fovealError('INVALID_ARGUMENT', /images\[1\] must be an image/));
    assert.throws(() => stack([blank(), blank({ dtype: 'u8' })]), fovealError('INVALID_ARGUMENT', /dtype f32/));
    assert.throws(() => stack([blank(), blank({ channels: 2 })]), fovealError('SHAPE_MISMATCH', /6×4 f32.*6×4×2/));
    assert.throws(() => mergeChannels([blank(), blank({ batch: 2 })]), fovealError('SHAPE_MISMATCH', /images\[1\]/));
  });

  it('refuses too large a join, and too many parts', () => {
    const large = blank({ width: 2 ** 26 });
    assert.throws(() => stack([large, large]), fovealError('LIMIT_EXCEEDED', /stack/));
    assert.throws(() => unstack(blank({ batch: 2 ** 21 })), fovealError('LIMIT_EXCEEDED', /1048576 parts/));
  });
});

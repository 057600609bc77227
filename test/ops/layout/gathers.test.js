// Transposing, looking up along an axis, and tables.

import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import fc from 'fast-check';
import {
  applyTable,
  crop,
  flip,
  fromPixels,
  full,
  keep,
  lookup,
  mergeChannels,
  multiply,
  pad,
  ramp,
  read,
  toGray,
  transpose,
} from 'foveal';
import { countWork, onEachDevice } from '../../support/devices.js';
import { AXES, BORDERS, forShapes, indexWithin, kindsFor } from '../../support/layout.js';
import {
  assertPixels,
  elementAt,
  fovealError,
  imageOf,
  makePixels,
  randomPixels,
  rangeOf,
} from '../../support/pixels.js';
import { sampled } from '../../support/sample.js';

const swapped = (shape) => ({ ...shape, width: shape.height, height: shape.width });

const transposed = (pixels) => makePixels(swapped(pixels), (x, y, c, b) => elementAt(pixels, y, x, c, b));

onEachDevice('gathers', (device) => {
  const kinds = kindsFor(device);
  const valuesOf = async (image) => [...(await read(image, { device })).data];

  it('transposes', () =>
    forShapes(
      kinds,
      [fc.integer({ min: 1, max: 150 })],
      async (shape, height) => {
        const expected = randomPixels({ ...shape, height });
        assertPixels(await read(transpose(imageOf(transposed(expected))), { device }), expected);
      },
      6,
    ));

  it('transposes images that end just past a tile, along either axis', async () => {
    for (const shape of [
      { width: 2049, height: 33 },
      { width: 2051, height: 35, channels: 3, batch: 2 },
    ]) {
      const expected = randomPixels(shape);
      assertPixels(await read(transpose(imageOf(transposed(expected))), { device }), expected);
    }
  });

  it('fuses a transposition with what comes before and after', async () => {
    const pixels = randomPixels({ width: 37, height: 50, channels: 3, batch: 2 });
    const other = randomPixels({ width: 45, height: 34, batch: 2 }, 2);
    const [color, extra] = await keep([imageOf(pixels), imageOf(other)], { device });
    const turned = toGray(transpose(flip(crop(color, { x: 3, y: 5 }), 'y')));
    const work = await countWork(device, async () => (await keep(mergeChannels([turned, extra]))).dispose());
    assert.equal(work.launches, 1);
    const gray = await read(toGray(color));
    const expected = makePixels({ ...other, channels: 2 }, (x, y, c, b) =>
      c === 0 ? elementAt(gray, y + 3, 49 - x, 0, b) : elementAt(other, x, y, 0, b),
    );
    assertPixels(await read(mergeChannels([turned, extra])), expected);
    color.dispose();
    extra.dispose();
  });

  it('takes a conjugate transpose in one launch', async () => {
    const pixels = randomPixels({ dtype: 'f32', width: 21, height: 32, channels: 2 });
    const matrix = await keep(imageOf(pixels), { device });
    const expected = makePixels(swapped(pixels), (x, y, c) => elementAt(pixels, y, x, c) * [1, -1][c]);
    const work = await countWork(device, async () =>
      assertPixels(await read(multiply(transpose(matrix), [1, -1])), expected),
    );
    assert.equal(work.launches, 1);
    matrix.dispose();
  });

  it('transposes twice, and under operations that move pixels', async () => {
    const pixels = randomPixels({ dtype: 'f32', width: 21, height: 18 });
    assertPixels(await read(transpose(transpose(imageOf(pixels))), { device }), pixels);
    const expected = makePixels({ ...pixels, width: 19, height: 21 }, (x, y) => elementAt(pixels, y, x - 1) ?? 0);
    assertPixels(await read(pad(transpose(imageOf(pixels)), { left: 1 }), { device }), expected);
  });

  for (const [index, [axis, length]] of Object.entries(AXES).entries()) {
    it(`looks up along ${axis}`, async () => {
      const lists = fc.array(fc.integer({ min: -90, max: 170 }), { minLength: 17, maxLength: 40 });
      for (const [at, kind] of kindsFor(device, index + 1).entries()) {
        const border = BORDERS[(at + index) % BORDERS.length];
        await forShapes([kind], [lists], async (shape, indices) => {
          const pixels = randomPixels(shape);
          const expected = makePixels(
            { ...shape, [length]: indices.length },
            (...place) =>
              elementAt(pixels, ...place.with(index, indexWithin(indices[place[index]], shape[length], border))) ??
              border,
          );
          assertPixels(await read(lookup(imageOf(pixels), indices, { axis, border }), { device }), expected);
        });
      }
    });
  }

  it('looks up with computed indices, extreme ones, and a few channels', async () => {
    const row = fromPixels(Uint8Array.of(10, 20, 30), { width: 3, height: 1 });
    const backward = flip(ramp('x', { width: 4, height: 1, dtype: 'i8' }), 'x');
    assert.deepEqual(await valuesOf(lookup(row, backward, { axis: 'x' })), [30, 30, 20, 10]);
    for (const data of [Uint32Array.of(2 ** 32 - 2, 2 ** 31), Int32Array.of(-(2 ** 31), 2 ** 31 - 1)]) {
      for (const border of sampled(device, BORDERS, ['mirror'])) {
        const found = await valuesOf(lookup(row, fromPixels(data, { width: 2, height: 1 }), { axis: 'x', border }));
        assert.deepEqual(
          found,
          [...data].map((at) => [10, 20, 30][indexWithin(at, 3, border)] ?? border),
          `${border}`,
        );
      }
    }
    const pixel = fromPixels(Uint8Array.of(1, 2, 3, 4), { width: 1, height: 1, channels: 4 });
    assert.deepEqual(await valuesOf(lookup(pixel, [2, 2, 0], { axis: 'channel' })), [3, 3, 1]);
    assert.deepEqual(await valuesOf(lookup(pixel, [-1, 1], { axis: 'channel', border: 9 })), [9, 2]);
  });

  for (const [dtype, channels, entries] of [
    ['u8', 1, { dtype: 'u8', width: 256 }],
    ['u8', 3, { dtype: 'f32', width: 200 }],
    ['i8', 3, { dtype: 'u16', width: 256, channels: 3 }],
    ['u16', 1, { dtype: 'u8', width: 65536, channels: 3 }],
    ['i16', 6, { dtype: 'i8', width: 60000, channels: 6 }],
  ]) {
    it(`applies a table of ${JSON.stringify(entries)} to ${channels} channels of ${dtype}`, () =>
      forShapes([{ dtype, channels }], [], async (shape) => {
        const [pixels, table] = [randomPixels(shape), randomPixels(entries, 2)];
        const result = { ...shape, dtype: table.dtype, channels: Math.max(channels, table.channels) };
        const expected = makePixels(result, (x, y, c, b) => {
          const entry = elementAt(pixels, x, y, c % channels, b) - rangeOf(dtype)[0];
          return elementAt(table, Math.min(entry, table.width - 1), 0, c % table.channels);
        });
        const image = applyTable(imageOf(pixels), table.channels > 1 ? imageOf(table) : table.data);
        table.data.fill(0);
        assertPixels(await read(image, { device }), expected);
      }));
  }

  it('saturates a table of plain numbers, and clamps 32-bit values to it', async () => {
    const row = (data) => fromPixels(data, { width: data.length, height: 1 });
    assert.deepEqual(await valuesOf(applyTable(row(Uint8Array.of(0, 1, 2)), [300, -4, 2.5])), [255, 0, 2]);
    assert.deepEqual(await valuesOf(applyTable(row(Int32Array.of(-9, 1, 2 ** 31 - 1)), [5, 6, 7])), [5, 6, 7]);
    assert.deepEqual(await valuesOf(applyTable(row(Uint32Array.of(0, 2 ** 32 - 1)), [5, 6, 7])), [5, 7]);
  });
});

describe('gather arguments', () => {
  const blank = (shape) => full(0, { width: 6, height: 4, dtype: 'u8', ...shape });
  const refuses = (call, message, code = 'INVALID_ARGUMENT') => assert.throws(call, fovealError(code, message));

  it('refuses indices that are not one row of integers', () => {
    refuses(() => lookup(blank(), [0]), /lookup: axis/);
    refuses(() => lookup(blank(), [], { axis: 'x' }), /one or more/);
    refuses(() => lookup(blank(), [0, 1.5], { axis: 'x' }), /indices\[1\]/);
    refuses(() => lookup(blank(), blank({ dtype: 'f32', height: 1 }), { axis: 'x' }), /indices must be of dtype/);
    refuses(() => lookup(blank(), blank(), { axis: 'x' }), /one row/, 'SHAPE_MISMATCH');
  });

  it('refuses float images, and tables that do not fit', () => {
    refuses(() => applyTable(blank({ dtype: 'f32' }), [1]), /applyTable: image/);
    refuses(() => applyTable(blank(), [1, '2']), /table\[1\]/);
    refuses(() => applyTable(blank({ channels: 3 }), blank({ height: 1, channels: 2 })), /1 or 3/, 'SHAPE_MISMATCH');
  });
});

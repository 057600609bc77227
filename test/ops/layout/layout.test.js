// Operations that move elements, against plain loops.

import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import fc from 'fast-check';
import { crop, flip, full, identity, pad, ramp, read, shift } from 'foveal';
import { onEachDevice } from '../../support/devices.js';
import { AXES, BORDERS, forShapes, indexWithin, kindsFor, mod } from '../../support/layout.js';
import {
  assertPixels,
  elementAt,
  fovealError,
  imageOf,
  makePixels,
  randomPixels,
  saturate,
} from '../../support/pixels.js';

const rowOf = (values, dtype = 'u8') => imageOf(makePixels({ dtype, width: values.length }, (x) => values[x]));

onEachDevice('layout', (device) => {
  const kinds = kindsFor(device);
  const expectImage = async (image, shape, valueAt, label) =>
    assertPixels(await read(image, { device }), makePixels(shape, valueAt), { label });
  const valuesOf = async (image) => [...(await read(image, { device })).data];

  it('gives the worked cases', async () => {
    const row = rowOf([1, 2, 3, 4]);
    assert.deepEqual(await valuesOf(shift(row, { x: 1 })), [4, 1, 2, 3]);
    assert.deepEqual(await valuesOf(crop(row, { x: 1 })), [2, 3, 4]);
    assert.deepEqual(await valuesOf(pad(row, { left: 1 })), [0, 1, 2, 3, 4]);
    assert.deepEqual(await valuesOf(pad(row, { right: 1, border: 300 })), [1, 2, 3, 4, 255]);
    assert.deepEqual(await valuesOf(pad(row, { left: 2, right: 2, border: 'reflect' })), [2, 1, 1, 2, 3, 4, 4, 3]);
    assert.deepEqual(await valuesOf(pad(row, { left: 2, right: 2, border: 'mirror' })), [3, 2, 1, 2, 3, 4, 3, 2]);
    assert.deepEqual(await valuesOf(full([1.5, NaN], { width: 1, height: 2 })), [1.5, NaN, 1.5, NaN]);
  });

  it('clips a box to the pixels that it touches', async () => {
    const clipped = (box) => valuesOf(crop(rowOf([1, 2, 3, 4]), { ...box, clip: true }));
    assert.deepEqual(await clipped({ x: 0.9, width: 1.2 }), [1, 2, 3]);
    assert.deepEqual(await clipped({ x: -7.5, y: -1, width: 9.5, height: 1e9, label: 'cat' }), [1, 2]);
    assert.deepEqual(await clipped({ x: 3.99 }), [4]);
  });

  it('fills, with one value or one for each channel', () =>
    forShapes(kinds, [fc.integer({ min: -600, max: 600 })], async (shape, twice) => {
      const values = Array.from({ length: shape.channels }, (_, channel) => twice / 2 + channel);
      await expectImage(full(values[0], shape), shape, () => saturate(values[0], shape.dtype));
      await expectImage(full(values, shape), shape, (_x, _y, c) => saturate(values[c], shape.dtype));
    }));

  it('makes identities and ramps', async () => {
    await forShapes(kindsFor(device, 1), [], async (shape) => {
      await expectImage(identity(shape), shape, (x, y) => Number(x === y));
      for (const [index, axis] of Object.keys(AXES).entries()) {
        await expectImage(ramp(axis, shape), shape, (...at) => at[index], axis);
      }
    });
    const long = { dtype: 'u8', width: 300, height: 1 };
    await expectImage(ramp('x', long), long, (x) => Math.min(x, 255));
  });

  it('crops', () =>
    forShapes(kinds, [fc.tuple(fc.nat(19), fc.nat(3), fc.nat(19), fc.nat(3))], (shape, [x, y, right, bottom]) => {
      const { width, height } = shape;
      const pixels = randomPixels({ ...shape, width: x + width + right, height: y + height + bottom });
      const cropped = crop(imageOf(pixels), { x, y, width, height });
      return expectImage(cropped, shape, (u, v, c, b) => elementAt(pixels, u + x, v + y, c, b));
    }));

  for (const [turn, border] of BORDERS.entries()) {
    it(`pads with ${border}, by more than the image's size too`, () =>
      forShapes(
        kindsFor(device, turn),
        [fc.tuple(fc.nat(200), fc.nat(30), fc.nat(9))],
        (shape, [left, top, bottom]) => {
          const pixels = randomPixels(shape);
          const { width, height } = shape;
          const larger = { ...shape, width: left + width + 16, height: top + height + bottom };
          return expectImage(pad(imageOf(pixels), { left, right: 16, top, bottom, border }), larger, (x, y, c, b) => {
            const [u, v] = [indexWithin(x - left, width, border), indexWithin(y - top, height, border)];
            return elementAt(pixels, u, v, c, b) ?? border;
          });
        },
      ));
  }

  for (const [index, [axis, length]] of Object.entries(AXES).entries()) {
    it(`flips along ${axis}`, () =>
      forShapes(kindsFor(device, index + 1), [], (shape) => {
        const pixels = randomPixels(shape);
        const valueAt = (...at) => elementAt(pixels, ...at.with(index, shape[length] - 1 - at[index]));
        return expectImage(flip(imageOf(pixels), axis), shape, valueAt);
      }));
  }

  it('shifts along every axis at once, by any distance', () =>
    forShapes(kinds, [fc.maxSafeInteger(), fc.integer(), fc.integer()], (shape, x, y, batch) => {
      const pixels = randomPixels(shape);
      const distances = { x, y, channel: -8, batch };
      const back = Object.entries(AXES).map(
        ([axis, length]) =>
          (at) =>
            mod(at - (distances[axis] % shape[length]), shape[length]),
      );
      const valueAt = (...at) => elementAt(pixels, ...at.map((coordinate, axis) => back[axis](coordinate)));
      return expectImage(shift(imageOf(pixels), distances), shape, valueAt);
    }));
});

describe('layout arguments', () => {
  const image = full(0, { width: 6, height: 4 });
  const refuses = (call, message, code = 'INVALID_ARGUMENT') => assert.throws(call, fovealError(code, message));

  it('crops to a match or a blob, but refuses a misspelt field', () => {
    const { width, height } = crop(image, { x: 1, y: 1, width: 3, height: 2, score: 1, scale: 1 });
    assert.deepEqual([width, height], [3, 2]);
    refuses(() => crop(image, { x: 1, y: 1, width: 3, heigth: 2 }), /unknown option 'heigth'/);
  });

  it('refuses a crop outside the image', () => {
    refuses(() => crop(image, { x: 6, width: 4, clip: true }), /partly inside the 6×4 image, but got 4×4 at \(6, 0\)/);
    refuses(() => crop(image, { y: -4, height: 4, clip: true }), /partly inside/);
    refuses(() => crop(image, { x: NaN, clip: true }), /x must be a finite number/);
    refuses(() => crop(image, { x: 3, width: 4 }), /crop: .* inside the 6×4 image, but got 4×4 at \(3, 0\)/);
    refuses(() => crop(image, { y: -1 }), /y must be a whole number from 0 to 3/);
    refuses(() => crop(image, { height: 0 }), /height/);
  });

  it('refuses bad numbers, axes and options', () => {
    refuses(() => pad(image, { left: -1 }), /pad: left/);
    refuses(() => pad(image, { border: 'clamp' }), /pad: border/);
    refuses(() => flip(image, 0), /flip: axis/);
    refuses(() => shift(image, { x: 0.5 }), /shift: x/);
    refuses(() => shift(image, { z: 1 }), /unknown option 'z'/);
    refuses(() => ramp('x', { width: 3 }), /ramp: height/);
    refuses(() => full('1', { width: 1, height: 1 }), /full: value/);
    refuses(() => full([1, 2], { width: 1, height: 1, channels: 3 }), /array of 3/, 'SHAPE_MISMATCH');
  });

  it('refuses a result past the size limit at once', () => {
    refuses(() => pad(image, { left: 1e9 }), /pad: .* limit/, 'LIMIT_EXCEEDED');
    refuses(() => identity({ width: 1e5, height: 1e5 }), /identity: .* limit/, 'LIMIT_EXCEEDED');
  });
});

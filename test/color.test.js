// Colour conversions, against their formulas.

import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import { full, read, toGray, toRgb, toRgba } from 'foveal';
import { onEachDevice } from './support/devices.js';
import { forShapes, kindsFor } from './support/layout.js';
import {
  assertPixels,
  elementAt,
  fovealError,
  imageOf,
  isFloat,
  makePixels,
  randomPixels,
  rangeOf,
} from './support/pixels.js';

const pixelsOf = (colors, dtype = 'u8') =>
  makePixels({ dtype, width: colors.length, channels: colors[0].length }, (x, _y, c) => colors[x][c]);

function rgbaAt(pixels, x, y, batch, from = 'rgb') {
  const { channels, dtype } = pixels;
  const at = (channel) => elementAt(pixels, x, y, channel, batch);
  const colors = (channels < 3 ? [0, 0, 0] : from === 'rgb' ? [0, 1, 2] : [2, 1, 0]).map(at);
  return [...colors, channels % 2 === 0 ? at(channels - 1) : isFloat(dtype) ? 1 : rangeOf(dtype)[1]];
}

function grayOf([red, green, blue], dtype) {
  if (isFloat(dtype)) return 0.299 * red + 0.587 * green + 0.114 * blue;
  return Math.floor((9798 * red + 19235 * green + 3735 * blue + 16384) / 32768);
}

onEachDevice('colour', (device) => {
  const kinds = kindsFor(device).filter(({ channels }) => channels <= 4);
  const valuesOf = async (image) => [...(await read(image, { device })).data];

  it('weighs the primaries', async () => {
    const primaries = imageOf(
      pixelsOf([
        [255, 0, 0],
        [0, 255, 0],
        [0, 0, 255],
        [255, 255, 255],
      ]),
    );
    assert.deepEqual(await valuesOf(toGray(primaries)), [76, 150, 29, 255]);
    assert.deepEqual(await valuesOf(toGray(primaries, { from: 'bgr' })), [29, 150, 76, 255]);
  });

  it('converts to grey', () => {
    const colored = ['i8', 'i16', 'u32', 'f32', 'f64'].map((dtype) => ({ dtype, channels: 3 }));
    return forShapes([...kinds, ...colored], [], async (shape) => {
      const pixels = randomPixels(shape);
      const expected = makePixels({ ...shape, channels: 1 }, (x, y, _c, b) =>
        grayOf(rgbaAt(pixels, x, y, b), shape.dtype),
      );
      const absolute = { f32: 2e-5, f64: 4e-14 }[shape.dtype];
      assertPixels(await read(toGray(imageOf(pixels)), { device }), expected, { absolute });
    });
  });

  for (const [convert, channels, from] of [
    [toRgb, 3, 'rgb'],
    [toRgba, 4, 'rgb'],
    [toRgba, 4, 'bgr'],
  ]) {
    it(`converts ${from} ${convert.name}`, () =>
      forShapes(kinds, [], async (shape) => {
        const pixels = randomPixels(shape);
        const expected = makePixels({ ...shape, channels }, (x, y, c, b) => rgbaAt(pixels, x, y, b, from)[c]);
        assertPixels(await read(convert(imageOf(pixels), { from }), { device }), expected);
      }));
  }
});

describe('colour arguments', () => {
  const blank = (shape) => full(0, { width: 6, height: 4, ...shape });

  it('refuses other channel counts and orders', () => {
    assert.throws(
      () => toGray(blank({ channels: 5 })),
      fovealError('SHAPE_MISMATCH', /toGray: .*1, 2, 3 or 4 channels/),
    );
    assert.throws(() => toRgb(blank(), { from: 'gbr' }), fovealError('INVALID_ARGUMENT', /toRgb: from/));
    assert.throws(() => toRgba(blank({ width: 2 ** 26 })), fovealError('LIMIT_EXCEEDED', /toRgba/));
  });
});

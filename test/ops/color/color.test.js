// Colour conversions, against their formulas.

import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import { colorize, fromImageData, full, read, toGray, toHsv, toImageData, toRgb, toRgba } from 'foveal';
import { onEachDevice } from '../../support/devices.js';
import { forShapes, kindsFor } from '../../support/layout.js';
import {
  assertPixels,
  elementAt,
  fovealError,
  imageOf,
  isFloat,
  makePixels,
  randomPixels,
  rangeOf,
} from '../../support/pixels.js';
import { sampled } from '../../support/sample.js';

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

/** Degrees, saturation up to 1, and value. */
function hsvOf([red, green, blue]) {
  const value = Math.max(red, green, blue);
  const chroma = value - Math.min(red, green, blue);
  const sixths =
    value === red ? (green - blue) / chroma : value === green ? 2 + (blue - red) / chroma : 4 + (red - green) / chroma;
  return [(60 * sixths + 360) % 360 || 0, chroma / value || 0, value];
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

  it('gives the HSV of the primaries, of grey, of a hue just under 0, and of NaN', async () => {
    const bytes = pixelsOf([
      [255, 0, 0],
      [0, 200, 0],
      [50, 50, 100],
      [9, 9, 9],
      [0, 0, 0],
      [255, 0, 1],
    ]);
    const expected = [
      [0, 255, 255],
      [60, 255, 200],
      [120, 128, 100],
      [0, 0, 9],
      [0, 0, 0],
      [0, 255, 255],
    ];
    assert.deepEqual(await valuesOf(toHsv(imageOf(bytes))), expected.flat());
    const floats = imageOf(
      pixelsOf(
        [
          [1, 0, 1e-9],
          [0, 0, 0],
          [1, NaN, 0],
        ],
        'f32',
      ),
    );
    assertPixels(
      await read(toHsv(floats), { device }),
      pixelsOf(
        [
          [0, 1, 1],
          [0, 0, 0],
          [NaN, NaN, NaN],
        ],
        'f32',
      ),
      { absolute: 1e-6 },
    );
  });

  it('converts floats to HSV', () =>
    forShapes(
      [
        { dtype: 'f32', channels: 4 },
        { dtype: 'f64', channels: 3 },
      ],
      [],
      async (shape) => {
        const pixels = randomPixels(shape, 1, [0, 1]);
        const expected = makePixels(
          { ...shape, channels: 3 },
          (x, y, c, b) => hsvOf(rgbaAt(pixels, x, y, b, 'bgr'))[c],
        );
        const relative = shape.dtype === 'f32' ? 4e-7 : 1e-15;
        const absolute = shape.dtype === 'f32' ? 0 : 1e-13;
        assertPixels(await read(toHsv(imageOf(pixels), { from: 'bgr' }), { device }), expected, { relative, absolute });
      },
    ));

  it('colours each image of a batch over its own range', () =>
    forShapes(
      sampled(device, ['u8', 'i32', 'f32'], ['f32']).map((dtype) => ({ dtype, channels: 1 })),
      [],
      async (shape) => {
        const pixels = makePixels(shape, (x, y, _c, b) => 3 * b + ((x + y) % 16) * (b + 1));
        const expected = makePixels({ ...shape, dtype: 'u8', channels: 3 }, (x, y) => 17 * ((x + y) % 16));
        assertPixels(await read(colorize(imageOf(pixels), { map: 'gray' }), { device }), expected);
      },
    ));

  for (const dtype of ['f32', 'f64']) {
    it(`colours NaN, the infinities, and empty and huge ranges of ${dtype}`, async () => {
      const [first, middle, last, black] = [
        [48, 18, 59],
        [164, 252, 60],
        [122, 4, 3],
        [0, 0, 0],
      ];
      const huge = dtype === 'f32' ? 3e38 : 1.7e308;
      for (const [values, options, colors] of [
        [[NaN, -Infinity, 0, 128, 255, Infinity], {}, [black, first, first, middle, last, last]],
        [[-5, 128, 300], { min: 0, max: 255 }, [first, middle, last]],
        [[1, 2], { min: 5 }, [first, first]],
        [[1, 2], { max: 0 }, [last, last]],
        [[4, 4], {}, [first, first]],
        [[NaN, Infinity, -Infinity], {}, [black, last, first]],
        [[-huge, huge], {}, [first, last]],
      ]) {
        const image = imageOf(
          pixelsOf(
            values.map((value) => [value]),
            dtype,
          ),
        );
        assert.deepEqual(await valuesOf(colorize(image, options)), colors.flat(), `${values}`);
      }
    });
  }

  it('copies ImageData in, and gives RGBA back', async () => {
    const data = Uint8ClampedArray.of(1, 2, 3, 4, 5, 6, 7, 8);
    const image = fromImageData({ data, width: 1, height: 2 });
    data.fill(0);
    const expected = {
      data: Uint8ClampedArray.of(1, 2, 3, 255, 5, 6, 7, 255),
      width: 1,
      height: 2,
      colorSpace: 'srgb',
    };
    assert.deepEqual(await toImageData(toRgb(image), { device }), expected);
  });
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

  it('refuses dtypes without a range, reversed ranges, and short ImageData', async () => {
    assert.throws(() => toHsv(blank({ dtype: 'i16' })), fovealError('INVALID_ARGUMENT', /u8, f32 or f64/));
    assert.throws(() => colorize(blank({ channels: 3 })), fovealError('SHAPE_MISMATCH', /colorize/));
    assert.throws(() => colorize(blank(), { min: 2, max: 1 }), fovealError('INVALID_ARGUMENT', /max .* at least 2/));
    assert.throws(() => colorize(blank(), { map: 'jet' }), fovealError('INVALID_ARGUMENT', /'turbo'/));
    const short = { data: new Uint8ClampedArray(7), width: 2, height: 1 };
    assert.throws(() => fromImageData(short), fovealError('SHAPE_MISMATCH', /8 bytes.* of 7/));
    await assert.rejects(toImageData(blank()), fovealError('INVALID_ARGUMENT', /toImageData: .*u8.*; convert/));
  });
});

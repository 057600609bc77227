import assert from 'node:assert/strict';
import { it } from 'node:test';
import fc from 'fast-check';
import { fromPixels, read, remap, warpAffine, warpPerspective } from 'foveal';
import { countWork, onEachDevice } from '../../support/devices.js';
import {
  assertPixels,
  elementAt,
  fovealError,
  imageOf,
  makePixels,
  randomPixels,
  rangeOf,
} from '../../support/pixels.js';
import { assertNear, blendTaps, tapsAt } from '../../support/sampling.js';

const CASES = [
  { dtype: 'u8', channels: 1, interpolation: 'linear', border: 0 },
  { dtype: 'u8', channels: 3, interpolation: 'linear', border: 'replicate' },
  { dtype: 'u8', channels: 4, interpolation: 'cubic', border: 300 },
  { dtype: 'i8', channels: 2, interpolation: 'nearest', border: 'wrap' },
  { dtype: 'u16', channels: 1, interpolation: 'cubic', border: 'mirror' },
  { dtype: 'i16', channels: 5, interpolation: 'linear', border: 'reflect' },
  { dtype: 'f32', channels: 3, interpolation: 'linear', border: -2.5 },
  { dtype: 'u32', channels: 1, interpolation: 'nearest', border: 7 },
  { dtype: 'f64', channels: 1, interpolation: 'linear', border: 'replicate' },
];

/** Of the arithmetic alone, where coordinates are exact. */
function errorOf(dtype) {
  return dtype === 'f64' ? 1e-12 : 1e-6 * Math.min(rangeOf(dtype)[1], dtype === 'f32' ? 100 : 2 ** 16);
}

function assertSampled(actual, pixels, shape, pointAt, { interpolation = 'linear', border = 0 }, error) {
  const exactAt = (x, y, channel, batch) => {
    const [columns, rows] = pointAt(x, y, batch).map((coordinate) => tapsAt(coordinate, interpolation));
    return blendTaps(pixels, columns, rows, channel, batch % pixels.batch, border);
  };
  assertNear(actual, { ...pixels, ...shape }, exactAt, error ?? errorOf(pixels.dtype));
}

function project([a, b, c, d, e, f, g = 0, h = 0, i = 1], x, y) {
  return [a * x + b * y + c, d * x + e * y + f].map((value) => value / (g * x + h * y + i));
}

const upTo = (max) => fc.integer({ min: 1, max });
/** Multiples of 1/64, whose sums and products f32 holds exactly. */
const exact = (limit) => fc.integer({ min: -64 * limit, max: 64 * limit }).map((count) => count / 64);
const matrices = fc
  .tuple(exact(2), exact(1), exact(20), exact(1), exact(2), exact(20))
  .filter(([a, b, , d, e]) => a * e !== b * d);

onEachDevice('warps', (device) => {
  const run = (image) => read(image, { device });

  for (const { dtype, channels, ...options } of CASES) {
    it(`warps ${dtype}×${channels}, ${options.interpolation}, with the border ${options.border}`, async () => {
      const sources = fc.record({ width: fc.integer({ min: 16, max: 70 }), height: upTo(60), batch: upTo(2) });
      const sizes = fc.record({ width: fc.integer({ min: 16, max: 70 }), height: upTo(40) });
      const property = fc.asyncProperty(sources, sizes, matrices, async (source, size, matrix) => {
        const pixels = randomPixels({ ...source, dtype, channels });
        const warped = await run(warpAffine(imageOf(pixels), matrix, { ...size, ...options, inverse: true }));
        assertSampled(warped, pixels, size, (x, y) => project(matrix, x, y), options);
      });
      const mostlyInside = [{ width: 70, height: 60, batch: 2 }, { width: 50, height: 37 }, [1, 0.25, 3, -0.125, 1, 9]];
      await fc.assert(property, { seed: 5, numRuns: 12, examples: [mostlyInside] });
    });
  }

  it('warps images smaller than the footprint', async () => {
    const options = { interpolation: 'cubic', border: 'reflect' };
    const matrix = [0.25, 0.125, -1, 0, 0.375, -0.5];
    for (const [width, height] of [
      [1, 1],
      [3, 2],
      [2, 9],
      [5, 5],
    ]) {
      const [pixels, size] = [randomPixels({ width, height, batch: 2 }), { width: 11, height: 7 }];
      const warped = await run(warpAffine(imageOf(pixels), matrix, { ...size, ...options, inverse: true }));
      assertSampled(warped, pixels, size, (x, y) => project(matrix, x, y), options);
    }
  });

  it('inverts a shear', async () => {
    const pixels = randomPixels({ width: 40, height: 30 });
    const warped = await run(warpAffine(imageOf(pixels), [1, 0.5, -3, 0, 2, 1]));
    assertSampled(warped, pixels, {}, (x, y) => [x + 3 - (y - 1) / 4, (y - 1) / 2], {});
  });

  it('makes a quarter turn built from sine and cosine an exact permutation', async () => {
    const [cos, sin] = [Math.cos(Math.PI / 2), Math.sin(Math.PI / 2)];
    const turn = [cos, sin, 6 - 6 * cos - 6 * sin, -sin, cos, 6 + 6 * sin - 6 * cos];
    for (const [dtype, interpolation] of [
      ['u8', 'nearest'],
      ['u8', 'linear'],
      ['f32', 'cubic'],
    ]) {
      const pixels = randomPixels({ dtype, width: 13, height: 13 });
      const turned = await run(warpAffine(imageOf(pixels), turn, { interpolation, border: Number.NaN }));
      assertPixels(
        turned,
        makePixels(pixels, (x, y) => elementAt(pixels, 12 - y, x)),
      );
    }
  });

  it('spreads NaN only to pixels that give it weight', async () => {
    const row = makePixels({ dtype: 'f32', width: 20, height: 3 }, (x) => (x === 4 ? Number.NaN : x));
    const moved = (distance) => run(warpAffine(imageOf(row), [1, 0, distance, 0, 1, 0], { border: 'replicate' }));
    assertPixels(await moved(0), row);
    assert.deepEqual([...(await moved(0.5)).data.subarray(2, 8)], [1.5, 2.5, Number.NaN, Number.NaN, 5.5, 6.5]);
  });

  it('applies homographies at any scale, one to each image of the result', async () => {
    const list = [
      [1.1, 0.2, -4, -0.1, 0.9, 3, 0.002, -0.004, 1],
      [0, 1e-30, 0, 1e-30, 0, 0, 1e-33, 0, 1e-30],
      [1, 0, 0, 0, 1, 0, -0.125, 0, 1],
    ];
    for (const batch of [1, 3]) {
      const pixels = randomPixels({ width: 45, height: 33, batch });
      const warped = await run(warpPerspective(imageOf(pixels), list, { inverse: true }));
      const pointAt = (x, y, at) => project(list[at], x, y).map((value) => (Number.isFinite(value) ? value : -9));
      assertSampled(warped, pixels, { batch: 3 }, pointAt, {}, 0.005);
    }
  });

  it('moves a pixel to where a homography sends it', async () => {
    const dot = makePixels({ width: 40, height: 40 }, (x, y) => (x === 10 && y === 20 ? 200 : 0));
    // (10, 20, 1) becomes (60, 24, 2).
    const warped = await run(warpPerspective(imageOf(dot), [3, 1, 10, -1, 2, -6, 0.02, 0.04, 1]));
    assert.equal(elementAt(warped, 30, 12), 200);
  });

  it('stays exact along an axis too long for f32 coordinates', async () => {
    const pixels = randomPixels({ width: 2 ** 22 + 64, height: 1 }, 1);
    const matrix = [1, 0, 2 ** 22 + 0.3, 0, 1, 0];
    const warped = await run(warpAffine(imageOf(pixels), matrix, { width: 8, inverse: true }));
    assertSampled(warped, pixels, { width: 8 }, (x, y) => project(matrix, x, y), {});
  });

  it('remaps a batch through one pair of maps, whatever they hold', async () => {
    const pixels = randomPixels({ width: 30, height: 20, channels: 3, batch: 2 });
    const size = { width: 41, height: 9 };
    const mapX = randomPixels({ dtype: 'f32', ...size }, 2, [-3, 33]);
    const mapY = randomPixels({ dtype: 'i16', ...size }, 3, [-2, 21]);
    const odd = [Number.NaN, Infinity, -Infinity, 1e30, -(2 ** 24)];
    mapX.data.set(odd, 50);
    for (const border of [9, 'replicate']) {
      const remapped = await run(remap(imageOf(pixels), imageOf(mapX), imageOf(mapY), { border }));
      const exactAt = (x, y, channel, batch) => {
        const column = Math.min(Math.max(elementAt(mapX, x, y), -99), 99);
        if (Number.isNaN(column)) return border === 9 ? 9 : 0;
        return blendTaps(pixels, tapsAt(column, 'linear'), [[elementAt(mapY, x, y), 1]], channel, batch, border);
      };
      assertNear(remapped, { ...pixels, ...size }, exactAt, 1e-3);
    }
  });

  it('takes a matrix as a list of rows, alone or in a batch', async () => {
    const image = imageOf(randomPixels({ width: 9, height: 5 }));
    const rows = [[1, 0.5, 2], Float32Array.of(0, 1, -1), [0, 0, 1]];
    const flat = rows.flatMap((row) => [...row]);
    const affine = flat.slice(0, 6);
    for (const [warp, given, plain] of [
      [warpPerspective, rows, flat],
      [warpAffine, rows, affine],
      [warpAffine, rows.slice(0, 2), affine],
      [warpAffine, [rows, flat, affine], [affine, affine, affine]],
    ]) {
      assertPixels(await run(warp(image, given)), await run(warp(image, plain)));
    }
    const tilted = [...rows.slice(0, 2), [0.1, 0, 1]];
    assert.throws(() => warpAffine(image, tilted), fovealError('INVALID_ARGUMENT', /warpPerspective takes any/));
  });

  it('compiles nothing for a new matrix, size or fill', async () => {
    const warp = (width, border) =>
      run(warpAffine(imageOf(randomPixels({ width, height: 9 })), [1, 0.1, width / 9, 0, 1, 0], { border }));
    await warp(32, 0);
    assert.equal((await countWork(device, () => warp(48, 5))).compiles, 0);
  });
});

it('refuses bad warps at the call', () => {
  const image = fromPixels(new Uint8Array(32), { width: 4, height: 4, batch: 2 });
  const map = fromPixels(new Float32Array(6), { width: 3, height: 2 });
  const same = [1, 0, 0, 0, 1, 0];
  const invalid = (message) => fovealError('INVALID_ARGUMENT', message);
  assert.throws(() => warpAffine(image, [1, 2, 0, 2, 4, 0]), invalid(/warpAffine: matrix .* singular/));
  assert.throws(() => warpAffine(image, [same, [0.1, 0.3, 0, 0.7, 2.1, 0]]), invalid(/matrices\[1\] .* singular/));
  assert.throws(() => warpPerspective(image, [...same, 0, 0, 0]), invalid(/singular/));
  assert.throws(() => warpPerspective(image, same), invalid(/9 finite numbers/));
  assert.throws(() => warpAffine(image, [1, 0, Number.NaN, 0, 1, 0]), invalid(/6 finite numbers/));
  assert.throws(() => warpAffine(image, []), invalid(/6 finite numbers/));
  assert.throws(() => warpAffine(image, same, { interpolation: 'area' }), invalid(/interpolation/));
  assert.throws(() => warpAffine(image, same, { width: 0 }), invalid(/width/));
  assert.throws(
    () => warpAffine(image, same, { width: 1e5, height: 1e5 }),
    fovealError('LIMIT_EXCEEDED', /warpAffine/),
  );
  assert.throws(
    () => warpAffine(image, [same, same, same]),
    fovealError('SHAPE_MISMATCH', /2 of image and 3 of matrices/),
  );
  assert.throws(() => remap(image, map, image), fovealError('SHAPE_MISMATCH', /mapY/));
  assert.throws(() => remap(image, map, map, { width: 3 }), invalid(/unknown option/));
});

// Reductions and scans of complex numbers. Products of powers of i and of 1 + i are exact in any order.

import assert from 'node:assert/strict';
import { it } from 'node:test';
import * as library from 'foveal';
import { complexPixels, numberAt, plus, times } from '../../support/complex.js';
import { onEachDevice } from '../../support/devices.js';
import { assertPixels, elementAt, fovealError, imageOf, makePixels, randomSource } from '../../support/pixels.js';
import { sampled } from '../../support/sample.js';

const foveal = { ...library };
const complex = true;
const LENGTHS = { x: 'width', y: 'height', batch: 'batch' };
const PLACES = Object.keys(LENGTHS);

const hasNan = (number) => number.some(Number.isNaN);
const order = (a, b) => a[0] ** 2 + a[1] ** 2 - (b[0] ** 2 + b[1] ** 2) || a[0] - b[0] || a[1] - b[1];
const extreme = (sign) => (a, b) => (hasNan(b) || (!hasNan(a) && sign * order(a, b) >= 0) ? a : b);

const TURNS = [
  [1, 0],
  [0, 1],
  [-1, 0],
  [0, -1],
];
const turn = (random, count) => (random() * count < 8 ? [1, 1] : TURNS[Math.floor(4 * random())]);
const small = (random) => [0, 1].map(() => Math.floor(random() * 11) - 5);
const holed = (random) => small(random).map((part) => (random() < 0.05 ? NaN : part));

const OPERATORS = {
  product: { draw: turn, combine: times, empty: [1, 0], start: [1, 0] },
  min: { draw: holed, combine: extreme(-1), empty: [NaN, NaN], start: [Infinity, Infinity] },
  max: { draw: holed, combine: extreme(1), empty: [NaN, NaN], start: [0, 0] },
  sum: { draw: small, combine: plus, empty: [0, 0], start: [0, 0] },
};

/** Shapes that take short lines, one long pass, several passes, and padded rows. */
const CASES = [
  { width: 37, height: 9, batch: 2, axes: ['x', 'y'], masked: true },
  { width: 3, height: 600, axes: ['x'] },
  { width: 70001, height: 1, axes: ['x'], masked: true },
  { width: 21, height: 1500, axes: ['y'] },
  { width: 1, height: 40000, axes: ['y'] },
  { width: 5, height: 3, batch: 7, axes: ['batch'], masked: true },
];

function inputsOf(shape, dtype, draw) {
  const random = randomSource(shape.width);
  const count = shape.axes.reduce((total, axis) => total * shape[LENGTHS[axis]], 1);
  const pixels = complexPixels({ ...shape, dtype }, () => draw(random, count));
  const mask = shape.masked && makePixels({ ...shape, channels: 1 }, () => Number(random() < 0.8));
  return { pixels, mask };
}

onEachDevice('complex lines', (device) => {
  const jobs = Object.keys(OPERATORS).flatMap((op) =>
    ['f32', 'f64'].flatMap((dtype) => CASES.map((shape) => ({ op, dtype, shape }))),
  );
  for (const { op, dtype, shape } of sampled(device, jobs, 13)) {
    const { draw, combine, empty, start } = OPERATORS[op];
    const name = `${op} of ${shape.width}×${shape.height} ${dtype}`;

    it(`reduces to the ${name}`, async () => {
      const { pixels, mask } = inputsOf(shape, dtype, draw);
      const totals = new Map();
      complexPixels(pixels, (...at) => {
        const line = `${at.map((place, axis) => (shape.axes.includes(PLACES[axis]) ? 0 : place))}`;
        const isTaken = !mask || elementAt(mask, at[0], at[1], 0, at[2]);
        return isTaken ? totals.set(line, combine(totals.get(line) ?? empty, numberAt(pixels, ...at))) : [];
      });
      const reduced = { ...pixels, ...Object.fromEntries(shape.axes.map((axis) => [LENGTHS[axis], 1])) };
      const expected = complexPixels(reduced, (...at) => totals.get(`${at}`) ?? empty);
      const image = foveal[op](imageOf(pixels), { complex, axis: shape.axes, mask: mask && imageOf(mask) });
      assertPixels(await foveal.read(image, { device }), expected);
    });

    it(`scans the ${name}`, async () => {
      const { pixels, mask: keys } = inputsOf(shape, dtype, draw);
      const [axis] = shape.axes;
      const exclusive = shape.width % 3 !== 0;
      const lines = new Map();
      const expected = complexPixels(pixels, (...at) => {
        const line = `${at.with(PLACES.indexOf(axis), 0)}`;
        const key = keys && elementAt(keys, at[0], at[1], 0, at[2]);
        const before = lines.has(line) && lines.get(line).key === key ? lines.get(line).total : start;
        lines.set(line, { key, total: combine(before, numberAt(pixels, ...at)) });
        return exclusive ? before : lines.get(line).total;
      });
      const image = foveal.scan(imageOf(pixels), { complex, op, axis, exclusive, keys: keys && imageOf(keys) });
      assertPixels(await foveal.read(image, { device }), expected);
    });
  }

  const row = (numbers) => imageOf(complexPixels({ dtype: 'f32', width: numbers.length }, (x) => numbers[x]));
  const values = async (...images) => (await foveal.read(images, { device })).map(({ data }) => [...data]);

  it('orders numbers whose squares do not fit', async () => {
    const [huge, tiny] = [2 ** 100, 2 ** -100].map((unit) =>
      row(
        [
          [3, 3],
          [0, -5],
          [4, 1],
        ].map((number) => times(number, [unit, 0])),
      ),
    );
    const found = await values(foveal.max(huge, { complex }), foveal.min(tiny, { complex }));
    assert.deepEqual(found, [
      [0, -5 * 2 ** 100],
      [4 * 2 ** -100, 2 ** -100],
    ]);
  });

  it('counts a number once, whichever part is not 0', async () => {
    const [some, every] = [
      row([
        [0, 0],
        [0, 2],
        [3, 0],
        [1, 1],
        [NaN, 0],
      ]),
      row([
        [0, 2],
        [3, 0],
      ]),
    ];
    const counts = [foveal.countNonZero(some, { complex }), foveal.countNonZero(some, { complex, nan: 0 })];
    const tests = [foveal.any(some, { complex }), foveal.all(some, { complex }), foveal.all(every, { complex })];
    const found = await values(...counts, ...tests, foveal.scan(some, { complex, op: 'count' }));
    assert.deepEqual(found, [[4], [3], [255], [0], [255], [0, 1, 2, 3, 4]]);
  });

  it('replaces a number that is partly NaN with a real one', async () => {
    assert.deepEqual(
      await values(
        foveal.product(
          row([
            [NaN, 5],
            [2, 3],
          ]),
          { complex, nan: 1 },
        ),
      ),
      [[2, 3]],
    );
  });
});

it('refuses to part the two halves of a number', () => {
  const image = foveal.full([1, 2], { width: 4, height: 4 });
  assert.throws(() => foveal.max(image, { complex, axis: 'channel' }), fovealError('INVALID_ARGUMENT', /axis/));
  assert.throws(() => foveal.product(image, { complex, mask: image }), fovealError('SHAPE_MISMATCH', /mask/));
  assert.throws(() => foveal.scan(image, { complex, keys: image }), fovealError('SHAPE_MISMATCH', /keys/));
});

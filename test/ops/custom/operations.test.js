// Users' own operations, against plain JavaScript.

import assert from 'node:assert/strict';
import { it } from 'node:test';
import { add, constant, convert, defineOperation, keep, loop, read, threshold, toGray } from 'foveal';
import { cacheOf } from '../../../dist/modules/engine/run/cache.js';
import { countWork, onEachDevice } from '../../support/devices.js';
import {
  assertPixels,
  elementAt,
  imageOf,
  makePixels,
  randomPixels,
  randomSource,
  rangeOf,
} from '../../support/pixels.js';
import { beyondSample, sampled, sampledRuns } from '../../support/sample.js';
import { borderedAt, computePlainly, plainLoop } from './plain.js';

const SIZE = { width: 37, height: 6 };
const BORDERS = ['mirror', 'wrap', 'reflect', 'replicate', 7];
const AROUND = [-1, 0, 1].flatMap((y) => [-1, 0, 1].map((x) => [x, y])).filter(([x, y]) => x || y);

function life(cell) {
  const around = AROUND.map(([x, y]) => cell.at(x, y)).reduce((a, b) => a.add(b));
  return around
    .eq(3)
    .or(around.eq(2).and(cell.eq(1)))
    .select(1, 0);
}

const bilateral = (repeat) => (pixel, sigma) => {
  const window = { from: -2, to: 2 };
  const [sum, total] = repeat(window, [0, 0], (sums, dy) =>
    repeat(window, sums, ([sum, total], dx) => {
      const distance = pixel.at(dx, dy).sub(pixel).pow(2).sumChannels().div(sigma.mul(sigma));
      const weight = distance
        .add(dx.mul(dx).add(dy.mul(dy)).div(4))
        .neg()
        .exp();
      return [sum.add(pixel.at(dx, dy).mul(weight)), total.add(weight)];
    }),
  );
  return sum.div(total);
};

/** A function of two images, a number and a list, in steps that round alike on every device. */
const randomFunction = (seed) => (repeat) => (a, b, number, list) => {
  const random = randomSource(seed);
  const oneOf = (items) => items[Math.floor(random() * items.length)];
  const offset = () => oneOf([-3, -1, 0, 1, 2]);
  const leaf = () =>
    oneOf([
      () => a,
      () => b,
      () => number,
      () => list,
      () => a.at(offset(), offset()),
      () => b.at(offset(), 0),
      () => oneOf([a.x, a.y]),
    ])();
  const operand = (depth) => (random() < 0.25 ? oneOf([0, 1, -2, 0.5, 100, 300, 40000]) : value(depth));
  const test = (depth) => value(depth)[oneOf(['eq', 'ne', 'lt', 'le', 'gt', 'ge'])](operand(depth));
  const binary = (depth) => value(depth)[oneOf(['add', 'sub', 'mul', 'min', 'max'])](operand(depth));
  const summed = (depth) => {
    const [first, term] = [operand(depth), value(depth)];
    return repeat({ from: -1, to: 1 }, first, (sum, turn) => sum.max(term).add(a.at(turn, turn.sub(1))));
  };
  const picked = (depth) => {
    const source = value(depth);
    return source.channel(Math.floor(random() * source.channels));
  };
  const kinds = [
    binary,
    binary,
    binary,
    test,
    summed,
    picked,
    (depth) => value(depth)[oneOf(['abs', 'neg', 'floor', 'round', 'not'])](),
    (depth) => test(depth).select(operand(depth), operand(depth)),
    (depth) => test(depth)[oneOf(['and', 'or'])](value(depth)),
  ];
  const value = (depth) => (depth === 0 ? leaf() : oneOf(kinds)(depth - 1));
  return random() < 0.3 ? [value(2), picked(2), 9] : binary(3);
};

onEachDevice('defineOperation', (device) => {
  const run = (compute, operands, options) =>
    read(defineOperation(compute, options)(...operands.map((one) => (one.data ? imageOf(one) : one))), { device });
  const agreesWith = async (make, operands, options, tolerance) =>
    assertPixels(
      await run(make(loop), operands, options),
      computePlainly(make(plainLoop), operands, options),
      tolerance,
    );
  const agrees = (compute, ...rest) => agreesWith(() => compute, ...rest);
  const row = (dtype, numbers) => makePixels({ dtype, width: numbers.length }, (x) => numbers[x]);
  const listed = async (...given) => [...(await run(...given)).data];

  it('plays Life under each border, on narrow images and batches too', async () => {
    const sizes = [
      SIZE,
      { width: 1, height: 5 },
      { width: 3, height: 2, batch: 2 },
      { width: 150, height: 40, batch: 2 },
    ];
    for (const [at, border] of BORDERS.entries()) {
      for (const size of sampled(device, sizes, [sizes[at % sizes.length]]))
        await agrees(life, [randomPixels(size, 1, [0, 1])], { border });
    }
  });

  it('makes channels from an array, of values, numbers and whole pixels', async () => {
    const photo = randomPixels({ ...SIZE, channels: 3 });
    await agrees((pixel, limit) => [pixel.channel(0), pixel.channel(1).gt(limit).select(0, 255)], [photo, 200]);
    await agrees((pixel) => [pixel.mul([0.5, 1, 2]), 300, pixel.x, pixel.height.sub(pixel.y), true], [photo]);
    await agrees(() => 2.5, [photo]);
  });

  it('filters in nested loops', async () => {
    for (const channels of sampled(device, [1, 3, 6], [3])) {
      await agreesWith(bilateral, [randomPixels({ ...SIZE, channels }), 90], { dtype: 'f32' }, { absolute: 1e-3 });
    }
  });

  it('carries values that swap, conditions, and a count that is an operand', async () => {
    const make = (repeat) => (pixel, count) =>
      repeat(count, [pixel, 1, false], ([a, b, passed], turn) => [b.add(turn), a, passed.or(a.gt(200))]);
    for (const count of [0, 5]) await agreesWith(make, [randomPixels(SIZE), count]);
  });

  it('agrees on random functions', async () => {
    for (let seed = 1, runs = sampledRuns(device, 60, 6); seed <= runs; seed++) {
      const dtype = ['u8', 'f32', 'i16', 'i8', 'u16'][seed % 5];
      const channels = [1, 3, 4, 2, 5, 1, 19][seed % 7];
      const size = { width: [21, 3, 40][seed % 3], height: 3, batch: 1 + (seed % 2) };
      const a = randomPixels({ ...size, dtype, channels }, seed, dtype === 'u16' ? [0, 999] : undefined);
      const b = randomPixels({ ...size, batch: 1 }, -seed, [0, 3]);
      const operands = [a, b, seed / 4, Array.from({ length: channels }, (_, at) => at * 1.5 - 2)];
      const options = { dtype: ['f32', 'i32', 'u8', undefined][seed % 4], border: BORDERS[(seed >> 1) % 5] };
      await agreesWith(randomFunction(seed), operands, options, { label: `seed ${seed}` });
    }
  });

  it('has the elementary functions', async () => {
    const pixels = randomPixels({ ...SIZE, dtype: 'f32' }, 1, [0.1, 9]);
    const tolerance = { relative: 1e-6, absolute: 1e-6 };
    await agrees((a) => [a.sqrt(), a.exp(), a.log(), a.sin()], [pixels], {}, tolerance);
    await agrees((a, n) => [a.cos(), a.pow(n), a.pow(-1), n.pow(a)], [pixels, 1.7], {}, tolerance);
    const inF64 = await run((a, n) => constant(0.1).add(a.to('f64').mul(n)).mul([1, 0.3]), [pixels, 0.7], {
      dtype: 'f64',
    });
    assertPixels(
      inF64,
      makePixels(inF64, (x, y, c) => (0.1 + elementAt(pixels, x, y) * 0.7) * [1, 0.3][c]),
    );
  });

  it('saturates infinities, and makes NaN an integer 0', async () => {
    assert.deepEqual(await listed((a, n) => a.div(n), [row('i8', [-1, 0, 1]), 0]), [-128, 0, 127]);
    assert.deepEqual(await listed((a) => [a.min(1), a.ne(a), a.lt(1), a.max(NaN)], [row('f32', [NaN, 2])]), [
      1,
      1,
      0,
      NaN,
      1,
      0,
      0,
      2,
    ]);
  });

  for (const dtype of sampled(device, ['u8', 'i8', 'u16', 'i16', 'u32', 'i32'], ['i8', 'u32', 'i32'])) {
    it(`wraps and truncates in ${dtype}`, async () => {
      const [low, high] = rangeOf(dtype);
      const edges = [low, high, 0, 1, 7, low ? -1 : 2, high - 6];
      const [a, b] = [0, 1].map((axis) => makePixels({ dtype, width: 7, height: 7 }, (...place) => edges[place[axis]]));
      const got = await run(
        (a, b, n) => [a.to(dtype).add(b).sub(n), a.to(dtype).mul(b), a.to(dtype).div(b), a.to(dtype).abs().neg()],
        [a, b, 3],
      );
      const exact = (a, b) => [a + b - 3, Math.imul(a, b), b ? Math.trunc(a / b) : 0, -Math.abs(a)];
      assertPixels(
        got,
        makePixels(got, (x, y, channel) => exact(edges[x], edges[y])[channel]),
      );
    });
  }

  it('leaves integers for f32 at a fraction, and rounds as convert does', async () => {
    assert.deepEqual(
      await listed(
        (a) => [a.to('u8').mul(0.5), a.to('u8').add(300), a.mul(1.5).to('u8').div(2)],
        [row('u8', [3, 200])],
        { dtype: 'f32' },
      ),
      [1.5, 303, 2, 100, 500, 127],
    );
    assert.deepEqual(
      await listed((a, n) => [a.to('i32').gt(n), a.to('i32').div(0)], [row('u8', [2, 3]), 2.5]),
      [0, 0, 1, 0],
    );
  });

  it('moves, compares and chooses wide elements without rounding them', async () => {
    const big = 2 ** 31 + 1;
    const compute = (a, n) => [a.at(1, 0), a.eq(a.at(1, 0)), a.max(a.at(1, 0)), a.eq(n).select(a, 0)];
    for (const dtype of ['u32', 'f64']) {
      assert.deepEqual(await listed(compute, [row(dtype, [big, big + 1]), big]), [
        big + 1,
        0,
        big + 1,
        big,
        big,
        0,
        big + 1,
        0,
      ]);
    }
  });

  it('broadcasts, also what it reads around', async () => {
    const [a, line] = [randomPixels({ ...SIZE, channels: 3, batch: 2 }), randomPixels({ width: SIZE.width }, 2)];
    const got = await run((line, a, gains) => a.sub(line.at(1, 1)).add(line).mul(gains.channel(1)), [line, a, [9, 2]], {
      dtype: 'i16',
    });
    const expected = (x, y, c, b) =>
      2 * (elementAt(a, x, y, c, b) - borderedAt(line, 'mirror', x + 1, 0) + line.data[x]);
    assertPixels(got, makePixels({ ...a, dtype: 'i16' }, expected));
  });

  it('reads far neighbours, and hundreds of channels', async () => {
    await agrees((a) => a.at(4096, -4096).sub(a.at(-500, 1).at(2, 2)), [randomPixels(SIZE)], { border: 'wrap' });
    const gains = Array.from({ length: 300 }, (_, at) => at / 256);
    await agrees(
      (a, gain) => a.mul(gain).sub(a.add(1).channel(299)),
      [randomPixels({ width: 3, height: 2, channels: 300 }), gains],
    );
  });

  it('samples an image of another size, linearly and unrounded', async () => {
    const source = randomPixels({ width: 9, height: 5, channels: 3 });
    const map = makePixels({ ...SIZE, dtype: 'f32', channels: 2, batch: 2 }, (x, y, c, b) =>
      c ? y * 1.5 - 2 + b : x * 0.75 - 9,
    );
    for (const border of sampled(device, BORDERS, ['wrap', 7])) {
      const got = await run((source, map) => source.sample(map.channel(0), map.channel(1)), [source, map], {
        dtype: 'f32',
        border,
      });
      const expected = makePixels({ ...map, channels: 3 }, (column, line, c, b) => {
        const [x, y] = [0, 1].map((axis) => elementAt(map, column, line, axis, b));
        const mix = (at, valueAt) =>
          valueAt(Math.floor(at)) * (1 - at + Math.floor(at)) + valueAt(Math.floor(at) + 1) * (at - Math.floor(at));
        return mix(y, (j) => mix(x, (i) => borderedAt(source, border, i, j, c)));
      });
      assertPixels(got, expected, { label: border });
    }
  });

  it('samples a table for each channel, and an image that it also reads', async () => {
    const [photo, table] = [randomPixels({ ...SIZE, channels: 3 }), randomPixels({ width: 256 }, 2)];
    const nearest = { interpolation: 'nearest' };
    const got = await run(
      (a, table) => table.sample(a, 0, nearest).max(a.sample(a.width.sub(a.x).sub(1.4), a.y, nearest)),
      [photo, table],
    );
    assertPixels(
      got,
      makePixels(photo, (x, y, c) =>
        Math.max(table.data[elementAt(photo, x, y, c)], elementAt(photo, SIZE.width - 1 - x, y, c)),
      ),
    );
  });

  it('samples at wild coordinates', async () => {
    const operands = [row('u8', [10, 20, 30]), row('f32', [NaN, Infinity, -Infinity, 1e30, -3e9, 1])];
    const compute = (image, x) => [image.sample(x, 0), image.sample(1, x)];
    assert.deepEqual(
      await listed(compute, operands, { border: 'replicate' }),
      [0, 0, 30, 20, 10, 20, 30, 20, 10, 20, 20, 20],
    );
    assert.deepEqual(await listed(compute, operands, { border: 5 }), [5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 20, 5]);
  });

  it('fuses with built-in operations on both sides, to the same result', async () => {
    const photo = await keep(imageOf(randomPixels({ width: 128, height: 64, channels: 3 })), { device });
    for (const compute of [(a) => a.mul(a).div(256), (a) => a.at(1, 0).sub(a.at(0, -1)).abs()]) {
      const operation = defineOperation(compute);
      let fused;
      const { launches } = await countWork(device, async () => {
        fused = await keep(threshold(operation(toGray(photo)), 30), { device });
      });
      assert.equal(launches, 1);
      const middle = await keep(operation(await keep(toGray(photo), { device })), { device });
      assertPixels(await read(fused), await read(threshold(middle, 30)));
    }
  });

  it('neither compiles nor plans for a new number, nor for an equal definition', async () => {
    const pixels = randomPixels({ ...SIZE, channels: 2 });
    const make = (repeat) => (a, count, gains) => repeat(count, a.at(1, 0), (sum) => sum.add(gains));
    await agreesWith(make, [pixels, 1, [1, 2]], { border: 1 });
    const plans = [...cacheOf(device).plans];
    const { compiles } = await countWork(device, () => agreesWith(make, [pixels, 3, [0.25, -7]], { border: 9 }));
    assert.equal(compiles, 0);
    assert.deepEqual([...cacheOf(device).plans], plans);
  });

  it('tells closures of one text apart', async () => {
    const image = imageOf(row('u8', [10]));
    const [twice, thrice] = [2, 3].map((factor) => defineOperation((a) => a.mul(factor)));
    assert.equal((await read(add(twice(image), thrice(image)), { device })).data[0], 50);
    assert.equal((await read(twice(convert(image, 'f32', { scale: 20 })), { device })).data[0], 400);
  });

  it('runs long functions a few pixels at a time, in tiles and without', beyondSample(device), async () => {
    const steps = Array.from({ length: 150 }, (_, at) => at);
    const compute = (a) => steps.reduce((sum, at) => sum.max(a.at((at % 13) - 6, (at % 7) - 3).sub(at)), a.x);
    for (const size of [SIZE, { width: 3, height: 7, batch: 2 }])
      await agrees(compute, [randomPixels({ ...size, channels: 3 })]);
    const pixels = randomPixels({ width: 3, height: 9 });
    const cubic = (a, at) => a.sample(a.x.add(at), a.y, { interpolation: 'cubic' });
    const got = await run((a) => steps.slice(0, 12).reduce((sum, at) => sum.max(cubic(a, at)), a), [pixels], {
      border: 'wrap',
    });
    assertPixels(
      got,
      makePixels(pixels, (_, y) => Math.max(...pixels.data.subarray(3 * y, 3 * y + 3))),
    );
  });

  const chainOf = (length) => (a) => Array.from({ length }).reduce((sum) => sum.add(a), a);

  it('rounds each sum of a chain in turn', () => agrees(chainOf(200), [randomPixels({ width: 20, dtype: 'f32' })]));

  it('runs a chain thousands of steps deep', beyondSample(device), async () => {
    // These sums are exact, as so long a function may be regrouped.
    await agrees(chainOf(4000), [makePixels({ width: 20, dtype: 'f32' }, (x) => x / 4 - 2)]);
  });
});

import assert from 'node:assert/strict';
import { it } from 'node:test';
import { abs, conjugate, divide, identity, keep, multiply, read, splitChannels, transpose } from 'foveal';
import { complexPixels, numberAt, times } from '../../support/complex.js';
import { countWork, onEachDevice } from '../../support/devices.js';
import { assertPixels, fovealError, imageOf, makePixels, randomPixels, randomSource } from '../../support/pixels.js';
import { sampled } from '../../support/sample.js';

const complex = true;
const SIZE = { width: 37, height: 5, batch: 2 };
const LIMITS = { f32: { top: 127, epsilon: 2 ** -23 }, f64: { top: 1023, epsilon: 2 ** -52 } };

const row = (dtype, numbers) => complexPixels({ dtype, width: numbers.length }, (x) => numbers[x]);
const over = (a, [c, d]) => times(a, [c, -d]).map((part) => part / (c * c + d * d));
const wholePixels = (shape, seed) => randomPixels({ ...shape, dtype: 'i16' }, seed, [-99, 99]);
const wholeComplex = (dtype, seed) => {
  const { data } = wholePixels({ ...SIZE, channels: 2 }, seed);
  let at = 0;
  return makePixels({ ...SIZE, channels: 2, dtype }, () => data[at++]);
};

onEachDevice('complex numbers', (device) => {
  const evaluate = (image) => read(image, { device });

  for (const dtype of ['f32', 'f64']) {
    const { top, epsilon } = LIMITS[dtype];
    const [a, b] = [wholeComplex(dtype, 1), wholeComplex(dtype, 2)];
    const real = makePixels({ ...SIZE, height: 1, dtype: 'u8' }, (x) => x + 1);
    const operands = [
      ['two images', imageOf(a), imageOf(b), (...at) => [numberAt(a, ...at), numberAt(b, ...at)]],
      ['an image and a pair', imageOf(a), [3, -4], (...at) => [numberAt(a, ...at), [3, -4]]],
      ['a number and an image', 5, imageOf(b), (...at) => [[5, 0], numberAt(b, ...at)]],
      ['a real row', imageOf(a), imageOf(real), (x, y, batch) => [numberAt(a, x, y, batch), [x + 1, 0]]],
    ];
    for (const [name, left, right, pairAt] of sampled(device, operands, 4)) {
      it(`multiplies and divides ${name} of ${dtype}`, async () => {
        const expected = (combine, scale = 1) =>
          complexPixels({ ...SIZE, dtype }, (...at) => times(combine(...pairAt(...at)), [scale, 0]));
        assertPixels(await evaluate(multiply(left, right, { complex })), expected(times));
        assertPixels(await evaluate(multiply(left, right, { complex, scale: 3 })), expected(times, 3));
        const quotient = await evaluate(divide(left, right, { complex, scale: 2 }));
        assertPixels(quotient, expected(over, 2), { relative: 4 * epsilon });
      });
    }

    it(`divides and measures ${dtype} of any size whose result fits`, async () => {
      const random = randomSource(3);
      const exponentIn = (low, high) => low + Math.floor(random() * (high - low + 1));
      const cases = Array.from({ length: 400 }, (_, at) => {
        const under = at % 4 === 0 ? top - 3 : exponentIn(4 - top, top - 3);
        const above = exponentIn(Math.max(4 - top, under + 12 - top), Math.min(top - 3, under + top - 4));
        const [u, v] = [0, 1].map(() => [exponentIn(-15, 15), exponentIn(8, 15)].sort(() => random() - 0.5));
        return { u, v, above, under };
      });
      const scaled = (number, exponent) => number.map((part) => part * 2 ** exponent);
      const images = [({ u, above }) => scaled(u, above), ({ v, under }) => scaled(v, under)].map((side) =>
        imageOf(row(dtype, cases.map(side))),
      );
      const [quotients, lengths] = await evaluate([divide(...images, { complex }), abs(images[0], { complex })]);
      for (const [x, { u, v, above, under }] of cases.entries()) {
        const [got, want] = [scaled(numberAt(quotients, x), under - above), over(u, v)];
        assert.ok(Math.hypot(got[0] - want[0], got[1] - want[1]) <= 4 * epsilon * Math.hypot(...want), `${x}: ${got}`);
        const length = Math.hypot(...u) * 2 ** above;
        if (length < 2 ** top) assert.ok(Math.abs(lengths.data[x] - length) <= 4 * epsilon * length, `length ${x}`);
      }
    });

    it(`divides ${dtype} by 0 and by infinity part by part`, async () => {
      const [top, bottom] = [
        row(dtype, [
          [1, -2],
          [0, 0],
          [3, 4],
          [1, 1],
        ]),
        row(dtype, [
          [0, 0],
          [0, 0],
          [Infinity, 1],
          [NaN, 1],
        ]),
      ];
      const expected = row(dtype, [
        [Infinity, -Infinity],
        [NaN, NaN],
        [0, 0],
        [NaN, NaN],
      ]);
      assertPixels(await evaluate(divide(imageOf(top), imageOf(bottom), { complex })), expected);
    });

    it(`conjugates ${dtype}, and transposes it in the same launch`, async () => {
      const conjugateAt = (...at) => times(numberAt(a, ...at), [1, 0]).map((part, index) => (index ? -part : part));
      const kept = await keep(imageOf(a), { device });
      assertPixels(await evaluate(conjugate(kept)), complexPixels(a, conjugateAt));
      const turned = transpose(kept, { conjugate: true });
      const expected = complexPixels({ ...a, width: a.height, height: a.width }, (x, y, batch) =>
        conjugateAt(y, x, batch),
      );
      assertPixels(await evaluate(turned), expected);
      assert.equal((await countWork(device, async () => (await keep(turned)).dispose())).launches, 1);
      kept.dispose();
    });
  }

  it('gives one part alone of a fused product', async () => {
    const a = wholeComplex('f32', 4);
    const [, imaginary] = splitChannels(multiply(conjugate(imageOf(a)), [0, 1], { complex }));
    assertPixels(
      await evaluate(imaginary),
      makePixels({ ...a, channels: 1 }, (x, y, _, batch) => numberAt(a, x, y, batch)[0]),
    );
  });

  it('makes an identity with no imaginary part', async () => {
    const expected = complexPixels({ ...SIZE, dtype: 'f32' }, (x, y) => [Number(x === y), 0]);
    assertPixels(await evaluate(identity({ ...SIZE, complex })), expected);
  });
});

it('refuses what is not complex', () => {
  const [bytes, colour, pair] = [
    ['u8', 2],
    ['f32', 3],
    ['f32', 2],
  ].map(([dtype, channels]) => identity({ ...SIZE, dtype, channels }));
  const notComplex = /must be complex: f32 or f64 with two channels/;
  assert.throws(() => multiply(bytes, pair, { complex }), fovealError('INVALID_ARGUMENT', notComplex));
  assert.throws(() => abs(colour, { complex }), fovealError('SHAPE_MISMATCH', notComplex));
  assert.throws(() => conjugate(bytes), fovealError('INVALID_ARGUMENT', notComplex));
  assert.throws(() => transpose(colour, { conjugate: true }), fovealError('SHAPE_MISMATCH', /^transpose: /));
  assert.throws(() => identity({ ...SIZE, channels: 1, complex }), fovealError('SHAPE_MISMATCH', notComplex));
  assert.throws(() => divide(pair, pair, { complex, dtype: 'u8' }), fovealError('INVALID_ARGUMENT', /'f32' or 'f64'/));
  assert.throws(() => multiply(pair, 2, { complex, scale: [1, 2] }), fovealError('INVALID_ARGUMENT', /scale/));
});

it('still lets transpose map over a list', () => {
  assert.equal([identity(SIZE)].map(transpose)[0].width, SIZE.height);
});

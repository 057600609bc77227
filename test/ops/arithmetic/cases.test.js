// Worked cases of the per-element functions, faults that other libraries have shipped, and bad arguments.

import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import {
  abs,
  absdiff,
  add,
  addWeighted,
  bitwiseAnd,
  bitwiseNot,
  bitwiseOr,
  bitwiseXor,
  cartToPolar,
  clamp,
  compare,
  convert,
  divide,
  exp,
  fromPixels,
  full,
  inRange,
  isNan,
  log,
  magnitude,
  maximum,
  minimum,
  multiply,
  phase,
  polarToCart,
  pow,
  read,
  sqrt,
  subtract,
  threshold,
  where,
} from 'foveal';
import { onEachDevice } from '../../support/devices.js';
import { ARRAYS, fovealError } from '../../support/pixels.js';

const row = (dtype, ...values) => fromPixels(ARRAYS[dtype].from(values), { width: values.length, height: 1 });
const pixel = (...values) => fromPixels(Uint8Array.from(values), { width: 1, height: 1, channels: values.length });

const ramp = Array.from({ length: 1000 }, (_, channel) => channel % 251);

/** Each is what it shows, an image, and its dtype and elements. */
const CASES = [
  ['u16 products saturate', () => multiply(row('u16', 65535, 3), row('u16', 65535, 4)), 'u16', [65535, 12]],
  ['signed distances saturate', () => absdiff(row('i8', -128, 127), row('i8', 0, -128)), 'i8', [127, 127]],
  ['abs saturates', () => abs(row('i32', -(2 ** 31), -5)), 'i32', [2 ** 31 - 1, 5]],
  ['32-bit sums saturate', () => add(row('i32', 2 ** 31 - 1, -7), 1), 'i32', [2 ** 31 - 1, -6]],
  ['u32 and i32 meet in f64', () => subtract(row('u32', 2 ** 32 - 1), row('i32', -1)), 'f64', [2 ** 32]],
  ['a fraction is not rounded before a comparison', () => compare(row('u8', 10, 11), '>', 10.6), 'u8', [0, 255]],
  ['nor before a sum', () => add(row('u8', 0, 1, 2, 3, 4), 1.5), 'u8', [2, 2, 4, 4, 6]],
  ['a number meets an f32 as an f32', () => compare(0.1, '==', row('f32', 0.1, 0.2)), 'u8', [255, 0]],
  ['only != holds for NaN', () => compare(row('f32', NaN, 1), '!=', row('f32', NaN, 1)), 'u8', [255, 0]],
  ...['==', '<', '<=', '>', '>='].map((relation) => [
    `${relation} fails for NaN, also when it chooses between its operands`,
    () => ((a, b) => where(compare(a, relation, b), a, b))(row('f32', NaN, 1), row('f32', 1, NaN)),
    'f32',
    [1, NaN],
  ]),
  ['NaN is not above a level', () => threshold(row('f32', NaN, 9), 1, { mode: 'truncate' }), 'f32', [NaN, 1]],
  ['so the inverse passes it', () => threshold(row('f32', NaN, 9), 1, { mode: 'binaryInverse' }), 'u8', [255, 0]],
  ['NaN is in no range', () => inRange(row('f32', NaN, 9), -Infinity, Infinity), 'u8', [0, 255]],
  ['a NaN test survives', () => ((a) => where(isNan(a), 0, a))(row('f32', 5, NaN, -3)), 'f32', [5, 0, -3]],
  ['ties round to even', () => convert(row('f32', 0.5, 1.5, 2.5, 254.5, 255.5), 'u8'), 'u8', [0, 2, 2, 254, 255]],
  [
    'huge floats saturate',
    () => convert(row('f32', Infinity, 3e9, -3e9, NaN), 'i16'),
    'i16',
    [32767, 32767, -32768, 0],
  ],
  [
    'integer quotients round',
    () => divide(row('u8', 5, 7, 1, 9), row('u8', 2, 2, 2, 0), { dtype: 'u8' }),
    'u8',
    [2, 4, 0, 0],
  ],
  ['float quotients follow IEEE', () => divide(row('i8', 1, -1, 0), 0), 'f32', [Infinity, -Infinity, NaN]],
  ['a number over an image is the reciprocal', () => divide(1, row('u16', 2, 4)), 'f32', [0.5, 0.25]],
  ['minimum skips NaN', () => minimum(row('f32', NaN, 1, NaN), row('f32', 2, NaN, NaN)), 'f32', [2, 1, NaN]],
  ['maximum skips a NaN number', () => maximum(row('i8', -128, 4), NaN), 'i8', [-128, 4]],
  ['clamp keeps NaN', () => clamp(row('f32', -1, NaN, 0.5, 9), 0, 1), 'f32', [0, NaN, 0.5, 1]],
  ['whole powers keep their sign', () => pow(row('i16', -4, 0, 32, -33), 3), 'i16', [-64, 0, 32767, -32768]],
  ['anything to the power 0 is 1', () => pow(row('f32', 0, NaN, -2), 0), 'f32', [1, 1, 1]],
  ['a negative base has no root', () => pow(row('f32', -4, 0, 16), 0.5), 'f32', [NaN, 0, 4]],
  [
    'powers of 2 are exact',
    () => pow(row('f32', 2, 2, 2, 0), row('f32', 24, -1, 100, -1)),
    'f32',
    [2 ** 24, 0.5, 2 ** 100, Infinity],
  ],
  ['large integer powers are exact', () => pow(row('u32', 3, 2, 7), 20), 'u32', [3 ** 20, 2 ** 20, 2 ** 32 - 1]],
  ['sqrt follows IEEE', () => sqrt(row('f32', -1, 0, Infinity)), 'f32', [NaN, 0, Infinity]],
  ['exp follows IEEE', () => exp(row('f32', 0, -Infinity, 89, NaN)), 'f32', [1, 0, Infinity, NaN]],
  ['log follows IEEE', () => log(row('i8', 1, 0, -1)), 'f32', [0, -Infinity, NaN]],
  [
    'truncate rounds its level down',
    () => threshold(row('u8', 100, 101), 100.7, { mode: 'truncate' }),
    'u8',
    [100, 100],
  ],
  ['a level below the range passes all', () => threshold(row('u8', 0, 255), -0.5), 'u8', [255, 255]],
  ['a level at its top passes none', () => threshold(row('u8', 0, 255), 255), 'u8', [0, 0]],
  [
    'a wide value needs a wide dtype',
    () => threshold(row('u8', 0, 9), 1, { value: 900, dtype: 'u16' }),
    'u16',
    [0, 900],
  ],
  ['where of two bytes is u8', () => where(row('f32', 0, NaN, 0.1), 7, 255), 'u8', [255, 7, 7]],
  ['where of other numbers is f32', () => where(row('i32', 0, 256), -1, 0.5), 'f32', [0.5, -1]],
  ['a pattern may be signed', () => bitwiseAnd(row('u8', 255, 3), ~1), 'u8', [254, 2]],
  ['or unsigned', () => bitwiseOr(row('i16', 1), 0xff00), 'i16', [-255]],
  ['a float has bits too', () => bitwiseXor(row('f64', 1.5, -2), -0), 'f64', [-1.5, 2]],
  ['NaN keeps its bits', () => bitwiseNot(bitwiseNot(row('f32', 0, 2 ** -120))), 'f32', [0, 2 ** -120]],
  [
    'huge and tiny vectors have a length',
    () => magnitude(row('f32', 2 ** 100, 0), row('f32', 0, 2 ** -100)),
    'f32',
    [2 ** 100, 2 ** -100],
  ],
  [
    'axes and diagonals are exact in degrees',
    () => phase(row('f32', 0, 1, 0, -1, -1, 0, 1), row('f32', 0, 1, 1, 0, -0, -1, -1), { degrees: true }),
    'f32',
    [0, 45, 90, 180, 180, 270, 315],
  ],
  ['an angle never reaches a turn', () => cartToPolar(row('f32', 1), row('f32', -1e-10)).angle, 'f32', [0]],
  ['even when rounded', () => phase(row('i16', 900), row('i16', -1), { degrees: true, dtype: 'u16' }), 'u16', [0]],
  [
    'quarter turns are exact',
    () => polarToCart(2, row('f32', 0, 90, 180, -270), { degrees: true }).x,
    'f32',
    [2, 0, -2, 0],
  ],
  [
    'an array gives a grey image channels',
    () => multiply(row('u8', 10, 20), [1, 2, 0.5]),
    'u8',
    [10, 20, 5, 20, 40, 10],
  ],
  [
    'any number of channels has its own numbers',
    () => subtract(pixel(...ramp.map((n) => n + 2)), ramp),
    'u8',
    ramp.map(() => 2),
  ],
  ['all of them must be in range', () => inRange(pixel(...ramp), 0, ramp.with(999, 0)), 'u8', [0]],
  ['and bounds are inclusive', () => inRange(pixel(...ramp), ramp, ramp), 'u8', [255]],
];

onEachDevice('worked cases per element', (device) => {
  for (const [name, make, dtype, expected] of CASES) {
    it(name, async () => {
      const result = await read(make(), { device });
      assert.deepEqual([result.dtype, ...result.data], [dtype, ...expected]);
    });
  }

  it('sees the real difference between frames that shared a capture buffer', async () => {
    const buffer = Uint8Array.of(10, 20);
    const previous = fromPixels(buffer, { width: 2, height: 1 });
    buffer.set([13, 15]);
    const { data } = await read(absdiff(fromPixels(buffer, { width: 2, height: 1 }), previous), { device });
    assert.deepEqual([...data], [3, 5]);
  });

  it('copies per-channel numbers at the call', async () => {
    const lists = [
      [1, 2],
      [1, 2, 3, 4, 5],
    ];
    const sums = lists.map((list) => add(row('u8', 0), list));
    for (const list of lists) list.fill(9);
    const results = await read(sums, { device });
    assert.deepEqual(
      results.map(({ data }) => data.join()),
      ['1,2', '1,2,3,4,5'],
    );
  });
});

describe('bad arguments to per-element functions', () => {
  const [grey, rgb] = [row('u8', 1, 2), pixel(1, 2, 3)];
  const refusals = [
    [() => add(1, 2), /^add: a or b must be an image, but got 1 and 2$/],
    [() => add(grey, '1'), /^add: b must be an image, a number, or an array .* but got '1'$/],
    [() => add(grey, []), /b must be/],
    [() => add(grey, [1, '2']), /b must be/],
    [() => add(grey, new Array(3)), /b must be/],
    [() => subtract(grey), /^subtract: b must be .* undefined$/],
    [() => add(grey, grey, { dtype: 'u64' }), /dtype must be 'u8', .* but got 'u64'/],
    [() => add(grey, grey, { scale: 2 }), /unknown option 'scale'/],
    [() => add(grey, grey, grey), /options must be an object/],
    [() => add(grey, row('u8', 1, 2, 3)), /b must be of width 1 or 2, as a is a 2×1 u8 image/, 'SHAPE_MISMATCH'],
    [() => add(rgb, [1, 2]), /b must be of channels 1 or 3/, 'SHAPE_MISMATCH'],
    [() => where(row('u8', 1), grey, row('u8', 1, 2, 3)), /^where: b must be of width/, 'SHAPE_MISMATCH'],
    [() => multiply(rgb, 2, { scale: [1, 2] }), /scale must be of channels/, 'SHAPE_MISMATCH'],
    [
      () => add(full(0, { width: 2 ** 16, height: 1 }), full(0, { width: 1, height: 2 ** 16 })),
      /^add: /,
      'LIMIT_EXCEEDED',
    ],
    [() => addWeighted(grey, grey, grey, 1), /alpha must be a number/],
    [() => convert(grey), /^convert: dtype must be/],
    [() => compare(grey, '=', 1), /relation must be '==', /],
    [() => clamp(rgb, [0, 9, 0], 5), /high must be at least low/],
    [() => threshold(grey, 1, { mode: 'otsu' }), /mode must be 'binary'/],
    [() => threshold(grey, 1, { value: 256 }), /value must be .* unless dtype is given, but got 256/],
    [() => threshold(1, grey), /image must be an image/],
    [() => where(1, grey, grey), /mask must be an image/],
    [() => bitwiseAnd(grey, 256), /b must be whole and from -128 to 255/],
    [() => bitwiseAnd(0.5, grey), /a must be whole/],
    [() => bitwiseOr(row('f32', 1), grey), /b must be of dtype f32/],
    [() => phase(grey, grey, { degrees: 1 }), /^phase: degrees must be true or false/],
    [() => polarToCart(1, 2), /magnitude or angle must be an image/],
  ];
  for (const [call, message, code = 'INVALID_ARGUMENT'] of refusals) {
    it(`refuses ${call.toString().replace(/^\(\) =>\s*/, '')}`, () => assert.throws(call, fovealError(code, message)));
  }
});

// The per-element functions against opencv.js, on inputs where the two are meant to agree.

import { it } from 'node:test';
import {
  absdiff,
  add,
  addWeighted,
  bitwiseAnd,
  bitwiseNot,
  bitwiseOr,
  bitwiseXor,
  cartToPolar,
  compare,
  convert,
  divide,
  exp,
  inRange,
  log,
  magnitude,
  maximum,
  minimum,
  multiply,
  polarToCart,
  pow,
  read,
  sqrt,
  subtract,
  threshold,
} from 'foveal';
import { onEachDevice } from '../../support/devices.js';
import { cv, DEPTHS, withOpenCv } from '../../support/opencv.js';
import { assertPixels, imageOf, makePixels, randomPixels } from '../../support/pixels.js';
import { sampled } from '../../support/sample.js';

const SHAPE = { width: 37, height: 11, channels: 3 };

const EXACT = {};
/** OpenCV fuses multiplications and additions where it can, so a near tie may round the other way. */
const NEAR_TIES = { absolute: 1 };
const FLOATS = { relative: 1e-5, absolute: 1e-5 };

const NARROW = ['u8', 'i8', 'u16', 'i16'];
const ALL = [...NARROW, 'f32', 'f64'];

const THRESHOLDS = {
  binary: cv.THRESH_BINARY,
  binaryInverse: cv.THRESH_BINARY_INV,
  truncate: cv.THRESH_TRUNC,
  toZero: cv.THRESH_TOZERO,
  toZeroInverse: cv.THRESH_TOZERO_INV,
};

const RELATIONS = {
  '==': cv.CMP_EQ,
  '!=': cv.CMP_NE,
  '<': cv.CMP_LT,
  '<=': cv.CMP_LE,
  '>': cv.CMP_GT,
  '>=': cv.CMP_GE,
};

/** A function with two results, for the second of them. */
const second = (compute) => (a, b, result) => {
  const first = new cv.Mat();
  compute(a, b, first, result);
  first.delete();
};

/** Each is a name, dtypes, our call, OpenCV's, a tolerance, and the range of the inputs if not the usual one. */
const CASES = [
  ['add', ALL, add, cv.add, EXACT],
  ['subtract', ALL, subtract, cv.subtract, EXACT],
  ['absdiff', ALL, absdiff, cv.absdiff, EXACT],
  ['minimum', [...ALL, 'i32'], minimum, cv.min, EXACT],
  ['maximum', [...ALL, 'i32'], maximum, cv.max, EXACT],
  ['multiply', ['u8', 'i8', 'i16', 'f32'], multiply, cv.multiply, EXACT],
  [
    'multiply with a scale',
    ['u8', 'i8'],
    (a, b) => multiply(a, b, { scale: 1 / 255 }),
    (a, b, to) => cv.multiply(a, b, to, 1 / 255),
    NEAR_TIES,
  ],
  [
    'divide',
    NARROW,
    (a, b) => divide(a, b, { dtype: a.dtype, scale: 9 }),
    (a, b, to) => cv.divide(a, b, to, 9),
    NEAR_TIES,
  ],
  [
    'addWeighted',
    NARROW,
    (a, b) => addWeighted(a, 0.3, b, 0.9, { gamma: -4 }),
    (a, b, to) => cv.addWeighted(a, 0.3, b, 0.9, -4, to),
    NEAR_TIES,
  ],
  [
    'convert',
    ALL,
    (a) => convert(a, 'u8', { scale: 0.5, offset: 3 }),
    (a, _, to) => a.convertTo(to, DEPTHS.u8, 0.5, 3),
    EXACT,
  ],
  ['bitwiseAnd', ALL, bitwiseAnd, cv.bitwise_and, EXACT],
  ['bitwiseOr', NARROW, bitwiseOr, cv.bitwise_or, EXACT],
  ['bitwiseXor', NARROW, bitwiseXor, cv.bitwise_xor, EXACT],
  ['bitwiseNot', ALL, (a) => bitwiseNot(a), (a, _, to) => cv.bitwise_not(a, to), EXACT],
  ['pow', ['i16', 'u8'], (a) => pow(a, 3), (a, _, to) => cv.pow(a, 3, to), EXACT, [0, 40]],
  ['a fractional pow', ['f32'], (a) => pow(a, 2.2), (a, _, to) => cv.pow(a, 2.2, to), FLOATS, [0, 9]],
  ['sqrt', ['f32', 'f64'], (a) => sqrt(a), (a, _, to) => cv.sqrt(a, to), FLOATS, [0, 1e4]],
  ['exp', ['f32', 'f64'], (a) => exp(a), (a, _, to) => cv.exp(a, to), FLOATS, [-20, 20]],
  ['log', ['f32', 'f64'], (a) => log(a), (a, _, to) => cv.log(a, to), FLOATS, [0, 1e4]],
  ['magnitude', ['f32', 'f64'], magnitude, cv.magnitude, FLOATS],
  [
    'cartToPolar',
    ['f32', 'f64'],
    (x, y) => cartToPolar(x, y, { degrees: true }).angle,
    second((...mats) => cv.cartToPolar(...mats, true)),
    { absolute: 0.02 },
  ],
  ['polarToCart', ['f32'], (a, b) => polarToCart(a, b).y, second(cv.polarToCart), { absolute: 1e-4 }, [0, 6]],
  ...Object.entries(RELATIONS).map(([relation, code]) => [
    `compare with ${relation}`,
    ['u8', 'i16', 'i32', 'f32'],
    (a, b) => compare(a, relation, b),
    (a, b, to) => cv.compare(a, b, to, code),
    EXACT,
    [0, 9],
  ]),
  ...Object.entries(THRESHOLDS).map(([mode, code]) => [
    `threshold in mode ${mode}`,
    ['u8', 'i16', 'f32'],
    (a) => threshold(a, 60.7, { mode, value: 200, dtype: a.dtype }),
    (a, _, to) => cv.threshold(a, to, 60.7, 200, code),
    EXACT,
    [0, 120],
  ]),
];

onEachDevice('per element, as in OpenCV', (device) => {
  for (const [name, dtypes, ours, theirs, tolerance, range] of sampled(device, CASES, 4)) {
    it(name, async () => {
      for (const dtype of sampled(device, dtypes, dtypes.slice(0, 1))) {
        const inputs = [1, 2].map((seed) => randomPixels({ ...SHAPE, dtype }, seed, range));
        const actual = await read(ours(...inputs.map(imageOf)), { device });
        assertPixels(actual, withOpenCv(inputs, theirs), { ...tolerance, label: dtype });
      }
    });
  }

  it('inRange', async () => {
    const [low, high] = [
      [20, 0, 90],
      [200, 180, 255],
    ];
    const source = randomPixels(SHAPE);
    const bounds = [low, high].map((numbers) => makePixels(SHAPE, (_x, _y, channel) => numbers[channel]));
    assertPixels(
      await read(inRange(imageOf(source), low, high), { device }),
      withOpenCv([source, ...bounds], cv.inRange),
    );
  });
});

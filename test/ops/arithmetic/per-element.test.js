// Every per-element function against a plain loop, over dtypes, channel counts, broadcasts and awkward widths.

import { it } from 'node:test';
import fc from 'fast-check';
import * as library from 'foveal';
import { onEachDevice } from '../../support/devices.js';
import {
  assertElements,
  broadcastSize,
  calls,
  checkCalls,
  commonOf,
  floatOf,
  isPixels,
  KINDS,
  operandAt,
  toOperand,
} from '../../support/elements.js';
import { ARRAYS, assertPixels, isFloat, makePixels, saturate } from '../../support/pixels.js';

const foveal = { ...library };
const { image, numbers, operand } = KINDS;

const dtypesOf = (operands) => operands.filter(isPixels).map(({ dtype }) => dtype);
const skipNan = (pick) => (a, b) => (Number.isNaN(a) ? b : Number.isNaN(b) ? a : pick(a, b));
const [least, most] = [skipNan(Math.min), skipNan(Math.max)];
const mask = () => 'u8';

/** A number beside an f32 image is rounded to f32 before they are compared. */
const asCompared = (value, own, other) => (!isPixels(own) && other.dtype === 'f32' ? Math.fround(value) : value);

const RELATIONS = {
  '==': (a, b) => a === b,
  '!=': (a, b) => a !== b,
  '<': (a, b) => a < b,
  '<=': (a, b) => a <= b,
  '>': (a, b) => a > b,
  '>=': (a, b) => a >= b,
};

const THRESHOLDS = {
  binary: (isAbove) => (isAbove ? 200 : 0),
  binaryInverse: (isAbove) => (isAbove ? 0 : 200),
  truncate: (isAbove, value, cap) => (isAbove ? cap : value),
  toZero: (isAbove, value) => (isAbove ? value : 0),
  toZeroInverse: (isAbove, value) => (isAbove ? 0 : value),
};

/** JavaScript gives NaN for powers of 1 that IEEE 754 makes 1. */
const power = (base, exponent) =>
  base === 1 || (base === -1 && Math.abs(exponent) === Infinity) ? 1 : base ** exponent;

const quotient = ({ round, dtype }, a, b, scale = 1) =>
  b === 0 && !isFloat(dtype) ? 0 : round(round(round(a) * round(scale)) / round(b));

/**
 * `exact` gets the call's context, then an element of each operand. `round` rounds to the working precision, `usual`
 * gives the result's dtype from those of the images, and `ulps` is the tolerance in units of the working precision.
 */
const FUNCTIONS = {
  add: { kinds: [operand, operand], exact: ({ round }, a, b) => round(round(a) + round(b)) },
  subtract: { kinds: [operand, operand], exact: ({ round }, a, b) => round(round(a) - round(b)) },
  absdiff: { kinds: [operand, operand], exact: ({ round }, a, b) => Math.abs(round(round(a) - round(b))) },
  abs: { kinds: [image], exact: (_, a) => Math.abs(a) },
  minimum: { kinds: [operand, operand], exact: (_, a, b) => least(a, b) },
  maximum: { kinds: [operand, operand], exact: (_, a, b) => most(a, b) },
  clamp: {
    kinds: [image, operand, image],
    exact: (_, a, low, high) => (Number.isNaN(a) ? a : least(most(a, low), high)),
  },
  multiply: { kinds: [operand, operand], exact: ({ round }, a, b) => round(round(a) * round(b)) },
  'multiply with a scale': {
    kinds: [operand, operand, numbers],
    call: (a, b, scale, options) => foveal.multiply(a, b, { ...options, scale }),
    exact: ({ round }, a, b, scale) => round(round(round(a) * round(b)) * round(scale)),
  },
  divide: { kinds: [operand, operand], usual: floatOf, exact: quotient, ulps: { webgpu: 3 } },
  'divide with a scale': {
    kinds: [operand, operand, numbers],
    call: (a, b, scale, options) => foveal.divide(a, b, { ...options, scale }),
    usual: floatOf,
    exact: quotient,
    ulps: { webgpu: 3 },
  },
  addWeighted: {
    kinds: [operand, numbers, operand, numbers, numbers],
    call: (a, alpha, b, beta, gamma, options) => foveal.addWeighted(a, alpha, b, beta, { ...options, gamma }),
    exact({ round }, ...elements) {
      const [a, alpha, b, beta, gamma] = elements.map(round);
      return round(round(round(a * alpha) + round(b * beta)) + gamma);
    },
  },
  convert: { kinds: [image], call: (a, { dtype }) => foveal.convert(a, dtype ?? a.dtype), exact: (_, a) => a },
  'convert with a scale': {
    kinds: [image, numbers, numbers],
    call: (a, scale, offset, { dtype }) => foveal.convert(a, dtype ?? a.dtype, { scale, offset }),
    exact: ({ round }, a, scale, offset) => round(round(a * round(scale)) + round(offset)),
  },
  sqrt: { kinds: [image], usual: floatOf, exact: (_, a) => Math.sqrt(a), ulps: { all: 0.5, webgpu: 3 } },
  exp: { kinds: [image], usual: floatOf, exact: ({ round }, a) => round(Math.exp(a)), ulps: { all: 2 } },
  log: { kinds: [image], usual: floatOf, exact: (_, a) => Math.log(a), ulps: { all: 2 } },
  pow: { kinds: [image, operand], exact: ({ round }, a, b) => round(power(a, round(b))), ulps: { all: 20 } },
  magnitude: {
    kinds: [operand, operand],
    usual: floatOf,
    exact: ({ round }, x, y) => Math.sqrt(round(x) ** 2 + round(y) ** 2),
    ulps: { all: 3 },
  },
  'magnitude squared': {
    kinds: [operand, operand],
    call: (x, y, options) => foveal.magnitude(x, y, { ...options, squared: true }),
    usual: floatOf,
    exact: ({ round }, x, y) => round(round(round(x) * round(x)) + round(round(y) * round(y))),
  },
  phase: {
    kinds: [operand, operand],
    usual: floatOf,
    exact({ round, dtype }, x, y) {
      const angle = Math.atan2(round(y) + 0, round(x) + 0);
      const turned = y < 0 ? round(round(angle) + round(2 * Math.PI)) : angle;
      return isFloat(dtype) && saturate(turned, dtype) === saturate(round(2 * Math.PI), dtype) ? 0 : turned;
    },
    ulps: { all: 4 },
  },
  polarToCart: {
    kinds: [operand, operand],
    call: (length, angle, options) => foveal.polarToCart(length, angle, options).y,
    usual: floatOf,
    exact: ({ round }, length, angle) => round(length) * Math.sin(round(angle)),
    ulps: { all: 4 },
  },
  isNan: { kinds: [image], usual: mask, exact: (_, a) => 255 * Number.isNaN(a) },
  where: {
    kinds: [image, operand, operand],
    usual(_, [, ...choices]) {
      if (choices.some(isPixels)) return commonOf(dtypesOf(choices));
      return choices.flat().every((value) => saturate(value, 'u8') === value) ? 'u8' : 'f32';
    },
    exact: (_, condition, a, b) => (condition !== 0 ? a : b),
  },
};

for (const [relation, holds] of Object.entries(RELATIONS)) {
  FUNCTIONS[`compare with ${relation}`] = {
    kinds: [operand, operand],
    call: (a, b, options) => foveal.compare(a, relation, b, options),
    usual: mask,
    exact: ({ operands: [left, right] }, a, b) => 255 * holds(asCompared(a, left, right), asCompared(b, right, left)),
  };
}

for (const [mode, written] of Object.entries(THRESHOLDS)) {
  FUNCTIONS[`threshold in mode ${mode}`] = {
    kinds: [image, operand],
    call: (a, level, options) => foveal.threshold(a, level, { ...options, mode, value: 200 }),
    usual: mode.startsWith('binary') ? mask : commonOf,
    exact: ({ operands: [source, own], dtype }, a, level) =>
      written(a > asCompared(level, own, source), a, isFloat(dtype) ? level : Math.floor(level)),
  };
}

function checkFunction(device, name, seed) {
  const { kinds, call = foveal[name], usual = commonOf, exact, ulps = {} } = FUNCTIONS[name];
  const check = ({ operands, dtype: asked }) => {
    const dtype = asked ?? usual(dtypesOf(operands), operands);
    const working = floatOf([...dtypesOf(operands), dtype]);
    const context = { operands, dtype, round: (value) => saturate(value, working) };
    const unit = working === 'f32' ? 2 ** -23 : 2 ** -52;
    return assertElements(device, call(...operands.map(toOperand), { dtype: asked }), {
      operands,
      dtype,
      exact: (...elements) => exact(context, ...elements),
      slack: (want) => (ulps[device.kind] ?? ulps.all ?? 0) * unit * Math.abs(want),
    });
  };
  return checkCalls(device, calls(kinds), check, seed);
}

/** An operation on the bytes that hold two elements of a dtype. */
function onBytes(dtype, combine, a, b) {
  const [left, right] = [a, b].map((value) => new Uint8Array(ARRAYS[dtype].of(value).buffer));
  return new ARRAYS[dtype](left.map((byte, at) => combine(byte, right[at])).buffer)[0];
}

const LOGIC = {
  bitwiseAnd: (a, b) => a & b,
  bitwiseOr: (a, b) => a | b,
  bitwiseXor: (a, b) => a ^ b,
  bitwiseNot: (a) => ~a,
};

function hasCommonBits({ operands }) {
  const common = commonOf(dtypesOf(operands));
  return !isFloat(common) || dtypesOf(operands).every((dtype) => dtype === common);
}

const patterns = (size, dtype) => fc.oneof(image(size, dtype), fc.integer({ min: -128, max: 255 }));

onEachDevice('per element', (device) => {
  for (const [seed, name] of Object.keys(FUNCTIONS).entries()) it(name, () => checkFunction(device, name, seed));

  for (const [name, combine] of Object.entries(LOGIC)) {
    const check = ({ operands, dtype: asked }) => {
      const common = commonOf(dtypesOf(operands));
      // JavaScript does not keep the bits of a NaN, so none goes in.
      const tamed = operands.map((one) =>
        isPixels(one) ? { ...one, data: one.data.map((value) => value || 0) } : one,
      );
      return assertElements(device, foveal[name](...tamed.map(toOperand), { dtype: asked }), {
        operands: tamed,
        dtype: asked ?? common,
        exact: (a, b) => onBytes(common, combine, a, b),
      });
    };
    const kinds = name === 'bitwiseNot' ? [image] : [patterns, patterns];
    it(name, () => checkCalls(device, calls(kinds).filter(hasCommonBits), check, name.length));
  }

  it('inRange', () => {
    const check = async ({ operands, dtype }) => {
      const size = broadcastSize(operands);
      const isWithin = (...place) => {
        const [value, low, high] = operands.map((one) => asCompared(operandAt(one, ...place), one, operands[0]));
        return value >= low && value <= high;
      };
      const expected = makePixels({ ...size, channels: 1, dtype }, (x, y, _, batch) => {
        const all = Array.from({ length: size.channels }).every((_, channel) => isWithin(x, y, channel, batch));
        return saturate(255 * all, dtype ?? 'u8');
      });
      assertPixels(await foveal.read(foveal.inRange(...operands.map(toOperand), { dtype }), { device }), expected);
    };
    const wide = (limit) => (size, dtype) => fc.oneof(operand(size, dtype), fc.constant(limit));
    return checkCalls(device, calls([image, wide(-3e9), wide(5e9)]), check, 1);
  });
});

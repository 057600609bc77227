// Random calls of per-element functions, and a plain loop that says what they should give.

import assert from 'node:assert/strict';
import fc from 'fast-check';
import { read } from 'foveal';
import { DTYPES, elementAt, imageOf, isFloat, makePixels, randomSource, rangeOf, saturate } from './pixels.js';
import { sampledRuns } from './sample.js';

const AXES = ['width', 'height', 'channels', 'batch'];

const AWKWARD = [0, -0, 1, -1, 2, 3, 0.5, -0.5, 1.5, 2.5, 10.6, 127, 128, -128, -129, 254.5, 255, 256, 300];
const WIDE = [32767, -32768, 65535, 65536, 2 ** 31 - 1, -(2 ** 31), 2 ** 32 - 1, 1e12, Infinity, -Infinity, NaN];
const NUMBERS = [...AWKWARD, ...WIDE];

/** A third each of awkward values, small ones that often tie, and the whole range. */
function awkwardPixels(shape, seed) {
  const random = randomSource(seed);
  const [low, high] = isFloat(shape.dtype) ? [-7e4, 7e4] : rangeOf(shape.dtype);
  const draws = [
    () => NUMBERS[Math.floor(random() * NUMBERS.length)],
    () => Math.floor(random() * 24 - 8) / 2,
    () => low + random() * (high - low),
  ];
  return makePixels(shape, () => saturate(draws[Math.floor(random() * 3)](), shape.dtype));
}

const dtypes = fc.constantFrom(...DTYPES);

const sizes = fc.record({
  width: fc.constantFrom(1, 3, 15, 16, 17, 33, 70),
  height: fc.integer({ min: 1, max: 9 }),
  channels: fc.constantFrom(1, 1, 2, 3, 4, 5, 19),
  batch: fc.constantFrom(1, 2),
});

/** What can be given for a parameter, from the call's size and its main dtype. */
export const KINDS = {
  image: (size, dtype) =>
    fc
      .tuple(fc.oneof(fc.constant(dtype), dtypes), fc.constantFrom(...AXES, ...Array(8).fill('')), fc.nat())
      .map(([own, shortAxis, seed]) => awkwardPixels({ ...size, [shortAxis]: 1, dtype: own }, seed)),
  number: () => fc.oneof(fc.constantFrom(...NUMBERS), fc.integer({ min: -20, max: 200 })),
  numbers: ({ channels }) =>
    fc.oneof(KINDS.number(), fc.array(KINDS.number(), { minLength: channels, maxLength: channels })),
  operand: (size, dtype) => fc.oneof(KINDS.image(size, dtype), KINDS.numbers(size)),
};

export const isPixels = (operand) => operand?.data !== undefined;

/** Calls with an operand of each kind, at least one an image, and half of the time a dtype for the result. */
export function calls(kinds) {
  return fc.tuple(sizes, dtypes).chain(([size, dtype]) =>
    fc.record({
      operands: fc.tuple(...kinds.map((kind) => kind(size, dtype))).filter((operands) => operands.some(isPixels)),
      dtype: fc.oneof(fc.constant(undefined), dtypes),
    }),
  );
}

/** By the table in the manual: the first of these that holds every value of each. */
export function commonOf(list) {
  const holds = (holder, held) => {
    if (isFloat(held) || isFloat(holder))
      return holder === held || holder === 'f64' || (holder === 'f32' && !/32|64/.test(held));
    return rangeOf(held).every((limit) => saturate(limit, holder) === limit);
  };
  return DTYPES.find((holder) => list.every((held) => holds(holder, held)));
}

export const floatOf = (list) => (list.some((dtype) => ['u32', 'i32', 'f64'].includes(dtype)) ? 'f64' : 'f32');

export function broadcastSize(operands) {
  const length = (operand, axis) => operand[axis] ?? (axis === 'channels' ? operand.length : undefined) ?? 1;
  return Object.fromEntries(AXES.map((axis) => [axis, Math.max(...operands.map((operand) => length(operand, axis)))]));
}

export function operandAt(operand, x, y, channel, batch) {
  if (!isPixels(operand)) return Array.isArray(operand) ? operand[channel] : operand;
  return elementAt(operand, x % operand.width, y % operand.height, channel % operand.channels, batch % operand.batch);
}

export const toOperand = (operand) => (isPixels(operand) ? imageOf(operand) : operand);

/**
 * Requires each element to be `exact(...elements)` converted to the dtype. With `slack`, it may be the conversion of
 * anything within `slack(exact value, ...elements)` of that. A GPU may flush f32 subnormals.
 */
export async function assertElements(device, image, { operands, dtype, exact, slack = () => 0 }) {
  const actual = await read(image, { device });
  const { data, ...shape } = actual;
  assert.deepEqual(shape, { dtype, ...broadcastSize(operands) });
  makePixels(shape, (...place) => {
    const elements = operands.map((operand) => operandAt(operand, ...place));
    const [want, got] = [exact(...elements), elementAt(actual, ...place)];
    const reach = Number.isFinite(want) ? slack(want, ...elements) + (device.kind === 'webgpu' ? 2 ** -126 : 0) : 0;
    if (Object.is(got, saturate(want, dtype))) return;
    if (got >= saturate(want - reach, dtype) && got <= saturate(want + reach, dtype)) return;
    assert.fail(`${elements.join(', ')} gave ${got}, not ${want} as ${dtype}, at ${place}`);
  });
}

/** Nearly every call compiles a kernel, which takes a software adapter a hundred times as long as WebAssembly. */
export function checkCalls(device, arbitrary, check, seed) {
  const numRuns = sampledRuns(device, 40, 2);
  const describe = ({ operands, dtype }) =>
    JSON.stringify({ operands, dtype }, (key, value) => (key === 'data' ? undefined : value));
  const reporter = ({ failed, counterexample, errorInstance }) => {
    if (failed)
      throw new Error(`${errorInstance?.message} in ${describe(counterexample[0])}`, { cause: errorInstance });
  };
  return fc.assert(fc.asyncProperty(arbitrary, check), { seed, numRuns, endOnFailure: true, unbiased: true, reporter });
}

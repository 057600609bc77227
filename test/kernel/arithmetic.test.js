// Every IR operation against JavaScript's own arithmetic, on wide values and lane by lane.

import assert from 'node:assert/strict';
import { it } from 'node:test';
import * as ir from '../../dist/modules/kernel/index.js';
import { onEachDevice } from '../support/devices.js';
import { computeAll } from '../support/kernels.js';
import { ARRAYS, DTYPES, isFloat, randomSource, rangeOf, roundHalfEven, saturate } from '../support/pixels.js';

const LENGTH = 768;

const FLOATS = [
  0,
  1,
  -1,
  0.5,
  1.5,
  2.5,
  -0.5,
  -2.5,
  254.5,
  255.5,
  2 ** 31,
  -(2 ** 31),
  2 ** 32,
  1e20,
  Infinity,
  -Infinity,
  NaN,
];

/** Two operands: every pair of awkward values, then random ones. */
function operandsOf(dtype) {
  const [low, high] = rangeOf(dtype);
  const awkward = isFloat(dtype)
    ? FLOATS
    : [0, 1, 2, -1, -2, low, low + 1, high, high - 1, (high + 1) / 2, (high - 1) / 2];
  const random = randomSource(7);
  const draw = () => (isFloat(dtype) ? (random() - 0.5) * 2 ** (random() * 24) : random() * 2 ** 32);
  return [(at) => at % awkward.length, (at) => Math.floor(at / awkward.length)].map((pick) =>
    ARRAYS[dtype].from({ length: LENGTH }, (_, at) => (at < awkward.length ** 2 ? awkward[pick(at)] : draw())),
  );
}

const method = (name, expected) => [name, (a, b) => a[name](b), expected];
const test = (name, expected) => [name, (a, b) => ir.select(a[name](b), a, b), (a, b) => (expected(a, b) ? a : b)];
const ordered = (expected) => (a, b) => (Number.isNaN(a + b) ? undefined : expected(a, b));

/** Each is a name, kernel code, and what to expect before it is stored; `undefined` where anything goes. */
const SHARED_CASES = [
  method('add', (a, b) => a + b),
  method('sub', (a, b) => a - b),
  test('eq', (a, b) => a === b),
  test('ne', (a, b) => a !== b),
  test('lt', (a, b) => a < b),
  test('le', (a, b) => a <= b),
  test('gt', (a, b) => a > b),
  ['min', ir.min, ordered(Math.min)],
  ['max', ir.max, ordered(Math.max)],
  ['neg', (a) => a.neg(), (a) => -a],
  ['abs', (a) => a.abs(), Math.abs],
  [
    'logic',
    (a, b) => ir.select(a.lt(b).xor(a.gt(1)).or(b.eq(2)).not(), a, 0),
    (a, b) => (a < b !== a > 1 || b === 2 ? 0 : a),
  ],
  ['mixed masks', (a, b) => ir.select(a.to('f32').lt(9).and(b.gt(1)), a, b), (a, b) => (a < 9 && b > 1 ? a : b)],
];

function floatCases(dtype) {
  const round = (value) => saturate(value, dtype);
  const skipNan = (pick) => (a, b) => (Number.isNaN(a) ? b : Number.isNaN(b) ? a : pick(a, b));
  return [
    method('mul', (a, b) => a * b),
    method('absDiff', (a, b) => Math.abs(a - b)),
    ['mul then add', (a, b) => a.mul(b).add(a), (a, b) => round(a * b) + a],
    ['floor', (a) => a.floor(), Math.floor],
    ['ceil', (a) => a.ceil(), Math.ceil],
    ['trunc', (a) => a.trunc(), Math.trunc],
    ['round', (a) => a.round(), roundHalfEven],
    ['isNan', (a, b) => ir.select(a.isNan(), b, a), (a, b) => (Number.isNaN(a) ? b : a)],
    ['minSkipNan', ir.minSkipNan, skipNan(Math.min)],
    ['maxSkipNan', ir.maxSkipNan, skipNan(Math.max)],
    [...method('div', (a, b) => a / b), 3e-7],
    ['sqrt', (a) => a.sqrt(), Math.sqrt, 3e-7],
  ];
}

function integerCases(dtype) {
  const bits = Number(dtype.slice(1));
  const signed = dtype[0] === 'i';
  const unsigned = (value) => BigInt.asUintN(bits, BigInt(value));
  const divides = (expected) => (a, b) => (b === 0 || (b === -1 && a === -(2 ** 31)) ? undefined : expected(a, b));
  const lowBits = 2 ** (bits - 1) - 1;
  const count = (b) => b.and(bits - 1).to('u32');
  return [
    method('mul', Math.imul),
    method(
      'div',
      divides((a, b) => Math.trunc(a / b)),
    ),
    method(
      'rem',
      divides((a, b) => a % b),
    ),
    [
      'gtInRange',
      (a, b) => ir.select(a.and(lowBits).gtInRange(b.and(lowBits)), a, b),
      (a, b) => ((a & lowBits) > (b & lowBits) ? a : b),
    ],
    ...[7, 16, 18].map((divisor) => [`div by ${divisor}`, (a) => a.div(divisor), (a) => Math.trunc(a / divisor)]),
    method('addSat', (a, b) => saturate(a + b, dtype)),
    method('subSat', (a, b) => saturate(a - b, dtype)),
    method('absDiff', (a, b) => saturate(Math.abs(a - b), dtype)),
    method('and', (a, b) => a & b),
    method('or', (a, b) => a | b),
    method('xor', (a, b) => a ^ b),
    ['not', (a) => a.not(), (a) => ~a],
    ['shl', (a) => a.shl(3), (a) => a << 3],
    ['shr', (a) => a.shr(3), (a) => Math.floor(a / 8)],
    ['shl by lanes', (a, b) => a.shl(count(b)), (a, b) => a << (b & (bits - 1))],
    ['shr by lanes', (a, b) => a.shr(count(b)), (a, b) => Math.floor(a / 2 ** (b & (bits - 1)))],
    ['popcount', (a) => a.popcount(), (a) => unsigned(a).toString(2).replaceAll('0', '').length],
    ...(bits === 32 ? [['leadingZeros', (a) => a.leadingZeros(), Math.clz32]] : []),
    ...(signed
      ? []
      : [
          method('average', (a, b) => Math.floor((a + b + 1) / 2)),
          method('mulHigh', (a, b) => Number((BigInt(a) * BigInt(b)) >> BigInt(bits))),
          ['addInRange', (a, b) => a.shr(1).addInRange(b.shr(1)), (a, b) => (a >>> 1) + (b >>> 1)],
          ['subInRange', (a, b) => a.or(b).subInRange(b), (a, b) => (a | b) - b],
        ]),
  ];
}

function conversionCases(from) {
  return DTYPES.flatMap((to) => {
    // A float must fit the integer that it is truncated to, or it may spoil the lanes packed beside it.
    const [floor, ceiling] = [saturate(rangeOf(to)[0] - 1, from), saturate(rangeOf(to)[1] + 1, from)];
    const truncates = isFloat(from) && !isFloat(to);
    const fitting = (a) => (truncates ? ir.select(a.gt(floor).and(a.lt(ceiling)), a, 0) : a);
    const cases = [
      [`saturateTo ${to}`, (a) => a.saturateTo(to), (a) => saturate(a, to)],
      [`to ${to}`, (a) => fitting(a).to(to), (a) => (!truncates || (a > floor && a < ceiling) ? a : 0)],
    ];
    const [low, high] = [from, to].map(rangeOf).reduce((a, b) => [Math.max(a[0], b[0]), Math.min(a[1], b[1])]);
    if (!isFloat(from) && !isFloat(to)) {
      cases.push([`fitTo ${to}`, (a) => ir.clamp(a, low, high).fitTo(to), (a) => saturate(a, to)]);
    }
    return cases.map(([name, compute, expected]) => [name, compute, expected, 0, to]);
  });
}

/** Wasm works in registers of 16 bytes. A GPU works in words, and a software adapter compiles more of them slowly. */
function lanesFor({ backend }, dtype, { laneByLane, converts }) {
  if (backend.isSoftware) return dtype === 'f64' && !converts ? 1 : 4;
  return laneByLane || dtype === 'f64' ? 4 : 16;
}

async function checkCases(device, dtype, cases, laneByLane) {
  const [a, b] = operandsOf(dtype);
  const kernels = cases.map(([, compute, , , element = dtype]) => ({
    element,
    compute: laneByLane ? (...values) => ir.perLane(values, compute) : compute,
  }));
  const converts = kernels.some(({ element }) => element !== dtype);
  const results = await computeAll(device, dtype, [a, b], kernels, lanesFor(device, dtype, { laneByLane, converts }));
  const failures = cases.flatMap(([name, , expected, tolerance = 0, element = dtype], row) => {
    const at = a.findIndex((_, index) => {
      const exact = expected(a[index], b[index]);
      const [want, got] = [ARRAYS[element].of(exact)[0], results[row][index]];
      const slack = dtype === 'f32' ? tolerance * Math.abs(want) : 0;
      return exact !== undefined && !Object.is(want, got) && !(Math.abs(want - got) <= slack);
    });
    return at < 0 ? [] : `${name}(${a[at]}, ${b[at]}) gave ${results[row][at]}, not ${expected(a[at], b[at])}`;
  });
  assert.deepEqual(failures, []);
}

onEachDevice('kernel arithmetic', (device) => {
  for (const dtype of DTYPES) {
    // A GPU gives each lane of 32 bits or more a register of its own, so both ways would be the same code.
    const ways = device.kind === 'wasm' || ir.isNarrow(dtype) ? [false, true] : [false];
    for (const laneByLane of ways) {
      const how = laneByLane ? 'lane by lane' : 'on wide values';
      const cases = [...SHARED_CASES, ...(isFloat(dtype) ? floatCases(dtype) : integerCases(dtype))];
      it(`computes ${dtype} ${how}`, () => checkCases(device, dtype, cases, laneByLane));
      it(`converts ${dtype} ${how}`, () => checkCases(device, dtype, conversionCases(dtype), laneByLane));
    }
  }

  for (const [dtype, sum, group] of [
    ['u8', 'u32', 4],
    ['i8', 'i32', 4],
    ['i16', 'i32', 2],
  ]) {
    it(`takes dot products of ${dtype}`, async () => {
      const [a, b] = operandsOf(dtype);
      const compute = (x, y) => ir.repeatEach(ir.dot(x, y, ir.constant(5, sum).splat(16 / group)), group);
      const [got] = await computeAll(device, dtype, [a, b], [{ element: sum, compute }]);
      const first = (at) => at - (at % group);
      const products = (at) => Array.from({ length: group }, (_, lane) => a[first(at) + lane] * b[first(at) + lane]);
      assert.deepEqual([...got], [...ARRAYS[sum].from(a, (_, at) => products(at).reduce((x, y) => x + y, 5))]);
    });
  }

  it('weighs pairs of u16 by two bytes', async () => {
    const [a, b] = operandsOf('u16');
    const compute = (x) =>
      ir.repeatEach(ir.weighPairs(x, ir.constant(0x1234fd83, 'u32'), ir.constant(5, 'u32').splat(8)), 2);
    const [got] = await computeAll(device, 'u16', [a, b], [{ element: 'u32', compute }]);
    assert.deepEqual(
      [...got],
      Array.from(a, (_, at) => 5 + 0x83 * a[at & ~1] + 0xfd * a[at | 1]),
    );
  });
});

// f64 and i64 against JavaScript's own numbers and bigints, bit for bit. WebGPU emulates both in 32-bit words.

import assert from 'node:assert/strict';
import { it } from 'node:test';
import fc from 'fast-check';
import * as ir from '../../dist/modules/kernel/index.js';
import { onEachDevice } from '../support/devices.js';
import { computeAll } from '../support/kernels.js';
import { randomSource, roundHalfEven } from '../support/pixels.js';

const SAMPLES = 2 ** 16;

const EDGES = [
  ...[0, 1, 0.5, 1.5, 2.5, 3, 0.49999999999999994, 1 + 2 ** -52, 2 - 2 ** -52, 2 ** -53, 2 ** 52, 2 ** 52 - 0.5],
  ...[2 ** 53, Number.MIN_VALUE, 3 * Number.MIN_VALUE, 2 ** -1022, 2 ** -1022 - Number.MIN_VALUE, Number.MAX_VALUE],
  ...[2 ** 970, 2 ** 128 - 2 ** 103, 2 ** 128 - 2 ** 104, 2 ** 31, 2 ** 32 - 1, Infinity, NaN],
].flatMap((value) => [value, -value]);

/** Runs of ones and zeros make the ties and long carries that random bits almost never do. */
function randomBits(random) {
  const word = () => BigInt(Math.floor(random() * 2 ** 32));
  const run = () => (1n << BigInt(Math.floor(random() * 65))) - 1n;
  const noise = (word() << 32n) | word();
  return [noise, noise & ~run(), noise | run(), run() ^ run(), noise & run()][Math.floor(random() * 5)];
}

/** Every pair of edges, fast-check's doubles, then patterned significands at exponents that interact. */
function floatOperands() {
  const random = randomSource(11);
  const near = (field, reach) => Math.min(Math.max(field + Math.round((random() - 0.5) * reach), 0), 2046);
  const scratch = new BigUint64Array(1);
  const withField = (field) => {
    scratch[0] = (randomBits(random) & 0x800fffffffffffffn) | (BigInt(field) << 52n);
    return new Float64Array(scratch.buffer)[0];
  };
  const pairs = EDGES.flatMap((a) => EDGES.map((b) => [a, b]));
  pairs.push(...fc.sample(fc.tuple(fc.double(), fc.double()), { seed: 5, numRuns: 4000 }));
  while (pairs.length < SAMPLES) {
    const field = near([0, 512, 896, 1023, 1050, 1150, 1535, 2046][pairs.length % 8], 60);
    const other = [near(field, 3), near(field, 130), near(1023, 100)][pairs.length % 3];
    const a = withField(field);
    pairs.push([pairs.length % 7 === 0 ? a * a : a, withField(other)]);
  }
  return [0, 1].map((side) => Float64Array.from(pairs, (pair) => pair[side]));
}

function integerOperands() {
  const random = randomSource(13);
  return [0, 1].map(() => BigInt64Array.from({ length: SAMPLES / 8 }, () => randomBits(random)));
}

/** Rounds a bigint to an f32 once, where going through a number would round twice. */
function nearestF32(value) {
  const isLong = value >= 2n ** 53n || value <= -(2n ** 53n);
  return Math.fround(Number(isLong && value % 4096n !== 0n ? (value & ~4095n) | 2048n : value));
}

const choice = (name, holds) => [name, (a, b) => ir.select(a[name](b), a, b.neg()), (a, b) => (holds(a, b) ? a : -b)];
const within = (low, high) => (a) => (a > low && a < high ? Math.trunc(a) + 0 : undefined);
const isSubnormalF32 = (a) => a !== 0 && Math.abs(a) < 2 ** -126;

/** Each is a name, kernel code, and what to expect; `undefined` where anything goes. */
const FLOAT_CASES = [
  ['add', (a, b) => a.add(b), (a, b) => a + b],
  ['sub', (a, b) => a.sub(b), (a, b) => a - b],
  ['mul', (a, b) => a.mul(b), (a, b) => a * b],
  ['div', (a, b) => a.div(b), (a, b) => a / b],
  ['sqrt', (a) => a.sqrt(), Math.sqrt],
  ['floor', (a) => a.floor(), Math.floor],
  ['ceil', (a) => a.ceil(), Math.ceil],
  ['trunc', (a) => a.trunc(), Math.trunc],
  ['round', (a) => a.round(), roundHalfEven],
  choice('eq', (a, b) => a === b),
  choice('ne', (a, b) => a !== b),
  choice('lt', (a, b) => a < b),
  choice('le', (a, b) => a <= b),
  ['through f32', (a) => a.to('f32').to('f64'), (a) => (isSubnormalF32(a) ? undefined : Math.fround(a))],
  ['through i32', (a) => a.to('i32').to('f64'), within(-(2 ** 31) - 1, 2 ** 31)],
  ['through u32', (a) => a.to('u32').to('f64'), within(-1, 2 ** 32)],
  ['through i64', (a) => a.to('i64').to('f64'), within(-(2 ** 63), 2 ** 63)],
];

const INTEGER_CASES = [
  ['add', (a, b) => a.add(b), (a, b) => a + b],
  ['sub', (a, b) => a.sub(b), (a, b) => a - b],
  ['mul', (a, b) => a.mul(b), (a, b) => a * b],
  ['xor', (a, b) => a.xor(b), (a, b) => a ^ b],
  choice('eq', (a, b) => a === b),
  choice('ne', (a, b) => a !== b),
  choice('lt', (a, b) => a < b),
  choice('le', (a, b) => a <= b),
  ['min', ir.min, (a, b) => b + (a - b) * BigInt(a < b)],
  ['abs', (a) => a.abs(), (a) => (a < 0n ? -a : a)],
  ['shl', (a, b) => a.shl(b.to('u32').and(63)), (a, b) => a << (b & 63n)],
  ['shr', (a, b) => a.shr(b.to('u32').and(63)), (a, b) => a >> (b & 63n)],
  ['div', (a, b) => a.shr(1).div(b.or(1)), (a, b) => (a >> 1n) / (b | 1n)],
  ['rem', (a, b) => a.shr(1).rem(b.or(1)), (a, b) => (a >> 1n) % (b | 1n)],
  ['through i32', (a) => a.to('i32').to('i64'), (a) => BigInt.asIntN(32, a)],
  ['through u32', (a) => a.to('u32').to('i64'), (a) => BigInt.asUintN(32, a)],
  ['through u8', (a) => a.to('u8').to('i64'), (a) => BigInt.asUintN(8, a)],
  ['through f64', (a) => a.shr(1).to('f64').to('i64'), (a) => BigInt(Number(a >> 1n))],
  ['through f32', (a) => a.shr(1).to('f32').to('i64'), (a) => BigInt(nearestF32(a >> 1n))],
];

async function checkCases(device, element, [a, b], cases) {
  const kernels = cases.map(([, compute]) => ({ element, compute }));
  const results = await computeAll(device, element, [a, b], kernels, device.kind === 'wasm' ? 2 : 1);
  const stored = (value) => (element === 'i64' ? BigInt.asIntN(64, value) : value);
  const failures = cases.flatMap(([name, , expected], row) => {
    const at = results[row].findIndex((got, index) => {
      const want = expected(a[index], b[index]);
      return want !== undefined && !Object.is(got, stored(want));
    });
    return at < 0 ? [] : `${name}(${a[at]}, ${b[at]}) gave ${results[row][at]}, not ${expected(a[at], b[at])}`;
  });
  assert.deepEqual(failures, []);
}

const [floats, integers] = [floatOperands(), integerOperands()];

onEachDevice('64-bit arithmetic', (device) => {
  it('rounds f64 as JavaScript does', () => checkCases(device, 'f64', floats, FLOAT_CASES));
  it('wraps i64 as bigints do', () => checkCases(device, 'i64', integers, INTEGER_CASES));
});

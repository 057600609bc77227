// The error of the elementary functions against JavaScript's own, which the manual quotes.

import assert from 'node:assert/strict';
import { it } from 'node:test';
import { exp, fromPixels, log, magnitude, phase, polarToCart, pow, read, sqrt } from 'foveal';
import { onEachDevice } from '../support/devices.js';
import { ARRAYS, randomSource, saturate } from '../support/pixels.js';

const SAMPLES = 2 ** 15;

const FORMATS = { f32: { digits: 24, maxExponent: 127 }, f64: { digits: 53, maxExponent: 1023 } };

const SPECIALS = [0, 1, 0.5, 2, 3, 2.5, 90, 1e30, Infinity, NaN].flatMap((value) => [value, -value]);

/** Degrees are reduced exactly first, and the quarter turns taken out, so that the reference does not lose digits. */
function sineOfDegrees(degrees) {
  const quarters = Math.round((degrees % 360) / 90);
  const rest = (((degrees % 360) - 90 * quarters) * Math.PI) / 180;
  return [Math.sin(rest), Math.cos(rest), -Math.sin(rest), -Math.cos(rest)][quarters & 3] ?? NaN;
}

function angleOf(x, y, turn) {
  const angle = Math.atan2(y + 0, x + 0) * (turn / (2 * Math.PI));
  return angle < 0 ? angle + turn : angle;
}

/** Where IEEE 754 and JavaScript differ on powers of ±1. */
const power = (x, y) => (x === 1 || (x === -1 && Math.abs(y) === Infinity) ? 1 : x ** y);

/**
 * `draw` gives the operands of one sample. The error is in units in the last place of the exact result, or of
 * `smallest` if that is larger; `ulps` bounds it. An angle's error is measured around its `turn`.
 */
const CASES = {
  sqrt: { run: sqrt, exact: Math.sqrt, draw: ({ anySize }) => [anySize()], ulps: 2 },
  exp: { run: exp, exact: Math.exp, draw: ({ within, logLimit }) => [within(1.1 * logLimit)], ulps: 1.1 },
  log: {
    run: log,
    exact: Math.log,
    draw: ({ anySize, within }) => [within(1) > 0 ? anySize() : 1 + within(0.6)],
    ulps: 1.5,
  },
  'pow, results within 1e±9': {
    run: pow,
    exact: power,
    draw: ({ within }) => powerOf(2 ** (within(4) ** 3 / 4), within(20)),
    ulps: 2,
  },
  'pow, any result': {
    run: pow,
    exact: power,
    draw: ({ within, logLimit }) => powerOf(2 ** (within(4) ** 3 / 4), within(1.1 * logLimit)),
    ulps: 40,
  },
  magnitude: { run: magnitude, exact: Math.hypot, draw: ({ vector }) => vector(), ulps: 2.5, finiteOnly: true },
  phase: {
    run: phase,
    exact: (x, y) => angleOf(x, y, 2 * Math.PI),
    draw: ({ vector }) => vector(),
    turn: 2 * Math.PI,
    ulps: 4,
  },
  'phase in degrees': {
    run: (x, y) => phase(x, y, { degrees: true }),
    exact: (x, y) => angleOf(x, y, 360),
    draw: ({ vector }) => vector(),
    turn: 360,
    ulps: 5,
  },
  sin: { run: (x) => polarToCart(1, x).y, exact: Math.sin, draw: ({ angle }) => [angle()], smallest: 0.5, ulps: 2 },
  cos: { run: (x) => polarToCart(1, x).x, exact: Math.cos, draw: ({ angle }) => [angle()], smallest: 0.5, ulps: 2 },
  'sin of degrees': {
    run: (x) => polarToCart(1, x, { degrees: true }).y,
    exact: sineOfDegrees,
    draw: ({ angle }) => [60 * angle()],
    smallest: 0.5,
    ulps: 2,
  },
};

/** Exponents stay below 2³¹, past which JavaScript's own result is hundreds of units off. */
function powerOf(base, logarithm) {
  return [base, (logarithm / Math.log(base)) % 2 ** 31];
}

function sourcesFor({ maxExponent }) {
  const random = randomSource(3);
  const within = (limit) => (2 * (random() + random() * 2 ** -32) - 1) * limit;
  const anySize = () => 2 ** within(maxExponent - 1);
  const vector = () => {
    const size = anySize();
    return [within(1) * size, within(1) * size];
  };
  const angle = () => within([7, 5000, 2 ** 27, anySize() / 64][Math.floor(4 * random())]);
  return { within, anySize, vector, angle, logLimit: maxExponent * Math.LN2 };
}

/** A column of each operand: every pair of special values, then random samples. */
function operandsFor({ draw, finiteOnly }, dtype, flushes) {
  const sources = sourcesFor(FORMATS[dtype]);
  const specials = finiteOnly ? SPECIALS.filter(Number.isFinite) : SPECIALS;
  const rows = specials.flatMap((x) => specials.map((y) => [x, y]));
  if (!flushes) rows.push(...[1, 5, 12345].map((count) => [count * (dtype === 'f32' ? 2 ** -149 : 2 ** -1074), 0.5]));
  while (rows.length < SAMPLES) rows.push(draw(sources));
  const flush = (value) => (flushes && Math.abs(value) < 2 ** -126 ? 0 * value : value);
  return draw(sources).map((_, column) => ARRAYS[dtype].from(rows, (row) => flush(row[column])));
}

function ulpsOff(got, want, dtype, { smallest = 0, turn = Infinity }, flushes) {
  const { digits, maxExponent } = FORMATS[dtype];
  if (Object.is(got, saturate(want, dtype)) && !Number.isFinite(got)) return 0;
  if (flushes && got === 0 && Math.abs(want) < 2 ** -126) return 0;
  const exponent = Math.max(Math.floor(Math.log2(Math.max(Math.abs(want), smallest))), 1 - maxExponent);
  const distance = Math.abs(got - want);
  const error = Math.min(distance, Math.abs(turn - distance)) / 2 ** (exponent + 1 - digits);
  return Number.isNaN(error) ? Infinity : error;
}

onEachDevice('elementary functions', (device) => {
  for (const dtype of ['f32', 'f64']) {
    const flushes = device.kind === 'webgpu' && dtype === 'f32';
    for (const [name, rules] of Object.entries(CASES)) {
      it(`${name} in ${dtype}`, async (test) => {
        const columns = operandsFor(rules, dtype, flushes);
        const images = columns.map((column) => fromPixels(column, { width: SAMPLES, height: 1 }));
        const { data } = await read(rules.run(...images), { device });
        let worst = { error: 0 };
        for (const [at, got] of data.entries()) {
          const operands = columns.map((column) => column[at]);
          const error = ulpsOff(got, rules.exact(...operands), dtype, rules, flushes);
          if (error > worst.error) worst = { error, operands, got };
        }
        test.diagnostic(`${device.kind} ${dtype} ${name}: ${worst.error.toFixed(2)} ulp`);
        assert.ok(worst.error <= rules.ulps, `${worst.operands} gave ${worst.got}, ${worst.error} ulp off`);
      });
    }
  }
});

// What is wrong with an operation is said at the call, in the user's terms.

import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import { constant, defineOperation, loop } from 'foveal';
import { fovealError, imageOf, randomPixels } from '../../support/pixels.js';

const imageWith = (shape) => imageOf(randomPixels({ width: 4, height: 3, ...shape }));
const [gray, rgb] = [imageWith({}), imageWith({ channels: 3 })];

const repeated = (length, value, step) => Array.from({ length }).reduce(step, value);
const nested = (depth, value) => (depth === 0 ? value : loop(2, value, (carried) => nested(depth - 1, carried)));

function valueOfAnotherCall() {
  let kept;
  defineOperation((a) => {
    kept = a;
    return a;
  })(gray);
  return kept;
}

function leaking(a) {
  let leaked;
  loop(2, a, (sum) => {
    leaked = sum.add(1);
    return leaked;
  });
  return leaked;
}

function circular() {
  const array = [];
  array.push(array);
  return array;
}

const INVALID = {
  'an if': [(a) => (a.gt(1) ? 1 : 0), /result of gt is never used/],
  'an &&': [(a) => a.gt(1) && a.lt(9), /use select, and, or/],
  'a +': [(a) => a + 1, /not a JavaScript number/],
  'Math.sqrt': [(a) => Math.sqrt(a), /not a JavaScript number/],
  'a value of another call': [(a) => a.add(valueOfAnotherCall()), /kept from another call/],
  'a value from inside a loop': [leaking, /used outside it/],
  'a channel past the last': [(a) => a.channel(3), /from 0 to 2, but got 3/],
  'a computed channel': [(a, n) => a.channel(n), /takes a constant/],
  'arrays of the wrong length': [(a) => a.add([1, 2]), /3 and 2 channels/],
  'a fractional offset': [(a) => a.at(0.5, 0), /dx of at must be a whole number/],
  'a huge offset': [(a) => a.at(0, -1e12), /dy of at must be within 4096/],
  'a huge offset in a loop': [(a) => loop(9, 0, (_, turn) => a.at(turn.mul(1000), 0)), /reaches 8000/],
  'a missing offset': [(a) => a.at(1), /dy of at must be/],
  'an offset that is an operand': [(a, n) => a.at(n, 0), /sample reads at computed/],
  'an offset from an image': [(a) => a.at(a.channel(0), 0), /sample reads at computed/],
  'moving a computed value': [(a) => a.add(1).at(1, 0), /computed value/],
  'sampling a number': [(_, n) => n.sample(1, 0), /number operand/],
  'an unknown interpolation': [(a) => a.sample(0, 0, { interpolation: 'best' }), /interpolation must be/],
  'an unknown dtype': [(a) => a.to('int'), /'int'/],
  'an extra argument': [(a) => a.add(1, 2), /takes one argument/],
  'bitwise logic': [(a) => a.and(15), /bits/],
  'a captured image': [(a) => a.add(gray), /pass it as an operand/],
  'an operation on a value': [(a) => defineOperation((b) => b)(a), /plain function/],
  'an async function': [async (a) => (await a).add(1), /cannot be async/],
  'an unknown method': [(a) => a.plus(1), /threw: .*plus/],
  'endless recursion': [
    (a) =>
      nested(
        0,
        (function again() {
          return again() + a;
        })(),
      ),
    /threw/,
  ],
  'returning nothing': [() => {}, /returned nothing/],
  'returning text': [() => 'a', /result must be/],
  'returning no channels': [() => [], /result must be/],
  'an array that holds itself': [circular, /must be a value/],
  'a fractional count': [(a) => loop(1.5, a, (sum) => sum), /count must be a whole number/],
  'a fractional count as an operand': [(a, n) => loop(n, a, (sum) => sum), /operand 2, a loop's count,/],
  'a count from an image': [(a) => loop(a, a, (sum) => sum), /count must be a constant/],
  'a backward range': [(a) => loop({ from: 1, to: 0 }, a, (sum) => sum), /to must be/],
  'a body that returns nothing': [(a) => loop(2, a, () => {}), /loop's body must be/],
  'a body that drops a value': [(a) => loop(2, [a, 0], ([sum]) => [sum]), /an array of 2/],
  'a fraction for an integer': [(a, n) => a.to('i32').mul(n), /operand 2 meets a value of dtype i32/],
};

const EXCESSIVE = {
  'a long chain': [(a) => repeated(9000, a, (sum) => sum.add(a)), /limit is 8192/],
  'a runaway': [(a) => repeated(1e6, a, (sum) => sum.add(1)), /more than 65536 steps/],
  'an endless loop': [(a) => loop(Infinity, a, (sum) => sum), /limit is 65535/],
  'long nested loops': [(a) => loop(300, a, (row) => loop(300, row, (sum) => sum)), /90300 turns/],
  'deeply nested loops': [(a) => nested(5, a), /nested/],
  'a long array': [() => Array(65).fill(0), /65 channels/],
};

describe('defineOperation refuses', () => {
  for (const [code, cases] of Object.entries({ INVALID_ARGUMENT: INVALID, LIMIT_EXCEEDED: EXCESSIVE })) {
    for (const [name, [compute, message]] of Object.entries(cases)) {
      it(name, () => assert.throws(() => defineOperation(compute)(rgb, 0.5), fovealError(code, message)));
    }
  }

  it('bad definitions', () => {
    for (const given of [
      [],
      ['a'],
      [(a) => a, { dtype: 'int' }],
      [(a) => a, { border: 'edge' }],
      [(a) => a, { size: 3 }],
    ]) {
      assert.throws(() => defineOperation(...given), fovealError('INVALID_ARGUMENT'));
    }
  });

  it('bad operands', () => {
    const sum = defineOperation((a, b) => a.add(b));
    for (const operands of [[gray], [1, 2], [gray, '1'], [gray, []], [gray, undefined], [gray, [1, null]]]) {
      assert.throws(() => sum(...operands), fovealError('INVALID_ARGUMENT', /operand/));
    }
    for (const other of [imageWith({ width: 5 }), imageWith({ channels: 2 }), [1, 2]]) {
      assert.throws(() => sum(rgb, other), fovealError('SHAPE_MISMATCH'));
    }
  });

  it('too many images, numbers or turns', () => {
    const total = defineOperation((...all) => all.reduce((a, b) => a.add(b)));
    assert.throws(() => total(...Array(8).fill(gray)), fovealError('LIMIT_EXCEEDED', /8 images/));
    assert.throws(() => total(gray, ...Array(129).fill(1)), fovealError('LIMIT_EXCEEDED', /129 numbers/));
    const counted = defineOperation((a, count) => loop(count, a, (sum) => sum));
    assert.throws(() => counted(gray, Infinity), fovealError('LIMIT_EXCEEDED', /turns/));
  });

  it('values outside a function', () => {
    for (const use of [() => valueOfAnotherCall().add(1), () => constant(1), () => loop(1, 0, (sum) => sum)]) {
      assert.throws(use, fovealError('INVALID_ARGUMENT', /only inside/));
    }
  });

  it("a function that throws, and keeps the user's error", () => {
    const cause = new Error('mine');
    const operation = defineOperation(() => {
      throw cause;
    });
    assert.throws(() => operation(gray), { ...fovealError('INVALID_ARGUMENT', /mine/), cause });
  });
});

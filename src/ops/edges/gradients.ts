// The arithmetic of Canny's first steps: a pixel's gradient, and whether it lies on a ridge of their magnitudes.

import { constant, max, select, type Value } from '../../kernel/index.js';
import { STRONG, WEAK } from './hysteresis.js';

/** A gradient is stored as its strength, with its direction in the two bits below. */
const DIRECTION = { across: 0, down: 1, falling: 2, rising: 3 };
const DIRECTION_BITS = 2;
const DIRECTION_MASK = 3;

/** tan 22.5° in 16 bits, as OpenCV rounds it. */
const TAN_22 = 27146;

/** No gradient of bytes is as long. */
const LARGEST_LEVEL = 2048;

/** A pixel's value, or a neighbour's. */
export type Near = (dx: number, dy: number) => Value;

/** Squared strengths need the wider one. */
export type GradientDType = 'i16' | 'i32';

interface Gradient {
  /** Without their signs. */
  readonly x: Value;
  readonly y: Value;
  readonly isRising: Value;
  /** The magnitude, or for `l2` its square. */
  readonly strength: Value;
}

function sobelGradient(near: Near, l2: boolean): Gradient {
  const smoothed = (at: (step: number) => Value): Value =>
    at(-1)
      .addInRange(at(1))
      .addInRange(at(0).addInRange(at(0)));
  const [left, right] = [-1, 1].map((dx) => smoothed((dy) => near(dx, dy)));
  const [above, below] = [-1, 1].map((dy) => smoothed((dx) => near(dx, dy)));
  const [x, y] = [left.absDiff(right), above.absDiff(below)];
  const square = (value: Value): Value => value.to('i32').mul(value.to('i32'));
  const isRising = exceeds(left, right).xor(exceeds(above, below));
  return { x, y, isRising, strength: l2 ? square(x).add(square(y)) : signed(x.addInRange(y)) };
}

/** Wasm compares signed lanes in one instruction. */
function signed(value: Value): Value {
  return value.bitcast('i16');
}

function exceeds(a: Value, b: Value): Value {
  return signed(a).gtInRange(signed(b));
}

function stronger(first: Gradient, second: Gradient): Gradient {
  const wins = second.strength.gtInRange(first.strength);
  const pick = (field: keyof Gradient): Value => select(wins, second[field], first[field]);
  const isRising = wins.and(second.isRising).or(wins.not().and(first.isRising));
  return { x: pick('x'), y: pick('y'), isRising, strength: max(first.strength, second.strength) };
}

function directionOf({ x, y, isRising }: Gradient): Value {
  const shallow = x.mulHigh(TAN_22);
  // tan 67.5° is 2 more than tan 22.5°.
  const steep = shallow.addInRange(x).addInRange(x);
  const diagonal = select(isRising, constant(DIRECTION.rising, 'i16'), DIRECTION.falling);
  const notAcross = select(exceeds(y, steep), DIRECTION.down, diagonal);
  return select(exceeds(y, shallow), notAcross, DIRECTION.across);
}

/** The strongest of the channels' gradients, as it is stored. The channels give u16. */
export function gradientOf(channels: readonly Near[], dtype: GradientDType): Value {
  const gradient = channels.map((near) => sobelGradient(near, dtype === 'i32')).reduce(stronger);
  return gradient.strength.shl(DIRECTION_BITS).or(directionOf(gradient).to(dtype));
}

/** A magnitude as stored gradients compare with it. */
export function storedLevel(level: number, dtype: GradientDType): number {
  return Math.floor(Math.min(level, LARGEST_LEVEL) ** (dtype === 'i32' ? 2 : 1)) << DIRECTION_BITS;
}

/** 0, `WEAK` or `STRONG`, from stored gradients, which are 0 outside the image, and stored levels. */
export function ridgeKind(near: Near, low: Value, high: Value): Value {
  const [isOdd, isDiagonal] = [1, 2].map((bit) => near(0, 0).and(bit).gtInRange(0));
  /** The neighbour along the gradient that comes before, or after, in row order. */
  const neighbour = (side: number): Value =>
    select(isDiagonal, select(isOdd, near(-side, side), near(side, side)), select(isOdd, near(0, side), near(side, 0)));
  // With these bits cleared it exceeds only weaker neighbours, and with them set it also reaches equal ones.
  const [least, most] = [near(0, 0).and(~DIRECTION_MASK), near(0, 0).or(DIRECTION_MASK)];
  const outdoesNext = select(isDiagonal, least, most.add(1)).gtInRange(neighbour(1));
  const isRidge = least.gtInRange(max(neighbour(-1), low)).and(outdoesNext);
  const kind = select(least.gtInRange(high), constant(STRONG, high.element), WEAK);
  return select(isRidge, kind, 0).fitTo('u8');
}

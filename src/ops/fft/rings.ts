// The two kinds of number that the Fourier transform runs on: integers modulo a prime, which are exact, and complex f64.

import type { LaunchArguments } from '../../engine/index.js';
import { times } from '../../image/integers.js';
import { argument, min, type Value } from '../../kernel/index.js';

/** A residue, or a real and an imaginary part. */
export type Scalar = readonly Value[];

export interface Arithmetic {
  readonly element: 'u32' | 'f64';
  readonly parts: number;
  add(a: Scalar, b: Scalar): Scalar;
  sub(a: Scalar, b: Scalar): Scalar;
  /** For residues, Montgomery's product: a · b / 2³². */
  multiply(a: Scalar, b: Scalar): Scalar;
  /** A root of unity, in the form that `rotate` takes. */
  toTwiddle(root: Scalar): Scalar;
  rotate(value: Scalar, twiddle: Scalar): Scalar;
}

/** Both are below 2³¹, so that sums fit a word, and have roots of unity of order 2²⁶. */
export const PRIMES = [
  { modulus: 2013265921, generator: 31 },
  { modulus: 1811939329, generator: 13 },
] as const;

export const MAX_TRANSFORM_BITS = 26;

const modulus = (): Value => argument('modulus', 'u32');

/** From [0, 2p) to [0, p): the wrong choice wraps around to a larger number. */
export const reduceOnce = (value: Value, p = modulus()): Value => min(value, value.sub(p));

/** From (−p, p) to [0, p). */
export const liftOnce = (value: Value, p = modulus()): Value => min(value, value.add(p));

/** Shoup's product with a factor w that is given as ⌊w · 2³² / p⌋. */
export function multiplyByRatio(value: Value, ratio: Value, p = modulus()): Value {
  const factor = ratio.mulHigh(p).add(1);
  return reduceOnce(value.mul(factor).sub(value.mulHigh(ratio).mul(p)), p);
}

const residues: Arithmetic = {
  element: 'u32',
  parts: 1,
  add: ([a], [b]) => [reduceOnce(a.add(b))],
  sub: ([a], [b]) => [liftOnce(a.sub(b))],
  multiply: ([a], [b]) => [liftOnce(a.mulHigh(b).sub(a.mul(b).mul(argument('inverse', 'u32')).mulHigh(modulus())))],
  toTwiddle: ([root]) => [root.mul(argument('inverse', 'u32')).neg()],
  rotate: ([value], [ratio]) => [multiplyByRatio(value, ratio)],
};

const multiplyComplex = ([a, b]: Scalar, [c, d]: Scalar): Scalar => [a.mul(c).sub(b.mul(d)), a.mul(d).add(b.mul(c))];

const complex: Arithmetic = {
  element: 'f64',
  parts: 2,
  add: (a, b) => a.map((part, at) => part.add(b[at])),
  sub: (a, b) => a.map((part, at) => part.sub(b[at])),
  multiply: multiplyComplex,
  toTwiddle: (root) => root,
  rotate: multiplyComplex,
};

export const ARITHMETIC = { residues, complex };

export type RingKind = keyof typeof ARITHMETIC;

/** The host's side of an arithmetic. */
export interface Ring {
  readonly kind: RingKind;
  readonly arguments: LaunchArguments;
  /** The roots of unity at these fractions of a turn, in the form that `multiply` keeps, one part after the other. */
  roots(turns: readonly number[]): Uint32Array | Float64Array;
}

export function power(base: number | bigint, exponent: number, modulo: number): bigint {
  const m = BigInt(modulo);
  let [result, square] = [1n, BigInt(base) % m];
  for (let rest = exponent; rest > 0; rest = Math.floor(rest / 2)) {
    if (rest % 2 === 1) result = (result * square) % m;
    square = (square * square) % m;
  }
  return result;
}

/** What `multiplyByRatio` takes to multiply by `numerator / denominator`. */
export function ratioOf(numerator: number, denominator: number, p: number): number {
  const factor = (BigInt(numerator) * power(denominator, p - 2, p)) % BigInt(p);
  return Number((factor << 32n) / BigInt(p));
}

export function residueRing({ modulus: p, generator }: (typeof PRIMES)[number]): Ring {
  const halvings = times(MAX_TRANSFORM_BITS, (bit) => power(generator, (p - 1) / 2 ** (bit + 1), p));
  const rootAt = (turn: number): number => {
    const factors = halvings.filter((_, bit) => (turn * 2 ** (bit + 1)) & 1);
    return Number(factors.reduce((product, factor) => (product * factor) % BigInt(p), 2n ** 32n % BigInt(p)));
  };
  return {
    kind: 'residues',
    arguments: { modulus: p, inverse: Number(power(p, 2 ** 31 - 1, 2 ** 32)) },
    roots: (turns) => Uint32Array.from(turns, rootAt),
  };
}

export const complexRing: Ring = {
  kind: 'complex',
  arguments: {},
  roots: (turns) =>
    Float64Array.from([Math.cos, Math.sin].flatMap((part) => turns.map((turn) => part(2 * Math.PI * turn)))),
};

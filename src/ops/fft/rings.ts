// The two kinds of number that the Fourier transform runs on: integers modulo a prime, which are exact, and complex f64.

import { param } from '../../engine/index.js';
import { times } from '../../image/integers.js';
import { constant, min, select, type Value } from '../../kernel/index.js';

/** A residue, or a real and an imaginary part. */
export type Scalar = readonly Value[];

export const SCALAR_TYPES = {
  residues: { element: 'u32', parts: 1 },
  complex: { element: 'f64', parts: 2 },
} as const;

export type RingKind = keyof typeof SCALAR_TYPES;

/** A ring, as the host knows it. */
export interface Ring {
  readonly kind: RingKind;
  /** For residues: the prime, and its inverse modulo 2³². */
  readonly prime?: { readonly modulus: number; readonly inverse: number };
  /** The roots of unity at these fractions of a turn, in the form that `multiply` keeps, one part after the other. */
  roots(turns: readonly number[]): Uint32Array | Float64Array;
}

/** A ring, as a kernel sees it. */
export interface Arithmetic {
  /** Complex numbers have none. */
  readonly modulus?: Value;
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

/** From [0, 2p) to [0, p): the wrong choice wraps around to a larger number. */
export const reduceOnce = (value: Value, p: Value): Value => min(value, value.sub(p));

/** From (−p, p) to [0, p). */
export const liftOnce = (value: Value, p: Value): Value => min(value, value.add(p));

/** Shoup's product with a factor w that is given as ⌊w · 2³² / p⌋. */
export function multiplyByRatio(value: Value, ratio: Value, p: Value): Value {
  const factor = ratio.mulHigh(p).add(1);
  return reduceOnce(value.mul(factor).sub(value.mulHigh(ratio).mul(p)), p);
}

function residues({ modulus, inverse }: { modulus: Value; inverse: Value }): Arithmetic {
  return {
    modulus,
    add: ([a], [b]) => [reduceOnce(a.add(b), modulus)],
    sub: ([a], [b]) => [liftOnce(a.sub(b), modulus)],
    multiply: ([a], [b]) => [liftOnce(a.mulHigh(b).sub(a.mul(b).mul(inverse).mulHigh(modulus)), modulus)],
    toTwiddle: ([root]) => [root.mul(inverse).neg()],
    rotate: ([value], [ratio]) => [multiplyByRatio(value, ratio, modulus)],
  };
}

const multiplyComplex = ([a, b]: Scalar, [c, d]: Scalar): Scalar => [a.mul(c).sub(b.mul(d)), a.mul(d).add(b.mul(c))];

const complex: Arithmetic = {
  add: (a, b) => a.map((part, at) => part.add(b[at])),
  sub: (a, b) => a.map((part, at) => part.sub(b[at])),
  multiply: multiplyComplex,
  toTwiddle: (root) => root,
  rotate: multiplyComplex,
};

export const RING = param.seenAs(
  param.group({ prime: param.optional(param.group({ modulus: param.u32, inverse: param.u32 })) }),
  ({ prime }) => (prime ? residues(prime) : complex),
);

function power(base: number | bigint, exponent: number, modulo: number): bigint {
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
    prime: { modulus: p, inverse: Number(power(p, 2 ** 31 - 1, 2 ** 32)) },
    roots: (turns) => Uint32Array.from(turns, rootAt),
  };
}

export const complexRing: Ring = {
  kind: 'complex',
  roots: (turns) =>
    Float64Array.from([Math.cos, Math.sin].flatMap((part) => turns.map((turn) => part(2 * Math.PI * turn)))),
};

/** The integer nearest 0 that has these remainders by the two primes (Garner's method). */
export function combineResidues(first: Value, second: Value): Value {
  const [p, q] = PRIMES.map(({ modulus }) => modulus);
  const modulo = constant(q, 'u32');
  const gap = liftOnce(second.sub(reduceOnce(first, modulo)), modulo);
  const multiple = multiplyByRatio(gap, constant(ratioOf(1, p, q), 'u32'), modulo).to('i32');
  return select(multiple.gt(q >> 1), multiple.sub(q), multiple)
    .to('i64')
    .mul(p)
    .add(first.to('i64'));
}

// Power series, shortened for the interval on which they are used.

import { times } from '../../image/integers.js';
import { polynomial, type Value } from '../value.js';

export interface Series {
  /** The Taylor coefficient of a power. */
  coefficient(power: number): number;
  readonly interval: readonly [low: number, high: number];
  /** How many terms each precision needs. */
  readonly terms: { readonly f32: number; readonly f64: number };
}

/** More than any series here needs for f64. */
const TAYLOR_TERMS = 28;

export function factorial(count: number): number {
  return count < 2 ? 1 : count * factorial(count - 1);
}

/** The coefficients of the Chebyshev polynomials on an interval, by degree. */
function chebyshevPolynomials([low, high]: Series['interval']): number[][] {
  const [shift, slope] = [(low + high) / (low - high), 2 / (high - low)];
  const found = [[1], [shift, slope]];
  while (found.length < TAYLOR_TERMS) {
    const [older, old] = found.slice(-2);
    const next = (power: number): number =>
      2 * (shift * (old[power] ?? 0) + slope * (old[power - 1] ?? 0)) - (older[power] ?? 0);
    found.push(times(old.length + 1, next));
  }
  return found;
}

/** Cancels each high power with a Chebyshev polynomial, which is the least change that does so on the interval. */
function economize({ coefficient, interval }: Series, terms: number): number[] {
  let coefficients = times(TAYLOR_TERMS, coefficient);
  for (const chebyshev of chebyshevPolynomials(interval).slice(terms).reverse()) {
    const degree = chebyshev.length - 1;
    const weight = coefficients[degree] / chebyshev[degree];
    coefficients = coefficients.slice(0, degree).map((value, power) => value - weight * chebyshev[power]);
  }
  return coefficients;
}

export function sumSeries(series: Series, x: Value): Value {
  return polynomial(x, economize(series, series.terms[x.element as 'f32' | 'f64']));
}

import { constant, select, type Value } from '../value.js';
import { type AngleUnit, isFiniteFloat } from './floats.js';
import { reduceAngle } from './quarter-turns.js';
import { factorial, type Series, sumSeries } from './series.js';

/** (sin r − r) / r³, in powers of r². */
const SINE_TAIL: Series = {
  coefficient: (power) => (-1) ** (power + 1) / factorial(2 * power + 3),
  interval: [0, 0.62],
  terms: { f32: 3, f64: 6 },
};

/** (cos r − 1) / r², in powers of r². */
const COSINE_TAIL: Series = {
  coefficient: (power) => (-1) ** (power + 1) / factorial(2 * power + 2),
  interval: [0, 0.62],
  terms: { f32: 4, f64: 7 },
};

/** The sine of an angle that is first advanced by whole quarter turns. */
function advancedSine(angle: Value, unit: AngleUnit, advance: number): Value {
  const { quarters, rest } = reduceAngle(angle, unit);
  const quadrant = quarters.add(advance);
  const square = rest.mul(rest);
  const sine = rest.mul(square).mulAdd(sumSeries(SINE_TAIL, square), rest);
  const cosine = square.mulAdd(sumSeries(COSINE_TAIL, square), 1);
  const value = select(quadrant.and(1).eq(0), sine, cosine);
  // Subtracting keeps an exact 0 positive.
  const signed = select(quadrant.and(2).eq(0), value, constant(0, angle.element).pin().sub(value));
  return select(isFiniteFloat(angle), signed, Number.NaN);
}

/** Whole quarter turns in degrees give exactly 0 and ±1, here and in `cos`. */
export function sin(angle: Value, unit: AngleUnit): Value {
  return advancedSine(angle, unit, 0);
}

export function cos(angle: Value, unit: AngleUnit): Value {
  return advancedSine(angle, unit, 1);
}

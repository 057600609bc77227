import { constant, max, min, select, type Value } from '../value.js';
import { type AngleUnit, formatOf, HALF_TURN } from './floats.js';
import { type Series, sumSeries } from './series.js';

/** (atan t − t) / t³, in powers of t². */
const ARCTANGENT_TAIL: Series = {
  coefficient: (power) => (-1) ** (power + 1) / (2 * power + 3),
  interval: [0, 0.1716],
  terms: { f32: 5, f64: 11 },
};

/** The angle of a slope from 0 to 1. Past an eighth of a half turn, it is measured back from the diagonal. */
function octantAngle(slope: Value, halfTurn: number): Value {
  const isSteep = slope.gt(Math.SQRT2 - 1);
  const t = select(isSteep, slope.sub(1).div(slope.add(1)), slope);
  const square = t.mul(t);
  const radians = t.mul(square).mulAdd(sumSeries(ARCTANGENT_TAIL, square), t).pin();
  const angle = halfTurn === Math.PI ? radians : radians.mul(halfTurn / Math.PI);
  return select(isSteep, angle.add(halfTurn / 4), angle);
}

/** The angle of the point (x, y), within a half turn of 0. The two zeros are alike, and the origin gives 0. */
export function atan2(y: Value, x: Value, unit: AngleUnit = 'radians'): Value {
  const halfTurn = HALF_TURN[unit];
  const from = (start: number, angle: Value): Value => constant(start, x.element).sub(angle).pin();
  const [short, long] = [min(x.abs(), y.abs()), max(x.abs(), y.abs())];
  // A GPU may divide by way of the reciprocal, which is flushed to 0 for the largest floats.
  const scale = select(long.gt(2 ** (formatOf(x).bias - 2)), constant(0.125, x.element), 1);
  const slope = select(short.eq(long), long.gt(0).to(x.element), short.mul(scale).div(long.mul(scale)));
  const inOctant = octantAngle(slope, halfTurn);
  const inQuadrant = select(y.abs().gt(x.abs()), from(halfTurn / 2, inOctant), inOctant);
  const inHalf = select(x.lt(0), from(halfTurn, inQuadrant), inQuadrant);
  return select(x.isNan().or(y.isNan()), Number.NaN, select(y.lt(0), inHalf.neg(), inHalf));
}

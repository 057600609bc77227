import { constant, max, min, select, type Value } from '../value.js';
import { type AngleUnit, bitsIn, HALF_TURN, unitNear } from './floats.js';
import { type Series, sumSeries } from './series.js';

/** (atan t − t) / t³, in powers of t². */
const ARCTANGENT_TAIL: Series = {
  coefficient: (power) => (-1) ** (power + 1) / (2 * power + 3),
  interval: [0, 0.1716],
  terms: { f32: 5, f64: 11 },
};

/** The angle whose tangent is `short / long`. Past half of the octant, it is measured back from the diagonal. */
function octantAngle(short: Value, long: Value, halfTurn: number): Value {
  const { inverse } = unitNear(long);
  const [rise, run] = [short.mul(inverse), long.mul(inverse)];
  // Only an infinite run reaches 4. The limit puts two infinities on the diagonal.
  const isSteep = rise.gt(min(run.mul(Math.SQRT2 - 1), 4));
  const slope = rise.sub(select(isSteep, run, 0)).div(run.add(select(isSteep, rise, 0)));
  const t = select(short.lt(long), slope, 0);
  const square = t.mul(t);
  const radians = t.mul(square).mulAdd(sumSeries(ARCTANGENT_TAIL, square), t).pin();
  const angle = halfTurn === Math.PI ? radians : radians.mul(halfTurn / Math.PI);
  return angle.add(select(isSteep, constant(halfTurn / 4, t.element), 0)).pin();
}

/** `limit − angle` where the condition holds, for an angle from 0 to the limit. */
function mirrored(angle: Value, condition: Value, limit: number): Value {
  return select(condition, constant(limit, angle.element), 0).sub(angle).pin().abs();
}

/** The angle of the point (x, y), from 0 to a whole turn. The two zeros are alike, and the origin gives 0. */
export function atan2(y: Value, x: Value, unit: AngleUnit): Value {
  const halfTurn = HALF_TURN[unit];
  const [across, up] = [x.abs(), y.abs()];
  const inOctant = octantAngle(min(across, up), max(across, up), halfTurn);
  const inHalf = mirrored(mirrored(inOctant, up.gt(across), halfTurn / 2), x.lt(0), halfTurn);
  const nanOrZero = select(across.add(up).isNan(), constant(Number.NaN, x.element), 0);
  return bitsIn(mirrored(inHalf, y.lt(0), 2 * halfTurn))
    .or(bitsIn(nanOrZero))
    .bitcast(x.element);
}

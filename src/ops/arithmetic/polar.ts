// Between Cartesian and polar coordinates.

import { type DType, isFloat, rangeOf } from '../../image/dtype.js';
import type { Image } from '../../image/image.js';
import { select } from '../../kernel/index.js';
import { type AngleUnit, atan2, cos, HALF_TURN, hypot, sin } from '../../kernel/math/index.js';
import { ElementCall, type ResultOptions } from './call.js';
import type { FloatDType } from './dtypes.js';
import { type Feeds, type Formula, feed, type Operand } from './formula.js';

/** Options of `magnitude`. */
export interface MagnitudeOptions<D extends DType = DType> extends ResultOptions<D> {
  /** Gives x² + y², without the root. */
  readonly squared?: boolean;
}

/** Options of the functions that take or give an angle. */
export interface AngleOptions<D extends DType = DType> extends ResultOptions<D> {
  /** Angles are in degrees, not radians. */
  readonly degrees?: boolean;
}

interface Mode {
  readonly working: DType;
  readonly unit?: AngleUnit;
}

const length: Formula<Mode> = {
  name: 'magnitude',
  cost: 12,
  compute: ({ x, y }, { working }) => hypot(x.to(working), y.to(working)),
};

const squaredLength: Formula<Mode> = {
  name: 'squared magnitude',
  cost: 4,
  compute(values, { working }) {
    const [x, y] = [values.x.to(working), values.y.to(working)];
    return x.mul(x).add(y.mul(y));
  },
};

const direction: Formula<Required<Mode>> = {
  name: 'phase',
  cost: 30,
  compute({ x, y }, { working, unit }, result) {
    const turn = 2 * HALF_TURN[unit];
    const signed = atan2(y.to(working), x.to(working), unit);
    const angle = select(signed.lt(0), signed.add(turn), signed).saturateTo(result);
    // An angle just short of a turn can round up to one.
    const limit = isFloat(result) ? turn : Math.ceil(turn);
    return limit > rangeOf(result).max ? angle : select(angle.eq(limit), 0, angle);
  },
};

const component: Formula<Required<Mode> & { axis: 'x' | 'y' }> = {
  name: 'polarToCart',
  cost: 60,
  compute: ({ magnitude, angle }, { working, unit, axis }) =>
    magnitude.to(working).mul((axis === 'x' ? cos : sin)(angle.to(working), unit)),
};

/** A checked call on two operands in floats, with the one switch that its options have. */
function begin<D extends DType, Switch extends string>(
  caller: string,
  operands: Record<string, unknown>,
  options: (ResultOptions<D> & { readonly [Name in Switch]?: boolean }) | undefined,
  switchName: Switch,
): { call: ElementCall; dtype: D; working: DType; feeds: Feeds; isOn: boolean } {
  const call = new ElementCall(caller);
  const [first, second] = Object.keys(operands);
  const [a, b] = call.pair(operands[first], operands[second], [first, second]);
  const checked = call.options(options, ['dtype', switchName]);
  const dtype = call.floatResultDType<D>(checked.dtype);
  const working = call.workingFloat(dtype);
  const feeds = { [first]: feed(a, working), [second]: feed(b, working) };
  return { call, dtype, working, feeds, isOn: call.boolean(switchName, checked[switchName] ?? false) };
}

const unitOf = (isDegrees: boolean): AngleUnit => (isDegrees ? 'degrees' : 'radians');

/** The length of each vector (x, y). */
export function magnitude<A extends DType = never, B extends DType = never, D extends DType = FloatDType<A, B>>(
  x: Operand<A>,
  y: Operand<B>,
  options?: MagnitudeOptions<D>,
): Image<NoInfer<D>> {
  const { call, dtype, working, feeds, isOn } = begin<D, 'squared'>('magnitude', { x, y }, options, 'squared');
  return call.apply(isOn ? squaredLength : length, dtype, feeds, { working });
}

/** The angle of each vector (x, y), from the x axis toward the y axis, in [0, 2π) or [0, 360). That of (0, 0) is 0. */
export function phase<A extends DType = never, B extends DType = never, D extends DType = FloatDType<A, B>>(
  x: Operand<A>,
  y: Operand<B>,
  options?: AngleOptions<D>,
): Image<NoInfer<D>> {
  const { call, dtype, working, feeds, isOn } = begin<D, 'degrees'>('phase', { x, y }, options, 'degrees');
  return call.apply(direction, dtype, feeds, { working, unit: unitOf(isOn) });
}

/** `magnitude` and `phase` together. */
export function cartToPolar<A extends DType = never, B extends DType = never, D extends DType = FloatDType<A, B>>(
  x: Operand<A>,
  y: Operand<B>,
  options?: AngleOptions<D>,
): { magnitude: Image<NoInfer<D>>; angle: Image<NoInfer<D>> } {
  const { call, dtype, working, feeds, isOn } = begin<D, 'degrees'>('cartToPolar', { x, y }, options, 'degrees');
  return {
    magnitude: call.apply(length, dtype, feeds, { working }),
    angle: call.apply(direction, dtype, feeds, { working, unit: unitOf(isOn) }),
  };
}

/** The vectors of given lengths and angles. A magnitude of 1 gives the cosine and the sine. */
export function polarToCart<A extends DType = never, B extends DType = never, D extends DType = FloatDType<A, B>>(
  magnitude: Operand<A>,
  angle: Operand<B>,
  options?: AngleOptions<D>,
): { x: Image<NoInfer<D>>; y: Image<NoInfer<D>> } {
  const operands = { magnitude, angle };
  const { call, dtype, working, feeds, isOn } = begin<D, 'degrees'>('polarToCart', operands, options, 'degrees');
  const along = (axis: 'x' | 'y'): Image<D> =>
    call.apply(component, dtype, feeds, { working, unit: unitOf(isOn), axis });
  return { x: along('x'), y: along('y') };
}

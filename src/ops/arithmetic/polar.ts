// Between Cartesian and polar coordinates.

import { type DType, isFloat, rangeOf } from '../../image/dtype.js';
import type { Image } from '../../image/image.js';
import { select } from '../../kernel/index.js';
import { type AngleUnit, atan2, cos, HALF_TURN, hypot, sin } from '../../kernel/math/index.js';
import { ElementCall, type ResultOptions } from './call.js';
import type { FloatDType } from './dtypes.js';
import type { Formula, Operand } from './formula.js';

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

const length: Formula = { name: 'magnitude', cost: 12, compute: ({ x, y }) => hypot(x, y) };

const squaredLength: Formula = { name: 'squared magnitude', cost: 4, compute: ({ x, y }) => x.mul(x).add(y.mul(y)) };

const direction: Formula<AngleUnit> = {
  name: 'phase',
  cost: 30,
  compute({ x, y }, unit, result) {
    const turn = 2 * HALF_TURN[unit];
    const angle = atan2(y, x, unit).saturateTo(result);
    // An angle just short of a turn can round up to one.
    const limit = isFloat(result) ? turn : Math.ceil(turn);
    return limit > rangeOf(result).max ? angle : select(angle.ne(limit), angle, 0);
  },
};

const component: Formula<{ axis: 'x' | 'y'; unit: AngleUnit }> = {
  name: 'polarToCart',
  cost: 60,
  compute: ({ magnitude, angle }, { axis, unit }) => magnitude.mul((axis === 'x' ? cos : sin)(angle, unit)),
};

/** Checks a call on two operands whose options have one switch. Gives the switch, and a way to apply formulas. */
function checkCall<D extends DType, Switch extends string>(
  caller: string,
  given: Record<string, unknown>,
  options: (ResultOptions<D> & { readonly [Name in Switch]?: boolean }) | undefined,
  switchName: Switch,
): [isOn: boolean, apply: <Mode>(formula: Formula<Mode>, mode?: Mode) => Image<D>] {
  const call = new ElementCall(caller);
  const [first, second] = Object.keys(given);
  const [a, b] = call.pair(given[first], given[second], first, second);
  const checked = call.options(options, ['dtype', switchName]);
  const dtype = call.floatResultDType<D>(checked.dtype);
  return [
    call.boolean(switchName, checked[switchName] ?? false),
    (formula, mode) => call.applyIn(call.workingFloat(dtype), formula, dtype, { [first]: a, [second]: b }, mode),
  ];
}

const unitOf = (isDegrees: boolean): AngleUnit => (isDegrees ? 'degrees' : 'radians');

/** The length of each vector (x, y). */
export function magnitude<A extends DType = never, B extends DType = never, D extends DType = FloatDType<A, B>>(
  x: Operand<A>,
  y: Operand<B>,
  options?: MagnitudeOptions<D>,
): Image<NoInfer<D>> {
  const [squared, apply] = checkCall<D, 'squared'>('magnitude', { x, y }, options, 'squared');
  return apply(squared ? squaredLength : length);
}

/** The angle of each vector (x, y), from the x axis toward the y axis, in [0, 2π) or [0, 360). That of (0, 0) is 0. */
export function phase<A extends DType = never, B extends DType = never, D extends DType = FloatDType<A, B>>(
  x: Operand<A>,
  y: Operand<B>,
  options?: AngleOptions<D>,
): Image<NoInfer<D>> {
  const [degrees, apply] = checkCall<D, 'degrees'>('phase', { x, y }, options, 'degrees');
  return apply(direction, unitOf(degrees));
}

/** `magnitude` and `phase` together. */
export function cartToPolar<A extends DType = never, B extends DType = never, D extends DType = FloatDType<A, B>>(
  x: Operand<A>,
  y: Operand<B>,
  options?: AngleOptions<D>,
): { magnitude: Image<NoInfer<D>>; angle: Image<NoInfer<D>> } {
  const [degrees, apply] = checkCall<D, 'degrees'>('cartToPolar', { x, y }, options, 'degrees');
  return { magnitude: apply(length), angle: apply(direction, unitOf(degrees)) };
}

/** The vectors of given lengths and angles. A magnitude of 1 gives the cosine and the sine. */
export function polarToCart<A extends DType = never, B extends DType = never, D extends DType = FloatDType<A, B>>(
  magnitude: Operand<A>,
  angle: Operand<B>,
  options?: AngleOptions<D>,
): { x: Image<NoInfer<D>>; y: Image<NoInfer<D>> } {
  const [degrees, apply] = checkCall<D, 'degrees'>('polarToCart', { magnitude, angle }, options, 'degrees');
  const unit = unitOf(degrees);
  return { x: apply(component, { axis: 'x', unit }), y: apply(component, { axis: 'y', unit }) };
}

// Minimum, maximum and clamp. Rounding keeps order, so a number can be rounded first without changing any result.

import { type DType, isFloat } from '../../image/dtype.js';
import { Image } from '../../image/image.js';
import { maxSkipNan, minSkipNan, select } from '../../kernel/index.js';
import { ElementCall, type ResultOptions } from './call.js';
import type { CommonDType } from './dtypes.js';
import { type Formula, mapNumbers, type Operand, type PerChannel } from './formula.js';

type Extreme = 'minimum' | 'maximum';

const extreme: Formula<Extreme> = {
  name: 'extreme',
  compute: ({ a, b }, which) => (which === 'minimum' ? minSkipNan : maxSkipNan)(a, b),
};

const clamped: Formula = {
  name: 'clamp',
  cost: 4,
  compute: ({ image, low, high }) => select(image.isNan(), image, minSkipNan(maxSkipNan(image, low), high)),
};

/** An integer cannot be NaN, so the value that never wins stands in for it. */
function rival(operand: Operand, which: Extreme, working: DType): Operand {
  if (operand instanceof Image || isFloat(working)) return operand;
  const loser = which === 'minimum' ? Infinity : -Infinity;
  return mapNumbers(operand, (value) => (Number.isNaN(value) ? loser : value));
}

function extremeOf<D extends DType>(which: Extreme, a: unknown, b: unknown, options?: ResultOptions<D>): Image<D> {
  const call = new ElementCall(which);
  const [left, right] = call.pair(a, b);
  const dtype = call.resultDType(call.options(options, ['dtype']).dtype);
  const working = call.workingDType(dtype);
  const operands = { a: rival(left, which, working), b: rival(right, which, working) };
  return call.applyIn(working, extreme, dtype, operands, which);
}

/** The smaller of `a` and `b`. Where one is NaN, the other. */
export function minimum<A extends DType = never, B extends DType = never, D extends DType = CommonDType<A, B>>(
  a: Operand<A>,
  b: Operand<B>,
  options?: ResultOptions<D>,
): Image<NoInfer<D>> {
  return extremeOf('minimum', a, b, options);
}

/** The larger of `a` and `b`. Where one is NaN, the other. */
export function maximum<A extends DType = never, B extends DType = never, D extends DType = CommonDType<A, B>>(
  a: Operand<A>,
  b: Operand<B>,
  options?: ResultOptions<D>,
): Image<NoInfer<D>> {
  return extremeOf('maximum', a, b, options);
}

function areCrossed(low: PerChannel, high: PerChannel, channels: number): boolean {
  const at = (numbers: PerChannel, channel: number): number =>
    typeof numbers === 'number' ? numbers : numbers[channel];
  if (typeof low === 'number' && typeof high === 'number') return low > high;
  return Array.from({ length: channels }).some((_, channel) => at(low, channel) > at(high, channel));
}

/** Limits each element to `low` and `high`. NaN stays NaN. Where bounds that are images cross, `high` wins. */
export function clamp<
  T extends DType,
  L extends DType = never,
  H extends DType = never,
  D extends DType = CommonDType<CommonDType<T, L>, H>,
>(image: Image<T>, low: Operand<L>, high: Operand<H>, options?: ResultOptions<D>): Image<NoInfer<D>> {
  const call = new ElementCall('clamp');
  const [source, floor, ceiling] = [call.source('image', image), call.operand('low', low), call.operand('high', high)];
  if (!(floor instanceof Image || ceiling instanceof Image) && areCrossed(floor, ceiling, call.channels)) {
    throw call.invalid('high', `at least low, ${floor}`, high);
  }
  const dtype = call.resultDType(call.options(options, ['dtype']).dtype);
  const working = call.workingDType(dtype);
  const operands = { image: source, low: rival(floor, 'maximum', working), high: rival(ceiling, 'minimum', working) };
  return call.applyIn(working, clamped, dtype, operands);
}

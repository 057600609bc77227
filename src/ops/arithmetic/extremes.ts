// Minimum, maximum and clamp. Rounding keeps order, so a number can be rounded first without changing any result.

import { type DType, isFloat } from '../../image/dtype.js';
import { Image } from '../../image/image.js';
import { maxSkipNan, minSkipNan, select } from '../../kernel/index.js';
import { ElementCall, type ResultOptions } from './call.js';
import type { CommonDType } from './dtypes.js';
import { type Feed, type Formula, feed, type Operand, type PerChannel } from './formula.js';

type Extreme = 'minimum' | 'maximum';

const extreme: Formula<{ which: Extreme; working: DType }> = {
  name: 'extreme',
  compute: ({ a, b }, { which, working }) =>
    (which === 'minimum' ? minSkipNan : maxSkipNan)(a.to(working), b.to(working)),
};

const clamped: Formula<DType> = {
  name: 'clamp',
  cost: 4,
  compute({ image, low, high }, working) {
    const value = image.to(working);
    return select(value.isNan(), value, minSkipNan(maxSkipNan(value, low.to(working)), high.to(working)));
  },
};

/** An integer cannot be NaN, so the value that never wins stands in for it. */
function rival(operand: Operand, which: Extreme, working: DType): Feed {
  const loser = which === 'minimum' ? Infinity : -Infinity;
  return feed(operand, working, (value) => (Number.isNaN(value) && !isFloat(working) ? loser : value));
}

function extremeOf<D extends DType>(which: Extreme, a: unknown, b: unknown, options?: ResultOptions<D>): Image<D> {
  const call = new ElementCall(which);
  const [left, right] = call.pair(a, b);
  const dtype = call.resultDType(call.options(options, ['dtype']).dtype);
  const working = call.workingDType(dtype);
  const feeds = { a: rival(left, which, working), b: rival(right, which, working) };
  return call.apply(extreme, dtype, feeds, { which, working });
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
  const feeds = { image: source, low: rival(floor, 'maximum', working), high: rival(ceiling, 'minimum', working) };
  return call.apply(clamped, dtype, feeds, working);
}

// Any metric but SHD, straight from its definition, in floats. Means are taken off before anything is multiplied.

import { defineItemKernel, gridOf, isEmulated, param, type StoredImage, slowdownOf } from '../../engine/index.js';
import { type DType, isFloat } from '../../image/dtype.js';
import { times } from '../../image/integers.js';
import { constant, forRange, max, select, type Value, variable, when } from '../../kernel/index.js';
import { FLOAT_FORMATS, magnitudeWordOf, powerOfTwo } from '../../kernel/math/floats.js';
import { floatFor, type Match } from './job.js';
import {
  degreeOf,
  gainOf,
  keptFinite,
  type Method,
  STATISTICS_OF,
  type Statistic,
  scoreOf,
  usesMeans,
} from './methods.js';
import { WINDOW_SOURCE, Windows } from './windows.js';

interface Variant {
  readonly method: Method;
  /** Only replaces the scores that are NaN. */
  readonly repairs: boolean;
}

/** A window of floats is scaled until its largest element is near 2⁴⁰, so that squares neither overflow nor vanish. */
const PEAK_EXPONENT = 40;

/** An element of the window and the template's, as they are and less their means. */
interface Pair {
  readonly i: Value;
  readonly t: Value;
  readonly iCentred: Value;
  readonly tCentred: Value;
  readonly gain: Value;
}

const square = (value: Value): Value => value.mul(value);

const SUMMANDS: Record<Exclude<Statistic, 'shd'>, (pair: Pair) => Value> = {
  product: ({ i, t }) => i.mul(t),
  energy: ({ i }) => square(i),
  templateEnergy: ({ t }) => square(t),
  covariance: ({ iCentred, tCentred }) => iCentred.mul(tCentred),
  variance: ({ iCentred }) => square(iCentred),
  templateVariance: ({ tCentred }) => square(tCentred),
  ssd: ({ i, t }) => square(i.sub(t)),
  zssd: ({ iCentred, tCentred }) => square(iCentred.sub(tCentred)),
  lssd: ({ i, t, gain }) => square(i.sub(gain.mul(t))),
  sad: ({ i, t }) => i.sub(t).abs(),
  zsad: ({ iCentred, tCentred }) => iCentred.sub(tCentred).abs(),
  lsad: ({ i, t, gain }) => i.sub(gain.mul(t)).abs(),
};

/** The largest biased exponent in each window and the template. NaN and the infinities have the very largest. */
function peakExponent(windows: Windows): Value {
  const zero = constant(0, 'i32').splat(windows.lanes);
  const peak = variable(zero);
  forRange(0, windows.channels, (channel) => {
    const [word] = windows.fold(channel, [zero], (elements) => [max(...elements.map(magnitudeWordOf))], max);
    peak.set(max(peak.get(), word));
  });
  return peak.get().shr(FLOAT_FORMATS[windows.float].fractionBits % 32);
}

/** Means are measured from an element, which makes those of a flat window exact. */
function pairing(windows: Windows, channel: Value, zero: Value, scaled: (value: Value) => Value, needsMeans: boolean) {
  if (!needsMeans) return ([i, t]: Value[]): Pair => ({ i, t, iCentred: i, tCentred: t, gain: zero });
  const pivots = windows.firstSelected(channel).map(scaled);
  const fromPivots = (elements: Value[]): Value[] => elements.map((value, at) => value.sub(pivots[at]).pin());
  const one = constant(1, zero.element);
  const [count, ...sums] = windows.fold(channel, [constant(0, zero.element), zero, zero], (elements) => [
    one,
    ...fromPivots(elements.map(scaled)),
  ]);
  const offsets = sums.map((sum) => sum.div(count));
  const [sum, templateSum] = sums.map((part, at) => part.add(pivots[at].mul(count)));
  const gain = gainOf(sum, templateSum);
  return ([i, t]: Value[]): Pair => {
    const [iCentred, tCentred] = fromPivots([i, t]).map((value, at) => value.sub(offsets[at]));
    return { i, t, iCentred, tCentred, gain };
  };
}

function scoreScaled(windows: Windows, method: Method, scaled: (value: Value) => Value): Value {
  const zero = constant(0, windows.float).splat(windows.lanes);
  const summands = STATISTICS_OF[method].map((statistic) => SUMMANDS[statistic as keyof typeof SUMMANDS]);
  const zeros = summands.map(() => zero);
  const totals = zeros.map(variable);
  forRange(0, windows.channels, (channel) => {
    const pairOf = pairing(windows, channel, zero, scaled, usesMeans(method));
    const sums = windows.fold(channel, zeros, (elements) => summands.map((of) => of(pairOf(elements.map(scaled)))));
    for (const [at, total] of totals.entries()) total.set(total.get().add(sums[at]));
  });
  const statistics = totals.map((total) => total.get());
  return scoreOf(method, statistics);
}

function scoreWindows(windows: Windows, method: Method, dtype: DType): Value {
  if (!isFloat(dtype)) return scoreScaled(windows, method, (value) => value).to('f32');
  const { bias } = FLOAT_FORMATS[dtype];
  const peak = peakExponent(windows);
  const shift = max(peak.sub(bias + PEAK_EXPONENT), 1 - bias);
  const [down, up] = [shift.neg(), shift].map((exponent) => powerOfTwo(exponent.to(dtype)));
  const scaledScore = scoreScaled(windows, method, (value) => value.mul(down));
  const score = times(degreeOf(method), () => up).reduce((product, factor) => product.mul(factor), scaledScore);
  return select(peak.gt(2 * bias), Number.NaN, keptFinite(score, dtype));
}

const matchWindows = defineItemKernel({
  name: 'matchDirectly',
  parameters: { source: WINDOW_SOURCE, target: param.outputImage, locate: param.grid },
  item(index, { source, target, locate }, { method, repairs }: Variant) {
    const { image, lanes } = source;
    const { x: run, y, batch } = locate(index);
    const x = run.mul(lanes);
    const at = target.rowStart(y, batch).add(x);
    const isWanted = repairs ? target.elements.load(at, lanes).isNan().any() : constant(1, 'bool');
    when(isWanted, () => {
      const scores = scoreWindows(new Windows(source, { x, y, batch }), method, image.dtype);
      // A lane's score must not depend on its neighbours, some of which may be padding.
      const old = repairs ? target.elements.load(at, lanes) : undefined;
      target.elements.store(at, old ? select(old.isNan(), scores, old) : scores);
    });
  },
});

/** With `repairs`, only the scores that are NaN are computed. */
export function matchDirectly(match: Match, repairs: boolean): void {
  const { plan, method, image, template, mask, target } = match;
  const lanes = isEmulated(floatFor(image.dtype), plan.traits) ? 1 : 4;
  const stride = lanes > 1 ? image.channels : 0;
  const stepOf = ({ batch, height, pitch }: StoredImage): number => (batch > 1 ? height * pitch : 0);
  const source = { image, template, mask, imageStep: stepOf(image), templateStep: stepOf(template), lanes, stride };
  const grid = gridOf(target, { width: lanes, height: 1 });
  // Repairs are rare, but a GPU must survive an image that needs them everywhere.
  const elementCost =
    repairs && plan.traits.schedule === 'cpu' ? 1 : 16 * lanes * slowdownOf(floatFor(image.dtype), plan.traits);
  const cost = elementCost * template.width * template.height * template.channels;
  plan.forEach(matchWindows, { method, repairs }, grid.count, { source, target, locate: grid }, cost);
}

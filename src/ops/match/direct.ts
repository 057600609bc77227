// Any metric but SHD, straight from its definition, in floats. Means are taken off before anything is multiplied.

import type { ItemKernel } from '../../engine/index.js';
import { type DType, isFloat, LARGEST_F32 } from '../../image/dtype.js';
import { ceilDivide, times } from '../../image/integers.js';
import {
  argument,
  breakIf,
  clamp,
  constant,
  deinterleave,
  divisorArgument,
  forRange,
  input,
  integerArguments,
  interleave,
  laneIndices,
  loop,
  max,
  output,
  select,
  type Value,
  variable,
  when,
} from '../../kernel/index.js';
import { aligned, floatFor, type Match, sizesOf, unravel } from './job.js';
import { degreeOf, gainOf, type Method, scoreOf, TERMS_OF, type Term, usesMeans } from './methods.js';

interface Variant {
  readonly method: Method;
  readonly dtype: DType;
  readonly masked: boolean;
  readonly lanes: number;
  /** From one lane's pixel to the next, in elements. */
  readonly stride: number;
  /** Only replaces the scores that are NaN. */
  readonly repairs: boolean;
}

/** Of the word that holds the exponent. */
const FORMATS = {
  f32: { fractionBits: 23, bias: 127, largest: LARGEST_F32 },
  f64: { fractionBits: 20, bias: 1023, largest: Number.MAX_VALUE },
};

/** A window of floats is scaled until its largest element is near 2⁴⁰, so that squares neither overflow nor vanish. */
const PEAK_EXPONENT = 40;

/** Instructions in one launch. A display's GPU is reset if a launch takes seconds, and an abort waits for it too. */
const LAUNCH_COST = 2 ** 33;

/** An element of the window and the template's, as they are and less their means. */
interface Pair {
  readonly i: Value;
  readonly t: Value;
  readonly iCentred: Value;
  readonly tCentred: Value;
  readonly gain: Value;
}

const square = (value: Value): Value => value.mul(value);

const SUMMANDS: Record<Exclude<Term, 'shd'>, (pair: Pair) => Value> = {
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

/** The windows at a few neighbouring positions, and the template. Columns count elements, not pixels. */
class Windows {
  private readonly variant: Variant;
  private readonly imageStart: Value;
  private readonly templateStart: Value;

  constructor(variant: Variant, x: Value, y: Value, batch: Value) {
    const { imageStep, imagePitch, templateStep } = integerArguments('imageStep', 'imagePitch', 'templateStep');
    this.variant = variant;
    this.imageStart = batch
      .mul(imageStep)
      .add(y.mul(imagePitch))
      .add(x.mul(argument('channels')));
    this.templateStart = batch.mul(templateStep);
  }

  /** The windows' elements and the template's. */
  at(column: Value, row: Value): Value[] {
    const { dtype, lanes, stride } = this.variant;
    const first = this.imageStart.add(row.mul(argument('imagePitch'))).add(column);
    const image = input('image', dtype);
    const window = lanes === 1 ? image.load(first) : image.gatherLoosely(laneIndices(lanes).mul(stride).add(first));
    const template = input('template', dtype).load(this.templateIndex(column, row));
    return [window, template].map((value) => value.to(floatFor(dtype)));
  }

  /** The first element of a channel that the mask selects, or else the channel's last. */
  firstSelected(channel: Value): Value[] {
    if (!this.variant.masked) return this.at(channel, constant(0, 'i32'));
    const { templateWidth: width, templateHeight: height } = integerArguments('templateWidth', 'templateHeight');
    const place = (pixel: Value): [Value, Value] => [
      pixel.rem(width).mul(argument('channels')).add(channel),
      pixel.div(width),
    ];
    const pixel = variable(constant(0, 'i32'));
    loop(() => {
      breakIf(this.isSelected(...place(pixel.get())).or(pixel.get().eq(width.mul(height).sub(1))));
      pixel.update((value) => value.add(1));
    });
    return this.at(...place(pixel.get()));
  }

  /** Combines values over a channel's selected elements, a row at a time, which keeps rounding errors small. */
  fold(
    channel: Value,
    zeros: Value[],
    valuesOf: (elements: Value[]) => Value[],
    combine = (a: Value, b: Value): Value => a.add(b),
  ): Value[] {
    const totals = zeros.map(variable);
    forRange(0, argument('templateHeight'), (row) => {
      const partials = zeros.map(variable);
      forRange(0, argument('templateWidth'), (x) => {
        const column = x.mul(argument('channels')).add(channel);
        when(this.isSelected(column, row), () => {
          const values = valuesOf(this.at(column, row));
          for (const [at, partial] of partials.entries()) partial.set(combine(partial.get(), values[at]));
        });
      });
      for (const [at, total] of totals.entries()) total.set(combine(total.get(), partials[at].get()));
    });
    return totals.map((total) => total.get());
  }

  private isSelected(column: Value, row: Value): Value {
    if (!this.variant.masked) return constant(1, 'bool');
    return input('mask', 'u8').load(this.templateIndex(column, row)).ne(0);
  }

  private templateIndex(column: Value, row: Value): Value {
    return this.templateStart.add(row.mul(argument('templatePitch'))).add(column);
  }
}

/** The largest biased exponent in each window and the template. NaN and the infinities have the very largest. */
function peakExponent(windows: Windows, float: 'f32' | 'f64', lanes: number): Value {
  const magnitudeBits = (value: Value): Value =>
    (float === 'f32' ? value.bitcast('i32') : deinterleave(value.bitcast('i32'), 2)[1]).and(0x7fffffff);
  const zero = constant(0, 'i32').splat(lanes);
  const peak = variable(zero);
  forRange(0, argument('channels'), (channel) => {
    const [bits] = windows.fold(channel, [zero], (elements) => [max(...elements.map(magnitudeBits))], max);
    peak.set(max(peak.get(), bits));
  });
  return peak.get().shr(FORMATS[float].fractionBits);
}

function powerOfTwo(exponent: Value, float: 'f32' | 'f64'): Value {
  const { bias, fractionBits } = FORMATS[float];
  const word = exponent.add(bias).shl(fractionBits);
  return (float === 'f32' ? word : interleave([constant(0, 'i32').splat(word.lanes), word])).bitcast(float);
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

function scoreScaled(windows: Windows, { method, dtype, lanes }: Variant, scaled: (value: Value) => Value): Value {
  const zero = constant(0, floatFor(dtype)).splat(lanes);
  const summands = TERMS_OF[method].map((term) => SUMMANDS[term as keyof typeof SUMMANDS]);
  const zeros = summands.map(() => zero);
  const totals = zeros.map(variable);
  forRange(0, argument('channels'), (channel) => {
    const pairOf = pairing(windows, channel, zero, scaled, usesMeans(method));
    const sums = windows.fold(channel, zeros, (elements) => summands.map((of) => of(pairOf(elements.map(scaled)))));
    for (const [at, total] of totals.entries()) total.set(total.get().add(sums[at]));
  });
  const terms = totals.map((total) => total.get());
  return scoreOf(method, terms);
}

function scoreWindows(windows: Windows, variant: Variant): Value {
  const { dtype, method, lanes } = variant;
  if (!isFloat(dtype)) return scoreScaled(windows, variant, (value) => value).to('f32');
  const { bias } = FORMATS[dtype];
  const peak = peakExponent(windows, dtype, lanes);
  const shift = max(peak.sub(bias + PEAK_EXPONENT), 1 - bias);
  const [down, up] = [powerOfTwo(shift.neg(), dtype), powerOfTwo(shift, dtype)];
  const scaledScore = scoreScaled(windows, variant, (value) => value.mul(down));
  const score = times(degreeOf(method), () => up).reduce((product, factor) => product.mul(factor), scaledScore);
  return select(peak.gt(2 * bias), Number.NaN, keptFinite(score, dtype));
}

/** A score too large for its type becomes the largest that fits. */
export function keptFinite(score: Value, float: 'f32' | 'f64'): Value {
  const { largest } = FORMATS[float];
  return select(score.isNan(), largest, clamp(score, -largest, largest)).to(float);
}

const matchWindows: ItemKernel<Variant> = {
  name: 'matchDirectly',
  item(index, variant) {
    const { dtype, lanes, repairs } = variant;
    const [run, y, batch] = unravel(index.add(argument('firstItem')), 'runs', 'byHeight');
    const x = run.mul(lanes);
    const target = output('target', dtype === 'f64' ? 'f64' : 'f32');
    const row = batch.mul(argument('targetHeight')).add(y);
    const at = row.mul(aligned('targetPitch')).add(x);
    const isWanted = repairs ? target.load(at, lanes).isNan().any() : constant(1, 'bool');
    when(isWanted, () => {
      const scores = scoreWindows(new Windows(variant, x, y, batch), variant);
      // A lane's score must not depend on its neighbours, some of which may be padding.
      const old = repairs ? target.load(at, lanes) : undefined;
      target.store(at, old ? select(old.isNan(), scores, old) : scores);
    });
  },
};

/** With `repairs`, only the scores that are NaN are computed. */
export function matchDirectly(match: Match, repairs: boolean): void {
  const { plan, method, image, template, mask, target } = match;
  const lanes = plan.traits.emulatesF64 && floatFor(image.dtype) === 'f64' ? 1 : 4;
  const stride = lanes > 1 ? image.channels : 0;
  const runs = ceilDivide(target.width, lanes);
  const stepOf = ({ batch, height, pitch }: typeof image): number => (batch > 1 ? height * pitch : 0);
  const args = {
    ...sizesOf(match),
    ...(mask && { mask: mask.buffer }),
    image: image.buffer,
    template: template.buffer,
    target: target.buffer,
    imageStep: stepOf(image),
    templateStep: stepOf(template),
    templatePitch: template.pitch,
    runs: divisorArgument(runs),
    byHeight: divisorArgument(target.height),
  };
  const variant = { method, dtype: image.dtype, masked: mask !== undefined, lanes, stride, repairs };
  const cost = (repairs ? 1 : 16) * template.width * template.height * template.channels;
  const count = runs * target.height * target.batch;
  const perLaunch = Math.max(Math.ceil(LAUNCH_COST / cost), plan.traits.threads);
  for (let firstItem = 0; firstItem < count; firstItem += perLaunch) {
    plan.forEach(matchWindows, variant, Math.min(perLaunch, count - firstItem), { ...args, firstItem }, cost);
  }
}

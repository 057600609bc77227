// Scores from the sums over each window.

import type { ItemKernel, PlanBuffer } from '../../engine/index.js';
import type { DType } from '../../image/dtype.js';
import { ceilDivide } from '../../image/integers.js';
import {
  argument,
  constant,
  divisorArgument,
  forRange,
  input,
  max,
  output,
  select,
  type Value,
  variable,
  when,
} from '../../kernel/index.js';
import { keptFinite } from './direct.js';
import { aligned, type Band, type Match, SLOTS, type Slot, type SumType, sizesOf, unravel } from './job.js';
import { gainOf, type Method, scoreOf, TERMS_OF, type Term, usesMeans } from './methods.js';
import { loadTemplateSums, type TemplateSums } from './template-sums.js';

interface Variant {
  readonly method: Method;
  readonly type: SumType;
  /** Where sums are rounded: the image's. */
  readonly dtype?: DType;
  readonly lanes: number;
}

type WindowSums = Record<Slot, Value>;

/** A rounded sum is off by less than this share of the largest that the channel's peak allows. */
const ROUNDING = 2 ** -47;

/** How much of a score's scale that rounding may take. */
const TOLERANCE = { f32: 1e-5, f64: 1e-9 };

/** Σ a′·b′ for integers. Taking off whole means first is exact, and leaves floats a correction that cannot cancel much. */
function centredProduct(product: Value, sumA: Value, sumB: Value, count: Value): Value {
  if (product.element === 'f64') return product.sub(sumA.mul(sumB.div(max(count, 1))));
  const share = constant(1, 'f32').div(max(count.to('f32'), 1));
  const [meanA, meanB] = [sumA, sumB].map((sum) => sum.to('f32').mul(share).round().to('i32').to(sum.element));
  const [restA, restB] = [sumA.sub(meanA.mul(count)), sumB.sub(meanB.mul(count))];
  const whole = product.sub(meanA.mul(sumB)).sub(meanB.mul(restA));
  return whole.to('f32').sub(restA.to('f32').mul(restB.to('f32')).mul(share));
}

/** One channel's terms. Each is a function, so that a kernel holds only those of its method. */
function termsOf({ paired, sum, energy }: WindowSums, template: TemplateSums, isFlat: Value) {
  const { count } = template;
  const float = (value: Value): Value => (value.element === 'f64' ? value : value.to('f32'));
  const unless = (isZero: Value, value: Value): Value => select(isZero, 0, value);
  const squaredDifferences = (): Value => energy.sub(paired).add(template.energy.sub(paired));
  const covariance = (): Value => unless(isFlat.or(template.isFlat), centredProduct(paired, sum, template.sum, count));
  const variance = (): Value => unless(isFlat, centredProduct(energy, sum, sum, count));
  const templateVariance = (): Value =>
    unless(template.isFlat, centredProduct(template.energy, template.sum, template.sum, count));
  const spreadAfter = (gain: Value): Value =>
    max(
      variance()
        .sub(gain.mul(covariance()))
        .add(gain.mul(gain.mul(templateVariance()).sub(covariance()))),
      0,
    );
  return {
    product: () => float(paired),
    sad: () => float(paired),
    shd: () => float(paired),
    energy: () => float(energy),
    templateEnergy: () => float(template.energy),
    covariance,
    variance,
    templateVariance,
    ssd: () => max(float(squaredDifferences()), 0),
    zssd: () => {
      if (sum.element === 'f64') return spreadAfter(constant(1, 'f64'));
      const difference = sum.sub(template.sum);
      return centredProduct(squaredDifferences(), difference, difference, count);
    },
    lssd: () => {
      const [total, templateTotal] = [float(sum), float(template.sum)];
      const offset = select(templateTotal.eq(0), total.mul(total).div(max(float(count), 1)), 0);
      return spreadAfter(gainOf(total, templateTotal)).add(offset);
    },
  } satisfies Partial<Record<Term, () => Value>>;
}

function loadSums(name: string, type: SumType, channel: Value, place: Value, lanes: number): WindowSums {
  const load = (slot: Slot): Value => {
    const plane = argument('channels').mul(SLOTS[slot]).add(channel);
    return input(name, type).load(plane.mul(aligned('sumsLength')).add(place), lanes);
  };
  return { paired: load('paired'), sum: load('sum'), energy: load('energy') };
}

/** A channel's terms from rounded sums, and whether they are good enough. A flat window's sums follow from one pixel. */
function roundedTerms({ method, dtype, lanes }: Required<Variant>, channel: Value, place: Value) {
  const template = loadTemplateSums('f64', channel);
  const rounded = loadSums('sums', 'f64', channel, place, lanes);
  const marks = loadSums('markSums', 'i32', channel, place, lanes);
  const isFlat = marks.sum.eq(0);
  const pixel = input('planes', dtype)
    .load(channel.mul(argument('planeLength')).add(place), lanes)
    .to('f64');
  const sums = {
    paired: select(isFlat, pixel.mul(template.sum), rounded.paired),
    sum: select(isFlat, pixel.mul(template.count), rounded.sum),
    energy: select(isFlat, pixel.mul(pixel).mul(template.count), rounded.energy),
  };
  const terms = termsOf(sums, template, isFlat);

  const margin = ROUNDING / TOLERANCE[dtype === 'f64' ? 'f64' : 'f32'];
  const peak = max(input('peaks', 'f32').load(channel), 2 ** -126).to('f64');
  const [signal, templateSignal] = usesMeans(method)
    ? [terms.variance(), terms.templateVariance()]
    : [sums.energy, template.energy];
  const isClear = signal.gt(peak.mul(peak).mul(template.count).mul(margin));
  const isTemplateClear = templateSignal.gt(template.energy.mul(margin)).or(template.isFlat);
  // Outside these bounds, squares of f64 may overflow or vanish.
  const isModerate = (value: Value, sum: Value): Value => value.lt(2 ** 500).and(value.gt(2 ** -500).or(sum.eq(0)));
  const isTrusted = marks.sum
    .eq(marks.energy)
    .and(isClear.or(isFlat.and(isModerate(sums.energy, pixel))))
    .and(isTemplateClear.and(isModerate(template.energy, template.sum)));
  return { terms, isTrusted };
}

function channelTerms({ dtype, ...variant }: Variant, channel: Value, place: Value) {
  if (dtype) return roundedTerms({ ...variant, dtype }, channel, place);
  const { type, lanes } = variant;
  const sums = loadSums('sums', type, channel, place, lanes);
  return { terms: termsOf(sums, loadTemplateSums(type, channel), constant(0, 'bool')), isTrusted: constant(1, 'bool') };
}

function scoreAt(variant: Variant, place: Value): Value {
  const { method, dtype, lanes } = variant;
  const totals = TERMS_OF[method].map(() => variable(constant(0, dtype ? 'f64' : 'f32').splat(lanes)));
  const allTrusted = variable(constant(1, 'bool').splat(lanes));
  forRange(0, argument('channels'), (channel) => {
    const { terms, isTrusted } = channelTerms(variant, channel, place);
    for (const [at, term] of TERMS_OF[method].entries()) {
      totals[at].update((total) => total.add(terms[term as keyof typeof terms]()));
    }
    allTrusted.update((trusted) => trusted.and(isTrusted));
  });
  const sums = totals.map((total) => total.get());
  const score = scoreOf(method, sums);
  return dtype ? select(allTrusted.get(), keptFinite(score, dtype === 'f64' ? 'f64' : 'f32'), Number.NaN) : score;
}

const scoreRuns: ItemKernel<Variant> = {
  name: 'matchScores',
  item(index, variant) {
    const [run, row] = unravel(index, 'runs');
    const x = run.mul(variant.lanes);
    const [y, batch] = unravel(row.add(argument('firstRow')), 'byHeight');
    // The other windows straddle two images of the batch.
    when(y.lt(argument('targetHeight')), () => {
      const scores = scoreAt(variant, row.mul(aligned('pitch')).add(x));
      const targetRow = batch.add(argument('batchOffset')).mul(argument('targetHeight')).add(y);
      output('target', scores.element).store(targetRow.mul(aligned('targetPitch')).add(x), scores);
    });
  },
};

/** Where rounded sums are too coarse for a score, it is left as NaN. The result is `batchOffset` images further on. */
export function scoreBand(
  match: Match,
  band: Band,
  type: SumType,
  batchOffset: number,
  buffers: Record<string, PlanBuffer>,
): void {
  const { plan, method, image, target } = match;
  const onGpu = type === 'i32' ? 4 : 1;
  const lanes = plan.traits.schedule === 'gpu' ? onGpu : 16;
  const runs = ceilDivide(target.width, lanes);
  const args = {
    ...sizesOf(match, band),
    ...buffers,
    target: target.buffer,
    batchOffset,
    runs: divisorArgument(runs),
    byHeight: divisorArgument(image.height),
  };
  const variant = { method, type, lanes, dtype: type === 'f64' ? image.dtype : undefined };
  plan.forEach(scoreRuns, variant, runs * band.rows, args, 20 * lanes * image.channels);
}

// Scores from the sums over each window.

import { defineItemKernel, type Given, param, type Seen } from '../../engine/index.js';
import { ceilDivide } from '../../image/integers.js';
import { constant, forRange, max, select, type Value, variable, when } from '../../kernel/index.js';
import { type Band, floatFor, type Match } from './job.js';
import { gainOf, keptFinite, type Method, STATISTICS_OF, type Statistic, scoreOf, usesMeans } from './methods.js';
import { INPUT_PLANES, type PlanesView, SLOTS, type Slot } from './planes.js';
import { TEMPLATE_SUMS, type TemplateSums } from './template-sums.js';

interface Variant {
  readonly method: Method;
  readonly lanes: number;
}

/** What tells whether rounded sums are good enough: the pixels, the sums of their marks, and each channel's peak. */
const EVIDENCE = param.group({ planes: INPUT_PLANES, markSums: INPUT_PLANES, peaks: param.input('f32') });

const SOURCE = param.group({
  sums: INPUT_PLANES,
  templateSums: TEMPLATE_SUMS,
  channels: param.i32,
  evidence: param.optional(EVIDENCE),
});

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

/** One channel's statistics. Each is a function, so that a kernel holds only those of its method. */
export function statisticsOf(
  { paired, sum, energy }: WindowSums,
  template: TemplateSums,
  isFlat = constant(0, 'bool'),
) {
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
  } satisfies Partial<Record<Statistic, () => Value>>;
}

/** A channel's statistics from rounded sums, and whether they are good enough. A flat window's sums follow from one pixel. */
function roundedStatistics(
  method: Method,
  { rounded, marks, pixels, peak }: { rounded: WindowSums; marks: WindowSums; pixels: Value; peak: Value },
  template: TemplateSums,
) {
  const isFlat = marks.sum.eq(0);
  const pixel = pixels.to('f64');
  const sums = {
    paired: select(isFlat, pixel.mul(template.sum), rounded.paired),
    sum: select(isFlat, pixel.mul(template.count), rounded.sum),
    energy: select(isFlat, pixel.mul(pixel).mul(template.count), rounded.energy),
  };
  const statistics = statisticsOf(sums, template, isFlat);

  const margin = ROUNDING / TOLERANCE[pixels.element === 'f64' ? 'f64' : 'f32'];
  const largest = max(peak, 2 ** -126).to('f64');
  const [signal, templateSignal] = usesMeans(method)
    ? [statistics.variance(), statistics.templateVariance()]
    : [sums.energy, template.energy];
  const isClear = signal.gt(largest.mul(largest).mul(template.count).mul(margin));
  const isTemplateClear = templateSignal.gt(template.energy.mul(margin)).or(template.isFlat);
  // Outside these bounds, squares of f64 may overflow or vanish.
  const isModerate = (value: Value, sum: Value): Value => value.lt(2 ** 500).and(value.gt(2 ** -500).or(sum.eq(0)));
  const isTrusted = marks.sum
    .eq(marks.energy)
    .and(isClear.or(isFlat.and(isModerate(sums.energy, pixel))))
    .and(isTemplateClear.and(isModerate(template.energy, template.sum)));
  return { statistics, isTrusted };
}

function channelStatistics(source: Seen<typeof SOURCE>, { method, lanes }: Variant, channel: Value, place: Value) {
  const loadAt = ({ elements, startOf }: PlanesView, plane: Value): Value =>
    elements.load(startOf(plane).add(place), lanes);
  const sumsIn = (planes: PlanesView): WindowSums => {
    const load = (slot: Slot): Value => loadAt(planes, source.channels.mul(SLOTS[slot]).add(channel));
    return { paired: load('paired'), sum: load('sum'), energy: load('energy') };
  };
  const [sums, template] = [sumsIn(source.sums), source.templateSums(channel)];
  if (!source.evidence) {
    return { statistics: statisticsOf(sums, template), isTrusted: constant(1, 'bool') };
  }
  const { planes, markSums, peaks } = source.evidence;
  const window = { rounded: sums, marks: sumsIn(markSums), pixels: loadAt(planes, channel), peak: peaks.load(channel) };
  return roundedStatistics(method, window, template);
}

function scoreAt(source: Seen<typeof SOURCE>, variant: Variant, place: Value, float: 'f32' | 'f64'): Value {
  const { method, lanes } = variant;
  const isRounded = source.evidence !== undefined;
  const totals = STATISTICS_OF[method].map(() => variable(constant(0, isRounded ? 'f64' : 'f32').splat(lanes)));
  const allTrusted = variable(constant(1, 'bool').splat(lanes));
  forRange(0, source.channels, (channel) => {
    const { statistics, isTrusted } = channelStatistics(source, variant, channel, place);
    for (const [at, statistic] of STATISTICS_OF[method].entries()) {
      totals[at].update((total) => total.add(statistics[statistic as keyof typeof statistics]()));
    }
    allTrusted.update((trusted) => trusted.and(isTrusted));
  });
  const sums = totals.map((total) => total.get());
  const score = scoreOf(method, sums);
  return isRounded ? select(allTrusted.get(), keptFinite(score, float), Number.NaN) : score;
}

const scoreRuns = defineItemKernel({
  name: 'matchScores',
  parameters: {
    source: SOURCE,
    target: param.outputImage,
    firstRow: param.i32,
    batchOffset: param.i32,
    byRuns: param.divisor,
    byImageHeight: param.divisor,
  },
  item(index, { source, target, firstRow, batchOffset, byRuns, byImageHeight }, variant: Variant) {
    const { quotient: row, remainder: run } = byRuns.divide(index);
    const { quotient: batch, remainder: y } = byImageHeight.divide(row.add(firstRow));
    const x = run.mul(variant.lanes);
    // The other windows straddle two images of the batch.
    when(y.lt(target.height), () => {
      const scores = scoreAt(source, variant, row.mul(source.sums.pitch).add(x), floatFor(target.dtype));
      target.elements.store(target.rowStart(y, batch.add(batchOffset)).add(x), scores);
    });
  },
});

/** Where rounded sums are too coarse for a score, it is left as NaN. The result is `batchOffset` images further on. */
export function scoreBand(
  { plan, method, image, target }: Match,
  { firstRow, rows }: Band,
  source: Given<typeof SOURCE>,
  batchOffset: number,
): void {
  const onGpu = source.sums.element === 'i32' ? 4 : 1;
  const lanes = plan.traits.schedule === 'gpu' ? onGpu : 16;
  const runs = ceilDivide(target.width, lanes);
  const args = { source, target, firstRow, batchOffset, byRuns: runs, byImageHeight: image.height };
  plan.forEach(scoreRuns, { method, lanes }, runs * rows, args, 20 * lanes * image.channels);
}

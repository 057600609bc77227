import { EVALUATION_OPTIONS, type EvaluationOptions, readImages } from '../../engine/index.js';
import { Checks } from '../../image/checks.js';
import { isFloat } from '../../image/dtype.js';
import type { Image } from '../../image/image.js';
import { isNarrow } from '../../kernel/index.js';
import { binningOf, floatBinning } from './binning.js';
import { countBins, defaultEndsOf } from './histogram.js';

/** Options of `otsuLevel`. */
export interface OtsuOptions extends EvaluationOptions {
  /** Leaves out the pixels where it is 0. It may have any dtype, and its axes of length 1 broadcast. */
  readonly mask?: Image;
}

/** For dtypes with too many values to count each. */
const WIDE_BINS = 2 ** 16;

/** The last bin of the lower class, for the first split with the most variance between the classes. */
function bestSplit(counts: Uint32Array): number | undefined {
  const total = counts.reduce((sum, count) => sum + count, 0);
  const totalMoment = counts.reduce((sum, count, bin) => sum + count * bin, 0);
  let [lower, lowerMoment, bestVariance] = [0, 0, 0];
  let best: number | undefined;
  for (let bin = 0; lower + counts[bin] < total; bin++) {
    if (counts[bin] === 0) continue;
    lower += counts[bin];
    lowerMoment += counts[bin] * bin;
    const gap = (totalMoment - lowerMoment) / (total - lower) - lowerMoment / lower;
    const variance = lower * (total - lower) * gap * gap;
    if (variance > bestVariance) [best, bestVariance] = [bin, variance];
  }
  return best;
}

/**
 * Otsu's level for one image with one channel: `threshold(image, level)` then splits it into the two classes with the most
 * variance between them. For a flat image the level is its value, and without any finite element it is NaN.
 */
export async function otsuLevel(image: Image, options?: OtsuOptions): Promise<number> {
  const check = new Checks('otsuLevel');
  const { dtype } = check.image('image', image, { channels: [1], single: true });
  const chosen = check.options(options, ['mask', ...EVALUATION_OPTIONS]);
  const mask = check.companion('mask', chosen.mask, 'image', image);

  if (isNarrow(dtype)) {
    const [low, high] = defaultEndsOf(dtype);
    const counts = countBins(image, binningOf(image, high - low, [low, high], mask), mask);
    const [{ data }] = await readImages(check, [counts], chosen);
    const bin = bestSplit(data) ?? data.findIndex((count) => count > 0);
    return bin < 0 ? Number.NaN : low + bin;
  }
  const binning = floatBinning(image, WIDE_BINS, [undefined, undefined], mask);
  const [counts, ends] = await readImages(check, [countBins(image, binning, mask), binning.range], chosen);
  const [low, high] = ends.data;
  const bin = bestSplit(counts.data);
  if (bin === undefined) return low <= high ? high : Number.NaN;
  const share = (bin + 1) / WIDE_BINS;
  const level = low * (1 - share) + high * share;
  // A bin ends just below its upper edge.
  return isFloat(dtype) ? level : Math.ceil(level) - 1;
}

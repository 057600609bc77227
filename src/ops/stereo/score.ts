// How close a disparity map is to the measured truth.

import { EVALUATION_OPTIONS, type EvaluationOptions, readImages } from '../../engine/index.js';
import { Checks } from '../../image/checks.js';
import { LARGEST_F32 } from '../../image/dtype.js';
import type { Image } from '../../image/image.js';
import { maximum } from '../arithmetic/extremes.js';
import { compare, inRange, where } from '../arithmetic/masks.js';
import { multiply } from '../arithmetic/products.js';
import { absdiff } from '../arithmetic/sums.js';
import { countNonZero, sum } from '../reduce/reductions.js';

/** Options of `scoreDisparity`. */
export interface ScoreOptions extends EvaluationOptions {
  /** The largest error that is not bad: in pixels, 1 by default, or `'kitti'` for the larger of 3 px and 5%. */
  readonly tolerance?: number | 'kitti';
  /** Leaves out the pixels where it is 0. One mask may serve a whole batch. */
  readonly mask?: Image;
}

/** Measured over the pixels whose truth is known. A field is NaN where there is nothing to measure it on. */
export interface DisparityScore {
  /** The fraction, from 0 to 1, whose estimate is unknown or off by more than the tolerance. */
  readonly bad: number;
  /** The mean absolute error in pixels, where the estimate is known. */
  readonly meanError: number;
  /** The fraction, from 0 to 1, whose estimate is known. */
  readonly density: number;
}

const KITTI_TOLERANCE = { pixels: 3, share: 0.05 };
const EVERY_PIXEL = ['x', 'y', 'batch'] as const;
const AS_FLOAT = { dtype: 'f32' } as const;

const isKnown = (image: Image): Image<'u8'> => inRange(image, -LARGEST_F32, LARGEST_F32);

/** Compares a disparity map with the truth. In both, NaN and infinity mean unknown. A batch gets one score. */
export async function scoreDisparity(estimate: Image, truth: Image, options?: ScoreOptions): Promise<DisparityScore> {
  const check = new Checks('scoreDisparity');
  check.image('estimate', estimate, { channels: [1] });
  check.sameSize('truth', check.image('truth', truth, { channels: [1] }), 'estimate', estimate);
  const { tolerance = 1, mask, ...evaluation } = check.options(options, ['tolerance', 'mask', ...EVALUATION_OPTIONS]);
  if (tolerance !== 'kitti' && !(Number.isFinite(tolerance) && tolerance >= 0)) {
    throw check.invalid('tolerance', "a number of pixels, or 'kitti'", tolerance);
  }
  check.companion('mask', mask, 'estimate', estimate, ['batch']);

  const error = absdiff(estimate, truth, AS_FLOAT);
  const among = { axis: EVERY_PIXEL, mask };
  const images = [
    countNonZero(isKnown(truth), among),
    countNonZero(isKnown(error), among),
    countNonZero(compare(where(isKnown(error), error, Number.NaN), '<=', allowedError(truth, tolerance)), among),
    sum(where(isKnown(error), error, 0), among),
  ];
  const [judged, matched, good, totalError] = (await readImages(check, images, evaluation)).map(({ data }) => data[0]);
  return { bad: (judged - good) / judged, meanError: totalError / matched, density: matched / judged };
}

function allowedError(truth: Image, tolerance: number | 'kitti'): Image | number {
  if (tolerance !== 'kitti') return tolerance;
  return maximum(multiply(absdiff(truth, 0, AS_FLOAT), KITTI_TOLERANCE.share), KITTI_TOLERANCE.pixels);
}

// Spots the usual mistakes with a stereo pair, for the command line to warn about. It looks at small copies only.

import type { DisparityRange } from '../../../camera/calibration.js';
import { type EvaluationOptions, readImages } from '../../../engine/index.js';
import type { Checks } from '../../../image/checks.js';
import type { Image, Pixels } from '../../../image/image.js';
import { toGray } from '../../color/gray.js';
import { resize } from '../../geometry/resize.js';
import { checkPair, coarseMatch, type Survey, shareBetween, surveyOf } from './coarse-match.js';
import { LANDMARK_PIXELS, matchLandmarks, rowsApart } from './landmarks.js';
import { rangeFor } from './range.js';

export type Fault =
  /** Points lie this many rows apart in the two views, at the median. */
  | { readonly kind: 'unrectified'; readonly rows: number }
  /** The views have detail but little in common: two scenes, or far from rectified. */
  | { readonly kind: 'unrelated' }
  /** Nearly all disparities are negative, and no range was given that expects it. */
  | { readonly kind: 'swapped' }
  /** This share of the scene is outside the given range. */
  | { readonly kind: 'range'; readonly shareOutside: number };

export interface Diagnosis {
  /** What `estimateDisparityRange` gives, from the same work. */
  readonly estimate: DisparityRange;
  /** Only the first that applies, in the order of `Fault`, because each causes the signs of those after it. */
  readonly fault?: Fault;
}

export interface DiagnosisOptions extends EvaluationOptions {
  /** The range that will be searched, unless it is the estimate. */
  readonly range?: DisparityRange;
}

const MIN_LANDMARKS = 12;
/** Views are unrectified if their rows are further apart than both: in full pixels, and in the small copy's. */
const MAX_ROWS_APART = 1;
const LANDMARK_PRECISION = 0.4;

const MAX_SHARE_OUTSIDE = 0.01;
const MAX_POSITIVE_IF_SWAPPED = 0.05;

export async function diagnosePair(
  check: Checks,
  left: Image,
  right: Image,
  { range, ...evaluation }: DiagnosisOptions = {},
): Promise<Diagnosis> {
  checkPair(check, left, right);
  const scale = Math.min(1, Math.sqrt(LANDMARK_PIXELS / (left.width * left.height)));
  const smallCopies = [left, right].map((image) => resize(toGray(image), { scale }));
  const images = [...coarseMatch(left, right), ...smallCopies];
  const [gray, disparity, smallLeft, smallRight] = await readImages(check, images, evaluation);
  const survey = surveyOf(gray, disparity, left.width);
  const fault = rowFault(smallLeft, smallRight, left.height) ?? disparityFault(survey, range);
  return { estimate: rangeFor(survey, left.width), fault };
}

function rowFault(left: Pixels, right: Pixels, fullHeight: number): Fault | undefined {
  const gaps = Float64Array.from(matchLandmarks(left, right), rowsApart).sort();
  if (gaps.length < MIN_LANDMARKS) return undefined;
  const median = gaps[gaps.length >> 1];
  const rows = (median * fullHeight) / left.height;
  return median > LANDMARK_PRECISION && rows > MAX_ROWS_APART ? { kind: 'unrectified', rows } : undefined;
}

function disparityFault(survey: Survey, range?: DisparityRange): Fault | undefined {
  const { disparities, step, hasTexture } = survey;
  if (disparities.length === 0) return hasTexture ? { kind: 'unrelated' } : undefined;
  const { minDisparity = 0, disparities: count = Infinity } = range ?? {};
  const shareOutside = 1 - shareBetween(survey, minDisparity - step, minDisparity + count - 1 + step);
  const isNegative =
    disparities[disparities.length >> 1] < -step / 2 &&
    shareBetween(survey, step / 2, Infinity) < MAX_POSITIVE_IF_SWAPPED;
  if (isNegative && minDisparity >= 0) return { kind: 'swapped' };
  return range && shareOutside > MAX_SHARE_OUTSIDE ? { kind: 'range', shareOutside } : undefined;
}

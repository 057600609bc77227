// Chooses the disparities to search from a coarse match.

import type { DisparityRange } from '../../../camera/calibration.js';
import { EVALUATION_OPTIONS, type EvaluationOptions, readImages } from '../../../engine/index.js';
import { Checks } from '../../../image/checks.js';
import type { Image } from '../../../image/image.js';
import { roundUp } from '../../../image/integers.js';
import { MAX_DISPARITIES } from '../options.js';
import { checkPair, coarseMatch, type Survey, shareBetween, surveyOf } from './coarse-match.js';

type Span = readonly [low: number, high: number];

/** A surface is this share of the matches within this many coarse pixels of disparity. False matches are rarer. */
const SURFACE_SHARE = 0.005;
const SURFACE_DEPTH = 4;

/** As shares of the surfaces' span: how far out a small patch is believed, and the room left for what was missed. */
const FRINGE = 0.6;
const MARGIN = 0.1;

/** The distant background scatters a little below 0, which is not a reason to search there. */
const NEGATIVE_NOISE = 0.04;

const RANGE_MULTIPLE = 16;
const FALLBACK_DISPARITIES = 128;

/**
 * A range for `stereoMatch` that covers the scene of a rectified pair, from a coarse match over half the width in each
 * direction. Where nothing matches, it is the default range, cut to the width.
 */
export async function estimateDisparityRange(
  left: Image,
  right: Image,
  options?: EvaluationOptions,
): Promise<DisparityRange> {
  const check = new Checks('estimateDisparityRange');
  checkPair(check, left, right);
  const evaluation = check.options(options, EVALUATION_OPTIONS);
  const [gray, disparity] = await readImages(check, coarseMatch(left, right), evaluation);
  return rangeFor(surveyOf(gray, disparity, left.width), left.width);
}

export function rangeFor(survey: Survey, width: number): DisparityRange {
  if (survey.disparities.length === 0) return { minDisparity: 0, disparities: Math.min(FALLBACK_DISPARITIES, width) };
  const surfaces = spanOfSurfaces(survey);
  const [far, near] = withFringe(survey, surfaces);
  const margin = MARGIN * (near - far) + survey.step;
  const high = Math.ceil(near + margin);
  const low = Math.floor(far - margin);
  // Starting at 0 takes in the far distance, and is worth up to twice the work.
  const startsAtZero = !hasNegatives(survey, surfaces) && 2 * low <= high && high < MAX_DISPARITIES;
  const minDisparity = startsAtZero ? 0 : low;
  const disparities = roundUp(Math.max(high - minDisparity, 0) + 1, RANGE_MULTIPLE);
  return disparities <= MAX_DISPARITIES ? { minDisparity, disparities } : fullestRange(survey);
}

function spanOfSurfaces({ disparities, step }: Survey): Span {
  const others = Math.floor(SURFACE_SHARE * disparities.length);
  const isSurface = (a: number, b: number | undefined): boolean =>
    b !== undefined && Math.abs(a - b) <= SURFACE_DEPTH * step;
  // Some stretch of disparities always qualifies, because the search has too few to spread the matches thinner.
  const low = disparities.find((value, at) => isSurface(value, disparities[at + others])) as number;
  const high = disparities.findLast((value, at) => isSurface(value, disparities[at - others])) as number;
  return [low, high];
}

function withFringe({ disparities }: Survey, [low, high]: Span): Span {
  const reach = FRINGE * (high - low);
  const believed = disparities.filter((value) => value >= low - reach && value <= high + reach);
  return [believed[0], believed[believed.length - 1]];
}

function hasNegatives(survey: Survey, [low]: Span): boolean {
  const { step } = survey;
  return low < -SURFACE_DEPTH * step || shareBetween(survey, -Infinity, -Math.max(0.5, step / 4)) > NEGATIVE_NOISE;
}

/** The longest range allowed, placed where it holds the most matches. */
function fullestRange({ disparities }: Survey): DisparityRange {
  let [first, most, middle] = [0, 0, 0];
  for (const [last, value] of disparities.entries()) {
    while (value - disparities[first] > MAX_DISPARITIES - 2) first++;
    if (last - first >= most) [most, middle] = [last - first, (disparities[first] + value) / 2];
  }
  return { minDisparity: Math.ceil(middle - MAX_DISPARITIES / 2), disparities: MAX_DISPARITIES };
}

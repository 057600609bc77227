// A small copy of a pair, matched over every plausible disparity: a cheap look at how near and far the scene goes.

import type { Checks } from '../../../image/checks.js';
import type { Image, Pixels } from '../../../image/image.js';
import { clampNumber } from '../../../image/integers.js';
import { toGray } from '../../color/gray.js';
import { resize } from '../../geometry/resize.js';
import { stereoMatch } from '../match.js';
import { STEREO_INPUT } from '../sgm/census.js';

/** Disparities found, in the full images' pixels. */
export interface Survey {
  /** In ascending order. Empty if the views have too little in common to trust any. */
  readonly disparities: Float32Array;
  /** The width of a coarse pixel, which is about their uncertainty. */
  readonly step: number;
  /** Whether there was anything to match. */
  readonly hasTexture: boolean;
}

const WIDTH = 256;
const MIN_HEIGHT = 128;
const MAX_HEIGHT = 384;

/** Stricter than the defaults, because a wide search finds more false matches. */
const UNIQUENESS = 0.85;
const SPECKLE_SIZE = 20;

/** Grey levels between a pixel's two neighbours. A flat pixel's disparity is only a guess from its surroundings. */
const MIN_CONTRAST = 2;
const MIN_TEXTURED = 16;
/** Unrelated views still agree on some pixels by chance. */
const MIN_MATCHED_SHARE = 0.25;

export function checkPair(check: Checks, left: Image, right: Image): void {
  check.image('left', left, STEREO_INPUT);
  check.sameSize('right', check.image('right', right, STEREO_INPUT), 'left', left);
}

/** The images that `surveyOf` needs. The search covers half the width in each direction. */
export function coarseMatch(left: Image, right: Image): [gray: Image, disparity: Image] {
  const width = Math.min(left.width, WIDTH);
  const inProportion = Math.round((left.height * width) / left.width);
  const height = Math.min(left.height, clampNumber(inProportion, MIN_HEIGHT, MAX_HEIGHT));
  const [ours, theirs] = [left, right].map((image) => resize(toGray(image), { width, height }));
  const search = { minDisparity: -Math.floor(width / 2), disparities: width };
  const speckleSize = Math.min(SPECKLE_SIZE, Math.floor((width * height) / SPECKLE_SIZE));
  return [ours, stereoMatch(ours, theirs, { ...search, uniqueness: UNIQUENESS, speckleSize })];
}

export function surveyOf({ data: gray, width }: Pixels, { data: disparity }: Pixels, fullWidth: number): Survey {
  const step = fullWidth / width;
  const found = new Float32Array(disparity.length);
  let [textured, matched] = [0, 0];
  for (let start = 0; start < gray.length; start += width) {
    for (let at = start + 1; at < start + width - 1; at++) {
      if (Math.abs(gray[at + 1] - gray[at - 1]) < MIN_CONTRAST) continue;
      textured++;
      if (!Number.isNaN(disparity[at])) found[matched++] = step * disparity[at];
    }
  }
  const hasTexture = textured >= MIN_TEXTURED;
  const isTrusted = hasTexture && matched >= MIN_MATCHED_SHARE * textured;
  return { disparities: found.subarray(0, isTrusted ? matched : 0).sort(), step, hasTexture };
}

/** The share of the disparities from `low` to `high`. */
export function shareBetween({ disparities }: Survey, low: number, high: number): number {
  let count = 0;
  for (const disparity of disparities) if (disparity >= low && disparity <= high) count++;
  return count / disparities.length;
}

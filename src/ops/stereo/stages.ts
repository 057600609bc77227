// The stages of matching the left view, in order. Each one's result is kept apart, for whatever builds on it.

import type { Image } from '../../image/image.js';
import { toGray } from '../color/gray.js';
import { median3x3 } from '../filter/median.js';
import { pickChannels } from '../layout/pick-channels.js';
import type { CheckedOptions } from './options.js';
import { refineEdges } from './refine/edges.js';
import { fillHoles } from './refine/fill.js';
import { applyMask, consistentLeftView, type DisparityMap } from './refine/maps.js';
import { removeSpeckles } from './refine/speckles.js';
import { descriptorsOf } from './sgm/descriptors.js';
import { levelsOf } from './sgm/levels.js';
import { PENALTY_SCALE, SUBPIXELS } from './sgm/path-cost.js';
import { penaltyImage } from './sgm/penalties.js';
import { sampledRowsOf, samplesOf } from './sgm/samples.js';
import { type Matching, winnersOf } from './sgm/winners.js';

/** All but `gray` and `rightGray` have a pixel for each sample. */
export interface Stages {
  /** The left image in grey as u8: whole, and its samples. */
  readonly gray: Image;
  readonly sampledGray: Image;
  /** The left image's samples as u8, in grey or RGB, and the whole right image in grey as u8. */
  readonly guide: Image;
  readonly rightGray: Image;
  readonly matching: Matching;
  /** The winners that pass every check. */
  readonly checked: DisparityMap;
  /** Those with their holes filled, also under the mask, and their edges refined. */
  dense(): DisparityMap;
}

function checkedWinners({ views }: Matching, options: CheckedOptions): DisparityMap {
  const { stride, speckleSize } = options;
  const map = applyMask(consistentLeftView(median3x3(views), options, options.leftRightTolerance), options);
  const limits = { maxSize: Math.floor(speckleSize / stride ** 2), maxDifference: SUBPIXELS * Math.max(1, stride / 2) };
  return limits.maxSize > 0 ? removeSpeckles(map, limits) : map;
}

export function stagesOf(left: Image, right: Image, options: CheckedOptions): Stages {
  const { stride } = options;
  const [smallPenalty, largePenalty] = [options.p1, options.p2].map((penalty) => Math.round(penalty / PENALTY_SCALE));
  const leftGray = toGray(left);
  const { exact, toBytes } = levelsOf(leftGray);
  const gray = toBytes(leftGray);
  const sampledGray = samplesOf(gray, stride);
  const guide = left.channels < 3 ? sampledGray : toBytes(pickChannels(samplesOf(left, stride), [0, 1, 2]));
  const rightGray = toGray(right);
  const rightLevels = levelsOf(rightGray);
  const matching = winnersOf(
    samplesOf(descriptorsOf(exact), stride),
    sampledRowsOf(descriptorsOf(rightLevels.exact), stride),
    penaltyImage(sampledGray, smallPenalty, largePenalty),
    { ...options, smallPenalty },
  );
  const checked = checkedWinners(matching, options);
  const dense = () => refineEdges(fillHoles(checked, sampledGray, options), checked, guide, stride);
  return { gray, sampledGray, guide, rightGray: rightLevels.toBytes(rightGray), matching, checked, dense };
}

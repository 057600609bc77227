// How well a pair of pictures bears out each way to read a calibration. It looks at small copies only.

import type { Device } from '../../../devices/device.js';
import { read } from '../../../engine/run/read.js';
import { toGray } from '../../../ops/color/gray.js';
import { resize } from '../../../ops/geometry/resize.js';
import type { RectifiedPair } from '../../../ops/stereo/rectify.js';
import { coarseMatch, surveyOf } from '../../../ops/stereo/survey/coarse-match.js';
import { matchLandmarks, rowsApart } from '../../../ops/stereo/survey/landmarks.js';

/** What a coarse match along the rows finds. */
export interface Evidence {
  /** The shares of the pixels that match in front of the cameras, and behind them, where nothing can be. */
  readonly inFront: number;
  readonly behind: number;
  /** The median of those in front. */
  readonly depth: number;
}

const LANDMARK_PIXELS = 400_000;
const MIN_LANDMARKS = 12;
/** In the small copies' pixels: smaller errors are noise. */
const LANDMARK_PRECISION = 0.1;

export async function evidenceOf({ left, right, camera }: RectifiedPair, device: Device): Promise<Evidence> {
  const [gray, disparity] = await read(coarseMatch(left, right), { device });
  const { disparities, step } = surveyOf(gray, disparity, left.width);
  const front = disparities.filter((value) => value + camera.disparityOffset > -step / 2);
  const pixels = gray.width * gray.height;
  return {
    inFront: front.length / pixels,
    behind: (disparities.length - front.length) / pixels,
    depth: (camera.focal * camera.baseline) / (front[front.length >> 1] + camera.disparityOffset),
  };
}

/** How far apart the rows of matching corners lie: an angle, so that views of any zoom compare. Infinity if few match. */
export async function rowErrorOf({ left, right, camera }: RectifiedPair, device: Device): Promise<number> {
  const scale = Math.min(1, Math.sqrt(LANDMARK_PIXELS / (left.width * left.height)));
  const [ours, theirs] = await read([resize(toGray(left), { scale }), resize(toGray(right), { scale })], { device });
  const gaps = Float64Array.from(matchLandmarks(ours, theirs), rowsApart).sort();
  if (gaps.length < MIN_LANDMARKS) return Infinity;
  return Math.max(gaps[gaps.length >> 1], LANDMARK_PRECISION) / (scale * camera.focal);
}

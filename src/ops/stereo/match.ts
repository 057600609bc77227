// stereoMatch: the stages of semi-global matching, in order.

import { Checks } from '../../image/checks.js';
import type { Image } from '../../image/image.js';
import { toGray } from '../color/gray.js';
import { medianBlur } from '../filter/median.js';
import { flip } from '../layout/flip.js';
import { pickChannels } from '../layout/pick-channels.js';
import { type CheckedOptions, checkStereoOptions, type StereoOptions } from './options.js';
import { refineEdges } from './refine/edges.js';
import { fillHoles } from './refine/fill.js';
import { applyMask, consistentLeftView, type DisparityMap, toDisparities } from './refine/maps.js';
import { removeSpeckles } from './refine/speckles.js';
import { matchingCensus, STEREO_INPUT } from './sgm/census.js';
import { eightBitsLike } from './sgm/guide.js';
import { PENALTY_SCALE, SUBPIXELS } from './sgm/path-cost.js';
import { penaltyImage } from './sgm/penalties.js';
import { winnersOf } from './sgm/winners.js';

function matchLeftView(left: Image, right: Image, options: CheckedOptions): Image<'f32'> {
  const { disparities, minDisparity, paths, uniqueness, subpixel, mask, speckleSize } = options;
  const [smallPenalty, largePenalty] = [options.p1, options.p2].map((penalty) => Math.round(penalty / PENALTY_SCALE));
  const gray = toGray(left);
  const eightBits = eightBitsLike(gray);
  const views = winnersOf(
    matchingCensus(gray),
    matchingCensus(toGray(right)),
    penaltyImage(eightBits(gray), smallPenalty, largePenalty),
    { disparities, minDisparity, paths, smallPenalty, uniqueness, subpixel },
  );

  const masked = (map: DisparityMap): DisparityMap =>
    mask ? applyMask(map, mask, options.view === 'right', minDisparity) : map;
  let map = masked(consistentLeftView(medianBlur(views, { size: 3 }), minDisparity, options.leftRightTolerance));
  if (speckleSize > 0) map = removeSpeckles(map, { maxSize: speckleSize, maxDifference: SUBPIXELS });
  if (options.fill) {
    const guide = eightBits(pickChannels(left, left.channels < 3 ? [0] : [0, 1, 2]));
    map = masked(refineEdges(fillHoles(map, minDisparity, subpixel), guide));
  }
  return toDisparities(map, minDisparity);
}

/**
 * The disparity map of a rectified pair, by semi-global matching: left x − right x in pixels, and NaN where unknown.
 * The images are grey, RGB or RGBA, of u8 or u16. Every device gives the same map.
 */
export function stereoMatch(left: Image, right: Image, options?: StereoOptions): Image<'f32'> {
  const check = new Checks('stereoMatch');
  check.image('left', left, STEREO_INPUT);
  check.image('right', right, STEREO_INPUT);
  check.sameSize('right', right, 'left', left);
  const checked = checkStereoOptions(check, options, left);
  if (checked.view === 'left') return matchLeftView(left, right, checked);
  // In a mirror, the right camera is the left one.
  const mask = checked.mask && flip(checked.mask, 'x');
  return flip(matchLeftView(flip(right, 'x'), flip(left, 'x'), { ...checked, mask }), 'x');
}

// stereoMatch: from the matcher's stages to the maps that a caller gets.

import { Checks } from '../../image/checks.js';
import type { Image } from '../../image/image.js';
import { flip } from '../layout/flip.js';
import { type CheckedOptions, checkStereoOptions, type GivenOptions, type StereoOptions } from './options.js';
import { confidenceOf, dropDoubtful, toConfidences } from './refine/confidence.js';
import { enlarge } from './refine/enlarge.js';
import { applyMask, toDisparities } from './refine/maps.js';
import { STEREO_INPUT } from './sgm/census.js';
import { stagesOf } from './stages.js';

/** What `stereoMatch` gives with `confidence: true`. Read or keep both in one call, to match once. */
export interface StereoMaps {
  readonly disparity: Image<'f32'>;
  /** From 0 to 1. It is low where the pixel was filled in or the pictures are flat or repeat, and 0 where unknown. */
  readonly confidence: Image<'f32'>;
}

/** The disparities, and the confidences if they were computed. */
function matchLeftView(left: Image, right: Image, options: CheckedOptions): Image<'f32'>[] {
  const { minDisparity, minConfidence, stride, fill } = options;
  const { gray, sampledGray, matching, checked, dense } = stagesOf(left, right, options);
  const sampled = fill ? dense() : checked;
  const whole = enlarge(sampled, sampledGray, gray, options);
  const map = whole === checked ? whole : applyMask(whole, { ...options, stride: 1 });
  const { evidence } = matching;
  if (!evidence) return [toDisparities(map, minDisparity)];

  const ofSamples = confidenceOf(sampled, checked, { ...matching, evidence }, options);
  const confidence = enlarge(ofSamples, sampledGray, gray, { stride, subpixel: true });
  const kept = minConfidence > 0 ? dropDoubtful(map, confidence, minConfidence) : map;
  return [toDisparities(kept, minDisparity), toConfidences(confidence, map)];
}

/** In a mirror, the right camera is the left one. */
function matchRightView(left: Image, right: Image, options: CheckedOptions): Image<'f32'>[] {
  const mask = options.mask && flip(options.mask, 'x');
  return matchLeftView(flip(right, 'x'), flip(left, 'x'), { ...options, mask }).map((map) => flip(map, 'x'));
}

/**
 * The disparity map of a rectified pair, by semi-global matching: left x − right x in pixels, and NaN where unknown.
 * The images are grey, RGB or RGBA, of u8 or u16. Every device gives the same map.
 */
export function stereoMatch(
  left: Image,
  right: Image,
  options: StereoOptions & { readonly confidence: true },
): StereoMaps;
export function stereoMatch(
  left: Image,
  right: Image,
  options: StereoOptions & { readonly confidence: false },
): Image<'f32'>;
export function stereoMatch(
  left: Image,
  right: Image,
  options: StereoOptions & { readonly confidence: boolean },
): Image<'f32'> | StereoMaps;
export function stereoMatch(left: Image, right: Image, options?: StereoOptions): Image<'f32'>;
export function stereoMatch(left: Image, right: Image, options?: GivenOptions): Image<'f32'> | StereoMaps {
  const check = new Checks('stereoMatch');
  check.image('left', left, STEREO_INPUT);
  check.image('right', right, STEREO_INPUT);
  check.sameSize('right', right, 'left', left);
  const checked = checkStereoOptions(check, options, left);
  const [disparity, confidence] = (checked.view === 'left' ? matchLeftView : matchRightView)(left, right, checked);
  return checked.confidence ? { disparity, confidence } : disparity;
}

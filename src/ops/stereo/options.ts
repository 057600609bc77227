import type { Checks } from '../../image/checks.js';
import { type Image, shapeOf } from '../../image/image.js';
import { fastStride } from './sgm/samples.js';

/** Options of `stereoMatch`. Adding `confidence: true` makes it give `StereoMaps`. */
export interface StereoOptions {
  /** How many disparities to try, up to 1024; 128 by default. */
  readonly disparities?: number;
  /** The first of them, which may be negative; 0 by default. */
  readonly minDisparity?: number;
  /** `'fast'` matches a grid of samples, in a time that hardly grows with the range; `'standard'` by default. */
  readonly quality?: 'fast' | 'standard';
  /** Directions along which costs are smoothed; 8 by default, and 4 if fast. */
  readonly paths?: 4 | 8;
  /** The penalty for a step of one disparity, on a scale where the worst match costs 62; 36 by default, and 20 if fast. */
  readonly p1?: number;
  /** The penalty for a larger step on flat ground, from `p1` to 193; 160 by default, and 120 if fast. It falls at edges. */
  readonly p2?: number;
  /** A pixel is unknown if a rival's cost times this is below the winner's; 0.95 by default, and 1 turns the test off. */
  readonly uniqueness?: number;
  /** One channel. Left pixels where it is 0 are unknown, also with `fill`. */
  readonly mask?: Image;
  /** Whose pixels the map has; `left` by default. Disparities are left x − right x in both. */
  readonly view?: 'left' | 'right';
  /** Whether to refine disparities to a sixteenth of a pixel; true by default. */
  readonly subpixel?: boolean;
  /** Pixels by which the two views' disparities may disagree; 1 by default, and `Infinity` turns the check off. */
  readonly leftRightTolerance?: number;
  /** Patches of at most this many pixels become unknown; 100 by default, and 0 turns the filter off. */
  readonly speckleSize?: number;
  /** Gives a dense map, with holes filled from the background and edges refined; false by default. */
  readonly fill?: boolean;
  /** Pixels whose confidence, from 0 to 1, is below this are unknown, also with `fill`; 0 by default. */
  readonly minConfidence?: number;
}

/** `confidence` changes the result's type, so options that are typed without it always give one image. */
export type GivenOptions = StereoOptions & { readonly confidence?: boolean };

export const MAX_DISPARITIES = 1024;

/** Sixteenths of a pixel are still exact in an f32 at this size. */
const MAX_MIN_DISPARITY = 2 ** 19;

const MAX_PENALTY = 193;

const DEFAULTS = {
  disparities: 128,
  minDisparity: 0,
  quality: 'standard',
  paths: 8,
  p1: 36,
  p2: 160,
  uniqueness: 0.95,
  mask: undefined,
  view: 'left',
  subpixel: true,
  leftRightTolerance: 1,
  speckleSize: 100,
  fill: false,
  confidence: false,
  minConfidence: 0,
} as const;

/** Samples lie further apart than pixels, so they hold each other less. */
const FAST_DEFAULTS = { ...DEFAULTS, paths: 4, p1: 20, p2: 120 } as const;

export interface CheckedOptions extends Required<Omit<GivenOptions, 'mask' | 'quality'>>, Pick<StereoOptions, 'mask'> {
  /** From one matched pixel to the next, along both axes. */
  readonly stride: number;
  readonly givesEvidence: boolean;
}

export function checkStereoOptions(check: Checks, options: GivenOptions | undefined, left: Image): CheckedOptions {
  const given = check.options(options, Object.keys(DEFAULTS) as (keyof GivenOptions)[]);
  const isFast = check.choice('quality', given.quality ?? DEFAULTS.quality, ['fast', 'standard']) === 'fast';
  const defaults = isFast ? FAST_DEFAULTS : DEFAULTS;
  const option = (name: keyof GivenOptions): unknown => given[name] ?? defaults[name];

  const disparities = check.length('disparities', option('disparities'));
  if (disparities > MAX_DISPARITIES)
    throw check.invalid('disparities', `at most ${MAX_DISPARITIES}`, disparities, 'LIMIT_EXCEEDED');

  // A penalty that is not given moves out of the way of one that is.
  const penalties = { min: 0, max: MAX_PENALTY };
  const small = given.p1 === undefined ? undefined : check.number('p1', given.p1, penalties);
  const p2 = check.number('p2', given.p2 ?? Math.max(defaults.p2, small ?? 0), penalties);
  const p1 = small ?? Math.min(defaults.p1, p2);
  if (p1 > p2) throw check.invalid('p1', `at most p2, which is ${p2}`, p1);

  const tolerance = check.anyNumber('leftRightTolerance', option('leftRightTolerance'));
  if (!(tolerance >= 0)) throw check.invalid('leftRightTolerance', '0 or more, or Infinity for no check', tolerance);

  const mask = check.companion('mask', given.mask, 'left', { ...shapeOf(left), channels: 1 }, ['batch']);
  const confidence = check.boolean('confidence', option('confidence'));
  const minConfidence = check.number('minConfidence', option('minConfidence'), { min: 0, max: 1 });

  return {
    disparities,
    stride: isFast ? fastStride(disparities) : 1,
    minDisparity: check.integer('minDisparity', option('minDisparity'), {
      min: -MAX_MIN_DISPARITY,
      max: MAX_MIN_DISPARITY,
    }),
    paths: check.choice('paths', option('paths'), [4, 8]),
    p1,
    p2,
    uniqueness: check.number('uniqueness', option('uniqueness'), { min: 0, max: 1 }),
    mask,
    view: check.choice('view', option('view'), ['left', 'right']),
    subpixel: check.boolean('subpixel', option('subpixel')),
    leftRightTolerance: tolerance,
    speckleSize: check.integer('speckleSize', option('speckleSize'), { min: 0 }),
    fill: check.boolean('fill', option('fill')),
    confidence,
    minConfidence,
    givesEvidence: confidence || minConfidence > 0,
  };
}

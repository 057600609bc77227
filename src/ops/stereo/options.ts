import type { Checks } from '../../image/checks.js';
import { type Image, shapeOf } from '../../image/image.js';

/** Options of `stereoMatch`. */
export interface StereoOptions {
  /** How many disparities to try, up to 1024; 128 by default. */
  readonly disparities?: number;
  /** The first of them, which may be negative; 0 by default. */
  readonly minDisparity?: number;
  /** Directions along which costs are smoothed; 8 by default. */
  readonly paths?: 4 | 8;
  /** The penalty for a step of one disparity, on a scale where the worst match costs 62; 24 by default. */
  readonly p1?: number;
  /** The penalty for a larger step on flat ground, from `p1` to 193; 120 by default. It falls toward `p1` at edges. */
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
}

export const MAX_DISPARITIES = 1024;

/** Sixteenths of a pixel are still exact in an f32 at this size. */
const MAX_MIN_DISPARITY = 2 ** 19;

const MAX_PENALTY = 193;

const DEFAULTS = {
  disparities: 128,
  minDisparity: 0,
  paths: 8,
  p1: 24,
  p2: 120,
  uniqueness: 0.95,
  mask: undefined,
  view: 'left',
  subpixel: true,
  leftRightTolerance: 1,
  speckleSize: 100,
  fill: false,
} as const;

export type CheckedOptions = Required<Omit<StereoOptions, 'mask'>> & Pick<StereoOptions, 'mask'>;

export function checkStereoOptions(check: Checks, options: StereoOptions | undefined, left: Image): CheckedOptions {
  const given = check.options(options, Object.keys(DEFAULTS) as (keyof StereoOptions)[]);
  const option = (name: keyof StereoOptions): unknown => given[name] ?? DEFAULTS[name];

  const disparities = check.length('disparities', option('disparities'));
  if (disparities > MAX_DISPARITIES)
    throw check.invalid('disparities', `at most ${MAX_DISPARITIES}`, disparities, 'LIMIT_EXCEEDED');

  // A penalty that is not given moves out of the way of one that is.
  const penalties = { min: 0, max: MAX_PENALTY };
  const small = given.p1 === undefined ? undefined : check.number('p1', given.p1, penalties);
  const p2 = check.number('p2', given.p2 ?? Math.max(DEFAULTS.p2, small ?? 0), penalties);
  const p1 = small ?? Math.min(DEFAULTS.p1, p2);
  if (p1 > p2) throw check.invalid('p1', `at most p2, which is ${p2}`, p1);

  const tolerance = check.anyNumber('leftRightTolerance', option('leftRightTolerance'));
  if (!(tolerance >= 0)) throw check.invalid('leftRightTolerance', '0 or more, or Infinity for no check', tolerance);

  const mask = check.companion('mask', given.mask, 'left', { ...shapeOf(left), channels: 1 }, ['batch']);

  return {
    disparities,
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
  };
}

// Least squares that a bad view cannot spoil.

import { chainedPose, inversePose, type Pose } from '../layout.js';
import { unproject } from '../lens.js';
import type { Vector3 } from '../matrix3.js';
import { cheapest, median, rootMeanSquare } from '../statistics.js';
import { adjust, type Estimate, errorsOf, type Problem, type Sightings } from './adjust.js';
import { FLAT } from './bow.js';
import { type Rig, type View, viewError } from './model.js';
import { poseFromRays } from './pose.js';

export interface Fit extends Estimate {
  /** Each view's RMS error in pixels, and whether it counted. */
  readonly errors: readonly number[];
  readonly used: readonly boolean[];
  /** Over the views that counted. */
  readonly rms: number;
}

/** A view is bad if its error is this many times the median, and over this many pixels. */
const BAD_VIEW = { ratio: 3, pixels: 0.4 };

const SOFT_ROUNDS = 3;
const HARD_ROUNDS = 4;

export function limitOf(errors: readonly number[]): number {
  return Math.max(BAD_VIEW.ratio * median(errors), BAD_VIEW.pixels);
}

/** A view's best pose for a rig that stays as it is, from an old pose or from what either camera sees. */
function bestPose(rig: Rig, old: Pose, points: readonly Vector3[], view: View): Pose {
  const fresh = rig.cameras.flatMap((camera, side) => {
    const rays = view[side].map(({ x, y }) => unproject(camera, [x, y]));
    if (!rays.every((ray) => ray !== undefined)) return [];
    const pose = poseFromRays(points, rays);
    return rig.link && side > 0 ? chainedPose(pose, inversePose(rig.link)) : pose;
  });
  const problem = { points, views: [view], weights: [1], noise: 0, isRigFixed: true };
  const poses = [old, ...fresh].map((pose) => adjust(problem, { rig, poses: [pose] }, 8, 1e-3).poses[0]);
  return cheapest(poses, (pose) => viewError(rig, pose, points, view));
}

/** A view may look bad only because its board was first taken to lean the wrong way. */
function withBadViewsRetried(sightings: Sightings, estimate: Estimate): Estimate {
  const { rig, poses } = estimate;
  const errors = errorsOf(sightings, estimate);
  const doubtful = limitOf(errors) / 2;
  const { points, views } = sightings;
  return {
    rig,
    poses: poses.map((pose, at) => (errors[at] < doubtful ? pose : bestPose(rig, pose, points, views[at]))),
  };
}

export function problemOf(sightings: Sightings, errors: readonly number[], weights: readonly number[]): Problem {
  return { ...sightings, weights, noise: median(errors) / Math.SQRT2 };
}

/**
 * Views first count for less the worse they fit, and only then are dropped. One that alone shows a part of the lens fits
 * badly at the start, and must have its chance to bend the model.
 */
export function settle(sightings: Sightings, start: Estimate): Fit {
  let estimate = start;
  let errors = errorsOf(sightings, estimate);
  const improve = (weights: number[], maxSteps: number, tolerance: number): void => {
    const adjusted = adjust(problemOf(sightings, errors, weights), estimate, maxSteps, tolerance);
    estimate = withBadViewsRetried(sightings, adjusted);
    errors = errorsOf(sightings, estimate);
  };
  for (let round = 0; round < SOFT_ROUNDS; round++) {
    const limit = limitOf(errors);
    improve(
      errors.map((error) => 1 / (1 + (error / limit) ** 2)),
      20,
      1e-2,
    );
    if (Math.max(...errors) < limitOf(errors) / 2) break;
  }
  let used: boolean[] = [];
  for (let round = 0; round < HARD_ROUNDS; round++) {
    const limit = limitOf(errors);
    if (errors.every((error, at) => error <= limit === used[at])) break;
    used = errors.map((error) => error <= limit);
    improve(used.map(Number), 30, 1e-5);
  }
  return { ...estimate, errors, used, rms: rootMeanSquare(errors.filter((_, at) => used[at])) };
}

/** A bow counts if it takes this many corners' worth off the sum of squares, and moves a focal length by this share. */
const TELLING_BOW = { corners: 12, focal: 0.003 };

/** The fit with the board's shape set free, where a flat board would make it wrong. */
export function allowingForBow(sightings: Sightings, flat: Fit): Fit {
  const fit = settle(sightings, { rig: { ...flat.rig, bow: FLAT }, poses: flat.poses });
  const [before, after] = [flat, fit].map(({ errors }) => rootMeanSquare(errors.filter((_, at) => flat.used[at])));
  const corners = flat.used.filter(Boolean).length * flat.rig.cameras.length * sightings.points.length;
  const isReal = corners * (1 - (after / before) ** 2) > TELLING_BOW.corners;
  const changes = fit.rig.cameras.map(({ fx }, side) => Math.abs(fx / flat.rig.cameras[side].fx - 1));
  return isReal && Math.max(...changes) > TELLING_BOW.focal ? fit : flat;
}

// Levenberg and Marquardt's least squares, over a rig and the board's pose in every view.

import { times } from '../../image/integers.js';
import type { Pose } from '../layout.js';
import type { Vector3 } from '../matrix3.js';
import { solveSymmetric } from './linear.js';
import {
  type Camera,
  MATRIX_UNKNOWNS,
  movedRig,
  normalEquations,
  POSE_UNKNOWNS,
  type Rig,
  sizeOf,
  type View,
  viewError,
} from './model.js';
import { nudged } from './pose.js';

export interface Sightings {
  readonly points: readonly Vector3[];
  readonly views: readonly View[];
}

export interface Problem extends Sightings {
  readonly weights: readonly number[];
  /** The corners' likely error in pixels, which sets how much the distortion is held back. */
  readonly noise: number;
  /** Solves for the poses alone. */
  readonly isRigFixed?: boolean;
}

export interface Estimate {
  readonly rig: Rig;
  readonly poses: readonly Pose[];
}

/** An unknown's value, and how hard it is pulled towards 0. */
interface Prior {
  readonly value: number;
  readonly weight: number;
}

const DAMPING = { first: 1e-4, least: 1e-10, most: 1e6, factor: 8 };

/** How much each radial term is expected to move the picture's corner, as a share of its distance from the centre. */
const RADIAL_SHARES = [1, 0.3, 0.15, 0.1];
const TANGENTIAL_SIZE = 0.005;
/** In squares. */
const BOW_SIZE = 0.2;

/** Corners' errors are not independent, since boards are not flat, so the views prove less than they seem to. */
const NOISE_MARGIN = 2;

/** The sizes that lenses' terms have. Without them, terms that the views leave open go wild where no board was. */
function likelyTerms({ lens, width, height, fx }: Camera): number[] {
  // A wide lens has terms that are large at the corner and cancel there, so it is judged one focal length out.
  const square = Math.min((width ** 2 + height ** 2) / (2 * fx) ** 2, 1);
  const [k1, k2, k3, k4] = RADIAL_SHARES.map((share, at) => Math.min(share / square ** (at + 1), 1));
  return lens === 'fisheye' ? [k1, k2, k3, k4] : [k1, k2, TANGENTIAL_SIZE, TANGENTIAL_SIZE, k3];
}

/** `reference` sets the weights, which must stay put while costs are compared. */
function priorsOf(rig: Rig, reference: Rig, noise: number): Prior[] {
  const priors = rig.cameras.flatMap(({ distortion }, side) => {
    const sizes = likelyTerms(reference.cameras[side]);
    const terms = distortion.map((value, at) => ({ value, weight: ((NOISE_MARGIN * noise) / sizes[at]) ** 2 }));
    return [...new Array<undefined>(MATRIX_UNKNOWNS), ...terms];
  });
  const bows = (rig.bow ?? []).map((value) => ({ value, weight: ((NOISE_MARGIN * noise) / BOW_SIZE) ** 2 }));
  priors.push(...bows);
  return times(sizeOf(rig), (at) => priors[at] ?? { value: 0, weight: 0 });
}

export function errorsOf({ points, views }: Sightings, { rig, poses }: Estimate): number[] {
  return views.map((view, at) => viewError(rig, poses[at], points, view));
}

function costOf(problem: Problem, estimate: Estimate, reference: Rig): number {
  const { points, weights, noise } = problem;
  const corners = points.length * estimate.rig.cameras.length;
  const misses = errorsOf(problem, estimate).reduce((sum, error, at) => sum + weights[at] * corners * error ** 2, 0);
  return priorsOf(estimate.rig, reference, noise).reduce((sum, { value, weight }) => sum + weight * value ** 2, misses);
}

/**
 * Solves each view's equations for its pose, in terms of the rig's step, and puts that into the rest. What remains has
 * only the rig's unknowns, so time grows with the count of views and no faster.
 */
function eliminatePoses(blocks: number[][][], weights: readonly number[], priors: readonly Prior[], damping: number) {
  const size = priors.length;
  const reduced = priors.map(({ value, weight }, row) => [
    ...times(size, (column) => (column === row ? weight : 0)),
    -weight * value,
  ]);
  const poseSteps: number[][][] = [];
  for (const [view, block] of blocks.entries()) {
    const damped = block.map((line, row) => line.with(row, line[row] * (1 + damping)));
    const own = damped.slice(0, POSE_UNKNOWNS).map((line) => line.slice(0, POSE_UNKNOWNS));
    const shared = damped.slice(0, POSE_UNKNOWNS).map((line) => line.slice(POSE_UNKNOWNS));
    const solved = solveSymmetric(own, shared) ?? shared.map((line) => line.map(() => 0));
    poseSteps.push(solved);
    for (let row = 0; row < size; row++) {
      for (let column = row; column <= size; column++) {
        let rest = damped[POSE_UNKNOWNS + row][POSE_UNKNOWNS + column];
        for (let at = 0; at < POSE_UNKNOWNS; at++) rest -= shared[at][row] * solved[at][column];
        reduced[row][column] += weights[view] * rest;
      }
    }
  }
  return { matrix: reduced.map((line) => line.slice(0, size)), right: reduced.map((line) => [line[size]]), poseSteps };
}

function blocksOf({ points, views }: Sightings, { rig, poses }: Estimate): number[][][] {
  return views.map((view, at) => normalEquations(rig, poses[at], points, view));
}

function stepped(problem: Problem, from: Estimate, blocks: number[][][], priors: Prior[], damping: number) {
  const { matrix, right, poseSteps } = eliminatePoses(blocks, problem.weights, priors, damping);
  const step = problem.isRigFixed ? priors.map(() => 0) : solveSymmetric(matrix, right)?.flat();
  if (!step) return undefined;
  const poseStep = (line: number[]): number =>
    step.reduce((rest, move, at) => rest - line[at] * move, line[step.length]);
  const rig = movedRig(from.rig, step);
  const poses = from.poses.map((pose, view) => nudged(pose, poseSteps[view].map(poseStep)));
  return rig.cameras.every(({ fx, fy }) => fx > 0 && fy > 0) ? { rig, poses } : undefined;
}

/** Takes steps until one gains less than `tolerance`, as a share of the sum of squares. */
export function adjust(problem: Problem, start: Estimate, maxSteps: number, tolerance: number): Estimate {
  let [estimate, cost, damping] = [start, costOf(problem, start, start.rig), DAMPING.first];
  for (let count = 0; count < maxSteps; count++) {
    const [blocks, priors] = [blocksOf(problem, estimate), priorsOf(estimate.rig, start.rig, problem.noise)];
    const before = cost;
    while (cost === before && damping < DAMPING.most) {
      const next = stepped(problem, estimate, blocks, priors, damping);
      const nextCost = next ? costOf(problem, next, start.rig) : Infinity;
      if (next && nextCost < cost) [estimate, cost] = [next, nextCost];
      damping = cost < before ? Math.max(damping / DAMPING.factor, DAMPING.least) : damping * DAMPING.factor;
    }
    if (!(cost < before * (1 - tolerance))) break;
  }
  return estimate;
}

/** The standard deviation of each of the rig's unknowns, if each coordinate of each corner has `noise` for its own. */
export function deviationsOf(problem: Problem, estimate: Estimate): number[] {
  const priors = priorsOf(estimate.rig, estimate.rig, problem.noise);
  const { matrix } = eliminatePoses(blocksOf(problem, estimate), problem.weights, priors, 0);
  const identity = matrix.map((line, row) => line.map((_, column) => Number(row === column)));
  const inverse = solveSymmetric(matrix, identity);
  return priors.map((_, at) => (inverse ? problem.noise * Math.sqrt(inverse[at][at]) : Infinity));
}

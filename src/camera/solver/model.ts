// What calibration solves for, and the equations that one view gives for a step.

import { times } from '../../image/integers.js';
import type { Lens, RawCamera, Size } from '../calibration.js';
import { chainedPose, type Pose } from '../layout.js';
import { project } from '../lens.js';
import { applied, cross, IDENTITY, transposed, type Vector3 } from '../matrix3.js';
import { rootMeanSquare } from '../statistics.js';
import type { Corners } from './board.js';
import { type Bow, bowed, risesOf } from './bow.js';
import { errorOf, nudged, placed } from './pose.js';

export interface Camera extends RawCamera, Size {
  readonly lens: Lens;
  readonly width: number;
  readonly height: number;
  readonly distortion: readonly number[];
}

/** One camera, or two with the pose from the first to the second. Lengths are in squares. */
export interface Rig {
  readonly cameras: readonly Camera[];
  readonly link?: Pose;
  /** The board's shape, which all views share too. Without it, the board is flat. */
  readonly bow?: Bow;
}

/** The corners that each of a rig's cameras saw at one moment. */
export type View = readonly Corners[];

export const POSE_UNKNOWNS = 6;
/** `fx`, `fy`, `cx` and `cy`, which the distortion's terms follow. */
export const MATRIX_UNKNOWNS = 4;

const DERIVATIVE_STEP = 1e-7;

export function unknownsOf({ distortion }: Camera): number {
  return MATRIX_UNKNOWNS + distortion.length;
}

/** A rig's unknowns are each camera's, the bow's and the link's. This is where those of a camera, or of the bow, start. */
export function offsetOf({ cameras }: Rig, part: number): number {
  return cameras.slice(0, part).reduce((sum, camera) => sum + unknownsOf(camera), 0);
}

export function sizeOf(rig: Rig): number {
  return offsetOf(rig, rig.cameras.length) + (rig.bow?.length ?? 0) + (rig.link ? POSE_UNKNOWNS : 0);
}

function movedCamera({ lens, width, height, fx, fy, cx, cy, distortion }: Camera, step: readonly number[]): Camera {
  const terms = distortion.map((term, at) => term + step[MATRIX_UNKNOWNS + at]);
  return {
    lens,
    width,
    height,
    fx: fx + step[0],
    fy: fy + step[1],
    cx: cx + step[2],
    cy: cy + step[3],
    distortion: terms,
  };
}

export function movedRig(rig: Rig, step: readonly number[]): Rig {
  return {
    cameras: rig.cameras.map((camera, side) => movedCamera(camera, step.slice(offsetOf(rig, side)))),
    bow: rig.bow?.map((term, at) => term + step[offsetOf(rig, rig.cameras.length) + at]),
    link: rig.link && nudged(rig.link, step.slice(-POSE_UNKNOWNS)),
  };
}

/** The board's pose as one of the cameras sees it. */
export function poseFor({ link }: Rig, side: number, pose: Pose): Pose {
  return link && side > 0 ? chainedPose(pose, link) : pose;
}

/** Over all of a view's corners, in pixels. */
export function viewError(rig: Rig, pose: Pose, points: readonly Vector3[], view: View): number {
  const shape = bowed(points, rig.bow);
  const errors = rig.cameras.map((camera, side) => errorOf(camera, poseFor(rig, side, pose), shape, view[side]));
  return rootMeanSquare(errors);
}

/** The slopes for `nudged`, from a point after the pose's turn and the slopes for shifting it. */
function putPoseSlopes(equation: Float64Array, offset: number, turned: Vector3, shift: Vector3): void {
  const turn = cross(turned, shift);
  for (let axis = 0; axis < 3; axis++) {
    equation[offset + axis] = turn[axis];
    equation[offset + 3 + axis] = shift[axis];
  }
}

/** Adds to the upper triangle the products of an equation's numbers, which belong in these columns. */
function accumulate(sums: Float64Array[], columns: readonly number[], equation: Float64Array): void {
  for (let a = 0; a < columns.length; a++) {
    const line = sums[columns[a]];
    for (let b = a; b < columns.length; b++) line[columns[b]] += equation[a] * equation[b];
  }
}

/**
 * The upper triangle of a view's normal equations: the unknowns of its pose, then the rig's, then the right side.
 * Slopes through the lens are differences, so that `project` is the only statement of the lens models.
 */
export function normalEquations(rig: Rig, pose: Pose, points: readonly Vector3[], view: View): number[][] {
  const last = POSE_UNKNOWNS + sizeOf(rig);
  const sums = times(last + 1, () => new Float64Array(last + 1));
  const [shape, bows] = [bowed(points, rig.bow), rig.bow?.length ?? 0];
  const [normalX, normalY, normalZ] = applied(pose.rotation, [0, 0, 1]);
  for (const [side, camera] of rig.cameras.entries()) {
    const link = side > 0 ? rig.link : undefined;
    const back = transposed(link?.rotation ?? IDENTITY);
    const count = unknownsOf(camera);
    const variants = times(count, (at) =>
      movedCamera(
        camera,
        times(count, (n) => (n === at ? DERIVATIVE_STEP : 0)),
      ),
    );
    const columns = [
      ...times(POSE_UNKNOWNS, (at) => at),
      ...times(count, (at) => POSE_UNKNOWNS + offsetOf(rig, side) + at),
      ...times(bows, (at) => POSE_UNKNOWNS + offsetOf(rig, rig.cameras.length) + at),
      ...times(link ? POSE_UNKNOWNS : 0, (at) => last - POSE_UNKNOWNS + at),
      last,
    ];
    const equation = new Float64Array(columns.length);
    for (const [at, point] of shape.entries()) {
      const rises = risesOf(points, point);
      const inFirst = placed(pose, point);
      const place = link ? placed(link, inFirst) : inFirst;
      const [pixel, turned] = [project(camera, place), applied(pose.rotation, point)];
      const byPlace = times(3, (axis) =>
        project(
          camera,
          place.map((part, n) => (n === axis ? part + DERIVATIVE_STEP : part)),
        ),
      );
      const byLens = variants.map((variant) => project(variant, place));
      for (let axis = 0; axis < 2; axis++) {
        const shift = byPlace.map((moved) => (moved[axis] - pixel[axis]) / DERIVATIVE_STEP);
        const shiftInFirst = link ? applied(back, shift) : shift;
        putPoseSlopes(equation, 0, turned, shiftInFirst);
        const byHeight = shiftInFirst[0] * normalX + shiftInFirst[1] * normalY + shiftInFirst[2] * normalZ;
        for (let n = 0; n < bows; n++) equation[POSE_UNKNOWNS + count + n] = byHeight * rises[n];
        for (let n = 0; n < count; n++) equation[POSE_UNKNOWNS + n] = (byLens[n][axis] - pixel[axis]) / DERIVATIVE_STEP;
        if (link) putPoseSlopes(equation, POSE_UNKNOWNS + count + bows, applied(link.rotation, inFirst), shift);
        equation[columns.length - 1] = (axis === 0 ? view[side][at].x : view[side][at].y) - pixel[axis];
        accumulate(sums, columns, equation);
      }
    }
  }
  return sums.map((line) => [...line]);
}

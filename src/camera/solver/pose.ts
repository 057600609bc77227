// Where a board is, from the directions of its corners.

import { times } from '../../image/integers.js';
import type { RawCamera } from '../calibration.js';
import type { Pose } from '../layout.js';
import { project } from '../lens.js';
import { applied, cross, IDENTITY, matrixProduct, rotationAbout, transposed, type Vector3 } from '../matrix3.js';
import { mean, rootMeanSquare } from '../statistics.js';
import type { Corners } from './board.js';
import { leastSquares } from './linear.js';

export function placed({ rotation, translation }: Pose, point: Vector3): Vector3 {
  return applied(rotation, point).map((value, axis) => value + translation[axis]);
}

/** After a small turn about its own origin, and a shift: three numbers each. */
export function nudged({ rotation, translation }: Pose, step: readonly number[]): Pose {
  const turn = step.slice(0, 3);
  return {
    rotation: matrixProduct(rotationAbout(turn, Math.hypot(...turn)), rotation),
    translation: translation.map((value, axis) => value + step[3 + axis]),
  };
}

/** The RMS distance, in pixels, of the corners from where a camera would see the board's points. */
export function errorOf(camera: RawCamera, pose: Pose, points: readonly Vector3[], corners: Corners): number {
  const distances = points.map((point, at) => {
    const [x, y] = project(camera, placed(pose, point));
    return Math.sqrt((x - corners[at].x) ** 2 + (y - corners[at].y) ** 2);
  });
  return rootMeanSquare(distances);
}

function unit(vector: Vector3): Vector3 {
  const length = Math.hypot(...vector);
  return vector.map((value) => value / length);
}

function sumOf(a: Vector3, b: Vector3, sign: number): Vector3 {
  return a.map((value, axis) => value + sign * b[axis]);
}

/** For corners that fit no board, so that they get a large error and no special case. */
const ANYWHERE: Pose = { rotation: IDENTITY, translation: [0, 0, 20] };

/** The homography of rays of length 1, taken apart. It is found facing the board, which a fisheye may see behind it. */
export function poseFromRays(points: readonly Vector3[], rays: readonly Vector3[]): Pose {
  const middle = times(3, (axis) => mean(rays.map((ray) => ray[axis])));
  const facing = rotationAbout([middle[1], -middle[0], 0], Math.atan2(Math.hypot(middle[0], middle[1]), middle[2]));
  const equations = points.flatMap(([x, y], at) => {
    const [u, v, w] = applied(facing, rays[at]);
    return [
      [w * x, w * y, w, 0, 0, 0, -u * x, -u * y, u],
      [0, 0, 0, w * x, w * y, w, -v * x, -v * y, v],
    ];
  });
  const entries = leastSquares(equations);
  if (!entries) return ANYWHERE;
  const homography = matrixProduct(transposed(facing), [...entries, 1]);
  const [across, down, origin] = times(3, (column) => times(3, (row) => homography[3 * row + column]));
  const scale = Math.sqrt(Math.hypot(...across) * Math.hypot(...down));
  // The diagonals of a rhombus are at right angles, even if its sides are not quite.
  const [main, other] = [1, -1].map((sign) => unit(sumOf(unit(across), unit(down), sign)));
  const [x, y] = [1, -1].map((sign) => unit(sumOf(main, other, sign)));
  const pose = {
    rotation: transposed([...x, ...y, ...cross(x, y)]),
    translation: origin.map((value) => value / scale),
  };
  return [...pose.rotation, ...pose.translation].every(Number.isFinite) ? pose : ANYWHERE;
}

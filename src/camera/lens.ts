// The two lens models on the host: from a ray to its pixel, and back.

import { times } from '../image/integers.js';
import { DISTORTION_TERMS, type RawCamera } from './calibration.js';
import { applied, type Matrix3, matrixProduct, rotationAbout, type Vector3 } from './matrix3.js';

/** A pixel's column and row, or a ray's x / z and y / z. */
export type Vector2 = readonly [x: number, y: number];

/** OpenCV's count, so that both frame the rectified views alike. */
const FRAMING_STEPS = 5;

const NEWTON_STEPS = 30;
const NEWTON_TOLERANCE = 1e-12;
const DERIVATIVE_STEP = 1e-7;
/** In radians, so that a step from where the lens is almost flat does not jump past a fold. */
const LONGEST_STEP = 0.2;

const FOLD_STEP = 0.02;
/** A rational model may stutter for a step or two, where a pole nearly cancels a zero. */
const FOLD_STEPS = 4;
/** The slope of a ray 84° off the axis, which no pinhole model describes. */
const WIDEST_SLOPE = 10;

export function termsOf({ distortion = [] }: RawCamera): number[] {
  return times(DISTORTION_TERMS, (at) => distortion[at] ?? 0);
}

/** The homography of a tilted or skewed sensor, which acts on the distorted slopes. Undefined for a plain one. */
export function tiltOf({ fx, skew = 0, distortion = [] }: RawCamera): Matrix3 | undefined {
  const [aboutX = 0, aboutY = 0] = [distortion[DISTORTION_TERMS], distortion[DISTORTION_TERMS + 1]];
  if (aboutX === 0 && aboutY === 0 && skew === 0) return undefined;
  const turn = matrixProduct(rotationAbout([0, 1, 0], -aboutY), rotationAbout([1, 0, 0], -aboutX));
  const tilt = matrixProduct([turn[8], 0, -turn[2], 0, turn[8], -turn[5], 0, 0, 1], turn);
  return matrixProduct([1, skew / fx, 0, 0, 1, 0, 0, 0, 1], tilt);
}

function radialGain({ lens, distortion = [] }: RawCamera, r2: number): number {
  if (lens === 'fisheye') {
    const [k1 = 0, k2 = 0, k3 = 0, k4 = 0] = distortion;
    return 1 + r2 * (k1 + r2 * (k2 + r2 * (k3 + r2 * k4)));
  }
  const [k1 = 0, k2 = 0, , , k3 = 0, k4 = 0, k5 = 0, k6 = 0] = distortion;
  return (1 + r2 * (k1 + r2 * (k2 + r2 * k3))) / (1 + r2 * (k4 + r2 * (k5 + r2 * k6)));
}

/** The tangential and thin-prism terms of a pinhole camera. */
function sidewaysShift({ distortion = [] }: RawCamera, x: number, y: number): Vector2 {
  const [, , p1 = 0, p2 = 0, , , , , s1 = 0, s2 = 0, s3 = 0, s4 = 0] = distortion;
  const r2 = x * x + y * y;
  return [
    2 * p1 * x * y + p2 * (r2 + 2 * x * x) + r2 * (s1 + s2 * r2),
    2 * p2 * x * y + p1 * (r2 + 2 * y * y) + r2 * (s3 + s4 * r2),
  ];
}

/** The pixel that sees a point in the camera's frame: x to the right, y down, z forward. A fisheye may see behind it. */
export function project(camera: RawCamera, [x, y, z]: Vector3): Vector2 {
  const { fx, fy, cx, cy, skew = 0 } = camera;
  if (camera.lens === 'fisheye') {
    const radius = Math.sqrt(x * x + y * y);
    const angle = Math.atan2(radius, z);
    const gain = radius === 0 ? 0 : (angle * radialGain(camera, angle * angle)) / radius;
    return [gain * (fx * x + skew * y) + cx, fy * gain * y + cy];
  }
  const [slopeX, slopeY] = [x / z, y / z];
  const gain = radialGain(camera, slopeX * slopeX + slopeY * slopeY);
  const [shiftX, shiftY] = sidewaysShift(camera, slopeX, slopeY);
  const bent = [gain * slopeX + shiftX, gain * slopeY + shiftY, 1];
  const tilt = tiltOf(camera);
  const [u, v, w] = tilt ? applied(tilt, bent) : bent;
  return [(fx * u) / w + cx, (fy * v) / w + cy];
}

/** The ray of length 1 that leans from the axis by these angles, taken as one vector. */
function leaning(x: number, y: number): Vector3 {
  const angle = Math.sqrt(x * x + y * y);
  const scale = angle === 0 ? 1 : Math.sin(angle) / angle;
  return [x * scale, y * scale, Math.cos(angle)];
}

/** The ray of length 1 that `project` takes to a pixel, by Newton's method. Undefined where the model has none. */
export function unproject(camera: RawCamera, [column, row]: Vector2): Vector3 | undefined {
  let [x, y] = [0, 0];
  for (let step = 0; step < NEWTON_STEPS; step++) {
    const [u, v] = project(camera, leaning(x, y));
    const [missU, missV] = [column - u, row - v];
    if (Math.hypot(missU / camera.fx, missV / camera.fy) < NEWTON_TOLERANCE) return leaning(x, y);
    const [uX, vX] = project(camera, leaning(x + DERIVATIVE_STEP, y));
    const [uY, vY] = project(camera, leaning(x, y + DERIVATIVE_STEP));
    const determinant = ((uX - u) * (vY - v) - (uY - u) * (vX - v)) / DERIVATIVE_STEP;
    if (!(determinant > 0)) return undefined;
    const moveX = ((vY - v) * missU - (uY - u) * missV) / determinant;
    const moveY = ((uX - u) * missV - (vX - v) * missU) / determinant;
    const share = Math.min(1, LONGEST_STEP / Math.hypot(moveX, moveY));
    [x, y] = [x + share * moveX, y + share * moveY];
  }
  return undefined;
}

/** Roughly the slopes that a pinhole camera's pixel saw: those that ignore the distortion, if iterating does no better. */
export function roughSlopes(camera: RawCamera, [column, row]: Vector2): Vector2 {
  const seen: Vector2 = [(column - camera.cx) / camera.fx, (row - camera.cy) / camera.fy];
  const improve = ([x, y]: Vector2): Vector2 => {
    const gain = radialGain(camera, x * x + y * y);
    const [shiftX, shiftY] = sidewaysShift(camera, x, y);
    return [(seen[0] - shiftX) / gain, (seen[1] - shiftY) / gain];
  };
  const residual = (ray: Vector2): number => Math.hypot(...improve(ray).map((slope, axis) => slope - ray[axis]));
  let ray = seen;
  for (let step = 0; step < FRAMING_STEPS; step++) ray = improve(ray);
  return residual(ray) <= residual(seen) ? ray : seen;
}

/**
 * Where the polynomial folds back, and would show the image again in places that the camera never saw: a pinhole
 * camera's slope, or a fisheye's angle.
 */
export function foldOf(camera: RawCamera): number {
  const widest = camera.lens === 'fisheye' ? Math.PI : WIDEST_SLOPE;
  let [previous, folded] = [0, 0];
  for (let lean = FOLD_STEP; lean < widest; lean += FOLD_STEP) {
    const radius = lean * radialGain(camera, lean * lean);
    folded = radius > Math.max(previous, 0) ? 0 : folded + 1;
    if (folded === FOLD_STEPS) return lean - FOLD_STEPS * FOLD_STEP;
    previous = radius;
  }
  return widest;
}

// The lens model on the host: what rectification needs to know of it besides the map itself.

import { times } from '../image/integers.js';
import { DISTORTION_TERMS, type RawCamera } from './calibration.js';

/** A ray's x / z and y / z. */
export type Slopes = readonly [x: number, y: number];

/** OpenCV's count, so that both frame the rectified views alike. */
const UNDISTORT_STEPS = 5;

const FOLD_STEP = 0.02;
/** A rational model may stutter for a step or two, where a pole nearly cancels a zero. */
const FOLD_STEPS = 4;
/** The slope of a ray 84° off the axis, which no pinhole model describes. */
const WIDEST_SLOPE = 10;

export function termsOf({ distortion = [] }: RawCamera): number[] {
  return times(DISTORTION_TERMS, (at) => distortion[at] ?? 0);
}

function radialGain(terms: readonly number[], r2: number): number {
  const numerator = 1 + r2 * (terms[0] + r2 * (terms[1] + r2 * terms[4]));
  return numerator / (1 + r2 * (terms[5] + r2 * (terms[6] + r2 * terms[7])));
}

/** Roughly the ray that a pixel saw: the one that ignores the distortion, if iterating does not improve on it. */
export function rayThrough(camera: RawCamera, column: number, row: number): Slopes {
  const terms = termsOf(camera);
  const [, , p1, p2, , , , , s1, s2, s3, s4] = terms;
  const seen: Slopes = [(column - camera.cx) / camera.fx, (row - camera.cy) / camera.fy];
  const improve = ([x, y]: Slopes): Slopes => {
    const r2 = x * x + y * y;
    const gain = radialGain(terms, r2);
    const shiftX = 2 * p1 * x * y + p2 * (r2 + 2 * x * x) + r2 * (s1 + s2 * r2);
    const shiftY = 2 * p2 * x * y + p1 * (r2 + 2 * y * y) + r2 * (s3 + s4 * r2);
    return [(seen[0] - shiftX) / gain, (seen[1] - shiftY) / gain];
  };
  const residual = (ray: Slopes): number => Math.hypot(...improve(ray).map((slope, axis) => slope - ray[axis]));
  let ray = seen;
  for (let step = 0; step < UNDISTORT_STEPS; step++) ray = improve(ray);
  return residual(ray) <= residual(seen) ? ray : seen;
}

/** The slope past which the polynomial folds back, and would show the image again in places the camera never saw. */
export function widestSlope(camera: RawCamera): number {
  const terms = termsOf(camera);
  let [previous, folded] = [0, 0];
  for (let slope = FOLD_STEP; slope < WIDEST_SLOPE; slope += FOLD_STEP) {
    const radius = slope * radialGain(terms, slope * slope);
    folded = radius > Math.max(previous, 0) ? 0 : folded + 1;
    if (folded === FOLD_STEPS) return slope - FOLD_STEPS * FOLD_STEP;
    previous = radius;
  }
  return WIDEST_SLOPE;
}

// Where one surface ends and another begins. Neighbours are judged by parallax, which is disparity plus the camera's
// offset, because a matcher's noise is the same in it at every distance.

import type { Checks } from '../../../image/checks.js';

/** What `toMesh` and `toNormals` take for a depth edge. */
export interface EdgeOptions {
  /** The most that neighbours on one surface differ in disparity; 1 px by default. Depths 10% apart never join. */
  readonly maxStep?: number;
}

/** Far away, a step of under a pixel can still be a long way. */
export const MAX_RELATIVE_STEP = 0.1;

/** So that rounding does not part whole-number disparities that differ by exactly the limit. */
const SLACK = 1.001;

export function checkMaxStep(check: Checks, maxStep: unknown = 1): number {
  return SLACK * check.positive('maxStep', maxStep);
}

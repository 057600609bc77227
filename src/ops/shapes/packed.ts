// Points as plain numbers, for the functions that go over them many times.

import type { Checks } from '../../image/checks.js';
import { checkPointList, checkPoints, type Point } from '../../image/point.js';

export interface PackedPoints {
  readonly count: number;
  readonly xs: Float64Array;
  readonly ys: Float64Array;
  /** Room for a number for each point. */
  readonly indices: Int32Array;
}

/** Up to so many points share one set of arrays, because making those takes as long as filling them. */
const MAX_SHARED_POINTS = 2 ** 13;

function arraysFor(count: number): Omit<PackedPoints, 'count'> {
  return { xs: new Float64Array(count), ys: new Float64Array(count), indices: new Int32Array(count) };
}

let shared: ReturnType<typeof arraysFor> | undefined;

/** Checks the argument `points`. The result holds until the next call. */
export function packPoints(check: Checks, points: readonly Point[], fewest = 0): PackedPoints {
  const { length: count } = checkPointList(check, 'points', points, fewest);
  shared ??= arraysFor(MAX_SHARED_POINTS);
  const { xs, ys, indices } = count <= MAX_SHARED_POINTS ? shared : arraysFor(count);
  for (let at = 0; at < count; at++) {
    const { x, y } = points[at] ?? checkPoints(check, 'points', points);
    if (!Number.isFinite(x) || !Number.isFinite(y)) checkPoints(check, 'points', points);
    xs[at] = x;
    ys[at] = y;
  }
  return { count, xs, ys, indices };
}

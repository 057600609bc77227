// What a corner and its edges look like, to tell them from other things.

import { times } from '../../image/integers.js';
import type { Point } from '../../image/point.js';
import type { Level } from './pyramid.js';
import { type Axes, plus, scaled } from './vectors.js';

export interface Look {
  /** How much brighter the squares before and after the corner on the diagonal are than the other two. */
  readonly contrast: number;
  /** How far it is from four plain squares under a sloping light, as a share of the contrast. */
  readonly flaw: number;
}

/** Places in one square, in units of the reach. Those near the edges are kept clear of them, as axes are rough. */
const SPOTS = [
  [0.5, 0.5],
  [1, 1],
  [1, 0.5],
  [0.5, 1],
];

/** Each with its opposite, in the two squares that lie below the corner's row. */
const PROBES = [1, -1].flatMap((side) => SPOTS.map(([s, t]) => ({ s: side * s, t })));
const SPREAD = PROBES.reduce((sum, { s }) => sum + s * s, 0);

/** Undefined unless each square differs from both of its neighbours in the same way. `reach` is in squares. */
export function lookAt(level: Level, { x, y }: Point, [across, down]: Axes, reach: number): Look | undefined {
  const [near, far] = [reach, -reach].map((scale) =>
    PROBES.map(({ s, t }) =>
      level.at(x + scale * (s * across.x + t * down.x), y + scale * (s * across.y + t * down.y)),
    ),
  );
  const count = SPOTS.length;
  const meanOf = (values: readonly number[], square: number): number =>
    values.slice(square * count, (square + 1) * count).reduce((sum, value) => sum + value) / count;
  const steps = [near, far].flatMap((one) => [near, far].map((other) => meanOf(one, 0) - meanOf(other, 1)));
  const contrast = steps.reduce((sum, step) => sum + step) / steps.length;
  if (!steps.every((step) => step / contrast > 0.05)) return undefined;

  const odd = times(PROBES.length, (at) => (near[at] - far[at]) / 2);
  const [slopeS, slopeT] = (['s', 't'] as const).map(
    (axis) => PROBES.reduce((sum, probe, at) => sum + probe[axis] * odd[at], 0) / SPREAD,
  );
  const misfits = PROBES.map(({ s, t }, at) => odd[at] - slopeS * s - slopeT * t);
  // Blur dims all four squares alike, so at each spot their mean is the same.
  const means = times(count, (at) => (near[at] + far[at] + near[at + count] + far[at + count]) / 4);
  const middle = meanOf(means, 0);
  const flaw = Math.hypot(...misfits, ...means.map((mean) => mean - middle)) / Math.abs(contrast);
  return { contrast, flaw };
}

/** How far to look along an edge, in steps, and how far to each side of it. */
export interface Walk {
  readonly from: number;
  readonly to: number;
  readonly by: number;
  width(distance: number): number;
}

/**
 * How many steps from a corner the two sides of one of its edges exchange their colours, as they do at the next corner.
 * It is NaN if the edge leaves the picture first, and undefined if it goes on.
 */
export function edgeLength(level: Level, corner: Point, step: Point, aside: Point, walk: Walk): number | undefined {
  let previous = 0;
  for (let distance = walk.from; distance <= walk.to; distance += walk.by) {
    const { x, y } = plus(corner, step, distance);
    const side = scaled(aside, walk.width(distance));
    const difference = level.at(x + side.x, y + side.y) - level.at(x - side.x, y - side.y);
    if (Number.isNaN(difference)) return difference;
    if (previous * difference < 0) return distance - (walk.by * difference) / (difference - previous);
    previous = difference || previous;
  }
  return undefined;
}

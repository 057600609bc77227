// From two cameras calibrated alone to a first guess at their rig.

import { times } from '../../image/integers.js';
import { chainedPose, inversePose, type Pose } from '../layout.js';
import { rotationAbout } from '../matrix3.js';
import { cheapest, median } from '../statistics.js';
import type { Estimate, Sightings } from './adjust.js';
import { type Corners, outermost, type Pattern, pointsOf } from './board.js';
import { errorOf } from './pose.js';
import type { Fit } from './settle.js';

const TRIAL_VIEWS = 30;

/** Another way to read a board that looks the same after a turn. */
interface Reading {
  /** The turn of the board about its middle. */
  readonly pose: Pose;
  /** For each corner, its place in the first reading. */
  readonly order: readonly number[];
}

function readingsOf(pattern: Pattern): Reading[] {
  const { columns, rows } = pattern;
  return (columns === rows ? [0, 1, 2, 3] : [0, 2]).map((quarters) => {
    const rotation = rotationAbout([0, 0, 1], (quarters * Math.PI) / 2).map(Math.round);
    const order = pointsOf(pattern).map(([x, y]) => {
      const [column, row] = [rotation[0] * x + rotation[1] * y, rotation[3] * x + rotation[4] * y];
      return (row + (rows - 1) / 2) * columns + column + (columns - 1) / 2;
    });
    return { pose: { rotation, translation: [0, 0, 0] }, order };
  });
}

/**
 * Each view proposes a link for each way to read its second picture, and the link that suits most views wins. That also
 * settles the readings, so the two pictures' corners need not start at the same end, nor the cameras be the same way up.
 */
export function pairUp(
  pattern: Pattern,
  [firsts, seconds]: readonly (readonly Corners[])[],
  [first, second]: readonly Fit[],
): { sightings: Sightings; start: Estimate } {
  const [points, readings, ends] = [pointsOf(pattern), readingsOf(pattern), outermost(pattern)];
  const cameras = [first.rig.cameras[0], second.rig.cameras[0]];
  const endPoints = ends.map((at) => points[at]);
  const missOf = (link: Pose, view: number, { order }: Reading): number =>
    errorOf(
      cameras[1],
      chainedPose(first.poses[view], link),
      endPoints,
      ends.map((at) => seconds[view][order[at]]),
    );

  const count = Math.min(firsts.length, TRIAL_VIEWS);
  const trials = times(count, (at) => Math.floor((at * firsts.length) / count));
  const links = trials.flatMap((view) =>
    readings.map(({ pose }) => chainedPose(inversePose(first.poses[view]), chainedPose(pose, second.poses[view]))),
  );
  const link = cheapest(links, (link) =>
    median(trials.map((view) => Math.min(...readings.map((reading) => missOf(link, view, reading))))),
  );
  const views = firsts.map((corners, view) => {
    const { order } = cheapest(readings, (reading) => missOf(link, view, reading));
    return [corners, order.map((at) => seconds[view][at])];
  });
  return { sightings: { points, views }, start: { rig: { cameras, link }, poses: first.poses } };
}

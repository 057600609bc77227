// Semi-global matching proper: costs, their sums along paths, and each view's cheapest disparities.

import { type Routine, routineImage } from '../../../engine/index.js';
import { type Image, shapeOf } from '../../../image/image.js';
import { planOnCpu } from './cpu/schedule.js';
import { planOnGpu } from './gpu/schedule.js';
import type { MatchNumbers, MatchSettings } from './search.js';

const semiGlobalMatching: Routine<MatchSettings, MatchNumbers> = {
  name: 'stereoMatch',
  plan: (plan, settings) => (plan.traits.schedule === 'gpu' ? planOnGpu : planOnCpu)(plan, settings),
};

/** From both views' census and the penalties to the winners: the left view's in channel 0, and the right's in 1. */
export function winnersOf(
  left: Image,
  right: Image,
  penalties: Image,
  options: MatchSettings & MatchNumbers,
): Image<'u16'> {
  const { disparities, paths, subpixel, minDisparity, smallPenalty, uniqueness } = options;
  return routineImage(semiGlobalMatching, {
    shape: { ...shapeOf(left), dtype: 'u16', channels: 2 },
    inputs: [left, right, penalties],
    settings: { disparities, paths, subpixel },
    numbers: { minDisparity, smallPenalty, uniqueness },
  });
}

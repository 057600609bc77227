// Semi-global matching proper: costs, their sums along paths, and each view's cheapest disparities.

import { type Routine, routineImage } from '../../../engine/index.js';
import { type Image, shapeOf } from '../../../image/image.js';
import { planOnCpu } from './cpu/schedule.js';
import { planOnGpu } from './gpu/schedule.js';
import type { MatchSettings } from './path-cost.js';

const semiGlobalMatching: Routine<MatchSettings> = {
  name: 'stereoMatch',
  plan: (plan, settings) => (plan.traits.schedule === 'gpu' ? planOnGpu : planOnCpu)(plan, settings),
};

/** From both views' census and the penalties to the winners: the left view's in channel 0, and the right's in 1. */
export function winnersOf(left: Image, right: Image, penalties: Image, settings: MatchSettings): Image<'u16'> {
  const shape = { ...shapeOf(left), dtype: 'u16', channels: 2 } as const;
  return routineImage(semiGlobalMatching, { shape, inputs: [left, right, penalties], settings });
}

// Semi-global matching proper: costs, their sums along paths, and each view's cheapest disparities.

import { type Routine, routineImages } from '../../../engine/index.js';
import { type Image, shapeOf } from '../../../image/image.js';
import { planOnCpu } from './cpu/schedule.js';
import { planOnGpu } from './gpu/schedule.js';
import type { MatchNumbers, MatchSettings } from './search.js';

const semiGlobalMatching: Routine<MatchSettings, MatchNumbers> = {
  name: 'stereoMatch',
  plan: (plan, settings) => (plan.traits.schedule === 'gpu' ? planOnGpu : planOnCpu)(plan, settings),
};

export interface Matching {
  /** The descriptors that were compared: of the left view's samples, and of the right view's sampled rows. */
  readonly left: Image;
  readonly right: Image;
  /** The left view's winners in channel 0, and the right view's in 1. */
  readonly views: Image<'u16'>;
  /** If asked for, the left view's winner before any check, its summed cost, its rival, and the rival's cost. */
  readonly evidence?: Image<'u16'>;
}

export function winnersOf(
  left: Image,
  right: Image,
  penalties: Image,
  options: MatchSettings & MatchNumbers,
): Matching {
  const { disparities, paths, subpixel, stride, givesEvidence, minDisparity, smallPenalty, uniqueness } = options;
  const shapeWith = (channels: number) => ({ ...shapeOf(left), dtype: 'u16', channels }) as const;
  const [views, evidence] = routineImages(semiGlobalMatching, {
    shapes: [shapeWith(2), ...(givesEvidence ? [shapeWith(4)] : [])],
    inputs: [left, right, penalties],
    settings: { disparities, paths, subpixel, stride, givesEvidence },
    numbers: { minDisparity, smallPenalty, uniqueness },
  });
  return { left, right, views, evidence };
}

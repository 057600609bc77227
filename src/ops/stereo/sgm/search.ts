// What the matcher is asked to do, as its routine, its planners and its kernels see it.

import { type Given, param, type RoutinePlan, type Seen } from '../../../engine/index.js';

export interface MatchSettings {
  readonly disparities: number;
  readonly paths: 4 | 8;
  readonly subpixel: boolean;
  /** Left pixel x lies at x times this in the right image. Each of the right view's winners stands for as many columns. */
  readonly stride: number;
  readonly givesEvidence: boolean;
}

export interface MatchNumbers {
  readonly minDisparity: number;
  /** P1, in costs. Each pixel's P2 is in the penalty image. */
  readonly smallPenalty: number;
  readonly uniqueness: number;
}

/** Its inputs are the left census, the right census and the penalties. Its results are both views' winners, and any evidence. */
export type MatchPlan = RoutinePlan<MatchNumbers>;

export const SEARCH = param.group({
  disparities: param.i32,
  subpixel: param.flag,
  minDisparity: param.i32,
  smallPenalty: param.number,
  uniqueness: param.f32,
});

export type Search = Seen<typeof SEARCH>;

export function searchOf({ numbers }: MatchPlan, { disparities, subpixel }: MatchSettings): Given<typeof SEARCH> {
  return {
    disparities,
    subpixel,
    minDisparity: numbers.get('minDisparity'),
    smallPenalty: numbers.get('smallPenalty'),
    uniqueness: numbers.get('uniqueness'),
  };
}

// The arithmetic of semi-global matching that both schedules share. Costs count differing census bits, 0 to 30.

import { interleave, max, min, select, type Value } from '../../../kernel/index.js';
import type { Search } from './search.js';

/** The API states penalties on a scale of twice these costs. */
export const PENALTY_SCALE = 2;

/** A match outside the right image is neither good nor bad, so paths carry a surface into the left band. */
export const NEUTRAL_COST = 10;

/**
 * For lanes past the last disparity. It is the most that a real path cost reaches, so no path steps through them, and
 * it has every bit of a cost set, so it can be put over one with `or`.
 */
export const UNUSED_COST = 127;

/** Volumes hold a multiple of this many disparities for each pixel. */
export const DISPARITY_ALIGNMENT = 16;

/** Maps count sixteenths of a pixel from the least disparity. */
export const SUBPIXELS = 16;

export const UNKNOWN = 0xffff;

/** The forward directions, straight ones first. Direction `n + BACKWARD` is the opposite of direction `n`. */
export const FORWARD_STEPS = [
  { x: 1, y: 0 },
  { x: 0, y: 1 },
  { x: 1, y: 1 },
  { x: -1, y: 1 },
] as const;

export const BACKWARD = FORWARD_STEPS.length;

export const DIRECTIONS = 2 * BACKWARD;

/** The previous pixel's path costs at this disparity and the two beside it. */
export interface Neighbours {
  readonly below: Value;
  readonly same: Value;
  readonly above: Value;
}

/**
 * What it costs to reach this disparity from the previous pixel on the path, whose cheapest disparity costs `best`.
 * Bytes saturate, so a large penalty of 0 gives 0 whatever the previous pixel holds: that is how a path starts.
 */
export function transitionCost(previous: Neighbours, best: Value, penalty: { small: Value; large: Value }): Value {
  const beside = min(previous.below, previous.above);
  const saturates = beside.element === 'u8';
  const step = saturates ? beside.addSat(penalty.small) : beside.addInRange(penalty.small);
  const cheapest = min(previous.same, step, best.addInRange(penalty.large));
  return saturates ? cheapest.subSat(best) : cheapest.subInRange(best);
}

/** The same in bytes on a diagonal, whose large penalty is at most the small one, so that neighbours never matter. */
export function diagonalTransitionCost(same: Value, best: Value, penalty: Value): Value {
  return min(same.subSat(best), penalty);
}

/** A pixel's cheapest disparity, with the summed costs at and around it. All are i32. */
export interface Winner {
  readonly index: Value;
  readonly cost: Value;
  readonly below: Value;
  readonly above: Value;
  /** The least cost more than one disparity away, and where. */
  readonly rival: Value;
  readonly rivalIndex: Value;
}

/** The most that eight path costs add up to is just under this. */
export const NO_RIVAL = 1023;

/** A quotient below 2¹⁶ of non-negative integers. The f32 estimate is mended, because not every device rounds it alike. */
export function divideExactly(dividend: Value, divisor: Value): Value {
  const estimate = dividend.to('f32').div(divisor.to('f32')).add(0.5).to('i32');
  return select(estimate.mul(divisor).gt(dividend), estimate.sub(1), estimate);
}

/** The sub-pixel fit is two lines of opposite slope, which suits a Hamming cost. */
function refined({ index, cost, below, above }: Winner, search: Search): Value {
  const isInside = index.gt(0).and(index.lt(search.disparities.sub(1)));
  const lean = below.sub(above);
  const slope = select(lean.gt(0), below, above).sub(cost);
  const distance = divideExactly(lean.abs().mul(SUBPIXELS).add(slope), max(slope, 1).mul(2));
  const offset = select(isInside.and(search.subpixel), select(lean.gt(0), distance, distance.neg()), 0);
  return index.mul(SUBPIXELS).add(offset);
}

/** The winner as a map's value. */
export function disparityOf(winner: Winner, search: Search): Value {
  const { cost, rival } = winner;
  const isAmbiguous = rival.lt(NO_RIVAL).and(rival.to('f32').mul(search.uniqueness).lt(cost.to('f32')));
  return select(isAmbiguous, UNKNOWN, refined(winner, search));
}

/** A pixel of `Matching.evidence`. A winner with no rival is its own. */
export function evidenceOf(winner: Winner, search: Search): Value {
  const { index, cost, rival, rivalIndex } = winner;
  const rivalValue = select(rival.lt(NO_RIVAL), rivalIndex, index).mul(SUBPIXELS);
  return interleave([refined(winner, search), cost, rivalValue, rival]).fitTo('u16');
}

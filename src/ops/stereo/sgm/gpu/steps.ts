// One step along a path, by a team: from a pixel's path costs to what it costs to reach each disparity of the next.

import { constant, foldLanes, min, select, type Value } from '../../../../kernel/index.js';
import { transitionCost, UNUSED_COST } from '../path-cost.js';
import type { Search } from '../search.js';
import type { DisparityTeam } from './teams.js';

const EACH_BYTE = 0x01010101;

/** In u16 lanes. */
export function straightStep(team: DisparityTeam, same: Value, search: Search, large: Value): Value {
  const previous = { below: team.fromBelow(same, UNUSED_COST), same, above: team.fromAbove(same, UNUSED_COST) };
  return transitionCost(previous, team.min(foldLanes(same, min)), {
    small: search.smallPenalty.as('u16'),
    large: large.to('u16'),
  });
}

/** `diagonalTransitionCost` in u8 lanes, four to an instruction, although no GPU has a `min` of bytes. */
export function diagonalStep(team: DisparityTeam, same: Value, penalty: Value): Value {
  const words = same.bitcast('u32');
  // Each byte is the highest of one of these words.
  const raised = min(words, words.shl(8), words.shl(16), words.shl(24));
  const best = team.min(foldLanes(raised, min)).shr(24);
  // The bias moves the penalty to 128, so a byte's top bit says that it is to be cut down to that.
  const bias = constant(128, 'u32').sub(penalty.to('u32'));
  const biased = words.add(bias.sub(best).mul(EACH_BYTE));
  const tops = biased.and(128 * EACH_BYTE);
  // Unused lanes overflow where a path starts.
  const goesOn = select(penalty.eq(0), constant(0, 'u32'), 2 ** 32 - 1);
  const cut = biased.and(tops.sub(tops.shr(7)).not()).and(goesOn);
  return cut.sub(bias.mul(EACH_BYTE).and(goesOn)).bitcast('u8');
}

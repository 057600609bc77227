// A key is a summed cost above its disparity, so the least key is the cheapest, and the lowest on ties.

import { foldLanes, laneIndices, min, select, type Value } from '../../../../kernel/index.js';
import type { Winner } from '../path-cost.js';
import type { DisparityTeam } from './teams.js';

const INDEX_BITS = 10;
const COST_BITS = 10;
const COST_MASK = 2 ** COST_BITS - 1;

export const NO_KEY = 2 ** (INDEX_BITS + COST_BITS) - 1;

/** A tag is a disparity's index, or `NO_KEY` for a lane beyond the last. */
export const keysOf = (costs: Value, tags: Value): Value => costs.shl(INDEX_BITS).or(tags);

export const indexOf = (key: Value): Value => key.and(2 ** INDEX_BITS - 1);

export const SUMMARY_WORDS = 3;

/** What a winner is made from: its key, its rival's, and the costs at and beside it, side by side in one word. */
export function summaryOf(team: DisparityTeam, costs: Value, keys: Value): Value[] {
  const best = team.min(foldLanes(keys, min));
  const first = team.member.mul(costs.lanes).sub(indexOf(best)).add(1);
  const shifts = laneIndices(costs.lanes).mul(COST_BITS).add(first.mul(COST_BITS)).to('u32');
  const isNear = shifts.le(2 * COST_BITS);
  const near = team.sum(foldLanes(select(isNear, costs.shl(shifts), 0), (a, b) => a.add(b)));
  return [best, team.min(foldLanes(select(isNear, NO_KEY, keys), min)), near];
}

export function winnerOf([best, rival, near]: readonly Value[]): Winner {
  return {
    index: indexOf(best),
    cost: best.shr(INDEX_BITS),
    below: near.and(COST_MASK),
    above: near.shr(2 * COST_BITS).and(COST_MASK),
    rival: rival.shr(INDEX_BITS),
    rivalIndex: indexOf(rival),
  };
}

// The right view's winners, from the left pixels' keys. A right pixel meets the next left pixel a stride higher in
// disparity, so its best key so far slides up through a team's registers. A group merges its teams' keys before it offers
// them to the whole row, which makes those atomics few and adjacent.

import { defineItemKernel, isOutside, param } from '../../../../engine/index.js';
import {
  constant,
  forStep,
  laneOf,
  localIndex,
  type Memory,
  min,
  select,
  shared,
  type Value,
  variable,
  when,
} from '../../../../kernel/index.js';
import { SUBPIXELS, UNKNOWN } from '../path-cost.js';
import { indexOf, NO_KEY } from './keys.js';
import { type DisparityTeam, GROUP_SIZE } from './teams.js';

/** The left pixels of one group, and how they meet the right view. */
export interface Meeting {
  readonly firstX: Value;
  readonly mostPixels: number;
  readonly width: Value;
  /** This member's disparities, counted from `minDisparity`. */
  readonly indices: Value;
  readonly minDisparity: Value;
  readonly stride: number;
}

export interface RightView {
  /** Takes the team's left pixels in order. */
  meet(x: Value, keys: Value): void;
  /** Follows the team's last pixel. */
  leave(x: Value): void;
  offerTo(rightKeys: Memory, rowStart: Value): void;
}

/** A barrier must follow this, and another must come before the offer. */
export function startRightView(team: DisparityTeam, meeting: Meeting): RightView {
  const { firstX, mostPixels, width, indices, minDisparity, stride } = meeting;
  const [depth, roundedUp] = [team.size * indices.lanes, minDisparity.add(stride - 1)];
  const columnsBack = (index: Value | number): Value => roundedUp.add(index).shr(Math.log2(stride));
  const firstColumn = firstX.sub(columnsBack(depth - 1));
  const slots = mostPixels + depth / stride;
  const merged = shared('mergedKeys', 'i32', slots);
  const eachSlot = (visit: (slot: Value) => void): void => forStep(localIndex(), slots, GROUP_SIZE, visit);
  eachSlot((slot) => merged.store(slot, constant(NO_KEY, 'i32')));

  const best = variable(constant(NO_KEY, 'i32').splat(indices.lanes));
  const mergeFrom = (firstLane: number, x: Value): void => {
    const keys = best.get();
    for (let lane = firstLane; lane < keys.lanes; lane++) {
      merged.atomicMin(x.sub(columnsBack(laneOf(indices, lane))).sub(firstColumn), laneOf(keys, lane));
    }
  };
  return {
    meet(x, keys) {
      const moved = team.fromBelow(best.get(), NO_KEY, stride);
      best.set(moved);
      when(x.lt(width), () => best.set(min(moved, keys)));
      when(team.member.eq(team.size - 1), () => mergeFrom(keys.lanes - stride, x));
    },
    leave: (x) => mergeFrom(0, x),
    offerTo: (rightKeys, rowStart) =>
      eachSlot((slot) => {
        const [column, key] = [firstColumn.add(slot), merged.load(slot)];
        const isMet = key.lt(NO_KEY).and(isOutside(column, width).not());
        when(isMet, () => void rightKeys.atomicMin(rowStart.add(column), key));
      }),
  };
}

/** Puts the right view's winners beside the left's, four pixels to an item. */
export const addRightView = defineItemKernel({
  name: 'stereoRightView',
  parameters: { rightKeys: param.input('i32'), winners: param.output('i32') },
  item(index, { rightKeys, winners }) {
    const keys = rightKeys.load(index.mul(4), 4);
    const right = select(keys.eq(NO_KEY), UNKNOWN, indexOf(keys).mul(SUBPIXELS));
    winners.store(index.mul(4), winners.load(index.mul(4), 4).or(right.shl(16)));
  },
});

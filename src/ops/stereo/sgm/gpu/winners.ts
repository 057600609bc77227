// Sums the paths and picks each view's winner. A team walks a stretch of a row, one pixel at a time.

import { consecutive, defineItemKernel, defineKernel, isOutside, param, type Seen } from '../../../../engine/index.js';
import { times } from '../../../../image/integers.js';
import {
  constant,
  foldLanes,
  forRange,
  globalIndex,
  interleave,
  laneIndices,
  laneOf,
  min,
  select,
  type Value,
  variable,
  when,
} from '../../../../kernel/index.js';
import { BAND } from '../bands.js';
import { disparityOf, evidenceOf, SUBPIXELS, UNKNOWN, type Winner } from '../path-cost.js';
import { SEARCH } from '../search.js';
import { DisparityTeam, type TeamShape } from './teams.js';

export const WINNER_GROUP_SIZE = 128;

/** A key is a summed cost above its disparity, so the least key is the cheapest, and the lowest on ties. */
const INDEX_BITS = 10;
const COST_BITS = 10;
const INDEX_MASK = 2 ** INDEX_BITS - 1;
const COST_MASK = 2 ** COST_BITS - 1;

export const NO_KEY = 2 ** (INDEX_BITS + COST_BITS) - 1;

const PATH_VOLUMES = param.group({ forward: param.input('u32'), backward: param.input('u32') });

/** `places` is where the pixel is in each axis's volume. */
function summedCosts(team: DisparityTeam, volumes: Seen<typeof PATH_VOLUMES>, places: readonly Value[]): Value {
  const opposites = places.map((place) => {
    // Two path costs fit a byte. Those of unused lanes do not, but carry only into other unused lanes.
    const pair = team.loadWords(volumes.forward, place).add(team.loadWords(volumes.backward, place));
    return { even: pair.and(0x00ff00ff), odd: pair.shr(8).and(0x00ff00ff) };
  });
  const total = (half: 'even' | 'odd'): Value =>
    opposites
      .map((pair) => pair[half])
      .reduce((a, b) => a.add(b))
      .bitcast('u16');
  return interleave([total('even').to('i32'), total('odd').to('i32')]);
}

function leftWinner(team: DisparityTeam, costs: Value, keys: Value): Winner {
  const best = team.min(foldLanes(keys, min));
  const index = best.and(INDEX_MASK);
  // The winner's cost and its two neighbours' are shifted side by side into one word.
  const shifts = laneIndices(team.perMember).mul(COST_BITS).add(team.first.sub(index).add(1).mul(COST_BITS)).to('u32');
  const isNear = shifts.le(2 * COST_BITS);
  const near = team.sum(foldLanes(select(isNear, costs.shl(shifts), 0), (a, b) => a.add(b)));
  const rival = team.min(foldLanes(select(isNear, NO_KEY, keys), min));
  return {
    index,
    cost: best.shr(INDEX_BITS),
    below: near.and(COST_MASK),
    above: near.shr(2 * COST_BITS).and(COST_MASK),
    rival: rival.shr(INDEX_BITS),
    rivalIndex: rival.and(INDEX_MASK),
  };
}

export const pickWinners = defineKernel({
  name: 'stereoWinners',
  parameters: {
    search: SEARCH,
    band: BAND,
    depth: param.i32,
    volumes: PATH_VOLUMES,
    winners: param.outputImage,
    evidence: param.optional(param.outputImage),
    rightKeys: param.output('i32'),
    /** The pixels that a team walks, and the stretches in a row. */
    stretch: param.i32,
    stretches: param.i32,
  },
  groupSize: WINNER_GROUP_SIZE,
  body(parameters, { shape, axes, stride }: { shape: TeamShape; axes: number; stride: number }) {
    const { search, depth, volumes, winners, evidence, rightKeys, stretch, stretches } = parameters;
    const { width, rowPixels } = winners;
    const { firstRow, rows } = parameters.band;
    const team = new DisparityTeam(shape, depth);
    // Spare teams repeat the last stretch.
    const task = min(globalIndex().shr(Math.log2(team.size)), rows.mul(stretches).sub(1));
    const [row, start] = [task.div(stretches), task.rem(stretches).mul(stretch)];
    const rowStart = firstRow.add(row).mul(rowPixels);
    const indices = consecutive(team.first, team.perMember);
    const tags = select(indices.lt(search.disparities), indices, NO_KEY);

    // Lanes from `first` on, which have met left pixel x last.
    const offerToRight = (x: Value, keys: Value, first: number): void => {
      for (let lane = first; lane < keys.lanes; lane++) {
        const column = x.mul(stride).sub(search.minDisparity).sub(laneOf(indices, lane)).shr(Math.log2(stride));
        when(laneOf(keys, lane).lt(NO_KEY).and(isOutside(column, width).not()), () => {
          rightKeys.atomicMin(rowStart.add(column), laneOf(keys, lane));
        });
      }
    };

    // A right pixel meets the next left pixel a stride higher in disparity, so its best key so far moves up each step.
    const right = variable(constant(NO_KEY, 'i32').splat(team.perMember));
    forRange(0, stretch, (step) => {
      const x = start.add(step);
      const pixel = row.mul(rowPixels).add(min(x, width.sub(1)));
      const places = times(axes, (axis) => rows.mul(rowPixels).mul(axis).add(pixel));
      const costs = summedCosts(team, volumes, places);
      const keys = costs.shl(INDEX_BITS).or(tags);
      const winner = leftWinner(team, costs, keys);
      const disparity = disparityOf(winner, search);
      when(team.member.eq(0).and(x.lt(width)), () => {
        winners.elements.as('i32').store(rowStart.add(x), disparity);
        evidence?.elements.store(rowStart.add(x).mul(4), evidenceOf(winner, search));
      });

      const moved = team.fromBelow(right.get(), NO_KEY, stride);
      right.set(moved);
      when(x.lt(width), () => right.set(min(moved, keys)));
      when(team.member.eq(team.size - 1), () => offerToRight(x, right.get(), team.perMember - stride));
    });
    offerToRight(start.add(stretch).sub(1), right.get(), 0);
  },
});

/** Puts the right view's winners beside the left's, four pixels to an item. */
export const addRightView = defineItemKernel({
  name: 'stereoRightView',
  parameters: { rightKeys: param.input('i32'), winners: param.output('i32') },
  item(index, { rightKeys, winners }) {
    const keys = rightKeys.load(index.mul(4), 4);
    const right = select(keys.eq(NO_KEY), UNKNOWN, keys.and(INDEX_MASK).mul(SUBPIXELS));
    winners.store(index.mul(4), winners.load(index.mul(4), 4).or(right.shl(16)));
  },
});

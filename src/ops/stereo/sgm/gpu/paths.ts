// Aggregation: one team walks each path, with its costs in registers. All directions run in one launch.

import type { Kernel } from '../../../../engine/index.js';
import { isOutside } from '../../../../engine/index.js';
import { ceilDivide, times } from '../../../../image/integers.js';
import {
  argument,
  breakIf,
  constant,
  foldLanes,
  groupIndex,
  input,
  integerArguments,
  localIndex,
  loop,
  type Memory,
  min,
  output,
  select,
  type Value,
  variable,
  when,
} from '../../../../kernel/index.js';
import { BACKWARD, DIRECTIONS, FORWARD_STEPS, transitionCost, UNUSED_COST } from '../path-cost.js';
import { DisparityTeam, type TeamShape } from './teams.js';

export interface PathVariant {
  /** Rows are long and few, so their teams are larger than those of the paths that cross rows. */
  readonly alongRows: TeamShape;
  readonly acrossRows: TeamShape;
  /** Whether paths come from, and go on into, other bands. */
  readonly banded: boolean;
  /** Whether there are more paths than the GPU holds at once. Registers then count for more than early loads. */
  readonly crowded: boolean;
  /** Whether teams outgrow the device's own, and exchange through barriers. Unrolled, those take minutes to compile. */
  readonly hasBarriers: boolean;
}

export const PATH_GROUP_SIZE = 128;

/** Each step waits for the one before, so loads are issued this many steps early. */
const STEPS_AHEAD = { alongRows: 8, acrossRows: 4, crowded: 2 };

export function groupsFor(paths: number, { size }: TeamShape): number {
  return ceilDivide(paths * size, PATH_GROUP_SIZE);
}

interface Path {
  readonly team: DisparityTeam;
  readonly isBackward: Value;
  /** Among the forward directions, or their opposites. */
  readonly axis: Value;
  /** The first pixel in the band, and the step. A diagonal wraps around, so that all are equally long. */
  readonly x: Value;
  readonly y: Value;
  readonly stepX: Value;
  readonly stepY: Value;
  readonly length: Value;
}

/** Stores each pixel's path costs, and gives those of the last. */
function walk(path: Path, start: Value, stepsAhead: number): Value {
  const { team, isBackward, axis, length } = path;
  const { width, rowPixels, firstRow, rows } = integerArguments('width', 'rowPixels', 'firstRow', 'rows');
  const direction = select(isBackward, axis.add(BACKWARD), axis);
  const firstPenalty = firstRow.mul(rowPixels).mul(DIRECTIONS).add(direction);
  const volumeStart = axis.mul(rows).mul(rowPixels);

  const ahead = { x: variable(path.x), row: variable(path.y.mul(rowPixels)) };
  const fetch = (): Value[] => {
    const [x, row] = [ahead.x.get(), ahead.row.get()];
    const next = x.add(path.stepX);
    ahead.x.set(select(isOutside(next, width), next.sub(path.stepX.mul(width)), next));
    ahead.row.set(row.add(path.stepY.mul(rowPixels)));
    // Fetches past the end of the path are never used, but must stay inside the band.
    const pixel = min(row.add(x).to('u32'), rows.mul(rowPixels).sub(1).to('u32')).to('i32');
    const penalty = input('penalties', 'u8').load(pixel.mul(DIRECTIONS).add(firstPenalty));
    return [pixel, team.loadWords(input('costs', 'u32'), pixel), penalty];
  };
  const fetched = times(stepsAhead, () => fetch().map(variable));

  const state = variable(start);
  const remaining = variable(length);
  loop(() => {
    for (const [at, slots] of fetched.entries()) {
      breakIf(remaining.get().le(at));
      const [pixel, words, large] = slots.map((slot) => slot.get());
      for (const [field, value] of fetch().entries()) slots[field].set(value);

      const same = state.get();
      const previous = { below: team.fromBelow(same, UNUSED_COST), same, above: team.fromAbove(same, UNUSED_COST) };
      const penalty = { small: argument('smallPenalty', 'u16'), large: large.to('u16') };
      const costs = select(team.isStored, words, UNUSED_COST * 0x01010101).bitcast('u8');
      const totals = transitionCost(previous, team.min(foldLanes(same, min)), penalty).addInRange(costs.to('u16'));
      state.set(totals);

      const [word, bytes] = [team.wordOf(volumeStart.add(pixel)), totals.fitTo('u8').bitcast('u32')];
      when(team.isStored.and(isBackward), () => output('backward', 'u32', { streaming: true }).store(word, bytes));
      when(team.isStored.and(isBackward.not()), () => output('forward', 'u32', { streaming: true }).store(word, bytes));
    }
    remaining.update((count) => count.sub(stepsAhead));
  });
  return state.get();
}

/** Spare teams in a direction's last group repeat its last path, because every thread must take part in exchanges. */
function pathIndex(group: Value, team: DisparityTeam, count: Value): Value {
  return min(group.mul(PATH_GROUP_SIZE / team.size).add(localIndex().shr(Math.log2(team.size))), count.sub(1));
}

function signOf(isBackward: Value): Value {
  return select(isBackward, constant(-1, 'i32'), 1);
}

function walkRow(group: Value, { alongRows: shape, hasBarriers }: PathVariant): void {
  const { width, rows, rowGroups } = integerArguments('width', 'rows', 'rowGroups');
  const team = new DisparityTeam(shape);
  const isBackward = group.ge(rowGroups);
  const zero = constant(0, 'i32');
  const start = { x: select(isBackward, width.sub(1), 0), y: pathIndex(group.rem(rowGroups), team, rows) };
  const path = { team, isBackward, axis: zero, ...start, stepX: signOf(isBackward), stepY: zero, length: width };
  walk(path, constant(0, 'u16').splat(team.perMember), hasBarriers ? 1 : STEPS_AHEAD.alongRows);
}

function walkAcrossRows(group: Value, { acrossRows: shape, banded, crowded, hasBarriers }: PathVariant): void {
  const { width, rows, firstRow, totalRows, columnGroups, axes } = integerArguments(
    'width',
    'rows',
    'firstRow',
    'totalRows',
    'columnGroups',
    'axes',
  );
  const team = new DisparityTeam(shape);
  // Directions that advance together start together, so that they find each other's costs in the cache.
  const half = columnGroups.mul(axes.sub(1));
  const isBackward = group.ge(half);
  const axis = group.rem(axes.sub(1)).add(1);
  const index = pathIndex(group.rem(half).div(axes.sub(1)), team, width);
  const slope = FORWARD_STEPS.reduce((found, step, at) => select(axis.eq(at), step.x, found), constant(0, 'i32'));
  const stepX = slope.mul(signOf(isBackward));
  const stepsTaken = select(isBackward, totalRows.sub(firstRow).sub(rows), firstRow);
  const x = index
    .add(stepX.mul(stepsTaken.rem(width)))
    .add(width)
    .rem(width);
  const path = {
    team,
    isBackward,
    axis,
    x,
    y: select(isBackward, rows.sub(1), 0),
    stepX,
    stepY: signOf(isBackward),
    length: rows,
  };

  const stepsAhead = hasBarriers ? 1 : crowded ? STEPS_AHEAD.crowded : STEPS_AHEAD.acrossRows;
  const start = variable(constant(0, 'u16').splat(team.perMember));
  if (!banded) return void walk(path, start.get(), stepsAhead);

  // A boundary between two bands has a place for every path that crosses it, upward or downward.
  const place = select(isBackward, axis.add(axes.sub(2)), axis.sub(1))
    .mul(width)
    .add(index);
  const atBoundary = (isBelow: Value, use: (boundary: Memory) => void): void =>
    when(
      isBelow,
      () => use(output('below', 'u32')),
      () => use(output('above', 'u32')),
    );
  when(stepsTaken.gt(0), () =>
    atBoundary(isBackward, (boundary) => {
      const carried = team.loadWords(boundary, place).bitcast('u8').to('u16');
      start.set(select(team.isStored, carried, UNUSED_COST));
    }),
  );
  const end = walk(path, start.get(), stepsAhead).fitTo('u8').bitcast('u32');
  when(team.isStored, () => atBoundary(isBackward.not(), (boundary) => boundary.store(team.wordOf(place), end)));
}

/** The groups are in the order rightward, leftward, downward, upward: the longest paths first. */
export const aggregatePaths: Kernel<PathVariant> = {
  name: 'stereoPaths',
  groupSize: PATH_GROUP_SIZE,
  body(variant) {
    const group = groupIndex().add(argument('firstGroup'));
    const horizontalGroups = argument('rowGroups').mul(2);
    when(
      group.lt(horizontalGroups),
      () => walkRow(group, variant),
      () => walkAcrossRows(group.sub(horizontalGroups), variant),
    );
  },
};

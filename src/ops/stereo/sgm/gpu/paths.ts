// Aggregation: one team walks each path, with its costs in registers. All directions run in one launch.

import { defineKernel, isOutside, param, type Seen } from '../../../../engine/index.js';
import { ceilDivide, times } from '../../../../image/integers.js';
import {
  breakIf,
  constant,
  foldLanes,
  groupIndex,
  localIndex,
  loop,
  type Memory,
  min,
  select,
  type Value,
  variable,
  when,
} from '../../../../kernel/index.js';
import { BAND } from '../bands.js';
import { BACKWARD, DIRECTIONS, FORWARD_STEPS, transitionCost, UNUSED_COST } from '../path-cost.js';
import { SEARCH } from '../search.js';
import { DisparityTeam, type TeamShape } from './teams.js';

const AGGREGATION = {
  search: SEARCH,
  band: BAND,
  depth: param.i32,
  axes: param.i32,
  penalties: param.inputImage,
  costs: param.input('u32'),
  volumes: param.group({
    forward: param.output('u32', { streaming: true }),
    backward: param.output('u32', { streaming: true }),
  }),
  /** For paths that come from, and go on into, other bands. */
  boundaries: param.optional(param.group({ above: param.output('u32'), below: param.output('u32') })),
  /** The launch's first group, and how many one direction has. */
  groups: param.group({ first: param.i32, alongRows: param.i32, acrossRows: param.i32 }),
};

type Aggregation = Seen<typeof AGGREGATION>;

interface PathVariant {
  /** Rows are long and few, so their teams are larger than those of the paths that cross rows. */
  readonly alongRows: TeamShape;
  readonly acrossRows: TeamShape;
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
function walk(path: Path, start: Value, stepsAhead: number, parameters: Aggregation): Value {
  const { team, isBackward, axis, length } = path;
  const { search, penalties, volumes } = parameters;
  const { width, rowPixels } = penalties;
  const { firstRow, rows } = parameters.band;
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
    const penalty = penalties.elements.as('u8').load(pixel.mul(DIRECTIONS).add(firstPenalty));
    return [pixel, team.loadWords(parameters.costs, pixel), penalty];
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
      const penalty = { small: search.smallPenalty.as('u16'), large: large.to('u16') };
      const costs = select(team.isStored, words, UNUSED_COST * 0x01010101).bitcast('u8');
      const totals = transitionCost(previous, team.min(foldLanes(same, min)), penalty).addInRange(costs.to('u16'));
      state.set(totals);

      const [word, bytes] = [team.wordOf(volumeStart.add(pixel)), totals.fitTo('u8').bitcast('u32')];
      when(team.isStored.and(isBackward), () => volumes.backward.store(word, bytes));
      when(team.isStored.and(isBackward.not()), () => volumes.forward.store(word, bytes));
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

function walkRow(group: Value, parameters: Aggregation, { alongRows: shape, hasBarriers }: PathVariant): void {
  const { band, depth, groups } = parameters;
  const { width } = parameters.penalties;
  const team = new DisparityTeam(shape, depth);
  const isBackward = group.ge(groups.alongRows);
  const zero = constant(0, 'i32');
  const start = { x: select(isBackward, width.sub(1), 0), y: pathIndex(group.rem(groups.alongRows), team, band.rows) };
  const path = { team, isBackward, axis: zero, ...start, stepX: signOf(isBackward), stepY: zero, length: width };
  walk(path, constant(0, 'u16').splat(team.perMember), hasBarriers ? 1 : STEPS_AHEAD.alongRows, parameters);
}

function walkAcrossRows(group: Value, parameters: Aggregation, variant: PathVariant): void {
  const { acrossRows: shape, crowded, hasBarriers } = variant;
  const { depth, axes, boundaries, groups } = parameters;
  const { width, height, batch } = parameters.penalties;
  const { firstRow, rows } = parameters.band;
  const team = new DisparityTeam(shape, depth);
  // Directions that advance together start together, so that they find each other's costs in the cache.
  const half = groups.acrossRows.mul(axes.sub(1));
  const isBackward = group.ge(half);
  const axis = group.rem(axes.sub(1)).add(1);
  const index = pathIndex(group.rem(half).div(axes.sub(1)), team, width);
  const slope = FORWARD_STEPS.reduce((found, step, at) => select(axis.eq(at), step.x, found), constant(0, 'i32'));
  const stepX = slope.mul(signOf(isBackward));
  const stepsTaken = select(isBackward, height.mul(batch).sub(firstRow).sub(rows), firstRow);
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
  if (!boundaries) return void walk(path, start.get(), stepsAhead, parameters);

  // A boundary between two bands has a place for every path that crosses it, upward or downward.
  const place = select(isBackward, axis.add(axes.sub(2)), axis.sub(1))
    .mul(width)
    .add(index);
  const atBoundary = (isBelow: Value, use: (boundary: Memory) => void): void =>
    when(
      isBelow,
      () => use(boundaries.below),
      () => use(boundaries.above),
    );
  when(stepsTaken.gt(0), () =>
    atBoundary(isBackward, (boundary) => {
      const carried = team.loadWords(boundary, place).bitcast('u8').to('u16');
      start.set(select(team.isStored, carried, UNUSED_COST));
    }),
  );
  const end = walk(path, start.get(), stepsAhead, parameters).fitTo('u8').bitcast('u32');
  when(team.isStored, () => atBoundary(isBackward.not(), (boundary) => boundary.store(team.wordOf(place), end)));
}

/** The groups are in the order rightward, leftward, downward, upward: the longest paths first. */
export const aggregatePaths = defineKernel({
  name: 'stereoPaths',
  parameters: AGGREGATION,
  groupSize: PATH_GROUP_SIZE,
  body(parameters, variant: PathVariant) {
    const group = groupIndex().add(parameters.groups.first);
    const horizontalGroups = parameters.groups.alongRows.mul(2);
    when(
      group.lt(horizontalGroups),
      () => walkRow(group, parameters, variant),
      () => walkAcrossRows(group.sub(horizontalGroups), parameters, variant),
    );
  },
});

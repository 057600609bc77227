// Aggregation: one team walks each path, with its costs in registers.
//
// A paired path is first scouted backward, which leaves only a checkpoint for each segment, in the volume itself. On the
// way forward, the team repeats each segment's backward steps from its checkpoint, and stores the sum of both directions.

import { defineKernel, isOutside, param, type Seen } from '../../../../engine/index.js';
import { constant, groupIndex, select, type Value, type Variable, variable, when } from '../../../../kernel/index.js';
import { DIRECTIONS } from '../path-cost.js';
import { SEARCH } from '../search.js';
import type { Gait } from './gaits.js';
import { FIELD, routeOf } from './route.js';
import { eachSegment, type Ground, type Step } from './segments.js';
import { diagonalStep, straightStep } from './steps.js';
import { DisparityTeam, GROUP_SIZE, type TeamShape } from './teams.js';

/** The paths of one kind, and their groups in the launch. */
const FAMILY = param.group({
  gait: param.fixed<Gait>(),
  volumes: param.output('u32', { streaming: true }),
  firstGroup: param.i32,
  groups: param.i32,
});

const AGGREGATION = {
  search: SEARCH,
  field: FIELD,
  penalties: param.input('u8'),
  costs: param.input('u32'),
  families: param.list(FAMILY),
  /** For paths that come from, and go on into, other bands. */
  boundaries: param.optional(param.group({ above: param.output('u32'), below: param.output('u32') })),
  onlyScouts: param.flag,
};

const wordsOf = (lanes: Value): Value => lanes.fitTo('u8').bitcast('u32');

function walk(
  { gait, volumes, firstGroup }: Seen<typeof FAMILY>,
  parameters: Seen<typeof AGGREGATION>,
  whole: TeamShape,
): void {
  const { search, field, penalties, costs, onlyScouts } = parameters;
  const { band, rowPixels } = field;
  const { kind, shape, isPaired, steps, fetchesAhead } = gait;
  const [team, route] = [new DisparityTeam(whole, shape), routeOf(gait, firstGroup, field)];
  const firstPenalty = band.firstRow.mul(rowPixels).mul(DIRECTIONS).add(route.direction);
  const ground: Ground = {
    team,
    costs,
    volumes,
    pixels: band.rows.mul(rowPixels),
    penaltyAt: (pixel) => penalties.load(pixel.mul(DIRECTIONS).add(firstPenalty)),
  };
  const element = kind === 'diagonals' ? 'u8' : 'u16';
  const lanesOf = (words: Value): Value => words.bitcast('u8').to(element);
  const across = (totals: Value, penalty: Value): Value =>
    kind === 'diagonals' ? diagonalStep(team, totals, penalty) : straightStep(team, totals, search, penalty);

  /** From the transition costs into a segment's last pixel. A penalty between two pixels is the same both ways. */
  const walkBack = (start: Value, segment: readonly Step[]): { totals: Value[]; leaving: Value } => {
    const totals: Value[] = [];
    const leaving = segment.reduceRight((arriving, step, at) => {
      totals[at] = arriving.addInRange(lanesOf(step.costs));
      return across(totals[at], select(step.isOnPath, step.penalty, 0));
    }, start);
    return { totals, leaving };
  };

  /** A boundary between two bands has a place for each path's state in each direction. */
  const carry = (isUpward: boolean, use: (state: Variable) => void): void => {
    const state = variable(constant(0, element).splat(shape.perMember));
    if (kind === 'rows' || !parameters.boundaries) return void use(state);
    const { above, below } = parameters.boundaries;
    const place = route.direction.sub(1).mul(2).add(Number(isUpward)).mul(rowPixels).add(route.index);
    const hasBegun = isUpward ? band.firstRow.add(band.rows).lt(field.allRows) : band.firstRow.gt(0);
    when(hasBegun, () => state.set(lanesOf(team.load(isUpward ? below : above, place))));
    use(state);
    when(route.isSpare.not(), () => team.store(isUpward ? above : below, place, wordsOf(state.get())));
  };

  const segments = route.length.add(steps - 1).shr(Math.log2(steps));
  const scouting = { segments, firstStep: (turn: Value) => segments.sub(1).sub(turn).mul(steps), fetchesAhead: true };
  const scout = (arriving: Variable): void =>
    eachSegment(route, ground, scouting, (segment) => {
      segment[0].store(wordsOf(arriving.get()));
      arriving.set(walkBack(arriving.get(), segment).leaving);
    });
  if (isPaired) carry(true, scout);

  const storing = { segments: select(onlyScouts, 0, segments), firstStep: (turn: Value) => turn.mul(steps) };
  carry(false, (state) =>
    eachSegment(route, ground, { ...storing, fetchesAhead, readsVolume: isPaired }, (segment) => {
      const opposite = isPaired ? walkBack(lanesOf(segment[0].stored), segment).totals.map(wordsOf) : undefined;
      let totals = state.get();
      for (const [at, step] of segment.entries()) {
        totals = across(totals, step.penalty).addInRange(lanesOf(step.costs));
        step.store(wordsOf(totals).add(opposite?.[at] ?? 0));
      }
      state.set(totals);
    }),
  );
}

export const aggregatePaths = defineKernel({
  name: 'stereoPaths',
  parameters: AGGREGATION,
  groupSize: GROUP_SIZE,
  body(parameters, whole: TeamShape) {
    for (const family of parameters.families) {
      when(isOutside(groupIndex().sub(family.firstGroup), family.groups).not(), () => walk(family, parameters, whole));
    }
  },
});

// A path in segments. Each step waits for the one before, so a segment's loads are issued together, and early.

import { isOutside } from '../../../../engine/index.js';
import { constant, forRange, type Memory, min, select, type Value, variable, when } from '../../../../kernel/index.js';
import { UNUSED_COST } from '../path-cost.js';
import type { Route } from './route.js';
import type { DisparityTeam } from './teams.js';

/** What a team reads and writes at a pixel of the band. */
export interface Ground {
  readonly team: DisparityTeam;
  readonly costs: Memory;
  readonly volumes: Memory;
  /** In each volume. */
  readonly pixels: Value;
  penaltyAt(pixel: Value): Value;
}

export interface Step {
  /** As words. */
  readonly costs: Value;
  /** Between this pixel and the one before it. */
  readonly penalty: Value;
  /** The last segment may pass the path's end. Such steps store nothing. */
  readonly isOnPath: Value;
  /** What the volume held, if asked for, at the segment's first pixel. */
  readonly stored: Value;
  store(words: Value): void;
}

export interface Walk {
  readonly segments: Value;
  /** Of the segment for a turn. */
  firstStep(turn: Value): Value;
  readonly fetchesAhead: boolean;
  readonly readsVolume?: boolean;
}

export function eachSegment(route: Route, ground: Ground, walk: Walk, visit: (segment: Step[]) => void): void {
  const { team, costs, volumes, pixels } = ground;
  const volumeStart = route.volume.mul(pixels);
  const isOnPath = (turn: Value, at: number): Value => isOutside(walk.firstStep(turn).add(at), route.length).not();
  const fetch = (turn: Value): Value[][] =>
    route.pixelsFrom(walk.firstStep(turn)).map((wanted, at) => {
      const pixel = min(wanted.to('u32'), pixels.sub(1).to('u32')).to('i32');
      const stored = walk.readsVolume && at === 0 ? [team.load(volumes, volumeStart.add(pixel))] : [];
      return [pixel, team.load(costs, pixel), ground.penaltyAt(pixel), ...stored];
    });

  const held = walk.fetchesAhead ? fetch(constant(0, 'i32')).map((fields) => fields.map(variable)) : undefined;
  forRange(0, walk.segments, (turn) => {
    const fetched = held?.map((slots) => slots.map((slot) => slot.get())) ?? fetch(turn);
    if (held) {
      const slots = held.flat();
      for (const [at, value] of fetch(turn.add(1)).flat().entries()) slots[at].set(value);
    }
    visit(
      fetched.map(([pixel, costs, penalty, stored], at) => ({
        costs: select(team.isIdle, UNUSED_COST * 0x01010101, costs),
        penalty,
        isOnPath: isOnPath(turn, at),
        stored,
        store: (words) =>
          when(isOnPath(turn, at).and(route.isSpare.or(team.isIdle).not()), () =>
            team.store(volumes, volumeStart.add(pixel), words),
          ),
      })),
    );
  });
}

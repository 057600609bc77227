// The two paths along one row, with their state in registers.

import { times } from '../../../../image/integers.js';
import { constant, forRange, type Memory, min, shuffle, type Value, variable } from '../../../../kernel/index.js';
import { BACKWARD, DIRECTIONS, transitionCost } from '../path-cost.js';
import { CHUNK, chunkStarts, leastLane } from './chunks.js';

export interface Row {
  readonly width: Value;
  /** The band's costs, and the byte at which the row starts in them and in the band's other volumes. */
  readonly costs: Memory;
  readonly inVolume: Value;
  /** The penalty image's bytes, and the pixel at which the row starts in it and in the other images. */
  readonly penalties: Memory;
  readonly inImage: Value;
}

/** 16 lanes of two chunks laid end to end. */
function window(low: Value, high: Value, first: number): Value {
  return shuffle(
    [low, high],
    times(CHUNK, (lane) => first + lane),
  );
}

/** Leaves the sum of both paths' transition costs for each pixel and disparity at `target`. */
export function sumRowPaths(row: Row, depth: number, smallPenalty: Value, scratch: Memory, target: Value): void {
  const small = smallPenalty.splat(CHUNK);
  const edge = constant(0xff, 'u8').splat(CHUNK);
  for (const isBackward of [false, true]) {
    const state = chunkStarts(depth).map(() => variable(edge));
    const best = variable(edge);
    forRange(0, row.width, (step) => {
      const x = isBackward ? row.width.sub(1).sub(step) : step;
      const large = row.penalties.load(
        row.inImage
          .add(x)
          .mul(DIRECTIONS)
          .add(isBackward ? BACKWARD : 0),
      );
      const previous = [edge, ...state.map((chunk) => chunk.get()), edge];
      const previousBest = best.get();
      const totals = chunkStarts(depth).map((first, chunk) => {
        const [before, same, after] = previous.slice(chunk, chunk + 3);
        const neighbours = { below: window(before, same, CHUNK - 1), same, above: window(same, after, 1) };
        const transition = transitionCost(neighbours, previousBest, { small, large });
        const place = x.mul(depth).add(first);
        const sum = isBackward ? scratch.load(target.add(place), CHUNK).add(transition) : transition;
        scratch.store(target.add(place), sum);
        return transition.add(row.costs.load(row.inVolume.add(place), CHUNK));
      });
      for (const [chunk, total] of totals.entries()) state[chunk].set(total);
      best.set(leastLane(min(...totals)));
    });
  }
}

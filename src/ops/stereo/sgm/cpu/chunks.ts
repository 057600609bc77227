// On the CPU, a pixel's disparities are a few vectors of 16 bytes, and code for them is unrolled.

import { consecutive, param } from '../../../../engine/index.js';
import { chunksOf, times } from '../../../../image/integers.js';
import { constant, min, select, shuffle, type Value, workerIndex } from '../../../../kernel/index.js';
import { DISPARITY_ALIGNMENT } from '../path-cost.js';

export const CHUNK = DISPARITY_ALIGNMENT;

export interface CpuVariant {
  /** Disparities in a volume. */
  readonly depth: number;
  /** Directions, without their opposites. */
  readonly axes: number;
  readonly stride: number;
}

/** The first disparity of each chunk. */
export function chunkStarts(depth: number): number[] {
  return times(depth / CHUNK, (chunk) => chunk * CHUNK);
}

/** The least lane, in every lane. */
export function leastLane(values: Value): Value {
  let least = values;
  for (let distance = values.lanes / 2; distance >= 1; distance /= 2) {
    const rotation = times(values.lanes, (lane) => (lane + distance) % values.lanes);
    least = min(least, shuffle([least], rotation));
  }
  return least;
}

/** Folds each of the vectors to a run of lanes, by minima, and sets those side by side in one. They must fill it. */
export function leastRunOfEach(vectors: readonly Value[], run = 1): Value {
  if (vectors.length === 1) return vectors[0];
  const { lanes } = vectors[0];
  // Runs from one half of each of two vectors, in turn, which is one instruction.
  const zipped = (pair: readonly Value[], half: number): Value =>
    shuffle(
      pair,
      times(lanes, (lane) => {
        const turn = Math.floor(lane / run);
        return (turn % 2) * lanes + (half * lanes) / 2 + (turn >> 1) * run + (lane % run);
      }),
    );
  return leastRunOfEach(
    chunksOf(vectors, 2).map((pair) => min(zipped(pair, 0), zipped(pair, 1))),
    2 * run,
  );
}

/** `marker` in the last chunk's lanes that lie past the last disparity, and 0 in the others. */
export function unusedLanes(depth: number, disparities: Value, marker: Value): Value {
  return select(consecutive(constant(depth - CHUNK, 'i32'), CHUNK).ge(disparities), marker, 0);
}

/** Seen as all workers' scratch memory, and the byte at which this one's share starts. */
export const SCRATCH = param.seenAs(
  param.group({ buffer: param.output('u8'), workerBytes: param.i32 }),
  ({ buffer, workerBytes }) => ({ memory: buffer, start: workerIndex().mul(workerBytes) }),
);

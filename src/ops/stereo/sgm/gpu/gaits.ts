// How each kind of path is walked. Small images wait for their longest walk, and large ones for memory.

import type { Traits } from '../../../../engine/index.js';
import { nextPowerOfTwo } from '../../../../image/integers.js';
import type { TeamShape } from './teams.js';

export type PathKind = 'rows' | 'columns' | 'diagonals';

/** Places in `FORWARD_STEPS`. */
export const AXES: Record<PathKind, readonly number[]> = { rows: [0], columns: [1], diagonals: [2, 3] };

export interface Gait {
  readonly kind: PathKind;
  readonly shape: TeamShape;
  /** One team takes both directions, and stores their sum. That halves the volumes, and takes three walks one after another. */
  readonly isPaired: boolean;
  /** The pixels of a segment, whose costs are in registers together. A power of two. */
  readonly steps: number;
  /** Whether registers are left to load the next segment during a walk that stores. */
  readonly fetchesAhead: boolean;
}

export const volumesOf = ({ kind, isPaired }: Gait): number => AXES[kind].length * (isPaired ? 1 : 2);

/** Pairing pays where one direction's paths occupy this share of a GPU's threads. */
const PAIRED_FROM = { rows: 1 / 40, columns: 1 / 20, diagonals: 1 / 48 };

/**
 * The words of costs that a member holds for a segment. Lanes that are not packed take twice the registers, and a walk that
 * sets its launch's pace may take all that it likes. A crowded GPU has room to fetch only so many ahead.
 */
const SEGMENT_WORDS = { packed: 20, unpacked: 10, long: 40, fetchedAhead: 16 };
const MAX_STEPS = 8;

export interface Crowd {
  /** Of one direction. */
  readonly paths: number;
  readonly mustPair: boolean;
  /** Whether there are more paths than the GPU holds at once. */
  readonly isCrowded: boolean;
}

/** Rows are long and few, so their teams are larger: a word to a member, or half of a run that is one piece. */
function rowShapeOf(whole: TeamShape, isPaired: boolean, { teamSize }: Traits): TeamShape {
  const [byWords, byHalves] = [4, 8].map((perMember) => ({
    size: nextPowerOfTwo((whole.size * whole.perMember) / perMember),
    perMember,
  }));
  const shapes = whole.perMember !== 16 ? [byWords] : isPaired ? [byHalves] : [byWords, byHalves];
  return shapes.find(({ size }) => size <= teamSize) ?? whole;
}

export function gaitOf(kind: PathKind, whole: TeamShape, { paths, mustPair, isCrowded }: Crowd, traits: Traits): Gait {
  // Teams that outgrow the device's own exchange through barriers. Unrolled, those take minutes to compile, and with a
  // checkpoint for every pixel, pairing would save no traffic.
  const hasBarriers = whole.size > traits.teamSize;
  const isPaired = mustPair || (!hasBarriers && paths * whole.size > PAIRED_FROM[kind] * traits.threads);
  const shape = kind === 'rows' ? rowShapeOf(whole, isPaired, traits) : whole;
  const isPacked = kind === 'diagonals' || traits.packsHalves;
  const setsPace = !isCrowded && (!isPaired || kind === 'diagonals');
  const [words, room] = [shape.perMember / 4, SEGMENT_WORDS[setsPace ? 'long' : isPacked ? 'packed' : 'unpacked']];
  const steps = hasBarriers ? 1 : Math.min(MAX_STEPS, nextPowerOfTwo((room + 1) / words) / 2);
  return { kind, shape, isPaired, steps, fetchesAhead: !isCrowded || steps * words <= SEGMENT_WORDS.fetchedAhead };
}

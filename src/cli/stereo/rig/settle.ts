// Chooses among the ways to read a calibration. The likelier way stands unless the pictures speak clearly against it.

import type { Lens } from '../../../camera/calibration.js';
import type { Reversal } from '../../../camera/layout.js';
import type { Device } from '../../../devices/device.js';
import type { RectifiedPair } from '../../../ops/stereo/rectify.js';
import { type Evidence, evidenceOf, rowErrorOf } from './evidence.js';

/** Which image goes with which camera, and which way the baseline runs. */
export interface Arrangement {
  readonly isExchanged: boolean;
  readonly reverse?: Reversal;
}

export interface Choice extends Arrangement {
  readonly lens?: Lens;
}

export interface Candidates {
  /** Each list has the likeliest first. */
  readonly lenses: readonly (Lens | undefined)[];
  readonly arrangements: readonly Arrangement[];
  /** Undefined for a choice that the pictures' sizes or dtypes rule out. */
  viewsFor(choice: Choice): RectifiedPair | undefined;
}

export interface Verdict {
  readonly choice: Choice;
  /** Those that fit as well, with another lens or other depths. */
  readonly rivals: readonly Choice[];
}

interface Trial extends Evidence {
  readonly choice: Choice;
  readonly views: RectifiedPair;
}

/** How many times more must lie in front than behind, and how much more another arrangement must match. */
const CLEARLY_MORE = 3;
/** A fit is as good as the best if it matches this share as much, with rows at most this many times as far apart. */
const MATCHES_AS_GOOD = 0.8;
const ROWS_AS_GOOD = 1.5;
const SAME_DEPTH = 0.03;

/** Undefined where nothing matches. */
export async function settle(candidates: Candidates, device: Device): Promise<Verdict | undefined> {
  const [likeliest, ...others] = candidates.arrangements;
  let trials = await tryOut(candidates, [likeliest], device);
  if (!trials.some(isSound)) {
    const bar = CLEARLY_MORE * Math.max(0, ...trials.map(({ inFront }) => inFront));
    trials = (await tryOut(candidates, others, device)).filter(({ inFront }) => inFront > bar);
  }
  const [best, ...rest] = await bestOf(trials.filter(isSound), device);
  if (!best) return undefined;
  const differs = ({ choice, depth }: Trial): boolean =>
    choice.lens !== best.choice.lens || Math.abs(depth / best.depth - 1) > SAME_DEPTH;
  return { choice: best.choice, rivals: rest.filter(differs).map(({ choice }) => choice) };
}

function isSound({ inFront, behind }: Evidence): boolean {
  return inFront > CLEARLY_MORE * behind;
}

async function tryOut(candidates: Candidates, arrangements: readonly Arrangement[], device: Device): Promise<Trial[]> {
  const trials: Trial[] = [];
  for (const choice of arrangements.flatMap((way) => candidates.lenses.map((lens) => ({ ...way, lens })))) {
    const views = candidates.viewsFor(choice);
    if (views) trials.push({ choice, views, ...(await evidenceOf(views, device)) });
  }
  return trials;
}

/** Rows are the finer test, but need corners. */
async function bestOf(trials: readonly Trial[], device: Device): Promise<readonly Trial[]> {
  if (trials.length < 2) return trials;
  const errors: number[] = [];
  for (const { views } of trials) errors.push(await rowErrorOf(views, device));
  const least = Math.min(...errors);
  const level = trials.filter((_, at) => errors[at] <= ROWS_AS_GOOD * least);
  const most = Math.max(...level.map(({ inFront }) => inFront));
  return level.filter(({ inFront }) => inFront >= MATCHES_AS_GOOD * most);
}

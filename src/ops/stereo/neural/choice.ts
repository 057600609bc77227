// From the network's outputs for a pixel to its disparity. The network gives each candidate a weight and a small
// correction, and the disparity is the mean of the heaviest cluster.

import type { Traits } from '../../../engine/index.js';
import {
  branch,
  clamp,
  concat,
  constant,
  dot,
  foldLanes,
  forRange,
  laneOf,
  lanesOf,
  max,
  min,
  select,
  slice,
  type Value,
  variable,
} from '../../../kernel/index.js';
import { SUBPIXELS } from '../sgm/path-cost.js';
import { CANDIDATES, type Candidates } from './candidates.js';

/** Where each output starts. Gates say what the candidates' features, and then their three other traits, count for here. */
export const OUTPUTS = {
  scores: 0,
  featureGates: CANDIDATES,
  corrections: CANDIDATES + 4,
  traitGates: 2 * CANDIDATES + 4,
  confidence: 2 * CANDIDATES + 7,
  count: 2 * CANDIDATES + 8,
};

/** A score doubles a weight every 2³ steps, a gate has 7 bits of fraction, and the heaviest weight is 2¹⁰. */
const SCORE_BITS = 3;
const GATE_BITS = 7;
const WEIGHT_BITS = 10;

/** Candidates this close are one cluster. */
const CLUSTER = SUBPIXELS;

const IN_TURN = 4;

const sumOf = (value: Value): Value => foldLanes(value, (a, b) => a.add(b));

function scoresOf({ colorGaps, trusts }: Candidates, features: Value, outputs: Value): Value {
  const output = (at: number): Value => laneOf(outputs, at).to('i32');
  const distances = features.bitcast('i32').shl(24).shr(24).abs();
  const ofTraits = [colorGaps, trusts, distances].map((trait, at) => trait.mul(output(OUTPUTS.traitGates + at)));
  const gates = slice(outputs, OUTPUTS.featureGates, 4).bitcast('i32').splat(CANDIDATES).bitcast('i8');
  const gated = dot(features, gates, ofTraits[0].add(ofTraits[1]).add(ofTraits[2]));
  return gated.shr(GATE_BITS).add(slice(outputs, OUTPUTS.scores, CANDIDATES).to('i32'));
}

/** A float's bits are its logarithm, exactly at powers of two and linearly between. */
function weightsOf(scores: Value): Value {
  const below = min(foldLanes(scores, max).sub(scores), (WEIGHT_BITS + 1) << SCORE_BITS);
  const bits = constant((127 + WEIGHT_BITS) << 23, 'i32').sub(below.shl(23 - SCORE_BITS));
  return bits.bitcast('f32').to('i32');
}

/** The weight of each candidate's cluster. It is a loop, because unrolled it overflows a GPU's registers. */
function supportsOf(values: Value, weights: Value, schedule: Traits['schedule']): Value {
  const element = schedule === 'cpu' ? 'i16' : 'i32';
  const supports = variable(constant(0, element).splat(CANDIDATES));
  const waiting = variable(weights.shl(16).or(values));
  const own = values.fitTo(element);
  forRange(0, CANDIDATES / IN_TURN, () => {
    const shares = lanesOf(slice(waiting.get(), 0, IN_TURN)).map((other) => {
      const [value, weight] = [other.and(0xffff), other.shr(16)].map((field) => field.fitTo(element));
      return select(own.sub(value).abs().le(CLUSTER), weight, 0);
    });
    supports.update((sum) => shares.reduce((total, share) => total.add(share), sum));
    waiting.update((all) => concat([slice(all, IN_TURN, CANDIDATES - IN_TURN), slice(all, 0, IN_TURN)]));
  });
  return supports.get().to('i32');
}

/** `features` are the candidates' own. Gives a map's value, from 0 to `highest`. */
export function choose(
  candidates: Candidates,
  features: Value,
  outputs: Value,
  highest: Value,
  schedule: Traits['schedule'],
): Value {
  const weights = weightsOf(scoresOf(candidates, features, outputs));
  const corrections = slice(outputs, OUTPUTS.corrections, CANDIDATES).to('i32');
  const values = clamp(candidates.values.add(corrections), 0, highest);

  // Most pixels have one cluster, and need no search.
  const [least, most] = [
    foldLanes(select(weights.gt(0), values, highest), min),
    foldLanes(select(weights.gt(0), values, 0), max),
  ];
  const best = branch(
    most.sub(least).le(CLUSTER),
    () => sumOf(weights).shl(16).or(least),
    () => foldLanes(supportsOf(values, weights, schedule).shl(16).or(values), max),
  );
  const [support, centre] = [best.shr(16), best.and(0xffff)];
  const offsets = values.sub(centre);
  const moment = sumOf(select(offsets.abs().le(CLUSTER), offsets.add(CLUSTER).mul(weights), 0));
  return moment.add(support.shr(1)).div(support).add(centre).sub(CLUSTER);
}

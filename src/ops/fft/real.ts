// A whole transform of real samples by one CPU worker, in memory that stays in its cache.
//
// The signal's two halves are the real and the imaginary parts of a complex one, taken modulo xⁿ − i. Correlations then
// wrap around with a change of sign, and need no step that untangles the halves' spectra.

import type { Launcher } from '../../engine/index.js';
import { times } from '../../image/integers.js';
import { constant, forRange, forStep, type Memory, type Value, when } from '../../kernel/index.js';
import { butterflies, type Network, twiddlesOf } from './passes.js';
import { complexRing, type Scalar } from './rings.js';
import { planTwiddles } from './twiddles.js';

/** Of the groups of a cyclic transform, this is the one for xⁿ − i. Group g splits into 2g and 2g + 1. */
const ROOT_GROUP = 2;

/** Complex samples that go through all their remaining stages before the next ones, in the first level of the cache. */
const BLOCK_BITS = 8;

/** Of the passes within a block, each of two stages, before the one that joins neighbours. */
const INNER_STRIDE_BITS = [6, 4, 2];

export const MIN_REAL_BITS = BLOCK_BITS + 1;

/** A pass's butterflies. */
type Mix = (samples: Scalar[], backward: boolean) => Scalar[];

/** What a pass makes of a few samples that lie a stride apart, in the group that starts at sample `first`. */
type Change = (samples: Scalar[], mix: Mix, first: Value) => Scalar[];

const forward: Change = (samples, mix) => mix(samples, false);
const backward: Change = (samples, mix) => mix(samples, true);

/** What a `NETWORK` takes for signals of `2 ** bits` real samples. */
export function planRealNetwork(steps: Launcher, bits: number) {
  return { ring: complexRing, twiddles: planTwiddles(steps, complexRing, bits + 1, 2), groupMask: -1 };
}

/** A signal in each lane. A complex sample is its lanes' real parts, and then their imaginary parts. */
export class RealSignals {
  private readonly elements: Memory;
  private readonly start: Value;
  private readonly lanes: number;
  /** Of the number of complex samples. */
  private readonly bits: Value;

  /** Each signal has `2 ** realBits` samples. */
  constructor(elements: Memory, start: Value, lanes: number, realBits: Value) {
    this.elements = elements;
    this.start = start;
    this.lanes = lanes;
    this.bits = realBits.sub(1);
  }

  /** `count` real samples from a multiple of that. */
  loadReal(first: Value, count: number): Value[] {
    return this.realPlaces(first, count).map((place) => this.elements.load(place, this.lanes));
  }

  storeReal(first: Value, samples: readonly Value[]): void {
    for (const [at, place] of this.realPlaces(first, samples.length).entries()) this.elements.store(place, samples[at]);
  }

  /** Replaces the signals by their spectra. */
  transform(network: Network): void {
    this.outerStages(network, false);
    this.eachBlock((block) => {
      for (const strideBits of [...INNER_STRIDE_BITS, 0]) this.innerPass(network, block, strideBits, forward);
    });
  }

  /** Replaces the signals by their correlations with a filter, times half their length. The second half is negated. */
  correlate(network: Network, filterSpectrum: RealSignals): void {
    // The way back is the network transposed, which inverts it for conjugates.
    const turnBack: Change = (samples, mix, first) => {
      const products = mix(samples, false).map(([a, b], at) => {
        const [c, d] = filterSpectrum.load(filterSpectrum.placeOf(first.add(at)));
        return [a.mul(c).add(b.mul(d)), a.mul(d).sub(b.mul(c))];
      });
      return mix(products, true);
    };
    this.outerStages(network, false);
    this.eachBlock((block) => {
      for (const strideBits of INNER_STRIDE_BITS) this.innerPass(network, block, strideBits, forward);
      this.innerPass(network, block, 0, turnBack);
      for (const strideBits of INNER_STRIDE_BITS.toReversed()) this.innerPass(network, block, strideBits, backward);
    });
    this.outerStages(network, true);
  }

  private get length(): Value {
    return constant(1, 'i32').shl(this.bits);
  }

  private eachBlock(visit: (first: Value) => void): void {
    forStep(0, this.length, 2 ** BLOCK_BITS, visit);
  }

  /** Those that join blocks: two at a time, and the widest alone if their number is odd. */
  private outerStages(network: Network, isBackward: boolean): void {
    const { bits, length } = this;
    const count = bits.sub(BLOCK_BITS);
    const pass = (stages: number, strideBits: Value): void =>
      this.pass(network, [constant(0, 'i32'), length], stages, strideBits, isBackward ? backward : forward);
    const widest = (): void => when(count.and(1).ne(0), () => pass(1, bits.sub(1)));
    if (!isBackward) widest();
    forRange(0, count.shr(1), (turn) =>
      pass(2, (isBackward ? turn : count.shr(1).sub(1).sub(turn)).mul(2).add(BLOCK_BITS)),
    );
    if (isBackward) widest();
  }

  private innerPass(network: Network, block: Value, strideBits: number, change: Change): void {
    this.pass(network, [block, block.add(2 ** BLOCK_BITS)], 2, strideBits, change);
  }

  private pass(
    network: Network,
    [first, end]: Value[],
    stages: number,
    strideBits: Value | number,
    change: Change,
  ): void {
    const step = constant(2 * this.lanes, 'i32').shl(strideBits);
    const groupBits = constant(stages, 'i32').add(strideBits);
    const firstGroup = constant(ROOT_GROUP, 'i32').shl(this.bits.sub(groupBits));
    forRange(first.shr(groupBits), end.shr(groupBits), (group) => {
      const twiddles = times(stages, (stage) => twiddlesOf(network, stage, firstGroup.add(group), 1));
      const mix: Mix = (samples, backward) =>
        butterflies(network.ring, { stages, backward }, (at) => twiddles[at], samples);
      const changeAt = (place: Value): void => {
        const places = times(2 ** stages, (at) => place.add(step.mul(at)));
        const samples = places.map((at) => this.load(at));
        for (const [at, result] of change(samples, mix, group.shl(groupBits)).entries()) this.store(places[at], result);
      };
      const start = this.placeOf(group.shl(groupBits));
      if (strideBits === 0) changeAt(start);
      else forStep(start, start.add(step), 2 * this.lanes, changeAt);
    });
  }

  private placeOf(sample: Value): Value {
    return this.start.add(sample.mul(2 * this.lanes));
  }

  private realPlaces(first: Value, count: number): Value[] {
    const place = this.placeOf(first.and(this.length.sub(1))).add(first.shr(this.bits).mul(this.lanes));
    return times(count, (at) => place.add(2 * this.lanes * at));
  }

  private load(place: Value): Scalar {
    return [0, 1].map((part) => this.elements.load(place.add(part * this.lanes), this.lanes));
  }

  private store(place: Value, sample: Scalar): void {
    for (const [part, value] of sample.entries()) this.elements.store(place.add(part * this.lanes), value);
  }
}

// Fast Fourier transforms of many blocks of one power-of-two length, in place, a few butterfly stages to a launch.
//
// The forward transform leaves its result in bit-reversed order, where each run of butterflies shares one twiddle. The
// way back is the same network transposed, with the same twiddles, so it reverses the order of the samples.

import type { ItemKernel, PlanBuffer, RoutinePlan, Traits } from '../../engine/index.js';
import { times } from '../../image/integers.js';
import {
  argument,
  bitsOf,
  concat,
  Divisor,
  deinterleave,
  divisorArgument,
  input,
  interleave,
  type Memory,
  output,
  slice,
  type Value,
} from '../../kernel/index.js';
import { aligned } from '../match/job.js';
import { ARITHMETIC, type Arithmetic, type Ring, type RingKind, type Scalar } from './rings.js';

interface Pass {
  readonly kind: RingKind;
  readonly stages: number;
  readonly lanes: number;
  readonly backward: boolean;
  /** Has the stages whose butterflies join neighbours. Going backward, it first multiplies two spectra. */
  readonly innermost: boolean;
}

export const MIN_TRANSFORM_BITS = 6;

/** A buffer holds all real parts, then all imaginary parts. */
function partStart(name: string, part: number): Value {
  return aligned(`${name}Length`).mul(part);
}

function loadScalar({ element, parts }: Arithmetic, name: string, index: Value, lanes: number): Scalar {
  return times(parts, (part) => input(name, element).load(partStart(name, part).add(index), lanes));
}

/** From a list of parts of lists, to a list of scalars. */
function regroup(parts: readonly (readonly Value[])[]): Scalar[] {
  return parts[0].map((_, at) => parts.map((part) => part[at]));
}

/** Twiddle i is the root of unity at this fraction of a turn: its bits reversed, after a 0. */
function turnOf(index: number): number {
  return index === 0 ? 0 : (index % 2) / 4 + turnOf(index >> 1) / 2;
}

/** Each twiddle is the product of the roots for its index's upper and lower bits, which the host provides. */
const fillTwiddles: ItemKernel<{ kind: RingKind; lanes: number }> = {
  name: 'matchTwiddles',
  item(index, { kind, lanes }) {
    const ring = ARITHMETIC[kind];
    const first = index.mul(lanes);
    const lowCount = argument('lowCount');
    const low = loadScalar(ring, 'roots', first.and(lowCount.sub(1)), lanes);
    const high = loadScalar(ring, 'roots', first.shr(argument('lowBits')).add(lowCount), 1);
    for (const [part, value] of ring.toTwiddle(ring.multiply(low, high)).entries()) {
      output('twiddles', ring.element).store(partStart('twiddles', part).add(first), value);
    }
  },
};

function butterflies({ kind, stages, lanes, backward, innermost }: Pass, group: Value, samples: Scalar[]): Scalar[] {
  const ring = ARITHMETIC[kind];
  const values = [...samples];
  const order = times(stages, (stage) => (backward ? stages - 1 - stage : stage));
  for (const stage of order) {
    const runs = 2 ** stage;
    const stored = loadScalar(ring, 'twiddles', group.mul(runs), runs * (innermost ? lanes : 1));
    const half = values.length / runs / 2;
    for (const [run, twiddle] of regroup(stored.map((part) => deinterleave(part, runs))).entries()) {
      for (let at = 2 * run * half; at < (2 * run + 1) * half; at++) {
        const [a, b] = [values[at], backward ? values[at + half] : ring.rotate(values[at + half], twiddle)];
        values[at] = ring.add(a, b);
        values[at + half] = backward ? ring.rotate(ring.sub(a, b), twiddle) : ring.sub(a, b);
      }
    }
  }
  return values;
}

/** Each lane takes samples that lie a stride apart. */
function outerPass(index: Value, pass: Pass, data: Memory): void {
  const { kind, stages, lanes } = pass;
  const stride = argument('stride').assumeMultipleOf(lanes);
  const first = index.mul(lanes);
  const group = first.shr(argument('strideBits'));
  const start = first.add(group.mul(stride).mul(2 ** stages - 1));
  const places = times(2 ** stages, (at) =>
    times(ARITHMETIC[kind].parts, (part) => partStart('data', part).add(start).add(stride.mul(at))),
  );
  const samples = places.map((parts) => parts.map((place) => data.load(place, lanes)));
  for (const [at, value] of butterflies(pass, group.and(argument('groupMask')), samples).entries()) {
    for (const [part, place] of places[at].entries()) data.store(place, value[part]);
  }
}

/** Each lane takes neighbouring samples. Spectra stay in the order of the lanes, which a product does not mind. */
function innermostPass(index: Value, pass: Pass, data: Memory): void {
  const { kind, stages, lanes, backward } = pass;
  const ring = ARITHMETIC[kind];
  const radix = 2 ** stages;
  const start = index.mul(radix * lanes);
  const places = times(ring.parts, (part) => partStart('data', part).add(start));
  const products = (): Scalar[] => {
    const channel = new Divisor('channelLength').divide(start).quotient;
    const length = argument('blockLength');
    const inFilter = channel
      .mul(length)
      .add(start.and(length.sub(1)))
      .assumeMultipleOf(radix * lanes);
    const signal = loadScalar(ring, 'signal', start, radix * lanes);
    const product = ring.multiply(signal, loadScalar(ring, 'filter', inFilter, radix * lanes));
    return times(radix, (at) => product.map((part) => slice(part, at * lanes, lanes)));
  };
  const samples = backward
    ? products()
    : regroup(places.map((place) => deinterleave(data.load(place, radix * lanes), radix)));
  const results = regroup(butterflies(pass, index.mul(lanes).and(argument('groupMask')), samples));
  for (const [part, place] of places.entries()) data.store(place, (backward ? interleave : concat)(results[part]));
}

const transformPass: ItemKernel<Pass> = {
  name: 'matchTransform',
  item(index, pass) {
    (pass.innermost ? innermostPass : outerPass)(index, pass, output('data', ARITHMETIC[pass.kind].element));
  },
};

/** As many stages as keep their samples in registers. Emulated f64 takes one, or its code would compile for minutes. */
function stagesPerPass(kind: RingKind, { schedule, emulatesF64 }: Traits): number {
  if (kind === 'residues') return schedule === 'gpu' ? 4 : 3;
  if (emulatesF64) return 1;
  return schedule === 'gpu' ? 3 : 2;
}

/** Blocks for each channel in turn. */
export interface Blocks {
  readonly buffer: PlanBuffer;
  /** In scalars. */
  readonly length: number;
}

export class Transform {
  readonly ring: Ring;
  private readonly plan: RoutinePlan;
  private readonly bits: number;
  private readonly lanes: number;
  private readonly twiddles: Blocks;

  constructor(plan: RoutinePlan, ring: Ring, bits: number) {
    const { kind } = ring;
    this.plan = plan;
    this.ring = ring;
    this.bits = bits;
    this.lanes = plan.traits.schedule === 'gpu' ? 1 : 128 / bitsOf(ARITHMETIC[kind].element);
    this.twiddles = this.allocate(2 ** (bits - 1));

    const lowBits = Math.max(4, bits >> 1);
    const lowCount = 2 ** lowBits;
    const turns = [...times(lowCount, turnOf), ...times(lowCount, (high) => turnOf(high) / lowCount)];
    const { buffer: twiddles, length: twiddlesLength } = this.twiddles;
    const roots = { roots: plan.constant(ring.roots(turns)), rootsLength: turns.length, lowBits, lowCount };
    const args = { ...ring.arguments, ...roots, twiddles, twiddlesLength };
    plan.forEach(fillTwiddles, { kind, lanes: this.lanes }, twiddlesLength / this.lanes, args);
  }

  allocate(length: number): Blocks {
    const { element, parts } = ARITHMETIC[this.ring.kind];
    return { buffer: this.plan.temporary((length * parts * bitsOf(element)) / 8), length };
  }

  forward(data: Blocks): void {
    for (const strideBits of this.strides().reverse()) this.launch(data, strideBits, false, {});
  }

  /** Multiplies each block of the signal's spectrum by its channel's block of the filter's, and transforms back. */
  backward(signal: Blocks, filter: Blocks): Blocks {
    const data = this.allocate(signal.length);
    const blockLength = 2 ** this.bits;
    const factors = {
      signal: signal.buffer,
      signalLength: signal.length,
      filter: filter.buffer,
      filterLength: filter.length,
      blockLength,
      channelLength: divisorArgument((signal.length / filter.length) * blockLength),
    };
    for (const strideBits of this.strides()) this.launch(data, strideBits, true, strideBits === 0 ? factors : {});
    return data;
  }

  private strides(): number[] {
    const stages = stagesPerPass(this.ring.kind, this.plan.traits);
    return times(Math.ceil(this.bits / stages), (pass) => pass * stages);
  }

  private launch(data: Blocks, strideBits: number, backward: boolean, factors: object): void {
    const { plan, ring, bits, lanes, twiddles } = this;
    const stages = Math.min(stagesPerPass(ring.kind, plan.traits), bits - strideBits);
    const args = {
      ...ring.arguments,
      ...factors,
      data: data.buffer,
      dataLength: data.length,
      twiddles: twiddles.buffer,
      twiddlesLength: twiddles.length,
      strideBits,
      stride: 2 ** strideBits,
      groupMask: 2 ** (bits - strideBits - stages) - 1,
    };
    const pass = { kind: ring.kind, stages, lanes, backward, innermost: strideBits === 0 };
    plan.forEach(transformPass, pass, data.length / (lanes * 2 ** stages), args, 12 * stages * 2 ** stages);
  }
}

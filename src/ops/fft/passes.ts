// A few stages of a transform's butterflies in one launch, with the samples in registers between them.

import { defineItemKernel, param, type Seen } from '../../engine/index.js';
import { times } from '../../image/integers.js';
import { concat, deinterleave, interleave, slice, type Value } from '../../kernel/index.js';
import { type Arithmetic, RING, type Scalar } from './rings.js';
import { INPUT_SAMPLES, OUTPUT_SAMPLES } from './samples.js';

interface Stages {
  readonly stages: number;
  readonly backward: boolean;
}

interface Pass extends Stages {
  readonly lanes: number;
}

/** A group is the samples that a pass mixes with the same twiddles. The mask takes its number within the block. */
export const NETWORK = param.group({ ring: RING, twiddles: INPUT_SAMPLES, groupMask: param.i32 });

export type Network = Seen<typeof NETWORK>;

/** Two spectra. Each block of the filter serves `perFilter` consecutive samples of the signal. */
export const PRODUCT = param.group({
  signal: INPUT_SAMPLES,
  filter: INPUT_SAMPLES,
  blockLength: param.i32,
  perFilter: param.divisor,
});

/** From a list of parts of lists, to a list of scalars. */
function regroup(parts: readonly (readonly Value[])[]): Scalar[] {
  return parts[0].map((_, at) => parts.map((part) => part[at]));
}

/** One for each run of butterflies in a stage of a pass. The lanes belong to `groups` consecutive groups: one, or one each. */
export function twiddlesOf(
  { twiddles, groupMask }: Network,
  stage: number,
  firstGroup: Value,
  groups: number,
): Scalar[] {
  const runs = 2 ** stage;
  const stored = twiddles.load(firstGroup.and(groupMask).mul(runs), runs * groups);
  return regroup(stored.map((part) => deinterleave(part, runs)));
}

export function butterflies(
  ring: Arithmetic,
  { stages, backward }: Stages,
  twiddlesIn: (stage: number) => readonly Scalar[],
  samples: readonly Scalar[],
): Scalar[] {
  const values = [...samples];
  const order = times(stages, (stage) => (backward ? stages - 1 - stage : stage));
  for (const stage of order) {
    const half = values.length / 2 ** stage / 2;
    for (const [run, twiddle] of twiddlesIn(stage).entries()) {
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
export const outerPass = defineItemKernel({
  name: 'fftPass',
  parameters: { network: NETWORK, data: OUTPUT_SAMPLES, stride: param.i32, strideBits: param.i32 },
  item(index, { network, data, stride, strideBits }, pass: Pass) {
    const { stages, lanes } = pass;
    const step = stride.assumeMultipleOf(lanes);
    const first = index.mul(lanes);
    const group = first.shr(strideBits);
    const start = first.add(group.mul(step).mul(2 ** stages - 1));
    const places = times(2 ** stages, (at) => start.add(step.mul(at)));
    const samples = places.map((place) => data.load(place, lanes));
    const results = butterflies(network.ring, pass, (stage) => twiddlesOf(network, stage, group, 1), samples);
    for (const [at, value] of results.entries()) data.store(places[at], value);
  },
});

function factorsAt({ signal, filter, blockLength, perFilter }: Seen<typeof PRODUCT>, start: Value, length: number) {
  const inFilter = perFilter
    .divide(start)
    .quotient.mul(blockLength)
    .add(start.and(blockLength.sub(1)));
  return [signal.load(start, length), filter.load(inFilter.assumeMultipleOf(length), length)] as const;
}

/**
 * Has the stages whose butterflies join neighbours, which each lane takes. Spectra stay in the order of the lanes, which
 * a product does not mind. The way back starts from that product.
 */
export const innermostPass = defineItemKernel({
  name: 'fftPass',
  parameters: { network: NETWORK, data: OUTPUT_SAMPLES, product: param.optional(PRODUCT) },
  item(index, { network, data, product }, pass: Pass) {
    const { stages, lanes, backward } = pass;
    const radix = 2 ** stages;
    const [start, length] = [index.mul(radix * lanes), radix * lanes];
    const parts = product ? network.ring.multiply(...factorsAt(product, start, length)) : data.load(start, length);
    const split = (part: Value): Value[] =>
      backward ? times(radix, (at) => slice(part, at * lanes, lanes)) : deinterleave(part, radix);
    const [firstGroup, samples] = [index.mul(lanes), regroup(parts.map(split))];
    const results = butterflies(network.ring, pass, (stage) => twiddlesOf(network, stage, firstGroup, lanes), samples);
    data.store(
      start,
      regroup(results).map((part) => (backward ? interleave(part) : concat(part))),
    );
  },
});

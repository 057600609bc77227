// Fast Fourier transforms of many blocks of one power-of-two length, in place, a few butterfly stages to a launch.
//
// The forward transform leaves its result in bit-reversed order, where each run of butterflies shares one twiddle. The
// way back is the same network transposed, with the same twiddles, so it reverses the order of the samples.

import { type Given, isEmulated, type Launcher, type Traits } from '../../engine/index.js';
import { times } from '../../image/integers.js';
import { bitsOf } from '../../kernel/index.js';
import { innermostPass, outerPass, type PRODUCT } from './passes.js';
import { type Ring, type RingKind, SCALAR_TYPES } from './rings.js';
import { newSamples, type Samples } from './samples.js';
import { planTwiddles } from './twiddles.js';

export const MIN_TRANSFORM_BITS = 6;

/** As many stages as keep their samples in registers. Emulated f64 takes one, or its code would compile for minutes. */
function stagesPerPass(kind: RingKind, traits: Traits): number {
  const isGpu = traits.schedule === 'gpu';
  if (kind === 'residues') return isGpu ? 4 : 3;
  if (isEmulated('f64', traits)) return 1;
  return isGpu ? 3 : 2;
}

/** Plans transforms of blocks of `2 ** bits` samples. */
export class Transform {
  readonly ring: Ring;
  readonly blockLength: number;
  private readonly steps: Launcher;
  private readonly bits: number;
  private readonly lanes: number;
  private readonly twiddles: Samples;

  constructor(steps: Launcher, ring: Ring, bits: number) {
    this.steps = steps;
    this.ring = ring;
    this.bits = bits;
    this.blockLength = 2 ** bits;
    this.lanes = steps.traits.schedule === 'gpu' ? 1 : 128 / bitsOf(SCALAR_TYPES[ring.kind].element);
    this.twiddles = planTwiddles(steps, ring, bits, this.lanes);
  }

  allocate(blocks: number): Samples {
    return newSamples(this.steps, this.ring.kind, blocks * this.blockLength);
  }

  /** Replaces each block by its spectrum. */
  forward(data: Samples): void {
    for (const strideBits of this.strides().reverse()) this.planPass(data, strideBits);
  }

  /**
   * Cyclic convolutions, from spectra. The signal's blocks are dealt out to the filter's in equal, consecutive shares.
   * Sample i is at −i modulo the block's length, and is multiplied by that length; a residue is also divided by 2³².
   */
  convolve(signal: Samples, filter: Samples): Samples {
    const { blockLength } = this;
    const data = this.allocate(signal.length / blockLength);
    const product = { signal, filter, blockLength, perFilter: (signal.length / filter.length) * blockLength };
    for (const strideBits of this.strides()) this.planPass(data, strideBits, product);
    return data;
  }

  private strides(): number[] {
    const stages = stagesPerPass(this.ring.kind, this.steps.traits);
    return times(Math.ceil(this.bits / stages), (pass) => pass * stages);
  }

  /** With a product, the pass is on the way back from it. */
  private planPass(data: Samples, strideBits: number, product?: Given<typeof PRODUCT>): void {
    const { steps, ring, bits, lanes, twiddles } = this;
    const stages = Math.min(stagesPerPass(ring.kind, steps.traits), bits - strideBits);
    const network = { ring, twiddles, groupMask: 2 ** (bits - strideBits - stages) - 1 };
    const pass = { stages, lanes, backward: product !== undefined };
    const [count, cost] = [data.length / (lanes * 2 ** stages), 12 * stages * 2 ** stages];
    if (strideBits === 0) steps.forEach(innermostPass, pass, count, { network, data, product }, cost);
    else steps.forEach(outerPass, pass, count, { network, data, stride: 2 ** strideBits, strideBits }, cost);
  }
}

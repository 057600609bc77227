// The roots of unity that a transform's butterflies multiply by, in the order in which it uses them.

import { defineItemKernel, type Launcher, param } from '../../engine/index.js';
import { times } from '../../image/integers.js';
import { RING, type Ring } from './rings.js';
import { INPUT_SAMPLES, newSamples, OUTPUT_SAMPLES, type Samples } from './samples.js';

/** Twiddle i is the root of unity at this fraction of a turn: its bits reversed, after a 0. */
function turnOf(index: number): number {
  return index === 0 ? 0 : (index % 2) / 4 + turnOf(index >> 1) / 2;
}

/** Each twiddle is the product of the roots for its index's upper and lower bits, which the host provides. */
const fillTwiddles = defineItemKernel({
  name: 'fftTwiddles',
  parameters: { ring: RING, roots: INPUT_SAMPLES, twiddles: OUTPUT_SAMPLES, lowBits: param.i32, lowCount: param.i32 },
  item(index, { ring, roots, twiddles, lowBits, lowCount }, lanes: number) {
    const first = index.mul(lanes);
    const low = roots.load(first.and(lowCount.sub(1)), lanes);
    const high = roots.load(first.shr(lowBits).add(lowCount), 1);
    twiddles.store(first, ring.toTwiddle(ring.multiply(low, high)));
  },
});

/** For blocks of `2 ** bits` samples. */
export function planTwiddles(steps: Launcher, ring: Ring, bits: number, lanes: number): Samples {
  const lowBits = Math.max(4, bits >> 1);
  const lowCount = 2 ** lowBits;
  const turns = [...times(lowCount, turnOf), ...times(lowCount, (high) => turnOf(high) / lowCount)];
  const roots = { buffer: steps.constant(ring.roots(turns)), kind: ring.kind, length: turns.length };
  const twiddles = newSamples(steps, ring.kind, 2 ** (bits - 1));
  steps.forEach(fillTwiddles, lanes, twiddles.length / lanes, { ring, roots, twiddles, lowBits, lowCount });
  return twiddles;
}

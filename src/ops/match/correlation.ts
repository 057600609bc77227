// Sums over every window through the Fourier transform.
//
// A plane read row after row is one long signal, and a template laid out at the same pitch is a filter for it, so the
// transforms have one dimension. The signal is cut into blocks that overlap by the filter's length. Integers are
// transformed modulo one prime, or two where sums are larger; floats as complex numbers that carry two blocks at once.

import { defineItemKernel, gridOf, param } from '../../engine/index.js';
import { ceilDivide, times } from '../../image/integers.js';
import { constant, isSigned, min, reverse, type Value, when } from '../../kernel/index.js';
import {
  type Arithmetic,
  combineResidues,
  complexRing,
  liftOnce,
  multiplyByRatio,
  PRIMES,
  RING,
  type Ring,
  ratioOf,
  reduceOnce,
  residueRing,
} from '../fft/rings.js';
import { INPUT_SAMPLES, OUTPUT_SAMPLES, type Samples } from '../fft/samples.js';
import { Transform } from '../fft/transform.js';
import type { Band, Match, SumType } from './job.js';
import { type Pairing, slotOf } from './pairings.js';
import {
  type Channels,
  fromPlane,
  INPUT_PLANES,
  INPUT_TEMPLATE_PLANES,
  OUTPUT_PLANES,
  type Planes,
  SIZE,
  type Sums,
  slotIn,
  type TemplatePlanes,
} from './planes.js';

const LANES = 4;

export interface Tiling {
  /** From one block to the next in the signal, which is how many results a block gives. */
  readonly step: number;
  /** For each channel. */
  readonly blocks: number;
  readonly positions: number;
}

/** The step is 0 or less if the template does not fit a block. */
export function tilingOf({ template, target }: Match, { rows, pitch }: Band, bits: number, type: SumType): Tiling {
  const filterLength = (template.height - 1) * pitch + template.width;
  const step = 16 * Math.floor((2 ** bits - filterLength) / 16);
  const positions = (rows - 1) * pitch + target.width;
  return { step, positions, blocks: ceilDivide(positions, step * (type === 'f64' ? 2 : 1)) };
}

function toRing({ modulus }: Arithmetic, elements: Value, squared: boolean): Value {
  const value = elements.to(modulus ? 'i32' : 'f64');
  if (!modulus) return squared ? value.mul(value) : value;
  if (!squared) return isSigned(elements.element) ? liftOnce(value.to('u32'), modulus) : value.to('u32');
  const square = value.mul(value).to('u32');
  return elements.element === 'u16' ? reduceOnce(reduceOnce(square, modulus), modulus) : square;
}

/** Blocks are reversed, which turns the convolution into a correlation, and which the way back undoes. */
const spreadSignal = defineItemKernel({
  name: 'matchSignal',
  parameters: {
    ring: RING,
    planes: INPUT_PLANES,
    data: OUTPUT_SAMPLES,
    blockLength: param.multipleOf(16),
    step: param.multipleOf(16),
    locate: param.grid,
  },
  item(index, { ring, planes, data, blockLength, step, locate }, { squared }: { squared: boolean }) {
    const { x: run, y: block, batch: channel } = locate(index);
    const fromStart = blockLength.sub(run.add(1).mul(LANES));
    const partOf = (part: number): Value => {
      const place = min(block.mul(data.parts).add(part).mul(step).add(fromStart), planes.planeLength.sub(LANES));
      const start = planes.startOf(channel).add(place).assumeMultipleOf(LANES);
      return reverse(toRing(ring, planes.elements.load(start, LANES), squared));
    };
    data.store(index.mul(LANES), times(data.parts, partOf));
  },
});

const spreadFilter = defineItemKernel({
  name: 'matchFilter',
  parameters: {
    ring: RING,
    planes: INPUT_TEMPLATE_PLANES,
    size: SIZE,
    data: OUTPUT_SAMPLES,
    byRuns: param.divisor,
    byPitch: param.divisor,
  },
  item(index, { ring, planes, size, data, byRuns, byPitch }, { isMask }: { isMask: boolean }) {
    const { quotient: channel, remainder: run } = byRuns.divide(index);
    const { quotient: y, remainder: x } = byPitch.divide(run.mul(LANES));
    const zeros = times(data.parts, () => constant(0, data.elements.element).splat(LANES));
    data.store(index.mul(LANES), zeros);
    when(x.lt(size.width).and(y.lt(size.height)), () => {
      const start = planes.startOf(channel).add(y.mul(planes.pitch)).add(x);
      const elements = planes.elements.load(start.assumeMultipleOf(LANES), LANES);
      data.store(index.mul(LANES), [toRing(ring, isMask ? elements.and(1) : elements, false)]);
    });
  },
});

const collectSums = defineItemKernel({
  name: 'matchCollect',
  parameters: {
    /** One for each ring. */
    results: param.list(INPUT_SAMPLES),
    target: OUTPUT_PLANES,
    blocks: param.i32,
    blockLength: param.multipleOf(16),
    byRuns: param.divisor,
    byStep: param.divisor,
    /** What undoes the gain of `convolve`: for complex numbers, and for each prime. */
    scale: param.f64,
    ratios: param.list(param.u32),
  },
  item(index, { results, target, blocks, blockLength, byRuns, byStep, scale, ratios }, type: SumType) {
    const { quotient: channel, remainder: run } = byRuns.divide(index);
    const { quotient: block, remainder: offset } = byStep.divide(run.mul(LANES));
    // The reversal was about a block's last sample, not its first, which delays the results by one.
    const placeIn = (stored: Value): Value =>
      channel.mul(blocks).add(stored).mul(blockLength).add(offset.assumeMultipleOf(LANES)).add(1);
    const residue = (prime: number): Value => {
      const [scaled] = results[prime].load(placeIn(block), LANES);
      return multiplyByRatio(scaled, ratios[prime], constant(PRIMES[prime].modulus, 'u32'));
    };
    const sumsOf = {
      i32: () => residue(0).to('i32'),
      i64: () => combineResidues(residue(0), residue(1)),
      f64: () => {
        const [{ elements, placeOf }] = results;
        return elements.load(placeOf(placeIn(block.shr(1)), block.and(1)), LANES).mul(scale);
      },
    };
    target.elements.store(target.startOf(channel).add(run.mul(LANES)), sumsOf[type]());
  },
});

function ringsFor(type: SumType): Ring[] {
  return type === 'f64' ? [complexRing] : PRIMES.slice(0, type === 'i32' ? 1 : 2).map(residueRing);
}

function cached<Key, T>(make: (key: Key) => T): (key: Key) => T {
  const known = new Map<Key, T>();
  return (key) => known.get(key) ?? (known.set(key, make(key)).get(key) as T);
}

/** Correlates some channels of bands with one template, whose spectra it computes once. */
export class Correlator {
  private readonly match: Match;
  private readonly type: SumType;
  private readonly channels: Channels;
  private readonly bits: number;
  private readonly transforms: Transform[];
  private readonly filters: ((isMask: boolean) => Samples)[];

  constructor(match: Match, template: TemplatePlanes, type: SumType, bits: number, channels: Channels) {
    this.match = match;
    this.channels = channels;
    this.type = type;
    this.bits = bits;
    this.transforms = ringsFor(type).map((ring) => new Transform(match.plan, ring, bits));
    this.filters = this.transforms.map((transform) =>
      cached((isMask) => this.filterSpectrum(transform, template, isMask)),
    );
  }

  /** Fills the slots of `product`, `sum` and `energy`, or some of them. */
  correlate(band: Band, pairings: readonly Pairing[], planes: Planes, sums: Sums): void {
    const { match, type, bits, transforms, filters, channels } = this;
    const tiling = tilingOf(match, band, bits, type);
    const signals = transforms.map((transform) =>
      cached((squared: boolean) => this.signalSpectrum(transform, tiling, planes, squared)),
    );
    const runs = ceilDivide(tiling.positions, LANES);
    for (const pairing of pairings) {
      const results = times(transforms.length, (at) =>
        transforms[at].convolve(signals[at](pairing === 'energy'), filters[at](pairing !== 'product')),
      );
      match.plan.forEach(collectSums, type, runs * channels.count, {
        results,
        target: slotIn(sums, slotOf(pairing), channels),
        blocks: tiling.blocks,
        blockLength: 2 ** bits,
        byRuns: runs,
        byStep: tiling.step,
        scale: 2 ** -bits,
        ratios: PRIMES.map(({ modulus }) => ratioOf(2 ** 32, 2 ** bits, modulus)),
      });
    }
  }

  private filterSpectrum(transform: Transform, template: TemplatePlanes, isMask: boolean): Samples {
    const { plan, image } = this.match;
    const data = transform.allocate(this.channels.count);
    plan.forEach(spreadFilter, { isMask }, data.length / LANES, {
      ring: transform.ring,
      planes: fromPlane(isMask ? template.mask : template.values, this.channels.first),
      size: template,
      data,
      byRuns: transform.blockLength / LANES,
      byPitch: image.rowPixels,
    });
    transform.forward(data);
    return data;
  }

  private signalSpectrum(transform: Transform, { step, blocks }: Tiling, planes: Planes, squared: boolean): Samples {
    const [{ plan }, { first, count }] = [this.match, this.channels];
    const { ring, blockLength } = transform;
    const data = transform.allocate(count * blocks);
    const grid = gridOf({ width: blockLength, height: blocks, batch: count }, { width: LANES, height: 1 });
    plan.forEach(spreadSignal, { squared }, grid.count, {
      ring,
      planes: fromPlane(planes, first),
      data,
      blockLength,
      step,
      locate: grid,
    });
    transform.forward(data);
    return data;
  }
}

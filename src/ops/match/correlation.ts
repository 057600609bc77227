// Sums over every window through the Fourier transform.
//
// A plane read row after row is one long signal, and a template laid out at the same pitch is a filter for it, so the
// transforms have one dimension. The signal is cut into blocks that overlap by the filter's length. Integers are
// transformed modulo one prime, or two where sums are larger; floats as complex numbers that carry two blocks at once.

import type { ItemKernel, PlanBuffer } from '../../engine/index.js';
import type { DType } from '../../image/dtype.js';
import { ceilDivide, times } from '../../image/integers.js';
import {
  argument,
  argumentList,
  constant,
  divisorArgument,
  input,
  isSigned,
  min,
  output,
  reverse,
  select,
  type Value,
  when,
} from '../../kernel/index.js';
import {
  ARITHMETIC,
  complexRing,
  liftOnce,
  multiplyByRatio,
  PRIMES,
  type Ring,
  type RingKind,
  ratioOf,
  reduceOnce,
  residueRing,
} from '../fft/rings.js';
import { type Blocks, Transform } from '../fft/transform.js';
import { aligned, type Band, type Match, type SumType, sizesOf, type TemplatePlanes, unravel } from './job.js';
import { type Pairing, slotOf } from './pairings.js';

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

function toRing(kind: RingKind, elements: Value, squared: boolean): Value {
  const signed = isSigned(elements.element);
  const value = elements.to(kind === 'complex' ? 'f64' : 'i32');
  if (kind === 'complex') return squared ? value.mul(value) : value;
  if (!squared) return signed ? liftOnce(value.to('u32')) : value.to('u32');
  const square = value.mul(value).to('u32');
  return elements.element === 'u16' ? reduceOnce(reduceOnce(square)) : square;
}

function storePart(kind: RingKind, part: number, index: Value, value: Value): void {
  output('data', ARITHMETIC[kind].element).store(aligned('dataLength').mul(part).add(index.mul(LANES)), value);
}

/** Blocks are reversed, which turns the convolution into a correlation, and which the way back undoes. */
const spreadSignal: ItemKernel<{ kind: RingKind; dtype: DType; squared: boolean }> = {
  name: 'matchSignal',
  item(index, { kind, dtype, squared }) {
    const { parts } = ARITHMETIC[kind];
    const [run, block, channel] = unravel(index, 'runs', 'blocks');
    const fromStart = aligned('blockLength').sub(run.add(1).mul(LANES));
    for (let part = 0; part < parts; part++) {
      const place = min(
        block.mul(parts).add(part).mul(aligned('step')).add(fromStart),
        aligned('planeLength').sub(LANES),
      );
      const start = channel.mul(aligned('planeLength')).add(place).assumeMultipleOf(LANES);
      storePart(kind, part, index, reverse(toRing(kind, input('planes', dtype).load(start, LANES), squared)));
    }
  },
};

const spreadFilter: ItemKernel<{ kind: RingKind; dtype: DType; isMask: boolean }> = {
  name: 'matchFilter',
  item(index, { kind, dtype, isMask }) {
    const { element, parts } = ARITHMETIC[kind];
    const [run, channel] = unravel(index, 'runs');
    const [x, y] = unravel(run.mul(LANES), 'byPitch');
    for (let part = 0; part < parts; part++) storePart(kind, part, index, constant(0, element).splat(LANES));
    when(x.lt(argument('templateWidth')).and(y.lt(argument('templateHeight'))), () => {
      const start = channel
        .mul(argument('templateLength'))
        .add(y.mul(argument('templatePitch')))
        .add(x);
      const elements = input('planes', dtype).load(start.assumeMultipleOf(LANES), LANES);
      storePart(kind, 0, index, toRing(kind, isMask ? elements.and(1) : elements, false));
    });
  },
};

/** The integer nearest 0 that has these remainders by the two primes (Garner's method). */
function combineResidues(first: Value, second: Value): Value {
  const [p, q] = PRIMES.map(({ modulus }) => modulus);
  const modulo = constant(q, 'u32');
  const gap = liftOnce(second.sub(reduceOnce(first, modulo)), modulo);
  const multiple = multiplyByRatio(gap, constant(ratioOf(1, p, q), 'u32'), modulo).to('i32');
  return select(multiple.gt(q >> 1), multiple.sub(q), multiple)
    .to('i64')
    .mul(p)
    .add(first.to('i64'));
}

const collectSums: ItemKernel<SumType> = {
  name: 'matchCollect',
  item(index, type) {
    const [run, channel] = unravel(index, 'runs');
    const [offset, block] = unravel(run.mul(LANES), 'byStep');
    // The reversal was about a block's last sample, not its first, which delays the results by one.
    const placeIn = (stored: Value): Value =>
      channel
        .mul(argument('blocks'))
        .add(stored)
        .mul(aligned('blockLength'))
        .add(offset.assumeMultipleOf(LANES))
        .add(1);
    const residue = (prime: number): Value => {
      const scaled = input(`results${prime}`, 'u32').load(placeIn(block), LANES);
      return multiplyByRatio(scaled, argumentList('scales', 2, 'u32')[prime], constant(PRIMES[prime].modulus, 'u32'));
    };
    const sumsOf = {
      i32: () => residue(0).to('i32'),
      i64: () => combineResidues(residue(0), residue(1)),
      f64: () => {
        const place = block
          .and(1)
          .mul(aligned('dataLength'))
          .add(placeIn(block.shr(1)));
        return input('results0', 'f64').load(place, LANES).mul(argument('scale', 'f64'));
      },
    };
    const start = channel.add(argument('firstPlane')).mul(aligned('sumsLength'));
    output('sums', type).store(start.add(run.mul(LANES)), sumsOf[type]());
  },
};

function ringsFor(type: SumType): Ring[] {
  return type === 'f64' ? [complexRing] : PRIMES.slice(0, type === 'i32' ? 1 : 2).map(residueRing);
}

function cached<Key, T>(make: (key: Key) => T): (key: Key) => T {
  const known = new Map<Key, T>();
  return (key) => known.get(key) ?? (known.set(key, make(key)).get(key) as T);
}

/** Correlates bands with one template, whose spectra it computes once. */
export class Correlator {
  private readonly match: Match;
  private readonly type: SumType;
  private readonly bits: number;
  private readonly transforms: Transform[];
  private readonly filters: ((isMask: boolean) => Blocks)[];

  constructor(match: Match, template: TemplatePlanes, type: SumType, bits: number) {
    this.match = match;
    this.type = type;
    this.bits = bits;
    this.transforms = ringsFor(type).map((ring) => new Transform(match.plan, ring, bits));
    this.filters = this.transforms.map((transform) =>
      cached((isMask) => this.filterSpectrum(transform, template, isMask)),
    );
  }

  /** Fills the slots of `product`, `sum` and `energy`, or some of them. */
  correlate(band: Band, pairings: readonly Pairing[], planes: PlanBuffer, sums: PlanBuffer): void {
    const { match, type, bits, transforms, filters } = this;
    const { channels } = match.image;
    const tiling = tilingOf(match, band, bits, type);
    const signals = transforms.map((transform) =>
      cached((squared: boolean) => this.signalSpectrum(transform, band, tiling, planes, squared)),
    );
    const runs = ceilDivide(tiling.positions, LANES);
    for (const pairing of pairings) {
      const results = times(transforms.length, (at) =>
        transforms[at].backward(signals[at](pairing === 'energy'), filters[at](pairing !== 'product')),
      );
      match.plan.forEach(collectSums, type, runs * channels, {
        ...sizesOf(match, band),
        ...Object.fromEntries(results.map(({ buffer }, at) => [`results${at}`, buffer])),
        sums,
        firstPlane: slotOf(pairing) * channels,
        dataLength: results[0].length,
        blockLength: 2 ** bits,
        blocks: tiling.blocks,
        runs: divisorArgument(runs),
        byStep: divisorArgument(tiling.step),
        // The round trip multiplied by the block's length, and Montgomery's product divided by 2³².
        scale: 2 ** -bits,
        scales: PRIMES.map(({ modulus }) => ratioOf(2 ** 32, 2 ** bits, modulus)),
      });
    }
  }

  private filterSpectrum(transform: Transform, template: TemplatePlanes, isMask: boolean): Blocks {
    const { image } = this.match;
    const variant = { kind: transform.ring.kind, dtype: isMask ? 'u8' : image.dtype, isMask };
    return this.spectrum(transform, 1, spreadFilter, variant, {
      ...sizesOf(this.match),
      planes: isMask ? template.mask : template.values,
      templatePitch: template.pitch,
      templateLength: template.planeLength,
      byPitch: divisorArgument(image.rowPixels),
    });
  }

  private signalSpectrum(
    transform: Transform,
    band: Band,
    tiling: Tiling,
    planes: PlanBuffer,
    squared: boolean,
  ): Blocks {
    const variant = { kind: transform.ring.kind, dtype: this.match.image.dtype, squared };
    const args = { ...band, planes, step: tiling.step, blocks: divisorArgument(tiling.blocks) };
    return this.spectrum(transform, tiling.blocks, spreadSignal, variant, args);
  }

  private spectrum<Variant>(
    transform: Transform,
    blocks: number,
    spread: ItemKernel<Variant>,
    variant: Variant,
    args: object,
  ): Blocks {
    const { plan, image } = this.match;
    const blockLength = 2 ** this.bits;
    const data = transform.allocate(image.channels * blocks * blockLength);
    plan.forEach(spread, variant, data.length / LANES, {
      ...args,
      ...transform.ring.arguments,
      data: data.buffer,
      dataLength: data.length,
      blockLength,
      runs: divisorArgument(blockLength / LANES),
    });
    transform.forward(data);
    return data;
  }
}

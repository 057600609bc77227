// Sums over every window of bytes, on the CPU: by Fourier transforms of tiles that are small enough for a core's cache.
//
// A tile read row after row is one signal, and the template laid out at the same pitch is a filter for it. In f64, such
// sums of bytes are off by less than 2⁻⁸, so rounding makes them exact.

import { defineItemKernel, type Grid, gridOf, type PlanBuffer, param } from '../../engine/index.js';
import { ceilDivide, roundUp, times } from '../../image/integers.js';
import {
  concat,
  constant,
  deinterleave,
  forRange,
  forStep,
  interleave,
  lanesOf,
  min,
  select,
  slice,
  when,
  workerIndex,
} from '../../kernel/index.js';
import { NETWORK } from '../fft/passes.js';
import { planRealNetwork, RealSignals } from '../fft/real.js';
import type { Band, Match } from './job.js';
import { type Pairing, slotOf } from './pairings.js';
import {
  INPUT_PLANES,
  INPUT_TEMPLATE_PLANES,
  OUTPUT_PLANES,
  type Planes,
  SIZE,
  type Sums,
  slotIn,
  TEMPLATE_ALIGNMENT,
  type TemplatePlanes,
} from './planes.js';

/** Of a tile's pixels. The bound on rounding holds up to here. */
export const MAX_TILE_BITS = 20;

/** A worker takes a tile in each lane of its vectors. */
export const TILES_AT_ONCE = 2;

/** Pixels that are moved at once. */
const RUN = 8;

/** Adding this to an f64 rounds it, and leaves the whole number in its low bits. */
const ROUNDING_BIAS = 1.5 * 2 ** 52;

export interface TileLayout {
  /** A tile has `2 ** bits` pixels, in rows of `pitch`. */
  readonly bits: number;
  readonly pitch: number;
  /** The positions whose windows lie in it. */
  readonly size: { readonly width: number; readonly height: number };
}

export function tileGridOf({ target }: Match, rows: number, { size }: TileLayout): Grid {
  return gridOf({ width: target.width, height: rows, batch: 1 }, size);
}

/** The one that covers so many rows with the fewest tiles, if the template fits any. */
export function tileLayoutOf(match: Match, rows: number, bits: number): TileLayout | undefined {
  const { template, target } = match;
  let [best, fewest]: [TileLayout | undefined, number] = [undefined, Infinity];
  for (let width = RUN; width < target.width + RUN; width += RUN) {
    const pitch = width + roundUp(template.width - 1, RUN);
    const layout = { bits, pitch, size: { width, height: Math.floor(2 ** bits / pitch) - template.height + 1 } };
    if (layout.size.height < 1) break;
    const { count } = tileGridOf(match, rows, layout);
    if (count < fewest) [best, fewest] = [layout, count];
  }
  return best;
}

const LAYOUT = param.group({ bits: param.i32, pitch: param.i32, size: SIZE });

const transformFilter = defineItemKernel({
  name: 'matchTileFilter',
  parameters: {
    network: NETWORK,
    layout: LAYOUT,
    planes: INPUT_TEMPLATE_PLANES,
    size: SIZE,
    /** 1 makes a mask's 255 a 1. */
    keptBits: param.u8,
    spectra: param.output('f64'),
  },
  item(channel, { network, layout: { bits, pitch }, planes, size, keptBits, spectra }) {
    const start = channel.shl(bits);
    const filter = new RealSignals(spectra, start, 1, bits);
    forStep(start, channel.add(1).shl(bits), RUN, (at) => spectra.store(at, constant(0, 'f64').splat(RUN)));
    forRange(0, size.height, (y) =>
      forStep(0, size.width, TEMPLATE_ALIGNMENT, (x) => {
        const bytes = planes.elements.load(planes.startOf(channel).add(y.mul(planes.pitch)).add(x), TEMPLATE_ALIGNMENT);
        filter.storeReal(y.mul(pitch).add(x), lanesOf(bytes.and(keptBits.to(bytes.element)).to('i32').to('f64')));
      }),
    );
    filter.transform(network);
  },
});

const correlateTiles = defineItemKernel({
  name: 'matchTiles',
  parameters: {
    network: NETWORK,
    layout: LAYOUT,
    planes: INPUT_PLANES,
    spectra: param.input('f64'),
    scratch: param.output('f64'),
    target: OUTPUT_PLANES,
    positions: SIZE,
    locate: param.grid,
    lastTile: param.i32,
    itemsPerChannel: param.divisor,
  },
  item(index, parameters, { squared }: { squared: boolean }) {
    const { network, layout, planes, spectra, scratch, target, positions, locate, lastTile } = parameters;
    const { bits, pitch, size } = layout;
    const { quotient: channel, remainder: item } = parameters.itemsPerChannel.divide(index);
    const tiles = times(TILES_AT_ONCE, (lane) => {
      const { x, y } = locate(min(item.mul(TILES_AT_ONCE).add(lane), lastTile));
      const [left, top] = [x.mul(size.width), y.mul(size.height)];
      return { left, top, place: top.mul(planes.pitch).add(left) };
    });
    const signals = new RealSignals(scratch, workerIndex().mul(TILES_AT_ONCE).shl(bits), TILES_AT_ONCE, bits);
    const length = constant(1, 'i32').shl(bits);

    // Past the band's edges any bytes will do, as no wanted sum has them.
    forStep(0, length, pitch, (rowStart) => {
      const offset = rowStart.div(pitch).mul(planes.pitch);
      forStep(0, min(pitch, length.sub(rowStart)), RUN, (x) => {
        const places = tiles.map(({ place }) => min(place.add(offset).add(x), planes.planeLength.sub(RUN)));
        const pixels = interleave(places.map((place) => planes.elements.load(planes.startOf(channel).add(place), RUN)));
        const values = pixels.to('i32').to('f64');
        const samples = times(RUN, (at) => slice(values, at * TILES_AT_ONCE, TILES_AT_ONCE));
        signals.storeReal(rowStart.add(x), squared ? samples.map((sample) => sample.mul(sample)) : samples);
      });
    });

    signals.correlate(network, new RealSignals(spectra, channel.shl(bits), 1, bits));

    const gain = constant(2, 'f64').div(length.to('f64'));
    const bias = constant(ROUNDING_BIAS, 'f64');
    forRange(0, size.height, (y) =>
      forStep(0, size.width, RUN, (x) => {
        const first = y.mul(pitch).add(x);
        const scaled = concat(signals.loadReal(first, RUN)).mul(select(first.lt(length.shr(1)), gain, gain.neg()));
        const sums = scaled.add(bias).bitcast('i64').sub(bias.bitcast('i64')).to(target.elements.element);
        for (const [lane, run] of deinterleave(sums, TILES_AT_ONCE).entries()) {
          const { left, top, place } = tiles[lane];
          when(left.add(x).lt(positions.width).and(top.add(y).lt(positions.height)), () =>
            target.elements.store(target.startOf(channel).add(place).add(y.mul(planes.pitch)).add(x), run),
          );
        }
      }),
    );
  },
});

/** Correlates bands of bytes with one template, whose spectra it computes once. */
export class TileCorrelator {
  private readonly match: Match;
  private readonly template: TemplatePlanes;
  private readonly layout: TileLayout;
  private readonly network: ReturnType<typeof planRealNetwork>;
  private readonly spectra: { values?: PlanBuffer; mask?: PlanBuffer } = {};

  constructor(match: Match, template: TemplatePlanes, layout: TileLayout) {
    this.match = match;
    this.template = template;
    this.layout = layout;
    this.network = planRealNetwork(match.plan, layout.bits);
  }

  /** Fills the slots of `product`, `sum` and `energy`, or some of them. */
  correlate(band: Band, pairings: readonly Pairing[], planes: Planes, sums: Sums): void {
    const { match, layout, network } = this;
    const { plan, image, target } = match;
    const locate = tileGridOf(match, band.rows, layout);
    const itemsPerChannel = ceilDivide(locate.count, TILES_AT_ONCE);
    const scratch = plan.temporary(plan.traits.threads * TILES_AT_ONCE * this.tileBytes);
    for (const pairing of pairings) {
      const args = {
        network,
        layout,
        planes,
        spectra: this.spectraOf(pairing === 'product' ? 'values' : 'mask'),
        scratch,
        target: slotIn(sums, slotOf(pairing)),
        positions: { width: target.width, height: band.rows },
        locate,
        lastTile: locate.count - 1,
        itemsPerChannel,
      };
      const variant = { squared: pairing === 'energy' };
      plan.forEach(correlateTiles, variant, image.channels * itemsPerChannel, args, 2 * this.transformCost);
    }
  }

  private get tileBytes(): number {
    return Float64Array.BYTES_PER_ELEMENT * 2 ** this.layout.bits;
  }

  private get transformCost(): number {
    return 4 * this.layout.bits * 2 ** this.layout.bits;
  }

  private spectraOf(part: 'values' | 'mask'): PlanBuffer {
    const { match, template, layout, network } = this;
    if (this.spectra[part]) return this.spectra[part];
    const { channels } = match.image;
    const spectra = match.plan.temporary(channels * this.tileBytes);
    const args = {
      network,
      layout,
      planes: template[part],
      size: template,
      keptBits: part === 'mask' ? 1 : 255,
      spectra,
    };
    match.plan.forEach(transformFilter, undefined, channels, args, this.transformCost);
    this.spectra[part] = spectra;
    return spectra;
  }
}

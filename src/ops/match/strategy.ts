// Chooses how to match, by a model of each way's time that was fitted to measurements.

import type { Traits } from '../../engine/index.js';
import { bytesOf } from '../../image/dtype.js';
import { roundUp, times } from '../../image/integers.js';
import { MIN_REAL_BITS } from '../fft/real.js';
import { MAX_TRANSFORM_BITS } from '../fft/rings.js';
import { MIN_TRANSFORM_BITS } from '../fft/transform.js';
import { type Banding, bandingsOf, evenBandRows, rowsPerTemplate } from './bands.js';
import { type Tiling, tilingOf } from './correlation.js';
import { bandOf, floatFor, type Match, ROW_BLOCK, type SumType, sumTypeOf } from './job.js';
import { isCorrelation, usesMeans } from './methods.js';
import type { Pairing } from './pairings.js';
import { MAX_TILE_BITS, TILES_AT_ONCE, type TileLayout, tileGridOf, tileLayoutOf } from './tiles.js';

/** `direct` works from the definition, `pairs` sums integers element by element, and `transform` and `tiles` by FFT. */
export type Strategy = Banding & { readonly picoseconds: number } & (
    | { readonly way: 'direct' | 'pairs' }
    | { readonly way: 'transform'; readonly bits: number }
    | { readonly way: 'tiles'; readonly layout: TileLayout }
  );

export type Way = Strategy['way'];

interface Rates {
  /** For one element of one window. */
  readonly bytePair: number;
  readonly elementPair: number;
  readonly directF32: number;
  readonly directF64: number;
  /** For one sample in one stage of a transform. */
  readonly residue: number;
  readonly complex: number;
  /** For one stage of a transform, however short. */
  readonly stage: number;
}

/** Picoseconds on one core of an EPYC, and on an H100 through CUDA and WebGPU. Only their ratios matter. */
const RATES = {
  cpu: { bytePair: 50, elementPair: 600, directF32: 1700, directF64: 2800, residue: 360, complex: 900, stage: 3e6 },
  gpu: { bytePair: 0.028, elementPair: 0.45, directF32: 1.7, directF64: 2.7, residue: 0.7, complex: 3, stage: 1.1e6 },
  emulated: {
    bytePair: 0.04,
    elementPair: 0.85,
    directF32: 2.4,
    directF64: 150,
    residue: 1,
    complex: 42,
    stage: 2.6e6,
  },
} satisfies Record<string, Rates>;

/** On that core, for one pixel in one stage of a tile's transform; and the share more for each doubling beyond the cache. */
const TILE_RATES = { stage: 130, cachedBits: 16, perDoubling: 0.1 };

function ratesOf({ schedule, emulatesF64 }: Traits): Rates {
  return RATES[emulatesF64 ? 'emulated' : schedule];
}

/** The sums that take the mask's shape or the template's values. Those of whole windows come cheaper by sliding. */
export function pairingsOf(match: Match): Pairing[] {
  const { method, mask } = match;
  if (method === 'sad' || method === 'shd') return [method];
  if (!mask) return ['product'];
  // Rounded sums are judged by the energy.
  const needsEnergy = sumTypeOf(match) === 'f64' || (method !== 'ccorr' && method !== 'ccoeff');
  return ['product', ...(usesMeans(method) ? ['sum' as const] : []), ...(needsEnergy ? ['energy' as const] : [])];
}

function transformStrategies(match: Match, type: SumType, { bandRows: mostRows, channelsAtOnce }: Banding): Strategy[] {
  const { plan, image, template } = match;
  const rates = ratesOf(plan.traits);
  const pairings = pairingsOf(match);
  const signals = (pairings.includes('energy') ? 2 : 1) + pairings.length;
  const filters = Math.min(pairings.length, 2);
  const repeats = (template.batch * (type === 'i64' ? 2 : 1) * image.channels) / channelsAtOnce;
  const spectrumBytes = Math.min(plan.traits.maxBufferBytes, plan.traits.scratchBytes / 2);
  return times(MAX_TRANSFORM_BITS - MIN_TRANSFORM_BITS + 1, (at) => MIN_TRANSFORM_BITS + at).flatMap((bits) => {
    const tilingFor = (rows: number): Tiling => tilingOf(match, bandOf(match, 0, rows), bits, type);
    const samples = channelsAtOnce * 2 ** bits;
    const mostBlocks = Math.floor(spectrumBytes / (samples * (type === 'f64' ? 16 : 4)));
    const rowsThatFit = (mostBlocks * tilingFor(1).step * (type === 'f64' ? 2 : 1)) / image.rowPixels;
    if (rowsThatFit < 1) return [];
    const bandRows = evenBandRows(match, Math.min(mostRows, rowsThatFit));
    const bands = Math.ceil(rowsPerTemplate(match) / bandRows);
    const perSample = type === 'f64' ? rates.complex : rates.residue;
    const perStage = (count: number): number => count * samples * perSample + rates.stage;
    // Filling a block and collecting its results cost about as much as three stages.
    const perRing = (bits + 3) * (bands * signals * perStage(tilingFor(bandRows).blocks) + filters * perStage(1));
    return [{ way: 'transform', bandRows, channelsAtOnce, bits, picoseconds: repeats * perRing }];
  });
}

/** Those for all channels at once, unless memory makes them far slower than for one at a time. */
function fittingTransforms(match: Match, type: SumType, bandings: readonly Banding[]): Strategy[] {
  const options = bandings.map((banding) => transformStrategies(match, type, banding));
  const [first, last] = options.map((list) => Math.min(...list.map(({ picoseconds }) => picoseconds)));
  return first > 2 * last ? options[1] : options[0];
}

function tileStrategies(match: Match, banding: Banding): Strategy[] {
  const { plan, image, template } = match;
  const { schedule, threads, maxBufferBytes, scratchBytes } = plan.traits;
  if (schedule !== 'cpu' || bytesOf(image.dtype) > 1) return [];
  const pairings = pairingsOf(match).length;
  const bands = Math.ceil(rowsPerTemplate(match) / banding.bandRows);
  return times(MAX_TILE_BITS - MIN_REAL_BITS + 1, (at) => MIN_REAL_BITS + at).flatMap((bits) => {
    const layout = tileLayoutOf(match, banding.bandRows, bits);
    const bytes = 8 * 2 ** bits * Math.max(TILES_AT_ONCE * threads, image.channels);
    if (!layout || bytes > Math.min(maxBufferBytes, scratchBytes / 4)) return [];
    const items = image.channels * Math.ceil(tileGridOf(match, banding.bandRows, layout).count / TILES_AT_ONCE);
    // A thread without an item waits for the others.
    const transforms =
      2 * bands * pairings * roundUp(items, threads) + Math.min(pairings, 2) * roundUp(image.channels, threads);
    const rate = TILE_RATES.stage * (1 + TILE_RATES.perDoubling * Math.max(bits - TILE_RATES.cachedBits, 0));
    const picoseconds = template.batch * transforms * TILES_AT_ONCE * 2 ** bits * (bits + 3) * rate;
    return [{ way: 'tiles', ...banding, layout, picoseconds }];
  });
}

/** Every way that can compute the match, the fastest first. */
export function strategiesFor(match: Match): Strategy[] {
  const { plan, method, image, template, target } = match;
  const rates = ratesOf(plan.traits);
  const type = sumTypeOf(match);
  const bandings = bandingsOf(match);
  const strategies = isCorrelation(method)
    ? [...fittingTransforms(match, type, bandings), ...tileStrategies(match, bandings[0])]
    : [];
  const { width, height, channels } = template;
  if (type === 'f64' || method === 'zsad' || method === 'lsad') {
    const perElement =
      (floatFor(image.dtype) === 'f32' ? rates.directF32 : rates.directF64) * (usesMeans(method) ? 1 : 0.5);
    const windows = Math.max(target.width * target.height * target.batch, plan.traits.threads);
    const picoseconds = windows * width * height * channels * perElement;
    strategies.push({ way: 'direct', ...bandings[0], picoseconds });
  } else {
    const overhang = plan.traits.schedule === 'gpu' ? ROW_BLOCK - 1 : 1;
    const perWindow =
      type === 'i32' ? roundUp(width, 4) * (height + overhang) * rates.bytePair : width * height * rates.elementPair;
    const windows = target.width * rowsPerTemplate(match) * template.batch * channels;
    // A few windows leave most of a GPU idle, and take as long as many.
    const busy = Math.max(windows, 4 * plan.traits.threads * template.batch);
    strategies.push({
      way: 'pairs',
      ...bandings[0],
      picoseconds: busy * perWindow * pairingsOf(match).length,
    });
  }
  return strategies.sort((a, b) => a.picoseconds - b.picoseconds);
}

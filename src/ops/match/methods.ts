// The metrics. Each is one sum over the window's elements, or a ratio of three.

import { clamp, min, select, type Value } from '../../kernel/index.js';
import { FLOAT_FORMATS } from '../../kernel/math/floats.js';

/** With I the window, T the template, primes for values less their channel's mean, and k the ratio of those means: */
export type Statistic =
  | 'product' // Σ I·T
  | 'energy' // Σ I²
  | 'templateEnergy' // Σ T²
  | 'covariance' // Σ I′·T′
  | 'variance' // Σ I′²
  | 'templateVariance' // Σ T′²
  | 'ssd' // Σ (I − T)²
  | 'zssd' // Σ (I′ − T′)²
  | 'lssd' // Σ (I − k·T)²
  | 'sad' // Σ |I − T|
  | 'zsad' // Σ |I′ − T′|
  | 'lsad' // Σ |I − k·T|
  | 'shd'; // Σ popcount(I xor T)

export const STATISTICS_OF = {
  sqdiff: ['ssd'],
  sqdiffNormed: ['ssd', 'energy', 'templateEnergy'],
  ccorr: ['product'],
  ccorrNormed: ['product', 'energy', 'templateEnergy'],
  ccoeff: ['covariance'],
  ccoeffNormed: ['covariance', 'variance', 'templateVariance'],
  sad: ['sad'],
  zsad: ['zsad'],
  lsad: ['lsad'],
  zssd: ['zssd'],
  lssd: ['lssd'],
  shd: ['shd'],
} as const satisfies Record<string, readonly Statistic[]>;

export type Method = keyof typeof STATISTICS_OF;

export const ALIASES = { ssd: 'sqdiff', ncc: 'ccorrNormed', zncc: 'ccoeffNormed' } as const;

export function usesMeans(method: Method): boolean {
  return ['ccoeff', 'ccoeffNormed', 'zsad', 'lsad', 'zssd', 'lssd'].includes(method);
}

/** Whether the method follows from a correlation and window sums. The others need each difference. */
export function isCorrelation(method: Method): boolean {
  return !['sad', 'zsad', 'lsad', 'shd'].includes(method);
}

/** The score grows as this power of the pixels' unit. */
export function degreeOf(method: Method): number {
  if (STATISTICS_OF[method].length > 1) return 0;
  return isCorrelation(method) ? 2 : 1;
}

/** The gain k that gives the template the window's mean. A template whose mean is 0 is left as it is. */
export function gainOf(sum: Value, templateSum: Value): Value {
  return select(templateSum.eq(0), 1, sum.div(templateSum));
}

/** Takes the method's statistics, summed over the channels. */
export function scoreOf(method: Method, [numerator, ...squares]: readonly Value[]): Value {
  if (squares.length === 0) return numerator;
  const [window, template] = squares;
  const isDefined = window.gt(0).and(template.gt(0));
  const ratio = numerator.div(window.sqrt().mul(template.sqrt()));
  if (method === 'sqdiffNormed') return select(isDefined, min(ratio, 1), 1);
  // The square roots round, which would leave an exact copy just short of 1.
  const isCopy = numerator.eq(window).and(window.eq(template));
  return select(isDefined, select(isCopy, 1, clamp(ratio, -1, 1)), 0);
}

/** A score too large for its type becomes the largest that fits. */
export function keptFinite(score: Value, float: 'f32' | 'f64'): Value {
  const { largest } = FLOAT_FORMATS[float];
  return select(score.isNan(), largest, clamp(score, -largest, largest)).to(float);
}

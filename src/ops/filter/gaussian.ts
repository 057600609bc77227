import { type Border, type BorderRule, checkBorder } from '../../engine/index.js';
import { Checks } from '../../image/checks.js';
import { type DType, saturateNumber } from '../../image/dtype.js';
import type { Image } from '../../image/image.js';
import { times } from '../../image/integers.js';
import { remembering } from '../../image/remember.js';
import { Correlation, centredTaps } from './correlate.js';
import { checkBlurSize, checkPerAxis, MAX_BLUR_SIZE, type PerAxis } from './options.js';

/** Options of `gaussianBlur`. Give `sigma`, `size` or both; either follows from the other as in OpenCV. */
export interface GaussianOptions {
  /** The standard deviation in pixels. */
  readonly sigma?: PerAxis;
  /** The number of taps, which must be odd. */
  readonly size?: PerAxis;
  /** `'mirror'` by default. */
  readonly border?: Border;
}

/** OpenCV's taps for short filters that are given no sigma, in 256ths. */
const SHORT_TAPS: Readonly<Record<number, readonly number[]>> = {
  1: [256],
  3: [64, 128, 64],
  5: [16, 64, 96, 64, 16],
  7: [8, 28, 56, 72, 56, 28, 8],
  9: [4, 13, 30, 51, 60, 51, 30, 13, 4],
};

/** Of each tap for u8. */
const FRACTION_BITS = 8;

/** Blurs each channel with a Gaussian. For u8, the result equals OpenCV's bit for bit. */
export function gaussianBlur<T extends DType>(image: Image<T>, options: GaussianOptions): Image<T> {
  const check = new Checks('gaussianBlur');
  const { dtype } = check.image('image', image);
  const { sigma, size, border = 'mirror' } = check.options(options, ['sigma', 'size', 'border']);
  if (sigma === undefined && size === undefined) {
    throw check.error('INVALID_ARGUMENT', 'options must give sigma, size or both, but got neither');
  }
  const sigmas = sigma === undefined ? [] : checkPerAxis(check, 'sigma', sigma, check.positive.bind(check));
  const sizes =
    size === undefined
      ? sigmas.map((deviation) => sizeFor(check, deviation, dtype))
      : checkPerAxis(check, 'size', size, (name, value) => checkOddSize(check, name, value));
  const { rule, fill } = checkBorder(check, border, image);
  return gaussianFilter(dtype, rule, sizes[0], sizes[1], sigmas[0], sigmas[1]).applyTo(image, image, fill);
}

const gaussianFilter = /* @__PURE__ */ remembering(
  (dtype: DType, rule: BorderRule, width: number, height: number, xSigma?: number, ySigma?: number): Correlation => {
    const [xTaps, yTaps] = [gaussianTaps(width, xSigma), gaussianTaps(height, ySigma)];
    if (dtype !== 'u8') return new Correlation(dtype, dtype, centredTaps(xTaps, yTaps), rule);
    const filter = centredTaps(fixedPointTaps(xTaps), fixedPointTaps(yTaps));
    return new Correlation(dtype, dtype, filter, rule, 2 * FRACTION_BITS);
  },
);

export function checkOddSize(check: Checks, name: string, value: unknown): number {
  const size = checkBlurSize(check, name, value);
  if (size % 2 === 0) throw check.invalid(name, 'odd', size);
  return size;
}

function sizeFor(check: Checks, sigma: number, dtype: DType): number {
  const span = dtype === 'u8' ? 6 : 8;
  const largest = Math.floor(MAX_BLUR_SIZE / span);
  if (sigma > largest) throw check.invalid('sigma', `at most ${largest} for ${dtype}`, sigma, 'LIMIT_EXCEEDED');
  return saturateNumber(span * sigma + 1, 'i32') | 1;
}

export function gaussianTaps(size: number, sigma?: number): number[] {
  if (sigma === undefined && size in SHORT_TAPS) return SHORT_TAPS[size].map((tap) => tap / 256);
  const deviation = sigma ?? 0.15 * size + 0.35;
  const bell = times(size, (tap) => Math.exp(-0.5 * ((tap - (size - 1) / 2) / deviation) ** 2));
  const total = bell.reduce((sum, tap) => sum + tap);
  return bell.map((tap) => tap / total);
}

/** Rounds from the ends inward, carrying each error along, so that the taps add up to exactly 1. Drops outer zeros. */
function fixedPointTaps(taps: readonly number[]): number[] {
  const one = 2 ** FRACTION_BITS;
  const half: number[] = [];
  let error = 0;
  for (const tap of taps.slice(0, taps.length >> 1)) {
    const whole = saturateNumber(one * tap + error, 'i32');
    error = one * tap + error - whole;
    if (whole !== 0 || half.length > 0) half.push(whole);
  }
  return [...half, one - 2 * half.reduce((sum, tap) => sum + tap, 0), ...half.toReversed()];
}

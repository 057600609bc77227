// What the stages of one match share: its images, its bands of rows, and the types of its sums.

import type { RoutinePlan, StoredImage } from '../../engine/index.js';
import { bytesOf, type DType, isFloat } from '../../image/dtype.js';
import { roundUp } from '../../image/integers.js';
import { bitsOf } from '../../kernel/index.js';
import { PRIMES } from '../fft/rings.js';
import type { Method } from './methods.js';

export interface Match {
  readonly plan: RoutinePlan;
  readonly method: Method;
  readonly image: StoredImage;
  readonly template: StoredImage;
  /** u8, with the template's shape: 255 or 0. */
  readonly mask: StoredImage | undefined;
  readonly target: StoredImage;
}

/** Sums are exact in i32 and i64. */
export type SumType = 'i32' | 'i64' | 'f64';

/** Kernels take up to this many rows at once, and planes have room for the overhang. */
export const ROW_BLOCK = 8;

/**
 * Rows of positions that are matched together. The images of a batch count as one tall image, and each channel has a
 * plane of its own, in which position (x, y) and its window's first pixel are both at `y · pitch + x`.
 */
export interface Band {
  readonly firstRow: number;
  readonly rows: number;
  readonly pitch: number;
  /** Elements in a plane of pixels, and in a plane of sums. */
  readonly planeLength: number;
  readonly sumsLength: number;
}

export function bandOf({ image, template }: Match, firstRow: number, rows: number): Band {
  const pitch = image.rowPixels;
  const sumsLength = roundUp(rows, ROW_BLOCK) * pitch;
  return { firstRow, rows, pitch, sumsLength, planeLength: sumsLength + (template.height + 1) * pitch };
}

export function hasExactSums(dtype: DType): boolean {
  return bytesOf(dtype) <= 2;
}

export function sumTypeOf({ method, template: { dtype, width, height } }: Match): SumType {
  if (method !== 'shd' && !hasExactSums(dtype)) return 'f64';
  return dtype === 'u8' && width * height * 255 ** 2 < PRIMES[0].modulus ? 'i32' : 'i64';
}

export function bytesOfSum(type: SumType): number {
  return bitsOf(type) / 8;
}

/** The float type that holds every element of the dtype. */
export function floatFor(dtype: DType): 'f32' | 'f64' {
  if (isFloat(dtype)) return dtype;
  return hasExactSums(dtype) ? 'f32' : 'f64';
}

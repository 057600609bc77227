// What the stages of one match share: its images, and the planes that its sums are kept in.

import type { LaunchArguments, PlanBuffer, RoutinePlan, StoredImage } from '../../engine/index.js';
import { bytesOf, type DType, isFloat } from '../../image/dtype.js';
import { roundUp } from '../../image/integers.js';
import { argument, Divisor, type Value } from '../../kernel/index.js';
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

/** The sums over each window: of its pairing with the template, of its elements, and of their squares. */
export const SLOTS = { paired: 0, sum: 1, energy: 2 } as const;

export type Slot = keyof typeof SLOTS;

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

/** The template's channels as planes, which hold 0 wherever the mask does, and in their padding. */
export interface TemplatePlanes {
  readonly values: PlanBuffer;
  readonly mask: PlanBuffer;
  readonly pitch: number;
  readonly planeLength: number;
}

export function hasExactSums(dtype: DType): boolean {
  return bytesOf(dtype) <= 2;
}

export function sumTypeOf({ method, template: { dtype, width, height } }: Match): SumType {
  if (method !== 'shd' && !hasExactSums(dtype)) return 'f64';
  return dtype === 'u8' && width * height * 255 ** 2 < PRIMES[0].modulus ? 'i32' : 'i64';
}

export function bytesOfSum(type: SumType): number {
  return type === 'i32' ? 4 : 8;
}

/** The float type that holds every element of the dtype. */
export function floatFor(dtype: DType): 'f32' | 'f64' {
  if (isFloat(dtype)) return dtype;
  return hasExactSums(dtype) ? 'f32' : 'f64';
}

/** The sizes that most kernels ask for. */
export function sizesOf({ image, template, target }: Match, band?: Band): LaunchArguments {
  return {
    ...band,
    channels: image.channels,
    imageWidth: image.width,
    imageHeight: image.height,
    imagePitch: image.pitch,
    templateWidth: template.width,
    templateHeight: template.height,
    targetHeight: target.height,
    targetPitch: target.pitch,
  };
}

/** An argument that is a multiple of 16, as pitches and the lengths of planes are. */
export function aligned(name: string): Value {
  return argument(name).assumeMultipleOf(16);
}

/** An item's coordinates, fastest first, given the launch's divisor for each axis but the last. */
export function unravel(index: Value, ...divisors: string[]): Value[] {
  if (divisors.length === 0) return [index];
  const { quotient, remainder } = new Divisor(divisors[0]).divide(index);
  return [remainder, ...unravel(quotient, ...divisors.slice(1))];
}

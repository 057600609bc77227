// Which input pixels each output pixel of a resize draws on, along one axis. The host works this out in f64.

import { newArray } from '../../image/dtype.js';
import { clampNumber, greatestCommonDivisor, times } from '../../image/integers.js';
import { CUBIC_WEIGHTS, type Interpolation, type Precision } from './weights.js';

/** `area` averages the input pixels that an output pixel covers, each by the share covered. */
export type ResizeInterpolation = Interpolation | 'area';

export interface AxisResize {
  readonly from: number;
  readonly to: number;
  readonly interpolation: ResizeInterpolation;
}

/** Consecutive input pixels, which may lie outside the image. */
interface Window {
  readonly first: number;
  readonly weights: readonly number[];
}

/** The longest window. */
export function tapCount({ from, to, interpolation }: AxisResize): number {
  if (from === to) return 1;
  const covered = Math.ceil((from + to - greatestCommonDivisor(from, to)) / to);
  return Math.min(from, { nearest: 1, linear: 2, cubic: 4, area: covered }[interpolation]);
}

function windowAt(index: number, { from, to, interpolation }: AxisResize): Window {
  if (interpolation === 'area') {
    // In units of 1 / to of an input pixel, all the edges are whole.
    const [start, end] = [index * from, (index + 1) * from];
    const first = Math.floor(start / to);
    const share = (pixel: number): number => (Math.min(end, (pixel + 1) * to) - Math.max(start, pixel * to)) / from;
    return { first, weights: times(Math.ceil(end / to) - first, (tap) => share(first + tap)) };
  }
  const centre = ((index + 0.5) * from) / to;
  if (interpolation === 'nearest' || from === to) return { first: Math.floor(centre), weights: [1] };
  const whole = Math.floor(centre - 0.5);
  const fraction = centre - 0.5 - whole;
  if (interpolation === 'linear') return { first: whole, weights: [1 - fraction, fraction] };
  const weights = CUBIC_WEIGHTS.map((polynomial) =>
    polynomial.reduce((sum, coefficient) => sum * fraction + coefficient),
  );
  return { first: whole - 1, weights };
}

/**
 * For each of `length` output elements, its first input element, and a row of weights for each tap. Windows are equally
 * long and inside the image, with the weights of pixels beyond an edge given to the edge. Padding has no weight.
 * The axis may hold several `copies` of itself, end to end.
 */
export function tapTables(axis: AxisResize, channels: number, length: number, precision: Precision, copies = 1) {
  const taps = tapCount(axis);
  const firsts = new Int32Array(length);
  const weights = newArray(precision, taps * length);
  for (let index = 0; index < copies * axis.to; index++) {
    const window = windowAt(index % axis.to, axis);
    const before = Math.floor(index / axis.to) * axis.from;
    const first = clampNumber(window.first, 0, axis.from - taps);
    for (let channel = 0; channel < channels; channel++) {
      const element = index * channels + channel;
      firsts[element] = (before + first) * channels + channel;
      for (const [step, weight] of window.weights.entries()) {
        weights[(clampNumber(window.first + step, 0, axis.from - 1) - first) * length + element] += weight;
      }
    }
  }
  return { firsts, weights };
}

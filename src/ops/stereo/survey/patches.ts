// Small squares of a grey image on the host, for comparing.

import type { Pixels } from '../../../image/image.js';

export const PATCH_RADIUS = 6;
const SIDE = 2 * PATCH_RADIUS + 1;

export function correlation(a: Float32Array, b: Float32Array): number {
  let sum = 0;
  for (let at = 0; at < a.length; at++) sum += a[at] * b[at];
  return sum;
}

/** A point's surroundings, with mean 0 and length 1, so that a dot product is a correlation. It may lie between pixels. */
export function patchAt({ data, width }: Pixels, x: number, y: number): Float32Array {
  const [column, row] = [Math.floor(x), Math.floor(y)];
  const [right, down] = [x - column, y - row];
  const [next, below] = [Math.ceil(right), Math.ceil(down) * width];
  const alongRow = (at: number): number => data[at] + right * (data[at + next] - data[at]);
  const patch = new Float32Array(SIDE * SIDE);
  let sum = 0;
  for (let at = 0; at < patch.length; at++) {
    const source = (row - PATCH_RADIUS + Math.floor(at / SIDE)) * width + column - PATCH_RADIUS + (at % SIDE);
    patch[at] = (1 - down) * alongRow(source) + down * alongRow(source + below);
    sum += patch[at];
  }
  for (let at = 0; at < patch.length; at++) patch[at] -= sum / patch.length;
  const length = Math.sqrt(correlation(patch, patch)) || 1;
  for (let at = 0; at < patch.length; at++) patch[at] /= length;
  return patch;
}

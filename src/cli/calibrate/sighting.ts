// The board in one pair of pictures.

import type { Size } from '../../camera/calibration.js';
import { type Corners, distanceBetween, type Pattern } from '../../camera/solver/board.js';
import type { Device } from '../../devices/device.js';
import type { Checks } from '../../image/checks.js';
import { blurOf } from '../../ops/chessboard/blur.js';
import { chessboardOf, search } from '../../ops/chessboard/find-chessboard.js';
import type { Grid } from '../../ops/chessboard/grid.js';
import { type Pyramid, readPyramid } from '../../ops/chessboard/pyramid.js';
import type { Pair, RawViews } from '../pairs/pair.js';
import { describePattern } from './board-options.js';

export interface Sighting {
  readonly pair: Pair;
  readonly pattern: Pattern;
  readonly sizes: readonly Size[];
  readonly left: Corners;
  readonly right: Corners;
  /** The width of the squares' edges in the worse picture, in pixels. */
  readonly blur: number;
}

/** Why a pair is of no use. */
export interface Miss {
  readonly pair: Pair;
  readonly reason: string;
}

/** The sizes of board to look for, in turn. Undefined stands for any. */
export type Guesses = readonly (Pattern | undefined)[];

export async function sight(
  check: Checks,
  pair: Pair,
  { left, right }: RawViews,
  guesses: Guesses,
  device: Device,
): Promise<Sighting | Miss> {
  const leftPyramid = await readPyramid(check, left, { device });
  let rightPyramid: Pyramid | undefined;
  let reason = 'no whole board in the left picture';
  for (const guess of guesses) {
    const leftGrid = search(leftPyramid, guess?.columns, guess?.rows);
    if (!leftGrid) continue;
    const { corners, ...pattern } = chessboardOf(leftGrid);
    rightPyramid ??= await readPyramid(check, right, { device });
    const rightGrid: Grid | undefined = search(rightPyramid, pattern.columns, pattern.rows);
    reason = `the left picture shows a ${describePattern(pattern)} board, but the right one does not`;
    if (!rightGrid) continue;
    const sizes = [left, right].map(({ width, height }) => ({ width, height }));
    const blur = Math.max(blurOf(leftPyramid, leftGrid), blurOf(rightPyramid, rightGrid));
    return { pair, pattern, sizes, left: corners, right: chessboardOf(rightGrid).corners, blur };
  }
  return { pair, reason };
}

export function describeSizes(sizes: readonly Size[]): string {
  return [...new Set(sizes.map(({ width, height }) => `${width}×${height}`))].join(' and ');
}

/** Sightings of one kind can be calibrated together. */
export function kindOf({ pattern, sizes }: Sighting): string {
  return `${describePattern(pattern)} inner corners in pictures of ${describeSizes(sizes)}`;
}

export function diagonalOf({ sizes: [{ width, height }] }: Sighting): number {
  return Math.hypot(width, height);
}

/** Between two sightings of one kind, as a share of the picture's diagonal. */
export function gapBetween(first: Sighting, second: Sighting): number {
  return distanceBetween(first.pattern, first.left, second.left) / diagonalOf(first);
}

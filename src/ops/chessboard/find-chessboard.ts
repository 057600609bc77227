import { MIN_CORNERS } from '../../camera/solver/board.js';
import { EVALUATION_OPTIONS, type EvaluationOptions } from '../../engine/index.js';
import { Checks } from '../../image/checks.js';
import type { Image } from '../../image/image.js';
import type { Point } from '../../image/point.js';
import { type Grid, LIKELY_CORNERS, ordered, rectangleOf } from './grid.js';
import { growLattice } from './grow.js';
import { Places } from './places.js';
import { type Pyramid, readPyramid } from './pyramid.js';
import { seedsIn } from './seeds.js';
import { isRegular, sharpened } from './sharpen.js';

/** Options of `findChessboard`. */
export interface FindChessboardOptions extends EvaluationOptions {
  /** The inner corners in a row, which is one less than the squares. By default, the board's longer side has them. */
  readonly columns?: number;
  readonly rows?: number;
}

/** A board in a picture. */
export interface Chessboard {
  /** The points where four squares meet, row by row. Pixel centres are at whole numbers. */
  corners: Point[];
  columns: number;
  rows: number;
}

/** A lattice may stop short because of where it began, so each corner may be part of this many. */
const ATTEMPTS = 2;

export function chessboardOf(grid: Grid): Chessboard {
  const corners = grid.flatMap((line) => line.map(({ place }) => place));
  return { corners, columns: grid[0].length, rows: grid.length };
}

/** Of the boards in the smallest level that shows a likely one, that with the most corners. */
export function search(pyramid: Pyramid, columns?: number, rows?: number): Grid | undefined {
  const lattices: { places: Places; count: number; isWhole: boolean }[] = [];
  let [best, mostCorners]: [Grid | undefined, number] = [undefined, 0];
  for (const level of pyramid.toReversed()) {
    for (const seed of seedsIn(level)) {
      const earlier = lattices.filter(({ places }) => places.has(seed));
      if (earlier.length >= ATTEMPTS || earlier.some(({ isWhole }) => isWhole)) continue;
      const corners = growLattice(pyramid, seed);
      if (corners.length < MIN_CORNERS ** 2) continue;
      const rectangle = rectangleOf(pyramid, corners, columns && rows ? [columns, rows] : []);
      const isPart = earlier.some(({ count }) => count > corners.length + MIN_CORNERS);
      lattices.push({ places: new Places(corners), count: corners.length, isWhole: rectangle !== undefined });
      const grid = rectangle && !isPart ? ordered(rectangle, columns, rows) : undefined;
      if (!grid || corners.length <= mostCorners) continue;
      const exact = sharpened(pyramid, grid);
      if (isRegular(exact)) [best, mostCorners] = [exact, corners.length];
    }
    if (mostCorners >= LIKELY_CORNERS || (best && (columns ?? rows) !== undefined)) break;
  }
  return best;
}

/**
 * Finds a chessboard's inner corners, to a fraction of a pixel, or gives `undefined` unless all of them show. Where one
 * side has an odd number of corners and the other an even number, their order is the same however the board is turned.
 */
export async function findChessboard(image: Image, options?: FindChessboardOptions): Promise<Chessboard | undefined> {
  const check = new Checks('findChessboard');
  check.image('image', image, { channels: [1, 2, 3, 4], single: true });
  const { columns, rows, ...evaluation } = check.options(options, ['columns', 'rows', ...EVALUATION_OPTIONS]);
  if (columns !== undefined) check.integer('columns', columns, { min: MIN_CORNERS });
  if (rows !== undefined) check.integer('rows', rows, { min: MIN_CORNERS });
  const grid = search(await readPyramid(check, image, evaluation), columns, rows);
  return grid && chessboardOf(grid);
}

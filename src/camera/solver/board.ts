// The printed board, and the checks on views of it.

import type { Checks } from '../../image/checks.js';
import { times } from '../../image/integers.js';
import { checkPoints, type Point } from '../../image/point.js';
import { LENSES, type Lens, type Size } from '../calibration.js';
import type { Vector3 } from '../matrix3.js';
import { mean } from '../statistics.js';

/** A chessboard, and the pictures of it. */
export interface CalibrationBoard {
  /** The inner corners in a row and in a column, as `findChessboard` gives them. */
  readonly columns: number;
  readonly rows: number;
  /** The side of a square, in metres. */
  readonly square: number;
  /** The size of the pictures. */
  readonly width: number;
  readonly height: number;
  /** By default `'auto'`, which fits both and takes the one that suits. */
  readonly lens?: 'auto' | Lens;
}

export type Pattern = Pick<CalibrationBoard, 'columns' | 'rows'>;

/** One camera's corners in one picture, row by row. */
export type Corners = readonly Point[];

export const MIN_CORNERS = 3;
export const BOARD_FIELDS = ['columns', 'rows', 'square', 'width', 'height', 'lens'] as const;

export function checkBoard(check: Checks, board: Partial<CalibrationBoard>): Required<CalibrationBoard> {
  return {
    columns: check.integer('board.columns', board.columns, { min: MIN_CORNERS }),
    rows: check.integer('board.rows', board.rows, { min: MIN_CORNERS }),
    square: check.positive('board.square', board.square),
    width: check.length('board.width', board.width),
    height: check.length('board.height', board.height),
    lens: check.choice('board.lens', board.lens ?? 'auto', ['auto', ...LENSES]),
  };
}

export function checkCorners(check: Checks, name: string, value: unknown, pattern: Pattern, size: Size): Corners {
  const { columns, rows } = pattern;
  const corners = checkPoints(check, name, value);
  if (corners.length !== columns * rows) throw check.invalid(name, `${columns}×${rows} corners`, value);
  // Made-up views may overhang a little, but corners far outside mean that the size is not the pictures'.
  const stray = corners.find(
    ({ x, y }) => Math.max(Math.abs(x / size.width - 0.5), Math.abs(y / size.height - 0.5)) > 0.75,
  );
  if (stray) {
    const place = `(${stray.x.toFixed(0)}, ${stray.y.toFixed(0)})`;
    throw check.error('INVALID_ARGUMENT', `${name} has a corner at ${place}, outside ${size.width}×${size.height}`);
  }
  const [x, y] = [mean(corners.map(({ x }) => x)), mean(corners.map(({ y }) => y))];
  const moment = (power: number): number => mean(corners.map((at) => (at.x - x) ** power * (at.y - y) ** (2 - power)));
  if (moment(2) * moment(0) - moment(1) ** 2 > moment(2) + moment(0)) return corners;
  throw check.error('INVALID_ARGUMENT', `the corners of ${name} lie within a pixel of one line`);
}

/** The corners on the board itself, in squares from its middle. */
export function pointsOf({ columns, rows }: Pattern): Vector3[] {
  return times(columns * rows, (at) => [
    (at % columns) - (columns - 1) / 2,
    Math.floor(at / columns) - (rows - 1) / 2,
    0,
  ]);
}

/** The places of the four outermost corners, in order around the board. */
export function outermost({ columns, rows }: Pattern): number[] {
  return [0, columns - 1, columns * rows - 1, columns * (rows - 1)];
}

/** The mean distance between two pictures' boards, in pixels, whichever corner each starts at. */
export function distanceBetween(pattern: Pattern, first: Corners, second: Corners): number {
  const ends = outermost(pattern);
  const nearest = ({ x, y }: Point): number =>
    Math.min(...ends.map((at) => Math.hypot(second[at].x - x, second[at].y - y)));
  return mean(ends.map((at) => nearest(first[at])));
}

// From a lattice to a board: its rectangle, and the order of its corners.

import { MIN_CORNERS } from '../../camera/solver/board.js';
import { times } from '../../image/integers.js';
import { type Corner, fourthCorner, isClear, type LatticeCorner } from './grow.js';
import type { Pyramid } from './pyramid.js';
import { lengthOf, minus, plus } from './vectors.js';

/** Rows of corners. */
export type Grid = readonly (readonly Corner[])[];

/** A smaller pattern may be part of the scene. */
export const LIKELY_CORNERS = 24;

/** Things beside a board may pass for flawed corners, or for one clear one, but not for this share of a row. */
const STRAY_SHARE = 0.75;

type Axis = 'column' | 'row';

/** `counts` are the numbers of lines that the board may have along this axis, if they are known. */
function withoutStrays(corners: readonly LatticeCorner[], axis: Axis, counts: readonly number[]): LatticeCorner[] {
  const byIndex = new Map<number, LatticeCorner[]>();
  for (const corner of corners) byIndex.set(corner[axis], [...(byIndex.get(corner[axis]) ?? []), corner]);
  const lines = [...byIndex.values()];
  const longest = Math.max(...lines.map((line) => line.length));
  const whole = lines.filter((line) => line.length > STRAY_SHARE * longest);
  const likely = lines.filter((line) => whole.includes(line) || line.filter(isClear).length > 1);
  // Two clear corners more might be all that shows of a hidden row, unless the board's size says that there is none.
  return (counts.includes(whole.length) && !counts.includes(likely.length) ? whole : likely).flat();
}

/** Glare or a shadow may keep this share of the corners out of the lattice. */
const MISSING_SHARE = 0.2;

/** Looks again for the corners that are missing from a rectangle, until no more turn up. */
function fillHoles(pyramid: Pyramid, cells: (LatticeCorner | undefined)[][]): void {
  let hasGrown = false;
  for (const [row, line] of cells.entries()) {
    for (const column of line.keys()) {
      for (const [x, y] of [-1, 1].flatMap((x) => [-1, 1].map((y) => [column + x, row + y]))) {
        const [inRow, inColumn, opposite] = [line[x], cells[y]?.[column], cells[y]?.[x]];
        if (line[column] || !inRow || !inColumn || !opposite) continue;
        line[column] = fourthCorner(pyramid, inRow, inColumn, opposite);
        hasGrown ||= line[column] !== undefined;
      }
    }
  }
  if (hasGrown) fillHoles(pyramid, cells);
}

/** The lattice without its strays, if that makes a full rectangle. Otherwise part of the board is hidden. */
export function rectangleOf(
  pyramid: Pyramid,
  lattice: readonly LatticeCorner[],
  sides: readonly number[],
): Grid | undefined {
  const corners = withoutStrays(withoutStrays(lattice, 'row', sides), 'column', sides);
  if (corners.length === 0) return undefined;
  const [[left, columns], [top, rows]] = (['column', 'row'] as const).map((axis) => {
    const indices = corners.map((corner) => corner[axis]).sort((a, b) => a - b);
    return [indices[0], indices[indices.length - 1] - indices[0] + 1];
  });
  if (Math.min(columns, rows) < MIN_CORNERS || corners.length < (1 - MISSING_SHARE) * columns * rows) return undefined;
  // Overexposure or a shaking hand flaws every corner, but nothing else makes so large a rectangle and stops there.
  const isNeat = lattice.length === columns * rows && lattice.length >= LIKELY_CORNERS;
  if (!isNeat && corners.filter(isClear).length <= corners.length / 2) return undefined;
  const cells = times(rows, () => new Array<LatticeCorner | undefined>(columns).fill(undefined));
  for (const corner of corners) cells[corner.row - top][corner.column - left] = corner;
  fillHoles(pyramid, cells);
  return cells.flat().includes(undefined) ? undefined : (cells as Grid);
}

/** The same board, read after a quarter turn, which exchanges each corner's diagonals. */
function turned(grid: Grid): Grid {
  return times(grid[0].length, (column) =>
    grid.map((line) => ({ ...line[column], contrast: -line[column].contrast })).reverse(),
  );
}

/**
 * The board turned to have this many columns and rows, or else to lie on its long side. Of the ways to do that, it takes
 * one that starts at a dark square, and then the one whose rows run most nearly to the right.
 */
export function ordered(grid: Grid, columns?: number, rows?: number): Grid | undefined {
  const turns = [grid];
  while (turns.length < 4) turns.push(turned(turns[turns.length - 1]));
  const fits = ({ length: down, 0: { length: across } }: Grid): boolean =>
    (columns ?? rows) === undefined ? across >= down : (columns ?? across) === across && (rows ?? down) === down;
  const rightwardness = (turn: Grid): number => {
    const direction = turn
      .map((line) => minus(line[line.length - 1].place, line[0].place))
      .reduce((a, b) => plus(a, b));
    return direction.x / lengthOf(direction);
  };
  const startsDark = (turn: Grid): number => Number(turn[0][0].contrast < 0);
  return turns.filter(fits).sort((a, b) => startsDark(b) - startsDark(a) || rightwardness(b) - rightwardness(a))[0];
}

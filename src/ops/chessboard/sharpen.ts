// The exact places of a board's corners.

import { clampNumber, times } from '../../image/integers.js';
import type { Point } from '../../image/point.js';
import type { Grid } from './grid.js';
import { type Corner, isClear } from './grow.js';
import { levelFor, type Pyramid } from './pyramid.js';
import { centreOfSymmetry } from './symmetry.js';
import { type Axes, lengthOf, minus, plus, scaled, thicknessOf, wedge } from './vectors.js';

/** In squares. An inner corner has whole squares around it, but the outer squares are often cut. */
const INNER_REACH = 0.7;
/** In a level's pixels: a longer reach adds little, and takes more time. */
const LONGEST_REACH = 16;
/** The fewest pixels across a square, in the level that it is measured in. */
const SQUARE_PIXELS = 48;

/** The direction of a line of corners at one of them, and its bend: those of the parabola through the nearest three. */
function shapeAt(line: readonly Corner[], index: number): { step: Point; bend: Point } {
  const middle = clampNumber(index, 1, line.length - 2);
  const three = times(3, (at) => line[middle + at - 1].place);
  const change = bendOf(three);
  const step = plus(scaled(minus(three[2], three[0]), 0.5), change, index - middle);
  // Perspective changes the steps' length, which leaves the edges straight.
  const normal = scaled({ x: -step.y, y: step.x }, 1 / lengthOf(step));
  return { step, bend: scaled(normal, wedge(step, change) / lengthOf(step) / 2) };
}

/** Places each corner again, now that its neighbours tell the shape of its squares. */
export function sharpened(pyramid: Pyramid, grid: Grid): Grid {
  const columns = times(grid[0].length, (column) => grid.map((line) => line[column]));
  return grid.map((line, row) =>
    line.map((corner, column) => {
      const [across, down] = [shapeAt(line, column), shapeAt(columns[column], row)];
      const axes: Axes = [across.step, down.step];
      const level = levelFor(pyramid, Math.abs(thicknessOf(axes)), SQUARE_PIXELS);
      const reachOf = (index: number, count: number, step: Point): number =>
        Math.min(
          index > 0 && index < count - 1 && isClear(corner) ? INNER_REACH : corner.reach,
          (LONGEST_REACH * level.scale) / lengthOf(step),
        );
      const reach = [reachOf(column, line.length, across.step), reachOf(row, grid.length, down.step)] as const;
      const place = centreOfSymmetry(level, corner.place, { axes, reach, bends: [across.bend, down.bend] }, 0.005);
      return place ? { ...corner, place } : corner;
    }),
  );
}

/** How far a flawed corner may be from where its neighbours put it: a share of a square, and some pixels. */
const LEEWAY = { share: 0.02, pixels: 0.6 };

function bendOf([before, centre, after]: readonly Point[]): Point {
  return plus(minus(after, centre), minus(before, centre));
}

/** Whether the corners that something spoils, such as a fingertip, are still in line with the eight nearest. */
export function isRegular(grid: Grid): boolean {
  return grid.every((line, row) =>
    line.every((corner, column) => {
      if (isClear(corner)) return true;
      const [left, top] = [clampNumber(column - 1, 0, line.length - 3), clampNumber(row - 1, 0, grid.length - 3)];
      const bends = times(3, (y) => bendOf(times(3, (x) => grid[top + y][left + x].place)));
      // A lens bends neighbouring rows alike. Moving the middle one of the nine changes this by four times as much.
      const kink = lengthOf(bendOf(bends)) - Math.min(...bends.map(lengthOf));
      return kink / 4 < LEEWAY.share * thicknessOf(corner.axes) + LEEWAY.pixels;
    }),
  );
}

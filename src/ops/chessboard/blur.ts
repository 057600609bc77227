// How sharp a picture of a board is.

import { median } from '../../camera/statistics.js';
import type { Point } from '../../image/point.js';
import type { Grid } from './grid.js';
import type { Level, Pyramid } from './pyramid.js';
import { lengthOf, minus, plus, scaled } from './vectors.js';

/** How far from an edge its squares are plain, as a share of its length. */
const PLAIN = 0.35;

/** The step across the middle of an edge, over its slope there. */
function edgeWidth(level: Level, from: Point, to: Point): number {
  const along = minus(to, from);
  const [middle, length] = [plus(from, along, 0.5), lengthOf(along)];
  const normal = scaled({ x: -along.y, y: along.x }, 1 / length);
  const stepOver = (distance: number): number => {
    const [a, b] = [distance, -distance].map((offset) => plus(middle, normal, offset));
    return level.at(a.x, a.y) - level.at(b.x, b.y);
  };
  const width = (2 * stepOver(PLAIN * length)) / stepOver(1);
  return width > 0 ? Math.min(width, length) : length;
}

/** The usual width of its edges in pixels, along whichever axis they are wider: motion blurs only one way. */
export function blurOf([level]: Pyramid, grid: Grid): number {
  const widths = [0, 1].map((down) =>
    grid.flatMap((line, row) =>
      line.flatMap(({ place }, column) => {
        const next = grid[row + down]?.[column + 1 - down];
        return next ? edgeWidth(level, place, next.place) : [];
      }),
    ),
  );
  return Math.max(...widths.map(median));
}

// Structuring elements as lists of rectangles, cut down to the offsets at which an image can overlap itself.

import type { Area } from '../../engine/index.js';
import type { Checks } from '../../image/checks.js';
import { saturateNumber } from '../../image/dtype.js';
import type { Shape } from '../../image/image.js';
import { checkGrid, checkPerAxis, type PerAxis } from '../filter/options.js';

/** Options of `dilate`, `erode`, `morphOpen` and `morphClose`. The anchor is at `floor(length / 2)` on each axis. */
export interface MorphologyOptions {
  /** The element's side, or `[width, height]`; 3 by default. */
  readonly size?: PerAxis;
  /** `'rect'` by default. The shapes are those of OpenCV's `getStructuringElement`. */
  readonly shape?: 'rect' | 'ellipse' | 'cross';
  /** Rows of 0 and 1, in place of `size` and `shape`. */
  readonly element?: readonly ArrayLike<number>[];
}

/** Elements within this reach are never cut, so that they compile to one kernel for images of every size. */
const UNCUT_REACH = 32;

/** The set cells of one row, from `start` up to `end`. */
type Run = readonly [start: number, end: number];

interface Outline {
  readonly width: number;
  readonly height: number;
  runsIn(row: number): Run[];
}

export function checkElement(check: Checks, image: Shape, options: MorphologyOptions | undefined): Area[] {
  const { size, shape, element } = check.options(options, ['size', 'shape', 'element']);
  const [reachX, reachY] = [image.width, image.height].map((length) => Math.max(length - 1, UNCUT_REACH));
  if (element !== undefined) {
    if (size !== undefined || shape !== undefined) {
      throw check.error('INVALID_ARGUMENT', 'options must give either element, or size and shape, but got both');
    }
    return rectanglesOf(checkCells(check, element), reachX, reachY);
  }
  const [width, height] = checkPerAxis(check, 'size', size ?? 3, check.length.bind(check));
  const kind = check.choice('shape', shape ?? 'rect', ['rect', 'ellipse', 'cross']);
  if (kind === 'ellipse') return rectanglesOf(ellipse(width, height), reachX, reachY);
  const [[left, right], [top, bottom]] = [cut([0, width], width, reachX), cut([0, height], height, reachY)];
  const whole = { x: left, y: top, width: right - left, height: bottom - top };
  if (kind === 'rect' || width === 1 || height === 1) return [whole];
  return [
    { ...whole, y: 0, height: 1 },
    { ...whole, x: 0, width: 1 },
  ];
}

/** The element turned half a circle about its anchor. */
export function reflected(element: readonly Area[]): Area[] {
  return element.map(({ x, y, width, height }) => ({ x: 1 - x - width, y: 1 - y - height, width, height }));
}

function checkCells(check: Checks, element: unknown): Outline {
  const rows = checkGrid(check, 'element', element);
  const runs = rows.map((cells, y) => {
    const found: [number, number][] = [];
    for (const [x, cell] of cells.entries()) {
      if (cell !== 0 && cell !== 1) throw check.invalid(`element[${y}][${x}]`, '0 or 1', cell);
      if (cell === 1 && cells[x - 1] === 1) found[found.length - 1][1]++;
      else if (cell === 1) found.push([x, x + 1]);
    }
    return found;
  });
  if (runs.every((row) => row.length === 0))
    throw check.error('INVALID_ARGUMENT', 'element must hold a 1, but got only 0');
  return { width: rows[0].length, height: rows.length, runsIn: (row) => runs[row] };
}

function ellipse(width: number, height: number): Outline {
  const [across, down] = [Math.floor(width / 2), Math.floor(height / 2)];
  const inverseSquare = down > 0 ? 1 / (down * down) : 0;
  const runsIn = (row: number): Run[] => {
    const half = saturateNumber(across * Math.sqrt((down * down - (row - down) ** 2) * inverseSquare), 'i32');
    return [[Math.max(across - half, 0), Math.min(across + half + 1, width)]];
  };
  return { width, height, runsIn };
}

/** A run as offsets from the anchor of an axis of this length, within reach of it. */
function cut([start, end]: Run, length: number, reach: number): Run {
  const anchor = Math.floor(length / 2);
  return [Math.max(start - anchor, -reach), Math.min(end - anchor, reach + 1)];
}

/** Equal runs in successive rows join into one rectangle. */
function rectanglesOf({ width, height, runsIn }: Outline, reachX: number, reachY: number): Area[] {
  const [top, bottom] = cut([0, height], height, reachY);
  const rectangles: Area[] = [];
  const latest = new Map<string, number>();
  for (let y = top; y < bottom; y++) {
    for (const run of runsIn(y + Math.floor(height / 2))) {
      const [x, end] = cut(run, width, reachX);
      if (x >= end) continue;
      const index = latest.get(`${x} ${end}`) ?? -1;
      const above = rectangles[index];
      if (above && above.y + above.height === y) rectangles[index] = { ...above, height: above.height + 1 };
      else latest.set(`${x} ${end}`, rectangles.push({ x, y, width: end - x, height: 1 }) - 1);
    }
  }
  // Where nothing is within reach, one cell just out of it gives the same result.
  return rectangles.length > 0 ? rectangles : [{ x: 0, y: reachY + 1, width: 1, height: 1 }];
}

// Finds the places where a template differs least from an image.

import { type ItemKernel, type Routine, routineImage } from '../../../engine/index.js';
import type { DType } from '../../../image/dtype.js';
import type { Image, Pixels } from '../../../image/image.js';
import { ceilDivide, clampNumber } from '../../../image/integers.js';
import {
  argument,
  concat,
  constant,
  divisorArgument,
  forRange,
  input,
  integerArguments,
  min,
  output,
  variable,
  when,
} from '../../../kernel/index.js';
import { unravel } from '../job.js';
import type { ScaledPattern } from './pattern.js';
import { type Candidate, readOne, type Search } from './search.js';

interface Cell {
  readonly width: number;
  readonly height: number;
}

/** One thread scans a cell. */
const MAX_CELL_SIDE = 32;

const scanCell: ItemKernel<DType> = {
  name: 'findMinima',
  item(index, dtype) {
    const { width, height, cellWidth, cellHeight } = integerArguments('width', 'height', 'cellWidth', 'cellHeight');
    const [column, row, batch] = unravel(index, 'columns', 'rows');
    const [left, top] = [column.mul(cellWidth), row.mul(cellHeight)];
    const least = variable(constant([Number.POSITIVE_INFINITY, 0, 0], dtype));
    const bound = variable(constant(Number.POSITIVE_INFINITY, dtype));
    forRange(0, min(cellHeight, height.sub(top)), (y) => {
      const start = batch.mul(height).add(top).add(y).mul(argument('pitch')).add(left);
      forRange(0, min(cellWidth, width.sub(left)), (x) => {
        const error = input('errors', dtype).load(start.add(x));
        when(error.lt(bound.get()).and(error.isNan().not()), () => {
          bound.set(error);
          least.set(concat([error, x.to(dtype), y.to(dtype)]));
        });
      });
    });
    const cell = batch.mul(argument('targetHeight')).add(row).mul(argument('targetRowPixels')).add(column);
    output('target', dtype).store(cell.mul(3), least.get());
  },
};

const scanning: Routine<Cell> = {
  name: 'findTemplate',
  plan(plan, cell) {
    const [errors, target] = [plan.inputAsStored(0), plan.outputAsStored()];
    const args = {
      errors: errors.buffer,
      width: errors.width,
      height: errors.height,
      pitch: errors.pitch,
      cellWidth: cell.width,
      cellHeight: cell.height,
      target: target.buffer,
      targetHeight: target.height,
      targetRowPixels: target.rowPixels,
      columns: divisorArgument(target.width),
      rows: divisorArgument(target.height),
    };
    const cells = target.width * target.height * target.batch;
    plan.forEach(scanCell, errors.dtype, cells, args, 6 * cell.width * cell.height);
  },
};

/** For each cell of a map: its least error, and that error's x and y in the cell. The first in row order wins a tie. */
export function cellMinima(errors: Image, cell: Cell): Image {
  const [width, height] = [ceilDivide(errors.width, cell.width), ceilDivide(errors.height, cell.height)];
  const shape = { dtype: errors.dtype, width, height, channels: 3, batch: errors.batch };
  return routineImage(scanning, { shape, inputs: [errors], settings: cell });
}

function hasBetterNeighbour({ data, width, height }: Pixels, column: number, row: number): boolean {
  const error = data[3 * (row * width + column)];
  for (let y = Math.max(row - 1, 0); y <= Math.min(row + 1, height - 1); y++) {
    for (let x = Math.max(column - 1, 0); x <= Math.min(column + 1, width - 1); x++) {
      if (data[3 * (y * width + x)] < error) return true;
    }
  }
  return false;
}

/** The local minima of `sqdiff` that are low enough to reach the search's score. */
export async function findCandidates(
  search: Search,
  image: Image,
  pattern: ScaledPattern,
  scale: number,
): Promise<Candidate[]> {
  const { width, height } = pattern;
  // Windows in neighbouring cells overlap too much to be two occurrences.
  const [cellWidth, cellHeight] = [width, height].map((side) => clampNumber(side >> 2, 1, MAX_CELL_SIDE));
  const minima = await readOne(search, cellMinima(pattern.errorsIn(image), { width: cellWidth, height: cellHeight }));
  const candidates: Candidate[] = [];
  for (let row = 0, at = 0; row < minima.height; row++) {
    for (let column = 0; column < minima.width; column++, at += 3) {
      const mismatch = pattern.mismatchOf(minima.data[at]);
      if (!Number.isFinite(mismatch) || mismatch > search.maxMismatch || hasBetterNeighbour(minima, column, row))
        continue;
      const [x, y] = [column * cellWidth + minima.data[at + 1], row * cellHeight + minima.data[at + 2]];
      candidates.push({ x, y, width, height, scale, mismatch });
    }
  }
  return candidates;
}

// Finds the places where a template differs least from an image.

import {
  defineItemKernel,
  type Grid,
  gridOf,
  param,
  type Routine,
  readImages,
  routineImages,
} from '../../../engine/index.js';
import type { ArrayOf, DType } from '../../../image/dtype.js';
import type { Image } from '../../../image/image.js';
import { clampNumber } from '../../../image/integers.js';
import { concat, constant, forRange, min, variable, when } from '../../../kernel/index.js';
import { SIZE } from '../planes.js';
import type { ScaledPattern } from './pattern.js';
import { ascending } from './ranking.js';
import type { Candidate, Search, Size } from './search.js';

/** One thread scans a tile. */
const MAX_TILE_SIDE = 32;

/** Not an image view, which would compile once for narrow maps and once for wide ones. */
const MAP = param.group({ buffer: param.input(), width: param.i32, height: param.i32, pitch: param.i32 });

const scanTile = defineItemKernel({
  name: 'findMinima',
  parameters: { map: MAP, tile: SIZE, locate: param.grid, errors: param.output(), places: param.output('i32') },
  item(index, { map, tile, locate, errors, places }, dtype: DType) {
    const { x: column, y: row, batch } = locate(index);
    const [left, top] = [column.mul(tile.width), row.mul(tile.height)];
    const least = variable(constant(Number.POSITIVE_INFINITY, dtype));
    const place = variable(concat([left, top]));
    forRange(top, min(top.add(tile.height), map.height), (y) => {
      const rowStart = batch.mul(map.height).add(y).mul(map.pitch);
      forRange(left, min(left.add(tile.width), map.width), (x) => {
        const error = map.buffer.as(dtype).load(rowStart.add(x));
        when(error.lt(least.get()).and(error.isNan().not()), () => {
          least.set(error);
          place.set(concat([x, y]));
        });
      });
    });
    errors.as(dtype).store(index, least.get());
    places.store(index.mul(2), place.get());
  },
});

const scanning: Routine<Size> = {
  name: 'findTemplate',
  plan(plan, tile) {
    const map = plan.inputAsStored(0);
    const [errors, places] = [plan.outputAsStored(0).buffer, plan.outputAsStored(1).buffer];
    const grid = gridOf(map, tile);
    const args = { map, tile, locate: grid, errors, places };
    plan.forEach(scanTile, map.dtype, grid.count, args, 6 * tile.width * tile.height);
  },
};

/** For each tile of a map: its least error, and that error's x and y in the map. */
interface Minima {
  readonly grid: Grid;
  readonly errors: ArrayOf;
  readonly places: Int32Array;
}

/** The first in row order wins a tie. */
export async function tileMinima({ check, evaluation }: Search, map: Image, tile: Size): Promise<Minima> {
  const grid = gridOf(map, tile);
  const row = { width: grid.count, height: 1, batch: 1 };
  const shapes = [
    { ...row, dtype: map.dtype, channels: 1 },
    { ...row, dtype: 'i32', channels: 2 },
  ] as const;
  const images = routineImages(scanning, { shapes, inputs: [map], settings: tile });
  const [errors, places] = await readImages(check, images, evaluation);
  return { grid, errors: errors.data, places: places.data };
}

function hasBetterNeighbour({ grid: { across, down }, errors }: Minima, tile: number): boolean {
  const [column, row] = [tile % across, Math.floor(tile / across)];
  for (let y = Math.max(row - 1, 0); y <= Math.min(row + 1, down - 1); y++) {
    for (let x = Math.max(column - 1, 0); x <= Math.min(column + 1, across - 1); x++) {
      if (errors[y * across + x] < errors[tile]) return true;
    }
  }
  return false;
}

function* bestFirst(
  minima: Minima,
  { maxMismatch }: Search,
  pattern: ScaledPattern,
  scale: number,
): Generator<Candidate> {
  const { errors, places } = minima;
  const { width, height, mismatchOf } = pattern;
  const tiles = new Int32Array(errors.length);
  let count = 0;
  for (let tile = 0; tile < errors.length; tile++) {
    const mismatch = mismatchOf(errors[tile]);
    if (Number.isFinite(mismatch) && mismatch <= maxMismatch && !hasBetterNeighbour(minima, tile))
      tiles[count++] = tile;
  }
  const isBefore = (a: number, b: number): boolean =>
    (mismatchOf(errors[a]) - mismatchOf(errors[b]) ||
      places[2 * a + 1] - places[2 * b + 1] ||
      places[2 * a] - places[2 * b]) < 0;
  for (const tile of ascending(tiles.subarray(0, count), isBefore)) {
    yield { x: places[2 * tile], y: places[2 * tile + 1], width, height, scale, mismatch: mismatchOf(errors[tile]) };
  }
}

/** The local minima of the errors that are low enough to reach the search's score. They come best first, on demand. */
export async function findCandidates(
  search: Search,
  image: Image,
  pattern: ScaledPattern,
  scale: number,
): Promise<Iterable<Candidate>> {
  // Windows in neighbouring tiles overlap too much to be two occurrences.
  const [width, height] = [pattern.width, pattern.height].map((side) => clampNumber(side >> 2, 1, MAX_TILE_SIDE));
  return bestFirst(await tileMinima(search, pattern.errorsIn(image), { width, height }), search, pattern, scale);
}

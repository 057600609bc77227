// The device's share of finding a board: where four squares might meet.

import { type PixelFunction, pixelImage } from '../../engine/index.js';
import { type Image, type Pixels, shapeOf } from '../../image/image.js';
import { times } from '../../image/integers.js';
import type { Point } from '../../image/point.js';
import { addAll, max } from '../../kernel/index.js';

export const RING_RADIUS = 3;

const RING = times(16, (at) => {
  const angle = (at * Math.PI) / 8;
  return [Math.cos(angle), Math.sin(angle)].map((part) => Math.round(part * (RING_RADIUS + 0.4)) + 0);
});

/** Each tile gives its best pixel. Corners of the smallest squares are further apart than this. */
const TILE = 4;
const TILE_PIXELS = TILE * TILE;

/** A corner's score is up to eight times its contrast in grey levels. */
const MIN_SCORE = 12;

/**
 * After Bennett and Lasenby's ChESS: around a corner, opposite pixels are alike and those a quarter turn apart differ.
 * An edge fails the first test, and a thin line is given away by its centre.
 */
const scoring: PixelFunction = {
  name: 'findChessboard',
  reads: {
    area: { x: -RING_RADIUS, y: -RING_RADIUS, width: 2 * RING_RADIUS + 1, height: 2 * RING_RADIUS + 1 },
    rule: 'replicate',
  },
  cost: 70,
  compute({ at, inputs: [gray] }) {
    const ring = RING.map(([x, y]) => gray.near(at, x, y).to('i16'));
    const opposites = times(8, (n) => ring[n].add(ring[n + 8]));
    const alternation = addAll(times(4, (n) => opposites[n].sub(opposites[n + 4]).abs()));
    const asymmetry = addAll(times(8, (n) => ring[n].sub(ring[n + 8]).abs()));
    const offCentre = addAll(opposites)
      .shr(1)
      .sub(gray.near(at, 0, 0).to('i16').mul(8))
      .abs();
    return max(alternation.sub(asymmetry).sub(offCentre), 0);
  },
};

/** The best score of each tile, with its place in the tile as the low digits. */
const bestOfTile: PixelFunction = {
  name: 'findChessboard',
  reads: 'many',
  compute: ({ at, inputs: [scores] }) =>
    times(TILE_PIXELS, (place) => {
      const [x, y] = [at.x.mul(TILE).add(place % TILE), at.y.mul(TILE).add(Math.floor(place / TILE))];
      return scores.within(at.move({ x, y })).mul(TILE_PIXELS).add(place);
    }).reduce((best, next) => max(best, next)),
};

/** For `saddlesIn`, once it has been read. */
export function saddleMap(gray: Image<'u8'>): Image<'i16'> {
  const shape = { ...shapeOf(gray), dtype: 'i16' } as const;
  const [width, height] = [gray.width, gray.height].map((length) => Math.floor(length / TILE));
  const scores = pixelImage(scoring, { shape, inputs: [gray] });
  return pixelImage(bestOfTile, { shape: { ...shape, width, height }, inputs: [scores] });
}

/** The peaks of a `saddleMap`, strongest first, in the pixels of its image. */
export function saddlesIn({ data, width, height }: Pixels<'i16'>, limit: number): Point[] {
  const placeOf = (tile: number): Point => ({
    x: (tile % width) * TILE + (data[tile] % TILE),
    y: Math.floor(tile / width) * TILE + Math.floor((data[tile] % TILE_PIXELS) / TILE),
  });
  const isPeak = (tile: number): boolean => {
    const [column, row, place] = [tile % width, Math.floor(tile / width), placeOf(tile)];
    for (let y = Math.max(row - 1, 0); y <= Math.min(row + 1, height - 1); y++) {
      for (let x = Math.max(column - 1, 0); x <= Math.min(column + 1, width - 1); x++) {
        if (data[y * width + x] <= data[tile]) continue;
        const rival = placeOf(y * width + x);
        if (Math.hypot(rival.x - place.x, rival.y - place.y) <= RING_RADIUS) return false;
      }
    }
    return true;
  };
  const tiles: number[] = [];
  for (let tile = 0; tile < data.length; tile++) if (data[tile] >= MIN_SCORE * TILE_PIXELS) tiles.push(tile);
  const peaks: Point[] = [];
  for (const tile of tiles.sort((a, b) => data[b] - data[a])) {
    if (isPeak(tile) && peaks.push(placeOf(tile)) >= limit) break;
  }
  return peaks;
}

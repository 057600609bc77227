// How far each plane must reach beyond a tile of the result, and how large a tile should be.

import type { Traits } from '../../devices/backend.js';
import { bytesOf } from '../../image/dtype.js';
import { nextPowerOfTwo, roundUp, times } from '../../image/integers.js';
import type { Plane } from './plane.js';

/** In elements and rows. */
export interface TileSize {
  readonly width: number;
  readonly height: number;
}

/** A plane with its margins around a tile, in elements and rows. They make it a whole number of cells. */
export interface PlacedPlane {
  readonly plane: Plane;
  readonly left: number;
  readonly right: number;
  readonly top: number;
  readonly bottom: number;
}

/** Tiles are a multiple of this, and so of any cell. */
export const TILE_STEP: TileSize = { width: 16, height: 8 };

/** Strips up to this tall get tiles, and so kernels, of their own. */
const FEW_ROWS = 32;

interface TileCosts {
  /** The most that a tile's planes may take. */
  readonly capacity: number;
  /** The bytes that double a tile's cost, as fewer groups fit a multiprocessor, or less of the tile fits a cache. */
  readonly crowdingBytes: number;
  /** What starting a row costs. */
  readonly rowBytes: number;
  /** Keeps tiles numerous enough to share out. */
  readonly maxElements: number;
}

function tileCostsOf({ schedule, sharedBytes, residentSharedBytes }: Traits): TileCosts {
  return schedule === 'gpu'
    ? { capacity: sharedBytes, crowdingBytes: 0.4 * residentSharedBytes, rowBytes: 32, maxElements: 8 * 1024 }
    : { capacity: 512 * 1024, crowdingBytes: 1024 * 1024, rowBytes: 256, maxElements: 64 * 1024 };
}

/** The planes that a result needs, from the sources to the result itself. */
export function placePlanes(result: Plane, channels: number): PlacedPlane[] {
  const order = new Set<Plane>();
  const visit = (plane: Plane): void => {
    for (const read of plane.reads) if (!order.has(read.plane)) visit(read.plane);
    order.add(plane);
  };
  visit(result);

  const placed: PlacedPlane[] = [{ plane: result, left: 0, right: 0, top: 0, bottom: 0 }];
  for (const plane of [...order].reverse().slice(1)) {
    const uses = placed.flatMap((reader) =>
      reader.plane.reads.filter((read) => read.plane === plane).map(({ area }) => ({ reader, area })),
    );
    const most = (measure: (use: (typeof uses)[number]) => number): number => Math.max(...uses.map(measure));
    const alignment = most(({ reader }) => Math.max(reader.plane.lanes, plane.lanes));
    const left = most(({ reader, area }) => roundUp(reader.left - area.x * channels, alignment));
    const right = most(({ reader, area }) => roundUp(reader.right + (area.x + area.width - 1) * channels, alignment));
    const top = most(({ reader, area }) => reader.top - area.y);
    const bottom = most(({ reader, area }) => reader.bottom + area.y + area.height - 1);
    placed.unshift({ plane, left, right, top, bottom: roundUp(top + bottom, plane.rows) - top });
  }
  return placed;
}

export function sizeOf({ left, right, top, bottom }: PlacedPlane, tile: TileSize): TileSize {
  return { width: tile.width + left + right, height: tile.height + top + bottom };
}

export function elementsOf(placed: PlacedPlane, tile: TileSize): number {
  const { width, height } = sizeOf(placed, tile);
  return width * height;
}

export function layersOf({ plane }: PlacedPlane): number {
  return plane.source?.layers ?? 1;
}

export function planeBytes(placed: PlacedPlane, tile: TileSize): number {
  return roundUp(elementsOf(placed, tile) * layersOf(placed) * bytesOf(placed.plane.dtype), 16);
}

/** The memory for all planes but the result, which goes straight to its image. */
export function scratchBytes(planes: readonly PlacedPlane[], tile: TileSize): number {
  return planes.slice(0, -1).reduce((total, placed) => total + planeBytes(placed, tile), 0);
}

/** How many times over the average plane is computed, because the margins of tiles overlap. */
export function overlapOf(planes: readonly PlacedPlane[], tile: TileSize): number {
  const elements = planes.reduce((total, placed) => total + elementsOf(placed, tile), 0);
  return elements / planes.length / (tile.width * tile.height);
}

/** The best tile whose planes fit a GPU group's shared memory, or a core's cache. Of the image's size, only few `rows` matter. */
export function chooseTile(
  planes: readonly PlacedPlane[],
  traits: Traits,
  maxOverlap: number,
  { shrinking = 1, rows }: { readonly shrinking?: number; readonly rows?: number },
): TileSize | undefined {
  const { capacity, crowdingBytes, rowBytes, maxElements } = tileCostsOf(traits);
  const mostRows = rows !== undefined && rows <= FEW_ROWS ? nextPowerOfTwo(Math.max(rows, TILE_STEP.height)) : Infinity;
  const costOf = (tile: TileSize): number =>
    overlapOf(planes, { ...tile, height: Math.min(tile.height, mostRows) }) *
    (1 + scratchBytes(planes, tile) / crowdingBytes) *
    (1 + rowBytes / (tile.width * bytesOf(planes[0].plane.dtype)));
  const tiles = times(10, (across) =>
    times(8, (down) => ({ width: TILE_STEP.width << across, height: TILE_STEP.height << down })),
  );
  return tiles
    .flat()
    .filter((tile) => tile.width * tile.height <= maxElements / shrinking && scratchBytes(planes, tile) <= capacity)
    .filter((tile) => overlapOf(planes, tile) <= maxOverlap)
    .sort((a, b) => costOf(a) - costOf(b))[0];
}

// The two ways to run a stencil: all planes of a small tile in one group, or one plane of large tiles in each launch.

import { bytesOf } from '../../image/dtype.js';
import { barrier } from '../../kernel/control.js';
import { groupIndex, workerIndex } from '../../kernel/kernel.js';
import { shared } from '../../kernel/memory.js';
import { constant, min, select, type Value } from '../../kernel/value.js';
import type { Coordinates } from '../graph/position.js';
import { defineKernel } from '../plan/kernel.js';
import * as param from '../plan/param.js';
import type { Seen } from '../plan/parameter.js';
import { computeCells } from './compute.js';
import { elementsOf, layersOf, planeBytes, sizeOf, TILE_STEP, type TileSize } from './layout.js';
import { loadCells } from './source.js';
import { channelsOf, type PlaneBuilder, planesOf, type Structure } from './structure.js';
import { GROUP_SIZE, type Range } from './sweep.js';
import type { Cells, Surface, Tile } from './tile.js';

interface Tiling {
  readonly size: TileSize;
  /** The last tile starts early enough to end with a whole cell, so that no store needs a test. */
  readonly endsFlush: boolean;
}

/** The cells that one group of a staged launch fills. */
export const BLOCKS = { gpu: { columns: 32, rows: 8 }, cpu: { columns: 128, rows: 8 } };

function commonParameters(stencil: PlaneBuilder) {
  return {
    sources: param.list(param.group({ image: param.fused, fill: param.number })),
    passes: param.list(param.group(stencil.parameters)),
    last: param.optional(param.fused),
    target: param.outputImage,
    locateTile: param.grid,
  };
}

export type CommonParameters = ReturnType<typeof commonParameters>;

/** On the CPU, each worker has a share of `scratch` for its planes, or each tile if those are fewer. */
const TILED = { scratch: param.optional(param.group({ shares: param.output(), byTile: param.flag })) };

/** A launch fills the plane after the `earlier` ones, for as many tiles as their buffers hold. The last is the target. */
const STAGED = {
  earlier: param.list(param.input()),
  filled: param.optional(param.output()),
  size: param.group({ width: param.multipleOf(TILE_STEP.width), height: param.i32 }),
  firstTile: param.i32,
  locateBlock: param.grid,
};

function defineKernels(stencil: PlaneBuilder) {
  const [named, common] = [{ name: stencil.name, groupSize: GROUP_SIZE }, commonParameters(stencil)];
  return {
    tiled: defineKernel({
      ...named,
      parameters: { ...common, ...TILED },
      body: (seen, variant: Structure & Tiling) => fillTile(contentsOf(stencil, variant, seen), seen, variant),
    }),
    staged: defineKernel({
      ...named,
      parameters: { ...common, ...STAGED },
      body: (seen, variant: Structure) => fillBlock(contentsOf(stencil, variant, seen), seen),
    }),
  };
}

const kernels = new WeakMap<PlaneBuilder, ReturnType<typeof defineKernels>>();

export function kernelsOf(stencil: PlaneBuilder): ReturnType<typeof defineKernels> {
  const both = kernels.get(stencil) ?? defineKernels(stencil);
  kernels.set(stencil, both);
  return both;
}

/** What a tile is, wherever it lies and whatever memory holds it. */
type Contents = Omit<Tile, keyof Coordinates | 'surfaceOf'>;

function contentsOf(stencil: PlaneBuilder, structure: Structure, seen: Seen<CommonParameters>): Contents {
  return {
    machine: structure.machine,
    channels: channelsOf(structure),
    sources: seen.sources.map(({ image, fill }, at) => ({
      image,
      rule: structure.sources[at].rule,
      fill: fill.as(image.dtype),
    })),
    target: seen.target,
    planes: planesOf(stencil, structure, seen),
  };
}

function cornerOf({ x, y, batch }: Coordinates, width: Value, height: Value): Coordinates {
  return { x: x.mul(width), y: y.mul(height), batch };
}

/** How many columns and rows of a plane's cells the result needs, which is fewer where a tile overhangs the image. */
function cellCounts(tile: Tile, index: number, width: Value, height: Value): { columns: Value; rows: Value } {
  const { target, channels, planes } = tile;
  const { plane, left, right, top, bottom } = planes[index];
  const cellsIn = (length: Value, cell: number): Value => length.add(cell - 1).shr(Math.log2(cell));
  return {
    columns: cellsIn(min(width, target.width.mul(channels).sub(tile.x)).add(left + right), plane.lanes),
    rows: cellsIn(min(height, target.height.sub(tile.y)).add(top + bottom), plane.rows),
  };
}

function fillPlane(tile: Tile, index: number, cells: Cells): void {
  const { source } = tile.planes[index].plane;
  if (source) loadCells(tile, index, tile.sources[source.index], cells);
  else computeCells(tile, index, cells);
}

function fillTile(
  contents: Contents,
  { scratch, locateTile }: Seen<CommonParameters & typeof TILED>,
  { size, endsFlush }: Tiling,
): void {
  const { planes, target, machine } = contents;
  const [zero, width, height] = [0, size.width, size.height].map((number) => constant(number, 'i32'));
  const bytesBefore = (index: number): number =>
    planes.slice(0, index).reduce((bytes, placed) => bytes + planeBytes(placed, size), 0);
  const surfaceOf = (index: number, layer = 0): Surface => {
    const placed = planes[index];
    const [{ dtype }, length] = [placed.plane, elementsOf(placed, size)];
    const pitch = constant(sizeOf(placed, size).width, 'i32');
    const inPlane = zero.add(layer * length);
    if (!scratch) return { memory: shared(`plane${index}`, dtype, length * layersOf(placed)), start: inPlane, pitch };
    const [share, before] = [planes.length - 1, index].map((end) => bytesBefore(end) / bytesOf(dtype));
    const owner = select(scratch.byTile, groupIndex(), workerIndex());
    return { memory: scratch.shares.as(dtype), start: owner.mul(share).add(inPlane.add(before)), pitch };
  };
  const { x, y, batch } = cornerOf(locateTile(groupIndex()), width, height);
  const rowsInImage = min(height, target.height.sub(y));
  const overhang = endsFlush ? rowsInImage.neg().and(TILE_STEP.height - 1) : 0;
  const tile = { ...contents, x, y: y.sub(overhang), batch, endsFlush, surfaceOf };
  for (const [index, placed] of planes.entries()) {
    if (machine.schedule === 'gpu' && !placed.plane.source) barrier();
    const [full, needed] = [sizeOf(placed, size), cellCounts(tile, index, width, height)];
    fillPlane(tile, index, {
      columns: { first: zero, end: needed.columns, most: full.width / placed.plane.lanes },
      rows: { first: zero, end: needed.rows, most: full.height / placed.plane.rows },
    });
  }
}

function fillBlock(contents: Contents, seen: Seen<CommonParameters & typeof STAGED>): void {
  const { earlier, filled, size, firstTile } = seen;
  const buffers = filled ? [...earlier, filled] : earlier;
  const { x: across, y: down, batch: slot } = seen.locateBlock(groupIndex());
  const surfaceOf = (index: number): Surface => {
    const { plane, left, right, top, bottom } = contents.planes[index];
    const pitch = size.width.add(left + right);
    return { memory: buffers[index].as(plane.dtype), start: slot.mul(size.height.add(top + bottom)).mul(pitch), pitch };
  };
  const tile = { ...contents, ...cornerOf(seen.locateTile(slot.add(firstTile)), size.width, size.height), surfaceOf };
  const part = (block: Value, most: number, count: Value): Range => {
    const first = min(block.mul(most), count);
    return { first, end: min(first.add(most), count), most };
  };
  const block = BLOCKS[contents.machine.schedule];
  const needed = cellCounts(tile, earlier.length, size.width, size.height);
  fillPlane(tile, earlier.length, {
    columns: part(across, block.columns, needed.columns),
    rows: part(down, block.rows, needed.rows),
  });
}

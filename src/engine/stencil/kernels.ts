// The two ways to run a stencil: all planes of a small tile in one group, or one plane of large tiles in each launch.

import type { DType } from '../../image/dtype.js';
import {
  argument,
  barrier,
  constant,
  Divisor,
  groupIndex,
  input,
  min,
  output,
  shared,
  type Value,
  workerIndex,
} from '../../kernel/index.js';
import type { BorderRule } from '../graph/pixel-function.js';
import type { Kernel } from '../index.js';
import { computeCells } from './compute.js';
import { elementsOf, type PlacedPlane, placePlanes, sizeOf, TILE_STEP, type TileSize } from './layout.js';
import { type Machine, type Stencil, sourcePlane } from './plane.js';
import { loadCells } from './source.js';
import { GROUP_SIZE, type Range } from './sweep.js';
import type { Cells, Surface, Tile } from './tile.js';

export interface Structure<Pass> {
  readonly passes: readonly Pass[];
  readonly dtype: DType;
  readonly channels: number;
  readonly rule: BorderRule;
  readonly machine: Machine;
}

interface Tiling {
  readonly size: TileSize;
  /** The last tile starts early enough to end with a whole cell, so that no store needs a test. */
  readonly endsFlush: boolean;
}

interface StencilKernels<Pass> {
  readonly tiled: Kernel<Structure<Pass> & Tiling>;
  readonly staged: Kernel<Structure<Pass> & { readonly index: number }>;
}

/** The cells that one group of a staged launch fills. */
export const BLOCKS = { gpu: { columns: 32, rows: 8 }, cpu: { columns: 128, rows: 8 } };

const kernels = new WeakMap<object, unknown>();

export function kernelsOf<Pass>(stencil: Stencil<Pass>): StencilKernels<Pass> {
  const common = { name: stencil.name, groupSize: GROUP_SIZE };
  const both = (kernels.get(stencil) as StencilKernels<Pass> | undefined) ?? {
    tiled: { ...common, body: (variant) => fillTile(variant, planesOf(stencil, variant)) },
    staged: { ...common, body: (variant) => fillBlock(variant, planesOf(stencil, variant), variant.index) },
  };
  kernels.set(stencil, both);
  return both;
}

export function planesOf<Pass>(stencil: Stencil<Pass>, structure: Structure<Pass>): PlacedPlane[] {
  const { passes, dtype, channels, machine } = structure;
  const result = passes.reduce((source, pass) => stencil.build(source, pass, machine), sourcePlane(dtype, machine));
  return placePlanes(result, channels);
}

function locateTile(index: Value, width: Value, height: Value): Pick<Tile, 'x' | 'y' | 'batch'> {
  const { quotient: band, remainder: across } = new Divisor('tilesAcross').divide(index);
  const { quotient: batch, remainder: down } = new Divisor('tilesDown').divide(band);
  return { x: across.mul(width), y: down.mul(height), batch };
}

/** How many columns and rows of a plane's cells the result needs, which is fewer where a tile overhangs the image. */
function cellCounts(tile: Tile, index: number, width: Value, height: Value): { columns: Value; rows: Value } {
  const { plane, left, right, top, bottom } = tile.planes[index];
  const cellsIn = (length: Value, cell: number): Value => length.add(cell - 1).shr(Math.log2(cell));
  return {
    columns: cellsIn(min(width, argument('targetElements').sub(tile.x)).add(left + right), plane.lanes),
    rows: cellsIn(min(height, argument('targetHeight').sub(tile.y)).add(top + bottom), plane.rows),
  };
}

function fillPlane(tile: Tile, index: number, cells: Cells): void {
  if (index === 0) loadCells(tile, cells);
  else computeCells(tile, index, cells);
}

function fillTile(structure: Structure<unknown> & Tiling, planes: readonly PlacedPlane[]): void {
  const { size, endsFlush } = structure;
  const isGpu = structure.machine.schedule === 'gpu';
  const [zero, width, height] = [0, size.width, size.height].map((number) => constant(number, 'i32'));
  const surfaceOf = (index: number): Surface => {
    const [name, { dtype }, length] = [`plane${index}`, planes[index].plane, elementsOf(planes[index], size)];
    const pitch = constant(sizeOf(planes[index], size).width, 'i32');
    if (isGpu) return { memory: shared(name, dtype, length), start: zero, pitch };
    return { memory: output(name, dtype), start: workerIndex().mul(length), pitch };
  };
  const { x, y, batch } = locateTile(groupIndex(), width, height);
  const overhang = endsFlush
    ? min(height, argument('targetHeight').sub(y))
        .neg()
        .and(TILE_STEP.height - 1)
    : 0;
  const tile = { ...structure, x, y: y.sub(overhang), batch, planes, surfaceOf };
  for (const [index, placed] of planes.entries()) {
    if (isGpu && index > 0) barrier();
    const [full, needed] = [sizeOf(placed, size), cellCounts(tile, index, width, height)];
    fillPlane(tile, index, {
      columns: { first: zero, end: needed.columns, most: full.width / placed.plane.lanes },
      rows: { first: zero, end: needed.rows, most: full.height / placed.plane.rows },
    });
  }
}

function fillBlock(structure: Structure<unknown>, planes: readonly PlacedPlane[], filled: number): void {
  const [width, height] = [argument('tileWidth').assumeMultipleOf(TILE_STEP.width), argument('tileHeight')];
  const { quotient: blockRow, remainder: across } = new Divisor('blocksAcross').divide(groupIndex());
  const { quotient: slot, remainder: down } = new Divisor('blocksDown').divide(blockRow);
  const surfaceOf = (index: number): Surface => {
    const { plane, left, right, top, bottom } = planes[index];
    const pitch = width.add(left + right);
    const memory = (index === filled ? output : input)(`plane${index}`, plane.dtype);
    return { memory, start: slot.mul(height.add(top + bottom)).mul(pitch), pitch };
  };
  const tile = { ...structure, ...locateTile(slot.add(argument('firstTile')), width, height), planes, surfaceOf };
  const part = (block: Value, most: number, count: Value): Range => {
    const first = min(block.mul(most), count);
    return { first, end: min(first.add(most), count), most };
  };
  const [block, needed] = [BLOCKS[structure.machine.schedule], cellCounts(tile, filled, width, height)];
  fillPlane(tile, filled, {
    columns: part(across, block.columns, needed.columns),
    rows: part(down, block.rows, needed.rows),
  });
}

// Records a stencil's launches: one, in tiles that fit a group, or else one for each plane.

import type { Traits } from '../../devices/backend.js';
import { MAX_IMAGE_BYTES } from '../../image/image.js';
import { clampNumber, roundUp } from '../../image/integers.js';
import type { Area, BorderRule } from '../graph/pixel-function.js';
import type { FusedInput } from '../plan/expression.js';
import { type Grid, gridOf, PIXEL_ALIGNMENT, type StoredImage } from '../plan/layout.js';
import { slowdownOf } from '../plan/machine.js';
import type { NumberArgument } from '../plan/param.js';
import type { Given, ParameterSet } from '../plan/parameter.js';
import type { Launcher } from '../plan/steps.js';
import { BLOCKS, type CommonParameters, kernelsOf } from './kernels.js';
import {
  elementsOf,
  overlapOf,
  type PlacedPlane,
  planeBytes,
  scratchBytes,
  sizeOf,
  TILE_STEP,
  type TileSize,
} from './layout.js';
import type { PlaneRead } from './plane.js';
import type { PlannedPass } from './stencil.js';
import { channelsOf, type PlaneBuilder, planesOf, type Structure } from './structure.js';
import { GROUP_SIZE } from './sweep.js';

export interface BorderedInput {
  readonly image: FusedInput;
  readonly rule: BorderRule;
  readonly fill: NumberArgument;
  readonly area?: Area;
}

/** A `Structure` with its arguments. */
export interface StencilWork {
  readonly sources: readonly BorderedInput[];
  readonly passes: readonly PlannedPass<unknown, ParameterSet>[];
  readonly last?: FusedInput;
}

export function bufferLimit({ maxBufferBytes, scratchBytes }: Traits): number {
  return Math.min(maxBufferBytes, scratchBytes / 2, MAX_IMAGE_BYTES);
}

export class StencilLaunch {
  readonly planes: readonly PlacedPlane[];
  private readonly steps: Launcher;
  private readonly stencil: PlaneBuilder;
  private readonly work: StencilWork;
  private readonly structure: Structure;

  constructor(steps: Launcher, stencil: PlaneBuilder, work: StencilWork) {
    const { schedule, emulatesF64, weighsPairs } = steps.traits;
    this.steps = steps;
    this.stencil = stencil;
    this.work = work;
    this.structure = {
      sources: work.sources.map(({ image, rule, area }) => ({ expression: image.expression, rule, area })),
      passes: work.passes.map(({ pass }) => pass),
      last: work.last?.expression,
      machine: { schedule, emulatesF64, weighsPairs },
    };
    this.planes = planesOf(stencil, this.structure);
  }

  inTiles(target: StoredImage, size: TileSize): void {
    const { steps } = this;
    const onCpu = steps.traits.schedule === 'cpu';
    const tiles = this.tilesOf(target, size);
    const owners = Math.min(steps.traits.threads, tiles.count);
    const scratch = onCpu
      ? { shares: steps.temporary(owners * scratchBytes(this.planes, size)), byTile: owners === tiles.count }
      : undefined;
    const variant = { ...this.structure, size, endsFlush: onCpu && target.height > size.height };
    const tileCost = this.planes.reduce(
      (cost, placed) => cost + this.elementCost(placed) * elementsOf(placed, size),
      0,
    );
    const args = { ...this.argumentsFor(target, tiles), scratch };
    steps.launch(kernelsOf(this.stencil).tiled, variant, tiles.count, args, tileCost / GROUP_SIZE);
  }

  inStages(target: StoredImage): void {
    const { steps, planes } = this;
    const block = BLOCKS[steps.traits.schedule];
    const size = this.largestTile(target);
    const tiles = this.tilesOf(target, size);
    const atOnce = clampNumber(this.tilesThatFit(size), 1, tiles.count);
    const buffers = planes.slice(0, -1).map((placed) => steps.temporary(atOnce * planeBytes(placed, size)));
    for (let firstTile = 0; firstTile < tiles.count; firstTile += atOnce) {
      for (const [index, placed] of planes.entries()) {
        const blockSize = { width: placed.plane.lanes * block.columns, height: placed.plane.rows * block.rows };
        const blocks = gridOf({ ...sizeOf(placed, size), batch: Math.min(atOnce, tiles.count - firstTile) }, blockSize);
        const args = {
          ...this.argumentsFor(target, tiles),
          earlier: buffers.slice(0, index),
          filled: buffers.at(index),
          size,
          firstTile,
          locateBlock: blocks,
        };
        const cost = (this.elementCost(placed) * blockSize.width * blockSize.height) / GROUP_SIZE;
        steps.launch(kernelsOf(this.stencil).staged, this.structure, blocks.count, args, cost);
      }
    }
  }

  /** Instructions, if all of each area is read. */
  private elementCost({ plane }: PlacedPlane): number {
    const costOf = ({ area, as }: PlaneRead): number =>
      3 * area.width * area.height * slowdownOf(as, this.steps.traits);
    return plane.reads.reduce((cost, read) => cost + costOf(read), 1);
  }

  private tilesOf({ width, height, batch }: StoredImage, size: TileSize): Grid {
    return gridOf({ width: width * channelsOf(this.structure), height, batch }, size);
  }

  private argumentsFor(target: StoredImage, locateTile: Grid): Given<CommonParameters> {
    const { sources, passes, last } = this.work;
    return { sources, passes: passes.map((pass) => pass.arguments), last, target, locateTile };
  }

  /** A whole image, halved along whichever axis adds less overlap until its planes fit the device. */
  private largestTile({ width, height }: StoredImage): TileSize {
    const pitch = roundUp(width, PIXEL_ALIGNMENT) * channelsOf(this.structure);
    let size = { width: pitch, height: roundUp(height, TILE_STEP.height) };
    while (this.tilesThatFit(size) < 1) {
      const halves = (['height', 'width'] as const)
        .filter((axis) => size[axis] > TILE_STEP[axis])
        .map((axis) => ({ ...size, [axis]: roundUp(size[axis] / 2, TILE_STEP[axis]) }));
      if (halves.length === 0) break;
      [size] = halves.sort((a, b) => overlapOf(this.planes, a) - overlapOf(this.planes, b));
    }
    return size;
  }

  private tilesThatFit(size: TileSize): number {
    const { traits } = this.steps;
    const largest = Math.max(...this.planes.slice(0, -1).map((placed) => planeBytes(placed, size)));
    return Math.floor(
      Math.min(bufferLimit(traits) / largest, traits.scratchBytes / 2 / scratchBytes(this.planes, size)),
    );
  }
}

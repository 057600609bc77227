// Plans a stencil's launches: in tiles where its margins are small, and otherwise a pass or a plane at a time.

import { bytesOf } from '../../image/dtype.js';
import { MAX_IMAGE_BYTES, shapeOf } from '../../image/image.js';
import { ceilDivide, clampNumber, roundUp } from '../../image/integers.js';
import { divisorArgument } from '../../kernel/index.js';
import type { BorderRule } from '../graph/pixel-function.js';
import type { LaunchArguments, RoutinePlan, StoredImage, Traits } from '../index.js';
import { BLOCKS, kernelsOf, planesOf, type Structure } from './kernels.js';
import {
  chooseTile,
  overlapOf,
  type PlacedPlane,
  planeBytes,
  scratchBytes,
  sizeOf,
  TILE_STEP,
  type TileSize,
} from './layout.js';
import type { Stencil } from './plane.js';

/** The overlap between tiles at which a trip through memory is cheaper: for two passes together, and for one. */
const MAX_OVERLAP = { fused: 1.7, single: 3 };

export interface StencilJob<Pass> {
  readonly stencil: Stencil<Pass>;
  /** One pass; or one along y and then one along x. */
  readonly passes: readonly Pass[];
  readonly rule: BorderRule;
  /** Under the rule `fill`, what lies outside the input of each pass. */
  readonly fills: readonly number[];
  readonly arguments?: LaunchArguments;
}

/** Filters a routine's input into its output. */
export function runStencil<Pass>(plan: RoutinePlan, job: StencilJob<Pass>): void {
  const [source, target] = [plan.input(0), plan.output()];
  const whole = new StencilRun(plan, job, source);
  const fusedTile = job.passes.length === 2 && chooseTile(whole.planes, plan.traits, MAX_OVERLAP.fused);
  if (job.passes.length === 1 || fusedTile) {
    whole.writeTo(target, fusedTile || undefined);
    return;
  }
  const [down, across] = job.passes.map((pass, at) => ({ ...job, passes: [pass], fills: [job.fills[at]] }));
  const first = new StencilRun(plan, down, source);
  const { dtype } = first.planes[first.planes.length - 1].plane;
  if (source.pitch * target.height * source.batch * bytesOf(dtype) > bufferLimit(plan.traits)) {
    whole.writeTo(target);
    return;
  }
  const between = plan.temporaryImage({ ...shapeOf(source), dtype, height: target.height });
  first.writeTo(between);
  new StencilRun(plan, across, between).writeTo(target);
}

function bufferLimit({ maxBufferBytes, scratchBytes }: Traits): number {
  return Math.min(maxBufferBytes, scratchBytes / 2, MAX_IMAGE_BYTES);
}

class StencilRun<Pass> {
  readonly planes: readonly PlacedPlane[];
  private readonly plan: RoutinePlan;
  private readonly job: StencilJob<Pass>;
  private readonly source: StoredImage;
  private readonly structure: Structure<Pass>;

  constructor(plan: RoutinePlan, job: StencilJob<Pass>, source: StoredImage) {
    const { schedule, emulatesF64 } = plan.traits;
    const { dtype, channels } = source;
    this.plan = plan;
    this.job = job;
    this.source = source;
    this.structure = { passes: job.passes, rule: job.rule, dtype, channels, machine: { schedule, emulatesF64 } };
    this.planes = planesOf(job.stencil, this.structure);
  }

  writeTo(target: StoredImage, size = chooseTile(this.planes, this.plan.traits, MAX_OVERLAP.single)): void {
    if (size) this.launchTiled(target, size);
    else this.launchStaged(target, this.largestTile(target));
  }

  private launchTiled(target: StoredImage, size: TileSize): void {
    const { schedule, threads } = this.plan.traits;
    const { tiles, args } = this.tiling(target, size);
    const scratch = schedule === 'cpu' ? this.scratchFor(threads, size) : {};
    const variant = { ...this.structure, size, endsFlush: schedule === 'cpu' && target.height > size.height };
    this.plan.launch(kernelsOf(this.job.stencil).tiled, variant, tiles, { ...args, ...scratch });
  }

  private launchStaged(target: StoredImage, size: TileSize): void {
    const { plan, planes } = this;
    const block = BLOCKS[plan.traits.schedule];
    const { tiles, args } = this.tiling(target, size);
    const atOnce = clampNumber(this.tilesThatFit(size), 1, tiles);
    const common = { ...args, ...this.scratchFor(atOnce, size), tileWidth: size.width, tileHeight: size.height };
    for (let firstTile = 0; firstTile < tiles; firstTile += atOnce) {
      for (const [index, placed] of planes.entries()) {
        const { width, height } = sizeOf(placed, size);
        const across = ceilDivide(width, placed.plane.lanes * block.columns);
        const down = ceilDivide(height, placed.plane.rows * block.rows);
        const groups = Math.min(atOnce, tiles - firstTile) * across * down;
        const place = { firstTile, blocksAcross: divisorArgument(across), blocksDown: divisorArgument(down) };
        plan.launch(kernelsOf(this.job.stencil).staged, { ...this.structure, index }, groups, { ...common, ...place });
      }
    }
  }

  /** A whole image, halved along whichever axis adds less overlap until its planes fit the device. */
  private largestTile({ pitch, height }: StoredImage): TileSize {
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
    const { traits } = this.plan;
    const largest = Math.max(...this.planes.slice(0, -1).map((placed) => planeBytes(placed, size)));
    return Math.floor(
      Math.min(bufferLimit(traits) / largest, traits.scratchBytes / 2 / scratchBytes(this.planes, size)),
    );
  }

  private scratchFor(tiles: number, size: TileSize): LaunchArguments {
    const buffers = this.planes.slice(0, -1).map((placed) => this.plan.temporary(tiles * planeBytes(placed, size)));
    return Object.fromEntries(buffers.map((buffer, index) => [`plane${index}`, buffer]));
  }

  private tiling(target: StoredImage, size: TileSize): { tiles: number; args: LaunchArguments } {
    const { source, job } = this;
    const targetElements = target.width * target.channels;
    const [across, down] = [ceilDivide(targetElements, size.width), ceilDivide(target.height, size.height)];
    const args = {
      ...job.arguments,
      fill: job.fills[0],
      source: source.buffer,
      sourcePitch: source.pitch,
      sourceWidth: source.width,
      sourceHeight: source.height,
      target: target.buffer,
      targetPitch: target.pitch,
      targetElements,
      targetHeight: target.height,
      tilesAcross: divisorArgument(across),
      tilesDown: divisorArgument(down),
    };
    return { tiles: across * down * target.batch, args };
  }
}

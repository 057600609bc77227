// Stores an expression that transposes. An item is a square block, so that both its loads and its stores are wide.

import type { Traits } from '../../devices/backend.js';
import { bytesOf } from '../../image/dtype.js';
import { roundUp, times } from '../../image/integers.js';
import { forStep, when } from '../../kernel/control.js';
import { constant, min, type Value } from '../../kernel/value.js';
import type { PixelFunction } from '../graph/pixel-function.js';
import type { Block } from '../graph/position.js';
import type { Expression, FusedInput } from '../plan/expression.js';
import { defineItemKernel } from '../plan/kernel.js';
import { gridOf, type StoredImage } from '../plan/layout.js';
import * as param from '../plan/param.js';
import type { Seen } from '../plan/parameter.js';
import type { Launcher } from '../plan/steps.js';
import { runShapeOf } from './runs.js';
import { withSchedule } from './store.js';

/** The pixels that a CPU worker takes at a time. Long rows keep the stores in streams, which matters more than loads. */
const TILE = { width: 2048, height: 32 };

const WARP = 32;

/** Items go down a strip before they go across, so that a warp's loads and stores both adjoin. */
interface Blocks {
  readonly size: number;
  /** How many blocks high a warp's share is, and how many warps high a strip. */
  readonly warpBlocks: number;
  readonly stripWarps: number;
}

const ENDS = { image: param.fused, target: param.output() };

function storeBlock({ image, target }: Seen<typeof ENDS>, block: Block, size: number): void {
  const { corner, isInside } = block;
  const rows = times(size, (row) => {
    // Rows past the last repeat it, so that their loads stay inside the buffers.
    const y = isInside ? corner.y.add(row) : min(corner.y.add(row), image.height.sub(1));
    return image.at(image.rowRun({ ...corner, y }, size, { block: { ...block, row } }));
  });
  const first = corner.batch.mul(image.height).add(corner.y).mul(image.rowPixels).add(corner.x);
  const store = (row: number): void =>
    target.as(image.dtype).store(first.add(image.rowPixels.mul(row)).mul(image.channels), rows[row]);
  when(
    isInside ? constant(1, 'bool') : corner.y.add(size).le(image.height),
    () => times(size, store),
    () => times(size - 1, (row) => when(corner.y.add(row).lt(image.height), () => store(row))),
  );
}

const storeStrips = defineItemKernel({
  name: 'blocks',
  parameters: { ...ENDS, across: param.divisor, down: param.divisor },
  item(index, { across, down, ...ends }, { size, warpBlocks, stripWarps }: Blocks) {
    const split = (number: Value, parts: number): Value[] => [number.shr(Math.log2(parts)), number.and(parts - 1)];
    const [warp, lane] = split(index, WARP);
    const [[warpX, warpY], [laneX, laneY]] = [split(warp, stripWarps), split(lane, warpBlocks)];
    const { quotient: strip, remainder: column } = across.divide(warpX.mul(WARP / warpBlocks).add(laneX));
    const { quotient: batch, remainder: row } = down.divide(
      strip.mul(stripWarps).add(warpY).mul(warpBlocks).add(laneY),
    );
    const corner = { x: column.mul(size), y: row.mul(size), batch };
    when(batch.lt(ends.image.batch), () => storeBlock(ends, { corner, isInside: false }, size));
  },
});

const storeTiles = defineItemKernel({
  name: 'tiles',
  parameters: { ...ENDS, locate: param.grid },
  item(index, { locate, ...ends }, { size, isRoomy }: { size: number; isRoomy: boolean }) {
    const { width, height } = ends.image;
    const tile = locate(index);
    const [left, top] = [tile.x.mul(TILE.width), tile.y.mul(TILE.height)];
    const right = left.add(min(width.sub(left), TILE.width));
    const bottom = top.add(min(height.sub(top), TILE.height));
    // A block that would overhang moves back, and stores some pixels a second time.
    const inside = (start: Value, length: Value): Value => (isRoomy ? min(start, length.sub(size)) : start);
    forStep(top, bottom, size, (y) =>
      forStep(left, right, size, (x) => {
        const corner = { x: inside(x, width), y: inside(y, height), batch: tile.batch };
        storeBlock(ends, { corner, isInside: isRoomy }, size);
      }),
    );
  },
});

function suitsBlocks(expression: Expression, traits: Traits): boolean {
  return expression.result.padded && !runShapeOf(expression, traits).ofElements;
}

function blocksOf(expression: Expression, traits: Traits): Blocks {
  const { length } = runShapeOf(expression, traits);
  const { channels, dtype } = expression.result;
  // Four pixels of three bytes fit one register. Sixteen would straddle three, and need far more shuffles.
  if (traits.schedule === 'cpu') return { size: channels === 3 ? 4 : length, warpBlocks: 1, stripWarps: 1 };
  if (channels !== 3) return { size: length, warpBlocks: 8, stripWarps: 1 };
  // A row of three-channel pixels takes three stores, each leaving gaps between threads. Small blocks keep the gaps short.
  const size = Math.max(1, 4 / bytesOf(dtype));
  // A flat warp stores long runs, and the warps of a group share what the cache has fetched. Lone pixels need a taller one.
  return size > 1 ? { size, warpBlocks: 2, stripWarps: 8 } : { size, warpBlocks: 4, stripWarps: 1 };
}

function storeInBlocks(steps: Launcher, image: FusedInput, result: StoredImage): void {
  const blocks = blocksOf(image.expression, steps.traits);
  const { size, warpBlocks, stripWarps } = blocks;
  const { width, height, batch, buffer: target } = result;
  if (steps.traits.schedule === 'gpu') {
    const { across, down } = gridOf(result, { width: size, height: size });
    const count = roundUp(across * roundUp(down * batch, stripWarps * warpBlocks), stripWarps * WARP);
    steps.forEach(storeStrips, blocks, count, { image, target, across, down });
    return;
  }
  const grid = gridOf(result, TILE);
  const cost = (4 * image.expression.cost * Math.min(TILE.width, width) * Math.min(TILE.height, height)) / size;
  const isRoomy = Math.min(width, height) >= size;
  steps.forEach(storeTiles, { size, isRoomy }, grid.count, { image, target, locate: grid }, cost);
}

/** For a function that reads each element of its input once, with x and y swapped. See `Address.block`. */
export function transposing<Variant = undefined>(pixelFunction: PixelFunction<Variant>): PixelFunction<Variant> {
  return withSchedule({ suits: suitsBlocks, store: storeInBlocks }, { ...pixelFunction, reads: 'transposed' });
}

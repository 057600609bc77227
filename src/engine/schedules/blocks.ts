// Stores an expression that transposes. An item is a square block, so that both its loads and its stores are wide.

import type { Traits } from '../../devices/backend.js';
import { bytesOf } from '../../image/dtype.js';
import { ceilDivide, roundUp, times } from '../../image/integers.js';
import { forStep, when } from '../../kernel/control.js';
import { Divisor, divisorArgument } from '../../kernel/divisor.js';
import { argument } from '../../kernel/kernel.js';
import { output } from '../../kernel/memory.js';
import { constant, min, type Value } from '../../kernel/value.js';
import type { LaunchArguments } from '../graph/pixel-function.js';
import type { Block } from '../graph/position.js';
import type { Expression } from '../plan/expression.js';
import { transposes } from '../plan/fusion.js';
import type { StoredImage } from '../plan/layout.js';
import { openExpression, type Reader } from '../plan/reader.js';
import type { StepRecorder } from '../plan/steps.js';
import { runShapeOf } from './flat.js';
import type { ItemKernel } from './items.js';

/** The pixels that a CPU worker takes at a time. Long rows keep the stores in streams, which matters more than loads. */
const TILE_WIDTH = 2048;
const TILE_HEIGHT = 32;

interface Blocks {
  readonly expression: Expression;
  readonly size: number;
  /** Items go down a strip this many blocks high before they go across, so that a warp's loads and stores both adjoin. */
  readonly stripBlocks: number;
}

function storeBlock(image: Reader, block: Block, size: number): void {
  const { corner, isInside } = block;
  const rowPixels = argument('rowPixels').assumeMultipleOf(size);
  const rows = times(size, (row) => {
    // Rows past the last repeat it, so that their loads stay inside the buffers.
    const y = isInside ? corner.y.add(row) : min(corner.y.add(row), image.height.sub(1));
    return image.at(image.rowRun({ ...corner, y }, size, { ...block, row }));
  });
  const first = corner.batch.mul(image.height).add(corner.y).mul(rowPixels).add(corner.x);
  const store = (row: number): void =>
    output('target', image.dtype).store(first.add(rowPixels.mul(row)).mul(image.channels), rows[row]);
  when(
    isInside ? constant(1, 'bool') : corner.y.add(size).le(image.height),
    () => times(size, store),
    () => times(size - 1, (row) => when(corner.y.add(row).lt(image.height), () => store(row))),
  );
}

const storeStrips: ItemKernel<Blocks> = {
  name: 'blocks',
  item(index, { expression, size, stripBlocks }) {
    const image = openExpression(expression);
    const { quotient: strip, remainder: column } = new Divisor('across').divide(index.shr(Math.log2(stripBlocks)));
    const blockRow = strip.mul(stripBlocks).add(index.and(stripBlocks - 1));
    const { quotient: batch, remainder: down } = new Divisor('down').divide(blockRow);
    const corner = { x: column.mul(size), y: down.mul(size), batch };
    when(batch.lt(image.batch), () => storeBlock(image, { corner, isInside: false }, size));
  },
};

const storeTiles: ItemKernel<Blocks & { readonly isRoomy: boolean }> = {
  name: 'tiles',
  item(index, { expression, size, isRoomy }) {
    const image = openExpression(expression);
    const { quotient: tileRow, remainder: column } = new Divisor('across').divide(index);
    const { quotient: batch, remainder: down } = new Divisor('down').divide(tileRow);
    const [left, top] = [column.mul(TILE_WIDTH), down.mul(TILE_HEIGHT)];
    const right = left.add(min(image.width.sub(left), TILE_WIDTH));
    const bottom = top.add(min(image.height.sub(top), TILE_HEIGHT));
    // A block that would overhang moves back, and stores some pixels a second time.
    const inside = (start: Value, length: Value): Value => (isRoomy ? min(start, length.sub(size)) : start);
    forStep(top, bottom, size, (y) =>
      forStep(left, right, size, (x) => {
        const corner = { x: inside(x, image.width), y: inside(y, image.height), batch };
        storeBlock(image, { corner, isInside: isRoomy }, size);
      }),
    );
  },
};

export function suitsBlocks(expression: Expression, traits: Traits): boolean {
  const isTransposed = expression.terms.some(({ computed }) => computed && transposes(computed));
  return isTransposed && expression.result.padded && !runShapeOf(expression, traits).ofElements;
}

function blocksOf(expression: Expression, traits: Traits): Blocks {
  const { length } = runShapeOf(expression, traits);
  const { channels, dtype } = expression.result;
  // Four pixels of three bytes fit one register. Sixteen would straddle three, and need far more shuffles.
  if (traits.schedule === 'cpu') return { expression, size: channels === 3 ? 4 : length, stripBlocks: 1 };
  if (channels !== 3) return { expression, size: length, stripBlocks: 8 };
  // A row of three-channel pixels takes three stores, each leaving gaps between threads. Small blocks keep the gaps short.
  return { expression, size: Math.max(1, 4 / bytesOf(dtype)), stripBlocks: 4 };
}

export function storeInBlocks(
  steps: StepRecorder,
  expression: Expression,
  args: LaunchArguments,
  target: StoredImage,
): void {
  const blocks = blocksOf(expression, steps.traits);
  const { size, stripBlocks } = blocks;
  const onGpu = steps.traits.schedule === 'gpu';
  const [width, height] = onGpu ? [size, size] : [TILE_WIDTH, TILE_HEIGHT];
  const [across, down] = [ceilDivide(target.width, width), ceilDivide(target.height, height)];
  const count = across * roundUp(down * target.batch, stripBlocks);
  const grid = { across: divisorArgument(across), down: divisorArgument(down), rowPixels: target.rowPixels };
  const launch = { ...args, ...grid, target: target.buffer };
  const cost = (4 * expression.cost * Math.min(width, target.width) * Math.min(height, target.height)) / size;
  if (onGpu) steps.forEach(storeStrips, blocks, count, launch, cost);
  else
    steps.forEach(
      storeTiles,
      { ...blocks, isRoomy: Math.min(target.width, target.height) >= size },
      count,
      launch,
      cost,
    );
}

// Stores an expression that transposes. An item is a square block, so that both its loads and its stores are wide.

import type { Traits } from '../devices/backend.js';
import { bytesOf } from '../image/dtype.js';
import { ceilDivide, times } from '../image/integers.js';
import { when } from '../kernel/control.js';
import { Divisor, divisorArgument } from '../kernel/divisor.js';
import { argument } from '../kernel/kernel.js';
import { output } from '../kernel/memory.js';
import type { LaunchArguments } from './definitions.js';
import type { Expression } from './expression.js';
import { transposes } from './fusion.js';
import type { ItemKernel } from './items.js';
import { runShapeOf } from './kernels.js';
import type { StoredImage } from './layout.js';
import { openExpression } from './reader.js';
import type { StepRecorder } from './steps.js';

/** Items go down a strip of this many blocks before they go across, so that both sides fill whole cache lines. */
const STRIP_BLOCKS = 8;

/** What a GPU thread can hold in registers. */
const MAX_BLOCK_BYTES = 256;

const storeBlocks: ItemKernel<{ expression: Expression; size: number }> = {
  name: 'blocks',
  item(index, { expression, size }) {
    const image = openExpression(expression);
    const { quotient: strip, remainder: column } = new Divisor('blocksAcross').divide(
      index.shr(Math.log2(STRIP_BLOCKS)),
    );
    const blockRow = strip.mul(STRIP_BLOCKS).add(index.and(STRIP_BLOCKS - 1));
    const { quotient: batch, remainder: down } = new Divisor('blocksDown').divide(blockRow);
    const corner = { x: column.mul(size), y: down.mul(size), batch };
    const rowPixels = argument('rowPixels').assumeMultipleOf(size);

    when(batch.lt(image.batch), () => {
      for (const [row, value] of times(size, (row) => image.at(image.blockRow(corner, size, row))).entries()) {
        const y = corner.y.add(row);
        const pixel = batch.mul(image.height).add(y).mul(rowPixels).add(corner.x);
        when(y.lt(image.height), () => output('target', image.dtype).store(pixel.mul(image.channels), value));
      }
    });
  },
};

export function suitsBlocks(expression: Expression, traits: Traits): boolean {
  const isTransposed = expression.terms.some(({ computed }) => computed && transposes(computed));
  return isTransposed && expression.result.padded && !runShapeOf(expression, traits).ofElements;
}

function blockSizeOf(expression: Expression, traits: Traits): number {
  let size = runShapeOf(expression, traits).length;
  const pixelBytes = expression.result.channels * bytesOf(expression.result.dtype);
  while (traits.schedule === 'gpu' && size * size * pixelBytes > MAX_BLOCK_BYTES) size /= 2;
  return size;
}

export function storeInBlocks(
  steps: StepRecorder,
  expression: Expression,
  args: LaunchArguments,
  target: StoredImage,
): void {
  const size = blockSizeOf(expression, steps.traits);
  const [across, down] = [ceilDivide(target.width, size), ceilDivide(target.height, size)];
  const count = ceilDivide(down * target.batch, STRIP_BLOCKS) * STRIP_BLOCKS * across;
  const grid = { blocksAcross: divisorArgument(across), blocksDown: divisorArgument(down) };
  const launch = { ...args, ...grid, target: target.buffer, rowPixels: target.rowPixels };
  steps.forEach(storeBlocks, { expression, size }, count, launch, 4 * size * expression.cost);
}

// Stores an expression that uses coordinates, on the CPU. Whatever depends on the row alone is then computed once for a
// stretch of it, where a flat loop would divide to find the coordinates of every run.

import type { Traits } from '../../devices/backend.js';
import { ceilDivide, roundUp } from '../../image/integers.js';
import { forStep } from '../../kernel/control.js';
import { Divisor, divisorArgument } from '../../kernel/divisor.js';
import { argument } from '../../kernel/kernel.js';
import { output } from '../../kernel/memory.js';
import { min } from '../../kernel/value.js';
import type { LaunchArguments } from '../graph/pixel-function.js';
import { type Expression, usesCoordinates } from '../plan/expression.js';
import { PIXEL_ALIGNMENT, type StoredImage } from '../plan/layout.js';
import { openExpression } from '../plan/reader.js';
import type { StepRecorder } from '../plan/steps.js';
import { runShapeOf } from './flat.js';
import type { ItemKernel } from './items.js';

/** Longer rows are cut up, so that workers can share them. */
const MAX_STRETCH = 2048;

const storeStretch: ItemKernel<{ expression: Expression; length: number }> = {
  name: 'rows',
  item(index, { expression, length }) {
    const image = openExpression(expression);
    const [stretch, rowPixels] = ['stretch', 'rowPixels'].map((name) =>
      argument(name).assumeMultipleOf(PIXEL_ALIGNMENT),
    );
    const { quotient: row, remainder: across } = new Divisor('stretchesAcross').divide(index);
    const { quotient: batch, remainder: y } = new Divisor('rowsDown').divide(row);
    const first = across.mul(stretch);
    forStep(first, first.add(min(stretch, rowPixels.sub(first))), length, (x) => {
      const value = image.at(image.rowRun({ x, y, batch }, length));
      output('target', image.dtype).store(row.mul(rowPixels).add(x).mul(image.channels), value);
    });
  },
};

/** Pixels of many channels that move are best taken whole, one at a time, up to this many channels. */
const MAX_MOVED_CHANNELS = 16;

/** Beyond this, a warp's long runs no longer fit the registers. */
const MAX_GATHERING_COST = 150;

function runLengthOf(expression: Expression, traits: Traits): number | undefined {
  const { length, ofElements } = runShapeOf(expression, traits);
  const { terms, cost, result } = expression;
  if (!ofElements) {
    const gathers = terms.some(({ computed }) => computed?.pixelFunction.slanted);
    return gathers && cost * result.channels > MAX_GATHERING_COST ? 4 : length;
  }
  const moves = terms.some(({ computed }) => computed?.inputs.some(({ broadcast }) => !broadcast));
  return moves && terms.every(({ channels }) => channels <= MAX_MOVED_CHANNELS) ? 1 : undefined;
}

export function suitsRows(expression: Expression, traits: Traits): boolean {
  if (traits.schedule !== 'cpu' || !expression.result.padded) return false;
  return expression.terms.some(usesCoordinates) && runLengthOf(expression, traits) !== undefined;
}

export function storeInRows(
  steps: StepRecorder,
  expression: Expression,
  args: LaunchArguments,
  target: StoredImage,
): void {
  const { rowPixels, height, batch, buffer } = target;
  const length = runLengthOf(expression, steps.traits) as number;
  const stretch = roundUp(rowPixels / ceilDivide(rowPixels, MAX_STRETCH), PIXEL_ALIGNMENT);
  const across = ceilDivide(rowPixels, stretch);
  const grid = { stretch, rowPixels, stretchesAcross: divisorArgument(across), rowsDown: divisorArgument(height) };
  const cost = (4 * expression.cost * stretch) / length;
  steps.forEach(
    storeStretch,
    { expression, length },
    across * height * batch,
    { ...args, ...grid, target: buffer },
    cost,
  );
}

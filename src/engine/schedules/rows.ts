// Stores an expression that uses coordinates, on the CPU. Whatever depends on the row alone is then computed once for a
// stretch of it, where a flat loop would divide to find the coordinates of every run.

import type { Traits } from '../../devices/backend.js';
import { ceilDivide, roundUp } from '../../image/integers.js';
import { forStep } from '../../kernel/control.js';
import { min } from '../../kernel/value.js';
import { type Expression, type FusedInput, usesCoordinates } from '../plan/expression.js';
import { defineItemKernel } from '../plan/kernel.js';
import { gridOf, PIXEL_ALIGNMENT, type StoredImage } from '../plan/layout.js';
import * as param from '../plan/param.js';
import type { Launcher } from '../plan/steps.js';
import { runShapeOf } from './runs.js';

/** Longer rows are cut up, so that workers can share them. */
const MAX_STRETCH = 2048;

const storeStretch = defineItemKernel({
  name: 'rows',
  parameters: {
    image: param.fused,
    target: param.outputImage,
    locate: param.grid,
    stretch: param.multipleOf(PIXEL_ALIGNMENT),
  },
  item(index, { image, target, locate, stretch }, length: number) {
    const { x: across, y, batch } = locate(index);
    const [first, rowStart] = [across.mul(stretch), target.rowStart(y, batch)];
    forStep(first, first.add(min(stretch, target.rowPixels.sub(first))), length, (x) =>
      target.elements.store(rowStart.add(x.mul(image.channels)), image.at(image.rowRun({ x, y, batch }, length))),
    );
  },
});

/** Pixels of many channels that move are best taken whole, one at a time, up to this many channels. */
const MAX_MOVED_CHANNELS = 16;

/** Beyond this, a warp's long runs no longer fit the registers. */
const MAX_GATHERING_COST = 150;

function runLengthOf(expression: Expression, traits: Traits): number | undefined {
  const { length, ofElements } = runShapeOf(expression, traits);
  const { terms, cost, result } = expression;
  if (!ofElements) {
    return expression.isSlanted && cost * result.channels > MAX_GATHERING_COST ? 4 : length;
  }
  const moves = terms.some(({ computed }) => computed?.inputs.some(({ broadcast }) => !broadcast));
  return moves && terms.every(({ channels }) => channels <= MAX_MOVED_CHANNELS) ? 1 : undefined;
}

export function suitsRows(expression: Expression, traits: Traits): boolean {
  if (traits.schedule !== 'cpu' || !expression.result.padded) return false;
  return expression.terms.some(usesCoordinates) && runLengthOf(expression, traits) !== undefined;
}

export function storeInRows(steps: Launcher, image: FusedInput, target: StoredImage): void {
  const { rowPixels } = target;
  const length = runLengthOf(image.expression, steps.traits) as number;
  const stretch = roundUp(rowPixels / ceilDivide(rowPixels, MAX_STRETCH), PIXEL_ALIGNMENT);
  const grid = gridOf(target, { width: stretch, height: 1 });
  const cost = (4 * image.expression.cost * stretch) / length;
  steps.forEach(storeStretch, length, grid.count, { image, target, locate: grid, stretch }, cost);
}

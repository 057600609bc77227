// Stores an expression, and any siblings, as one flat loop over runs. Row padding is computed like the rest.

import type { FusedInput } from '../plan/expression.js';
import { defineItemKernel } from '../plan/kernel.js';
import type { StoredImage } from '../plan/layout.js';
import * as param from '../plan/param.js';
import type { Launcher } from '../plan/steps.js';
import { type RunShape, runShapeOf } from './runs.js';

const storeRuns = defineItemKernel({
  name: 'pixels',
  parameters: { image: param.fused, targets: param.list(param.output()) },
  item(index, { image, targets }, { length, ofElements }: RunShape) {
    const first = index.mul(length);
    const at = ofElements ? image.elementRun(first, length) : image.pixelRun(first, length);
    const values = image.results.map((result) => result.at(at));
    for (const [result, value] of values.entries()) targets[result].as(image.dtype).store(index.mul(at.lanes), value);
  },
});

export function storeFlat(steps: Launcher, image: FusedInput, results: readonly StoredImage[]): void {
  const { expression, storedPixels } = image;
  const run = runShapeOf(expression, steps.traits, { mayCutPixels: true });
  const count = (storedPixels * (run.ofElements ? expression.result.channels : 1)) / run.length;
  const targets = results.map(({ buffer }) => buffer);
  steps.forEach(storeRuns, run, count, { image, targets }, 4 * expression.cost);
}

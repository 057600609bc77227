// Plans a reduction as passes, each of which shortens the lines until one element of each is left.

import type { Routine } from '../../engine/index.js';
import type { Axis } from '../../image/image.js';
import { totalTypeOf } from './accumulators.js';
import { linesAlong, neighbouringAxes, packedLines, reducedShape } from './lines.js';
import { planLongPass } from './long-pass.js';
import type { Operator } from './operators.js';
import { fusedSource, scratchSource } from './run-source.js';
import { writeResult } from './run-target.js';
import { planShortPass, suitsShortPass } from './short-pass.js';

export const reduction: Routine<{ operator: Operator; axes: readonly Axis[] }> = {
  name: 'reduce',
  fusedInputs: [0],
  plan(plan, { operator, axes }) {
    let [shape] = plan.inputShapes;
    let source = fusedSource(plan.fused(0));
    const sets = neighbouringAxes(shape, axes, plan.traits);
    // With nothing to reduce, one pass still computes the image and converts it.
    if (sets.length === 0) sets.push([axes[0]]);

    for (const set of sets) {
      let lines = linesAlong(shape, set);
      shape = reducedShape(shape, set);
      do {
        const job = { operator, source, lines, traits: plan.traits };
        const pass = suitsShortPass(job) ? planShortPass(plan, job) : planLongPass(plan, job);
        if (pass.length === 1 && set === sets.at(-1)) return writeResult(plan, pass.lanes, pass.launch);

        lines = packedLines(lines.outer, pass.length, lines.inner);
        const element = totalTypeOf(operator, source.element);
        const totals = scratchSource(plan, { element, channels: shape.channels, count: lines.outer * lines.stride });
        pass.launch(totals);
        source = totals;
      } while (lines.length > 1);
    }
  },
};

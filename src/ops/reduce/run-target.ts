// What a pass writes: runs of a routine's result, or of the next pass's source.

import { defineItemKernel, type Parameter, type PlanBuffer, param, type RoutinePlan } from '../../engine/index.js';
import type { DType } from '../../image/dtype.js';
import { bitsOf, type Element, isNarrow, type Value } from '../../kernel/index.js';
import { wordOf } from './operators.js';

/** A launch gives it for a `RUN_TARGET`. A scratch source is one. */
export interface RunTarget {
  readonly buffer: PlanBuffer;
  readonly element: Element;
}

export interface RunWriter {
  /** Stores the run with this number, among runs of its length. Its values must fit the target's type. */
  store(run: Value, values: Value): void;
}

export const RUN_TARGET: Parameter<RunTarget, RunWriter> = param.seenAs(
  param.group({ buffer: param.output(), element: param.fixed<Element>() }),
  ({ buffer, element }) => ({
    store: (run, values) => buffer.as(element).store(run.mul(values.lanes), values.fitTo(element)),
  }),
);

const narrowing = defineItemKernel({
  name: 'narrow',
  parameters: { words: param.input(), target: RUN_TARGET },
  item: (run, { words, target }, dtype: DType) => target.store(run, words.as(wordOf(dtype)).load(run.mul(4), 4)),
});

/** Lets `write` store the routine's result `lanes` at a time: by way of 32 bits, if that would split a GPU's words. */
export function writeResult(plan: RoutinePlan, lanes: number, write: (target: RunTarget) => void): void {
  const { buffer, dtype } = plan.outputAsStored();
  const target = { buffer, element: dtype };
  if (plan.traits.schedule === 'cpu' || !isNarrow(dtype) || lanes % 4 === 0) {
    write(target);
    return;
  }
  const words = plan.temporary((buffer.bytes * 32) / bitsOf(dtype));
  write({ buffer: words, element: wordOf(dtype) });
  plan.forEach(narrowing, dtype, words.bytes / 16, { words, target });
}

// One pass of a reduction: what it is asked to do, and what planning it gives.

import { isEmulated, runShapeOf, type Traits } from '../../engine/index.js';
import { greatestCommonDivisor } from '../../image/integers.js';
import { bitsOf } from '../../kernel/index.js';
import { totalTypeOf } from './accumulators.js';
import type { Lines } from './lines.js';
import type { Operator } from './operators.js';
import type { RunSource } from './run-source.js';
import type { RunTarget } from './run-target.js';

export interface PassJob {
  readonly operator: Operator;
  readonly source: RunSource;
  readonly lines: Lines;
  readonly traits: Traits;
}

/** Where a pass writes depends on whether it is the last, so it is planned first and launched afterwards. */
export interface PlannedPass {
  /** What is left of each line. */
  readonly length: number;
  /** How many totals a thread stores at once. */
  readonly lanes: number;
  launch(target: RunTarget): void;
}

const VECTOR_BYTES = 16;

/** The units in the run that a device reads best. Of a buffer, that is the fewest that make whole vectors. */
export function preferredUnits({ source: { image, element, unitLength }, traits }: PassJob): number {
  if (image) return runShapeOf(image.expression, traits).length;
  return VECTOR_BYTES / greatestCommonDivisor(VECTOR_BYTES, (unitLength * bitsOf(element)) / 8);
}

/** Such a pass unrolls nothing: each copy of emulated arithmetic is slow to compile, and gains nothing. */
export function hasEmulatedTotals({ operator, source, traits }: PassJob): boolean {
  const total = totalTypeOf(operator, source.element);
  // Adding i64 takes only a few instructions, even where it is emulated.
  return total === 'f64' && isEmulated(total, traits);
}

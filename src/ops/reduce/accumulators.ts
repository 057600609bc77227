// How one thread gathers runs into a total, for each operator and type.

import { isFloat } from '../../image/dtype.js';
import {
  bitsOf,
  constant,
  dot,
  type Element,
  foldLanes,
  integerOf,
  isNarrow,
  isSigned,
  select,
  type Value,
  variable,
} from '../../kernel/index.js';
import { combineAll, combinerOf, isExtreme, neutralRun, type Operator, wordOf } from './operators.js';

export interface Accumulation {
  readonly operator: Operator;
  /** Of the runs. */
  readonly element: Element;
  readonly lanes: number;
  /** Lanes that are equal modulo this number belong to one total. */
  readonly totals: number;
  /** The lanes that stay apart until the end: a multiple of `totals` that fills the device's registers. */
  readonly held: number;
}

export interface Accumulator {
  add(runs: readonly Value[]): void;
  totals(): Value;
}

/** The type of a pass's totals. Sums widen by one step in each pass, so 64 bits stay out of narrow types' loops. */
export function totalTypeOf(operator: Operator, element: Element): Element {
  if (isFloat(element) || isExtreme(operator)) return wordOf(element);
  if (operator === 'product') return 'f64';
  return isNarrow(element) ? wordOf(element) : 'i64';
}

/** How many elements fit in one of those totals. */
export function capacityOf(operator: Operator, element: Element): number {
  return operator === 'sum' && isNarrow(element) ? 2 ** (32 - bitsOf(element)) : Number.POSITIVE_INFINITY;
}

export function accumulatorFor(accumulation: Accumulation): Accumulator {
  const { operator, element, lanes, totals } = accumulation;
  if (operator !== 'sum') return plainAccumulator(accumulation);
  if (element === 'f32') return compensatedSum(accumulation);
  return element === 'u8' && totals === 1 && lanes % 4 === 0 ? byteSum(accumulation) : plainAccumulator(accumulation);
}

/** Combines up to 256 runs lane by lane, in the narrowest type that is safe. */
export function combineRuns(operator: Operator, runs: readonly Value[]): Value {
  const { element } = runs[0];
  if (isExtreme(operator)) return combineAll(runs, combinerOf(operator));
  const sumsBytes = operator === 'sum' && bitsOf(element) === 8;
  const wider = sumsBytes ? integerOf(16, isSigned(element)) : totalTypeOf(operator, element);
  const widened = runs.map((run) => run.to(wider));
  return combineAll(widened, sumsBytes ? (a, b) => a.addInRange(b) : combinerOf(operator));
}

function plainAccumulator({ operator, element, lanes, totals, held }: Accumulation): Accumulator {
  const combine = combinerOf(operator);
  const totalType = totalTypeOf(operator, element);
  // Narrow extremes are cheapest packed, as they were loaded.
  const [type, width] = isExtreme(operator) && isNarrow(element) ? [element, lanes] : [totalType, held];
  const total = variable(neutralRun(operator, { element: type, lanes: width }));
  return {
    add: (runs) => total.set(combine(total.get(), foldLanes(combineRuns(operator, runs).to(type), combine, width))),
    totals: () => foldLanes(total.get().to(totalType), combine, totals),
  };
}

function byteSum({ lanes }: Accumulation): Accumulator {
  const total = variable(constant(0, 'u32').splat(lanes / 4));
  return {
    add: (runs) => total.set(runs.reduce((sum, run) => dot(run, 1, sum), total.get())),
    totals: () => foldLanes(total.get(), combinerOf('sum')),
  };
}

/** Keeps what each addition rounds away (Knuth's two-sum), so the error does not grow with the length. */
function compensatedSum({ totals, held }: Accumulation): Accumulator {
  const add = combinerOf('sum');
  const [sum, lost] = [0, 0].map((zero) => variable(constant(zero, 'f32').splat(held)));
  return {
    add(runs) {
      const [before, addend] = [sum.get(), foldLanes(combineAll(runs, add), add, held).pin()];
      const after = before.add(addend).pin();
      const taken = after.sub(before).pin();
      const error = before.sub(after.sub(taken).pin()).pin().add(addend.sub(taken).pin());
      lost.set(lost.get().add(error));
      sum.set(after);
    },
    // Past an infinity, the error is NaN and the plain sum is the answer.
    totals: () => foldLanes(sum.get().add(select(lost.get().isNan(), 0, lost.get())), add, totals),
  };
}

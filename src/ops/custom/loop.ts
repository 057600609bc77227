// A loop that stays a loop in the kernel.

import { Checks } from '../../image/checks.js';
import { DTYPES, type DType } from '../../image/dtype.js';
import { cast, constantStep, record } from './calculate.js';
import { MAX_TURNS } from './limits.js';
import { broadcastChannels, choiceOf, holdsAll, isPlainNumber } from './promotion.js';
import { recorder } from './recorder.js';
import { constantIn, type Kind, type LoopBody, type Range, type Step } from './step.js';
import { isTraced, stepOf, traced } from './traced.js';
import type { LoopRange, Traced, TracedOperand } from './types.js';

const check = new Checks('loop');

/** Counters are exact in f32. */
const COUNTER_BOUNDS = { min: -(2 ** 24), max: 2 ** 24 };

/** What is carried only ever widens, so its types settle in fewer tracings than this. */
const MAX_TRACINGS = 8;

function fixedTurns(from: number, count: number): { count: Step; counter: Range } {
  if (count > MAX_TURNS)
    throw check.error('LIMIT_EXCEEDED', `${count} turns were asked for, and the limit is ${MAX_TURNS}`);
  check.integer('the count', count, { min: 0 });
  return { count: constantStep(count, 'i32'), counter: { min: from, max: from + Math.max(0, count - 1) } };
}

function turnsOf(range: LoopRange): { count: Step; counter: Range } {
  if (typeof range === 'number') return fixedTurns(0, range);
  if (isTraced(range)) {
    const step = stepOf('the count', range);
    const known = constantIn(step);
    if (known !== undefined) return fixedTurns(0, known);
    if (step.action.op !== 'number' || step.channels > 1 || step.action.channel !== undefined || !step.isLoose) {
      throw check.error('INVALID_ARGUMENT', 'the count must be a constant, or a number operand just as it was given');
    }
    return { count: cast(step, 'i32', false), counter: { min: 0, max: MAX_TURNS - 1 } };
  }
  if (typeof range !== 'object' || range === null || Array.isArray(range)) {
    throw check.invalid('the range', 'a count, or { from, to }', range);
  }
  const { from, to } = check.options(range, ['from', 'to']);
  if (isTraced(from) || isTraced(to)) {
    throw check.error('INVALID_ARGUMENT', 'from and to must be constants; a number operand can be a count');
  }
  const first = check.integer('from', from, COUNTER_BOUNDS);
  return fixedTurns(first, check.integer('to', to, { ...COUNTER_BOUNDS, min: first }) - first + 1);
}

function kindOf(steps: readonly Step[]): Kind {
  return { ...choiceOf(steps), channels: broadcastChannels('loop', steps) };
}

function isSameKind(a: Kind, b: Kind): boolean {
  return a.type === b.type && a.channels === b.channels && !a.isLoose === !b.isLoose;
}

/** A plain number starts as f32, which spares most sums a second tracing. */
function firstKindOf(step: Step): Kind {
  return isPlainNumber(step) ? { type: 'f32', channels: step.channels } : step;
}

function recordBody(range: Range, kinds: readonly Kind[], turn: (carried: Step[], counter: Step) => Step[]): LoopBody {
  return recorder().nested((steps) => {
    const type = DTYPES.find((dtype) => holdsAll(dtype, [range.min, range.max])) as DType;
    const counter = record({ op: 'counter' }, { type, channels: 1, isLoose: true }, [], {
      whole: range,
      isUniform: true,
    });
    const carried = kinds.map((kind) => record({ op: 'carried' }, kind));
    const next = turn(carried, counter).map((step, at) => cast(step, kindOf([carried[at], step]).type));
    return { counter, carried, steps, next };
  });
}

/**
 * A loop that is not unrolled, inside the function given to `defineOperation`. As with an array's `reduce`, `body` gets
 * what is carried and the counter, and returns what the next turn gets. An array carries several values.
 */
export function loop<const Initial extends readonly TracedOperand[]>(
  range: LoopRange,
  initial: Initial,
  body: (carried: { -readonly [K in keyof Initial]: Traced }, counter: Traced) => readonly TracedOperand[],
): { -readonly [K in keyof Initial]: Traced };
export function loop(
  range: LoopRange,
  initial: Traced | number | boolean,
  body: (carried: Traced, counter: Traced) => TracedOperand,
): Traced;
export function loop(range: LoopRange, initial: unknown, body: (carried: never, counter: Traced) => unknown): unknown {
  const { count, counter } = turnsOf(range);
  if (typeof body !== 'function') throw check.invalid('the body', 'a function', body);
  const length = Array.isArray(initial) ? initial.length : undefined;
  const pack = (steps: Step[]): unknown => (length === undefined ? traced(steps[0]) : steps.map(traced));
  const unpack = (name: string, given: unknown): Step[] => {
    if (length === undefined) return [stepOf(name, given)];
    if (!Array.isArray(given) || given.length !== length) {
      throw check.invalid("the body's result", `an array of ${length}, like the initial values`, given);
    }
    return Array.from(given, (value, at) => stepOf(`${name}[${at}]`, value));
  };
  const turn = (carried: Step[], index: Step): Step[] =>
    unpack("the result of a loop's body", body(pack(carried) as never, traced(index)));

  const first = unpack("a loop's initial value", initial);
  let kinds = first.map(firstKindOf);
  for (let tracing = 0; tracing < MAX_TRACINGS; tracing++) {
    const recorded = recordBody(counter, kinds, turn);
    kinds = recorded.carried.map((step, at) => kindOf([step, recorded.next[at]]));
    if (!kinds.every((kind, at) => isSameKind(kind, recorded.carried[at]))) continue;
    const args = [count, ...first.map((step, at) => cast(step, kinds[at].type))];
    const whole = record({ op: 'loop', from: counter.min }, { type: 'bool', channels: 1 }, args, { body: recorded });
    return pack(kinds.map((kind, index) => record({ op: 'outcome', index }, kind, [whole])));
  }
  throw check.error('INVALID_ARGUMENT', 'the body gives another dtype at each turn; convert its result with to');
}

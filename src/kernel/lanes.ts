// Rearranging the lanes of values. All of it is one IR operation, a shuffle with constant indices.

import { internalError } from '../image/errors.js';
import { times } from '../image/integers.js';
import { constantLane, type Element, type Instruction } from './ir.js';
import { constant, operation, Value } from './value.js';

/** Where a shuffle's lane comes from: which of its arguments, and which lane of that. */
export function shuffleSource(args: readonly Instruction[], index: number): { arg: number; lane: number } {
  let lane = index;
  for (let arg = 0; arg < args.length; arg++) {
    if (lane >= 0 && lane < args[arg].lanes) return { arg, lane };
    lane -= args[arg].lanes;
  }
  throw internalError(`a shuffle has no lane ${index}`);
}

function origin(args: readonly Instruction[], index: number): { source: Instruction; lane: number } {
  const { arg, lane } = shuffleSource(args, index);
  const source = args[arg];
  if (source.op === 'splat') return { source: source.args[0], lane: 0 };
  return source.op === 'shuffle' ? origin(source.args, source.immediates[lane]) : { source, lane };
}

/** Picks lanes by their index in the sources laid end to end. */
export function shuffle(sources: readonly Value[], indices: readonly number[]): Value {
  const { element } = sources[0];
  if (sources.some((source) => source.element !== element)) throw internalError('a shuffle of mixed types');
  const args = sources.map((source) => source.instruction);
  const picks = indices.map((index) => origin(args, index));
  if (picks.every(({ source }) => source.op === 'constant')) {
    const numbers = picks.map(({ source, lane }) => constantLane(source, lane));
    return constant(numbers, element);
  }

  const starts = new Map<Instruction, number>();
  let total = 0;
  const immediates = picks.map(({ source, lane }) => {
    const start = starts.get(source) ?? total;
    if (start === total) {
      starts.set(source, start);
      total += source.lanes;
    }
    return start + lane;
  });
  const used = [...starts.keys()].map((source) => new Value(source));
  if (total === 1) return used[0].splat(indices.length);
  if (used.length === 1 && total === indices.length && immediates.every((lane, at) => lane === at)) return used[0];
  return operation('shuffle', { element, lanes: indices.length }, used, immediates);
}

function pick(sources: readonly Value[], count: number, indexOf: (lane: number) => number): Value {
  return shuffle(sources, times(count, indexOf));
}

/** `[0, 1, …, count - 1]`. */
export function laneIndices(count: number, element: Element = 'i32'): Value {
  return constant([...Array(count).keys()], element);
}

export function slice(value: Value, first: number, count: number): Value {
  return pick([value], count, (lane) => first + lane);
}

export function laneOf(value: Value, lane: number): Value {
  return shuffle([value], [lane]);
}

export function lanesOf(value: Value): Value[] {
  return times(value.lanes, (lane) => laneOf(value, lane));
}

export function concat(values: readonly Value[]): Value {
  const count = values.reduce((total, value) => total + value.lanes, 0);
  return pick(values, count, (lane) => lane);
}

export function reverse(value: Value): Value {
  return pick([value], value.lanes, (lane) => value.lanes - 1 - lane);
}

/** `[a0, b0, a1, b1, …]` from values of equal length. */
export function interleave(values: readonly Value[]): Value {
  const count = values.length;
  const { lanes } = values[0];
  return pick(values, count * lanes, (lane) => (lane % count) * lanes + Math.floor(lane / count));
}

/** Undoes `interleave`. */
export function deinterleave(value: Value, count: number): Value[] {
  return times(count, (first) => pick([value], value.lanes / count, (lane) => first + lane * count));
}

/** `[a, a, b, b]` from `[a, b]`. */
export function repeatEach(value: Value, count: number): Value {
  return pick([value], value.lanes * count, (lane) => Math.floor(lane / count));
}

/** `[a, b, a, b]` from `[a, b]`. */
export function repeatAll(value: Value, count: number): Value {
  return pick([value], value.lanes * count, (lane) => lane % value.lanes);
}

/** Combines the halves of a value until `keep` lanes are left, each the total of the lanes equal to it modulo `keep`. */
export function foldLanes(value: Value, combine: (a: Value, b: Value) => Value, keep = 1): Value {
  const groups = value.lanes / keep;
  if (groups === 1) return value;
  const half = Math.floor(groups / 2) * keep;
  const folded = foldLanes(combine(slice(value, 0, half), slice(value, half, half)), combine, keep);
  return groups % 2 === 0 ? folded : combine(folded, slice(value, 2 * half, keep));
}

/** Applies scalar code to each lane in turn. */
export function perLane(values: readonly Value[], compute: (...lanes: Value[]) => Value): Value {
  const count = Math.max(...values.map((value) => value.lanes));
  return concat(times(count, (lane) => compute(...values.map((value) => laneOf(value.splat(count), lane)))));
}

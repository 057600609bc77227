// Recognises indices that are one scalar plus a constant for each lane, so that a gather can be a load and a shuffle.

import { times } from '../image/integers.js';
import { bitsOf, constantLane, type Instruction, isInteger, uniformConstant } from './ir.js';
import { constant, Value } from './value.js';

export interface LanePattern {
  /** An i32. */
  readonly base: Value;
  readonly offsets: readonly number[];
}

export function lanePattern(index: Value): LanePattern | undefined {
  const found = new Map<Instruction, LanePattern | undefined>();
  const find = (value: Instruction): LanePattern | undefined => {
    if (!found.has(value)) found.set(value, analyse(value, find));
    return found.get(value);
  };
  return find(index.instruction);
}

/** The least and the greatest lane of a regular index, as scalars, and how far apart they are. */
export function laneRange(index: Value): { low: Value; high: Value; span: number } | undefined {
  const pattern = lanePattern(index);
  if (!pattern) return undefined;
  const [first, last] = [Math.min(...pattern.offsets), Math.max(...pattern.offsets)];
  return { low: pattern.base.add(first), high: pattern.base.add(last), span: last - first };
}

function analyse(value: Instruction, find: (value: Instruction) => LanePattern | undefined): LanePattern | undefined {
  const { op, args, lanes, element } = value;
  if (!isInteger(element) || bitsOf(element) !== 32) return undefined;
  if (op === 'constant') {
    return { base: constant(0, 'i32'), offsets: times(lanes, (lane) => constantLane(value, lane) | 0) };
  }
  if (lanes === 1) return { base: new Value(value).to('i32'), offsets: [0] };
  if (!['splat', 'shuffle', 'convert', 'assume', 'add', 'sub', 'mul', 'shl', 'shr', 'and'].includes(op)) {
    return undefined;
  }

  const patterns = args.map(find);
  if (!patterns.every((pattern) => pattern !== undefined)) return undefined;
  const [a, b] = patterns;
  const number = args.length === 2 ? uniformConstant(args[1]) : undefined;
  const mapped = (base: Value, change: (offset: number, lane: number) => number): LanePattern => ({
    base,
    offsets: a.offsets.map(change),
  });

  if (op === 'splat') return { base: a.base, offsets: times(lanes, () => a.offsets[0]) };
  if (op === 'convert' || op === 'assume') return a;
  if (op === 'shuffle') return shuffled(patterns, value.immediates);
  if (op === 'add') return mapped(a.base.add(b.base), (offset, lane) => offset + b.offsets[lane]);
  if (op === 'sub') return mapped(a.base.sub(b.base), (offset, lane) => offset - b.offsets[lane]);
  if (op === 'mul' && patterns.every(({ offsets }) => offsets.every((offset) => offset === 0))) {
    return mapped(a.base.mul(b.base), () => 0);
  }
  if (number === undefined) return undefined;
  if (op === 'mul') return mapped(a.base.mul(number), (offset) => offset * (number | 0));
  if (op === 'shl') return mapped(a.base.shl(number), (offset) => offset << number);

  // Shifts and masks split over a sum only where the offsets cannot carry into the bits that they cut.
  const { multiple } = a.base.instruction;
  const neverCarries = a.offsets.every((offset) => offset >= 0 && offset < multiple);
  if (op === 'shr' && (neverCarries || (element === 'i32' && multiple >= 2 ** number))) {
    return mapped(a.base.to(element).shr(number).to('i32'), (offset) => offset >> number);
  }
  const cutsLowBitsOnly = number >>> 0 < multiple || ~number >>> 0 < multiple;
  if (op === 'and' && (neverCarries || cutsLowBitsOnly)) return mapped(a.base.and(number), (offset) => offset & number);
  return undefined;
}

function shuffled(sources: readonly LanePattern[], indices: readonly number[]): LanePattern | undefined {
  const { base } = sources[0];
  if (sources.some((source) => source.base.instruction !== base.instruction)) return undefined;
  const offsets = sources.flatMap((source) => source.offsets);
  return { base, offsets: indices.map((index) => offsets[index]) };
}

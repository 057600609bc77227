// A traced function is a list of steps, each after those that it uses.

import type { DType } from '../../image/dtype.js';
import type { Interpolation } from '../geometry/weights.js';

export type StepType = DType | 'bool';

export type Arithmetic = 'add' | 'sub' | 'mul' | 'div' | 'neg' | 'abs' | 'floor' | 'round';
export type Elementary = 'sqrt' | 'exp' | 'log' | 'pow' | 'sin' | 'cos';
export type Comparison = 'eq' | 'ne' | 'lt' | 'le' | 'gt' | 'ge';
export type Logic = 'and' | 'or' | 'not';

/** What works on each channel alone. */
export type Primitive = Arithmetic | Elementary | Comparison | Logic | 'min' | 'max' | 'select' | 'to';

/** An operand, or one of its channels. */
export interface Plane {
  readonly operand: number;
  readonly channel?: number;
}

/** Plain data, which goes into the key. */
export type Action =
  | { readonly op: Primitive | 'join' | 'counter' | 'carried' }
  | { readonly op: 'constant'; readonly value: number }
  | ({ readonly op: 'number'; readonly mustFit?: boolean } & Plane)
  | { readonly op: 'coordinate'; readonly operand: number; readonly axis: 'x' | 'y' }
  | { readonly op: 'length'; readonly operand: number; readonly axis: 'width' | 'height' }
  /** Its arguments, if any, are offsets. */
  | ({ readonly op: 'read' } & Plane)
  | ({ readonly op: 'sample'; readonly interpolation: Interpolation } & Plane)
  | { readonly op: 'channel'; readonly channel: number }
  /** Its arguments are the number of turns, and what it carries at first. */
  | { readonly op: 'loop'; readonly from: number }
  /** What its argument, a loop, carries at the end. */
  | { readonly op: 'outcome'; readonly index: number };

export interface Range {
  readonly min: number;
  readonly max: number;
}

export interface Kind {
  readonly type: StepType;
  readonly channels: number;
  /** The user did not choose the type. It only holds the value exactly, and arithmetic on it is in f32. */
  readonly isLoose?: boolean;
}

export interface LoopBody {
  readonly counter: Step;
  readonly carried: readonly Step[];
  readonly steps: readonly Step[];
  /** What each of `carried` is in the next turn. */
  readonly next: readonly Step[];
}

export interface Step extends Kind {
  readonly action: Action;
  readonly args: readonly Step[];
  /** What the arguments are converted to, where that is not `type`. */
  readonly working?: StepType;
  /** Set if the value is always a whole number. */
  readonly whole?: Range;
  /** Made of constants and counters alone, and so the same for every pixel. */
  readonly isUniform?: boolean;
  readonly body?: LoopBody;
  /** Of a join: its channels before they were given one type. */
  readonly parts?: readonly Step[];
}

/** All that tracing knows of an operand. Numbers have no dtype. */
export interface OperandKind {
  readonly dtype?: DType;
  readonly channels: number;
}

export function constantIn({ action }: Step): number | undefined {
  return action.op === 'constant' ? action.value : undefined;
}

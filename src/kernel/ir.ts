// The kernel IR: typed SSA values of any number of lanes, in structured blocks.

import type { DType } from '../image/dtype.js';

export type Element = DType | 'i64' | 'bool';

export interface Type {
  readonly element: Element;
  readonly lanes: number;
}

/** Values that exist everywhere in a kernel, and so stand in no block. */
type FloatingOp = 'constant' | 'argument' | 'address' | 'groupIndex' | 'localIndex' | 'workerIndex';

/** Operations whose operands and result share a type, lane by lane. `Value` documents each. */
export type ArithmeticOp =
  | 'add'
  | 'sub'
  | 'mul'
  | 'div'
  | 'rem'
  | 'addInRange'
  | 'subInRange'
  | 'addSat'
  | 'subSat'
  | 'absDiff'
  | 'average'
  | 'mulHigh'
  | 'mulAdd'
  | 'min'
  | 'max'
  | 'minSkipNan'
  | 'maxSkipNan'
  | 'neg'
  | 'abs'
  | 'sqrt'
  | 'floor'
  | 'ceil'
  | 'trunc'
  | 'round'
  | 'pin'
  | 'and'
  | 'or'
  | 'xor'
  | 'not'
  | 'shl'
  | 'shr'
  | 'popcount'
  | 'leadingZeros';

export type CompareOp = 'eq' | 'ne' | 'lt' | 'le';

export type ConvertOp = 'convert' | 'fit' | 'saturate';

export type AtomicOp = 'atomicAdd' | 'atomicMin' | 'atomicMax' | 'atomicOr' | 'atomicCompareExchange';

export type TeamOp = 'exchange' | 'teamMin' | 'teamMax' | 'teamAdd';

/** Operations on machine registers, which only lowering emits. */
type RegisterOp = 'extract' | 'insert' | 'loadLane' | 'combine' | 'permuteBytes' | 'funnelShift' | 'extend' | 'narrow';

export type Op =
  | FloatingOp
  | ArithmeticOp
  | CompareOp
  | ConvertOp
  | AtomicOp
  | TeamOp
  | RegisterOp
  | 'isNan'
  | 'select'
  | 'any'
  | 'bitMask'
  | 'bitcast'
  | 'assume'
  | 'splat'
  | 'shuffle'
  | 'swizzle'
  | 'dot'
  | 'weighPairs'
  | 'polynomial'
  | 'get'
  | 'load'
  | 'loadLoosely'
  | 'gatherRuns';

/** A buffer that the launch binds, or memory that a GPU group shares. */
export interface Region {
  readonly name: string;
  readonly writable: boolean;
  /** Set for shared memory only. */
  readonly sharedBytes?: number;
  /** Written once and not read soon, so its lines should be the first to leave the cache. */
  readonly streaming?: boolean;
}

/** A mutable local. */
export interface Slot extends Type {
  readonly id: number;
}

/** An instruction before the builder has numbered it. */
export interface Request extends Type {
  readonly op: Op;
  readonly args: readonly Instruction[];
  /** A constant's lanes (or one number for all), a shuffle's source lanes, a team's size, and the like. */
  readonly immediates?: readonly number[];
  /** Of an argument. */
  readonly name?: string;
  readonly region?: Region;
  readonly slot?: Slot;
}

export interface Instruction extends Request {
  readonly id: number;
  readonly immediates: readonly number[];
  /** A power of two known to divide this integer. Lowering reads alignment from it. */
  readonly multiple: number;
}

export interface Store {
  readonly kind: 'store';
  readonly region: Region;
  readonly index: Instruction;
  readonly value: Instruction;
  /** Wasm only: a byte offset from the address, and how many of the value's bytes to store from which. */
  readonly part?: { readonly offset: number; readonly firstByte: number; readonly bytes: number };
}

export interface Loop {
  readonly kind: 'loop';
  readonly body: Block;
  /** Set where each turn adds a constant to a variable, and the first `break` tests it against a fixed end. */
  readonly counter?: { readonly slot: Slot; readonly step: number; readonly end: Instruction };
}

export type Statement =
  | { readonly kind: 'define'; readonly value: Instruction }
  | { readonly kind: 'assign'; readonly slot: Slot; readonly value: Instruction }
  | Store
  | { readonly kind: 'if'; readonly condition: Instruction; readonly yes: Block; readonly no: Block }
  | Loop
  | { readonly kind: 'break'; readonly condition: Instruction }
  | { readonly kind: 'barrier' };

export type Block = Statement[];

const BITS: Record<Element, number> = {
  bool: 1,
  u8: 8,
  i8: 8,
  u16: 16,
  i16: 16,
  u32: 32,
  i32: 32,
  f32: 32,
  i64: 64,
  f64: 64,
};

export function bitsOf(element: Element): number {
  return BITS[element];
}

export function isSigned(element: Element): boolean {
  return element[0] === 'i';
}

export function isInteger(element: Element): boolean {
  return element[0] === 'i' || element[0] === 'u';
}

/** An 8-bit or 16-bit integer. */
export function isNarrow(element: Element): boolean {
  return BITS[element] === 8 || BITS[element] === 16;
}

export function integerOf(bits: number, signed: boolean): Element {
  return `${signed || bits === 64 ? 'i' : 'u'}${bits}` as Element;
}

export function integerRange(element: Element): { min: number; max: number } {
  const count = 2 ** BITS[element];
  return isSigned(element) ? { min: -count / 2, max: count / 2 - 1 } : { min: 0, max: count - 1 };
}

export function isCompare(op: Op): op is CompareOp {
  return op === 'eq' || op === 'ne' || op === 'lt' || op === 'le';
}

const ATOMIC_OPS = new Set<Op>(['atomicAdd', 'atomicMin', 'atomicMax', 'atomicOr', 'atomicCompareExchange']);

export function isAtomic(op: Op): op is AtomicOp {
  return ATOMIC_OPS.has(op);
}

export function isFloating({ op, args }: Request): boolean {
  return args.length === 0 && op !== 'get';
}

export function describeType({ element, lanes }: Type): string {
  return lanes === 1 ? element : `${element}×${lanes}`;
}

/** The number in every lane of a constant, if there is one. */
export function uniformConstant({ op, immediates }: Instruction): number | undefined {
  return op === 'constant' && immediates.length === 1 ? immediates[0] : undefined;
}

export function constantLane({ immediates }: Instruction, lane: number): number {
  return immediates[immediates.length === 1 ? 0 : lane] ?? 0;
}

const scratch = new DataView(new ArrayBuffer(8));

/** A constant's bytes, little-endian. True is all ones, in lanes of `boolBits`. */
export function constantBytes(constant: Instruction, boolBits = 8): Uint8Array {
  const { element, lanes } = constant;
  const size = (element === 'bool' ? boolBits : BITS[element]) / 8;
  const bytes = new Uint8Array(lanes * size);
  for (let lane = 0; lane < lanes; lane++) {
    const value = constantLane(constant, lane);
    if (element === 'f32') scratch.setFloat32(0, value, true);
    else if (element === 'f64') scratch.setFloat64(0, value, true);
    else scratch.setBigInt64(0, BigInt(element === 'bool' ? -value : value), true);
    for (let byte = 0; byte < size; byte++) bytes[lane * size + byte] = scratch.getUint8(byte);
  }
  return bytes;
}

/** Splits `base + constant` into its two terms. The simplifier moves constants outward so that this finds them. */
export function peelConstant(index: Instruction): { base: Instruction; offset: number } {
  const offset = index.op === 'add' ? uniformConstant(index.args[1]) : undefined;
  return offset === undefined ? { base: index, offset: 0 } : { base: index.args[0], offset: offset | 0 };
}

// The arithmetic of kernels. A value has one or more lanes; a number or a one-lane value goes to every lane.

import { isFloat } from '../image/dtype.js';
import { internalError } from '../image/errors.js';
import { builder } from './builder.js';
import {
  type ArithmeticOp,
  bitsOf,
  type CompareOp,
  type ConvertOp,
  describeType,
  type Element,
  type Instruction,
  isInteger,
  type Op,
  type Type,
} from './ir.js';
import { wrapInteger } from './simplify.js';

export type Operand = Value | number;

export class Value implements Type {
  readonly instruction: Instruction;
  readonly element: Element;
  readonly lanes: number;

  constructor(instruction: Instruction) {
    this.instruction = instruction;
    this.element = instruction.element;
    this.lanes = instruction.lanes;
  }

  /** Integers wrap, here and in `sub` and `mul`. */
  add(other: Operand): Value {
    return arithmetic('add', this, other);
  }
  sub(other: Operand): Value {
    return arithmetic('sub', this, other);
  }
  mul(other: Operand): Value {
    return arithmetic('mul', this, other);
  }
  /** Integers truncate, and give an unspecified value for a divisor of 0. WebGPU's f32 quotient is within 2.5 ulp. */
  div(other: Operand): Value {
    return arithmetic('div', this, other);
  }
  /** Integers only. Has the sign of this value. */
  rem(other: Operand): Value {
    return arithmetic('rem', this, other);
  }
  /** For unsigned sums known not to overflow: packed lanes then need no carry guard. */
  addInRange(other: Operand): Value {
    return arithmetic('addInRange', this, other);
  }
  subInRange(other: Operand): Value {
    return arithmetic('subInRange', this, other);
  }
  addSat(other: Operand): Value {
    return arithmetic('addSat', this, other);
  }
  subSat(other: Operand): Value {
    return arithmetic('subSat', this, other);
  }
  /** Saturates for signed integers. */
  absDiff(other: Operand): Value {
    return arithmetic('absDiff', this, other);
  }
  /** Unsigned `(a + b + 1) >> 1`, without overflow. */
  average(other: Operand): Value {
    return arithmetic('average', this, other);
  }
  /** The upper half of an unsigned product. */
  mulHigh(other: Operand): Value {
    return arithmetic('mulHigh', this, other);
  }
  /** `this * factor + term`, rounded once or twice as the device prefers. `mul` and `add` always round twice. */
  mulAdd(factor: Operand, term: Operand): Value {
    return arithmetic('mulAdd', this, factor, term);
  }
  neg(): Value {
    return arithmetic('neg', this);
  }
  /** The most negative integer stays as it is. */
  abs(): Value {
    return arithmetic('abs', this);
  }
  sqrt(): Value {
    return arithmetic('sqrt', this);
  }
  floor(): Value {
    return arithmetic('floor', this);
  }
  ceil(): Value {
    return arithmetic('ceil', this);
  }
  trunc(): Value {
    return arithmetic('trunc', this);
  }
  /** Half to even. */
  round(): Value {
    return arithmetic('round', this);
  }
  /** The same float, hidden from a shader compiler that would otherwise reassociate across it. */
  pin(): Value {
    return arithmetic('pin', this);
  }

  and(other: Operand): Value {
    return arithmetic('and', this, other);
  }
  or(other: Operand): Value {
    return arithmetic('or', this, other);
  }
  xor(other: Operand): Value {
    return arithmetic('xor', this, other);
  }
  not(): Value {
    return arithmetic('not', this);
  }
  /** The count is an i32 or u32 below the element's width; one count for all lanes is far faster in Wasm. */
  shl(count: Operand): Value {
    return shift('shl', this, count);
  }
  /** Copies the sign of signed integers. */
  shr(count: Operand): Value {
    return shift('shr', this, count);
  }
  popcount(): Value {
    return arithmetic('popcount', this);
  }
  /** Of a 32-bit integer. */
  leadingZeros(): Value {
    return arithmetic('leadingZeros', this);
  }

  eq(other: Operand): Value {
    return compare('eq', this, other);
  }
  ne(other: Operand): Value {
    return compare('ne', this, other);
  }
  lt(other: Operand): Value {
    return compare('lt', this, other);
  }
  le(other: Operand): Value {
    return compare('le', this, other);
  }
  gt(other: Operand): Value {
    return compare('lt', other, this);
  }
  ge(other: Operand): Value {
    return compare('le', other, this);
  }
  /** `gt`, where no 8-bit or 16-bit lane has its top bit set. A GPU then compares a word of them in one subtraction. */
  gtInRange(other: Operand): Value {
    return compare('lt', other, this, [1]);
  }
  isNan(): Value {
    return operation('isNan', { element: 'bool', lanes: this.lanes }, [this]);
  }
  /** Whether any lane of this bool is true. */
  any(): Value {
    return this.lanes === 1 ? this : operation('any', { element: 'bool', lanes: 1 }, [this]);
  }
  /** Up to 32 lanes of a bool as the bits of a u32, the first lane in the lowest. */
  bitMask(): Value {
    return this.lanes === 1 ? this.to('u32') : operation('bitMask', { element: 'u32', lanes: 1 }, [this]);
  }

  /** Integers wrap, bools become 0 or 1, and floats truncate to integers that they must fit. */
  to(element: Element): Value {
    if (element === this.element) return this;
    if (this.element === 'bool') return select(this, constant(1, element), 0);
    return element === 'bool' ? this.ne(0) : this.converted('convert', element);
  }
  /** `to` for an integer known to fit, which narrows faster. */
  fitTo(element: Element): Value {
    const narrows = isInteger(this.element) && isInteger(element) && bitsOf(element) < bitsOf(this.element);
    return narrows ? this.converted('fit', element) : this.to(element);
  }
  /** The API's conversion: rounds half to even, saturates, and makes NaN an integer 0. */
  saturateTo(element: Element): Value {
    return isInteger(element) && element !== 'i64' ? this.converted('saturate', element) : this.to(element);
  }
  /** The same bytes as lanes of another type: u8×16 is u32×4. */
  bitcast(element: Element): Value {
    const lanes = (this.lanes * bitsOf(this.element)) / bitsOf(element);
    if (!Number.isInteger(lanes)) throw internalError(`${describeType(this)} is no whole number of ${element}`);
    return operation('bitcast', { element, lanes }, [this]);
  }
  /** A promise about an index, from which loads and stores learn their alignment. */
  assumeMultipleOf(multiple: number): Value {
    return this.instruction.multiple % multiple === 0 ? this : operation('assume', this, [this], [multiple]);
  }
  /** A promise that no lane is NaN, which makes `minSkipNan` and `maxSkipNan` cheaper for their last operand. */
  assumeNumber(): Value {
    return isFloat(this.element) ? operation('assume', this, [this]) : this;
  }
  splat(lanes: number): Value {
    if (lanes === this.lanes) return this;
    if (this.lanes > 1) throw internalError(`${describeType(this)} does not have ${lanes} lanes`);
    return operation('splat', { element: this.element, lanes }, [this]);
  }

  private converted(op: ConvertOp, element: Element): Value {
    return operation(op, { element, lanes: this.lanes }, [this]);
  }
}

/** Emits one instruction, with no checks. */
export function operation(op: Op, type: Type, args: readonly Value[], immediates?: readonly number[]): Value {
  const { element, lanes } = type;
  return new Value(builder().emit({ op, element, lanes, args: args.map(instructionOf), immediates }));
}

function instructionOf(value: Value): Instruction {
  return value.instruction;
}

/** One number, or one for each lane. An integer may be written signed or unsigned: `0xffffffff` is an i32 too. */
export function constant(value: number | readonly number[], element: Element): Value {
  // A map takes −0 for 0.
  if (typeof value !== 'number' || Object.is(value, -0))
    return newConstant(typeof value === 'number' ? [value] : value, element);
  const scalars = builder().scalarsOf(element);
  if (!scalars.has(value)) scalars.set(value, newConstant([value], element).instruction);
  return new Value(scalars.get(value) as Instruction);
}

function newConstant(numbers: readonly number[], element: Element): Value {
  const count = 2 ** bitsOf(element);
  const immediates = numbers.map((number) => {
    if (isFloat(element)) return element === 'f32' ? Math.fround(number) : number;
    if (!Number.isInteger(number) || number < -count / 2 || number >= count) {
      throw internalError(`${number} is no ${element}`);
    }
    return element === 'i64' ? number : wrapInteger(number, element);
  });
  return operation('constant', { element, lanes: numbers.length }, [], immediates);
}

/** The operands as values of one type. */
function unify(operands: readonly Operand[], minimumLanes = 1): Value[] {
  let element: Element | undefined;
  let lanes = minimumLanes;
  for (let at = 0; at < operands.length; at++) {
    const operand = operands[at];
    if (typeof operand === 'number') continue;
    element ??= operand.element;
    if (operand.element !== element) throw internalError(`operands of mixed types: ${element}, ${operand.element}`);
    if (operand.lanes > lanes) lanes = operand.lanes;
  }
  if (!element) throw internalError('numbers alone have no type; make one a constant()');
  return operands.map((operand) => (typeof operand === 'number' ? constant(operand, element) : operand).splat(lanes));
}

function arithmetic(op: ArithmeticOp, ...operands: Operand[]): Value {
  const args = unify(operands);
  return operation(op, args[0], args);
}

function compare(op: CompareOp, a: Operand, b: Operand, immediates?: number[]): Value {
  const args = unify([a, b]);
  return operation(op, { element: 'bool', lanes: args[0].lanes }, args, immediates);
}

function shift(op: 'shl' | 'shr', value: Value, count: Operand): Value {
  const bits = typeof count === 'number' ? constant(count, 'u32') : count.to('u32');
  const shifted = value.splat(Math.max(value.lanes, bits.lanes));
  return operation(op, shifted, [shifted, bits]);
}

function reduceWith(op: ArithmeticOp, operands: readonly Operand[]): Value {
  return unify(operands).reduce((a, b) => arithmetic(op, a, b));
}

/** From first to last, which fixes how floats round. */
export function addAll(terms: readonly Value[]): Value {
  return terms.reduce((sum, term) => sum.add(term));
}

/** Unspecified where a float is NaN, as is `max`. */
export function min(...operands: Operand[]): Value {
  return reduceWith('min', operands);
}

export function max(...operands: Operand[]): Value {
  return reduceWith('max', operands);
}

/** NaN only where every operand is, as is `maxSkipNan`. */
export function minSkipNan(...operands: Operand[]): Value {
  return reduceWith('minSkipNan', operands);
}

export function maxSkipNan(...operands: Operand[]): Value {
  return reduceWith('maxSkipNan', operands);
}

export function clamp(value: Value, low: Operand, high: Operand): Value {
  return min(max(value, low), high);
}

/** Computes both sides. */
export function select(condition: Value, yes: Operand, no: Operand): Value {
  if (condition.element !== 'bool') throw internalError(`a condition of type ${describeType(condition)}`);
  const [a, b] = unify([yes, no], condition.lanes);
  return operation('select', a, [condition.lanes === 1 ? condition : condition.splat(a.lanes), a, b]);
}

/** Adds neighbouring products to each lane of `sum`: four of u8 to a u32, or four of i8 or two of i16 to an i32. */
export function dot(a: Operand, b: Operand, sum: Value): Value {
  const [left, right] = unify([a, b]);
  const signature = `${left.element} ${left.lanes / sum.lanes} ${sum.element}`;
  if (!['u8 4 u32', 'i8 4 i32', 'i16 2 i32'].includes(signature)) throw internalError(`no dot product of ${signature}`);
  return operation('dot', sum, [left, right, sum]);
}

/** Adds to each u32 lane of `sum` two neighbouring u16 lanes, weighted by the two lowest bytes of one u32. */
export function weighPairs(pairs: Value, weights: Value, sum: Value): Value {
  const signature = `${pairs.element} ${pairs.lanes / sum.lanes} ${weights.element} ${weights.lanes} ${sum.element}`;
  if (signature !== 'u16 2 u32 1 u32') throw internalError(`no weighing of ${signature}`);
  return operation('weighPairs', sum, [pairs, weights, sum]);
}

/** A float's polynomial of up to 12 terms, lowest power first. It rounds as `mulAdd` does. */
export function polynomial(x: Value, coefficients: readonly number[]): Value {
  return operation('polynomial', x, [x], coefficients);
}

/** Looks u8 indices up in a u8×16 table; an index past the table gives 0. One instruction in Wasm, slow on GPUs. */
export function swizzle(table: Value, indices: Value): Value {
  return operation('swizzle', indices, [table, indices]);
}

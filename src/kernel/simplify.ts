// Algebra on integers and booleans as instructions are built. Floats are left alone, so that they round as written.

import { times } from '../image/integers.js';
import {
  bitsOf,
  constantLane,
  type Element,
  type Instruction,
  isSigned,
  type Op,
  type Request,
  uniformConstant,
} from './ir.js';

interface Emitter {
  emit(request: Request): Instruction;
}

const FOLDS: Partial<Record<Op, (a: number, b: number, element: Element) => number>> = {
  add: (a, b) => a + b,
  sub: (a, b) => a - b,
  mul: (a, b) => Math.imul(a, b),
  and: (a, b) => a & b,
  or: (a, b) => a | b,
  xor: (a, b) => a ^ b,
  not: (a) => ~a,
  shl: (a, b) => a << b,
  shr: (a, b, element) => (isSigned(element) ? a >> b : a >>> b),
  min: (a, b) => Math.min(a, b),
  max: (a, b) => Math.max(a, b),
  eq: (a, b) => Number(a === b),
  ne: (a, b) => Number(a !== b),
  lt: (a, b) => Number(a < b),
  le: (a, b) => Number(a <= b),
  convert: (a) => a,
  fit: (a) => a,
};

const COMMUTATIVE: readonly Op[] = ['add', 'mul', 'and', 'or', 'xor', 'min', 'max'];

const UNCHANGED_BY_ZERO: readonly Op[] = ['add', 'sub', 'addInRange', 'or', 'xor', 'shl', 'shr'];

const LARGEST_MULTIPLE = 0x10000;

/** The number as an integer (or bool) of up to 32 bits would hold it. */
export function wrapInteger(value: number, element: Element): number {
  const unused = 32 - bitsOf(element);
  return isSigned(element) ? (value << unused) >> unused : (value << unused) >>> unused;
}

function isFoldable(element: Element): boolean {
  return element !== 'f32' && element !== 'f64' && element !== 'i64';
}

export function simplify(request: Request, emitter: Emitter): Instruction | undefined {
  const { op, element, lanes, args, immediates = [] } = request;
  const { 0: a, 1: b, 2: c } = args;
  switch (op) {
    case 'constant':
      if (immediates.length === 1 || immediates.some((lane) => !Object.is(lane, immediates[0]))) return undefined;
      return emitter.emit({ op, element, lanes, args, immediates: [immediates[0]] });
    case 'splat':
      if (a.op !== 'constant' || a.element !== element) return undefined;
      return emitter.emit({ op: 'constant', element, lanes, args: [], immediates: a.immediates });
    case 'select':
      if (uniformConstant(a) !== undefined) return uniformConstant(a) ? b : c;
      return b === c ? b : undefined;
    case 'bitcast':
      if (a.element === element && a.lanes === lanes) return a;
      return a.op === 'bitcast' ? emitter.emit({ op, element, lanes, args: a.args }) : undefined;
    case 'extract':
      return a.op === 'combine' ? a.args[immediates[0]] : undefined;
    case 'convert':
    case 'fit':
    case 'saturate':
      if (a.element === element) return a;
      if (op === 'convert' && isWord(request) && isWord(a) && a.op !== 'constant') return changeSign(request, emitter);
      break;
  }
  if (args.length === 0 || !isFoldable(element) || !isFoldable(a.element)) return undefined;
  const folded = a.op === 'constant' ? fold(request, emitter) : undefined;
  return folded ?? (args.length === 2 ? simplifyPair(request, emitter) : undefined);
}

function isWord({ element, lanes }: Request): boolean {
  return lanes === 1 && (element === 'i32' || element === 'u32');
}

function isOffset(value: Instruction): boolean {
  return value.op === 'add' && value.args[1].op === 'constant';
}

/** Between i32 and u32. */
function changeSign({ element, lanes, args }: Request, emitter: Emitter): Instruction | undefined {
  const value = args[0];
  if (value.op === 'convert' && isWord(value.args[0])) return value.args[0];
  if (!isOffset(value)) return undefined;
  const terms = value.args.map((term) => emitter.emit({ op: 'convert', element, lanes, args: [term] }));
  return emitter.emit({ op: 'add', element, lanes, args: terms });
}

function fold({ op, element, lanes, args }: Request, emitter: Emitter): Instruction | undefined {
  const compute = FOLDS[op];
  if (!compute || args.some((arg) => arg.op !== 'constant')) return undefined;
  const [a, b = a] = args;
  const immediates = times(lanes, (lane) =>
    wrapInteger(compute(constantLane(a, lane), constantLane(b, lane), element), element),
  );
  return emitter.emit({ op: 'constant', element, lanes, args: [], immediates });
}

function simplifyPair(request: Request, emitter: Emitter): Instruction | undefined {
  const { op, element, lanes, args } = request;
  const { 0: a, 1: b } = args;
  const pair = (pairOp: Op, left: Instruction, right: Instruction): Instruction =>
    emitter.emit({ op: pairOp, element, lanes, args: [left, right] });
  if (a.op === 'constant' && b.op !== 'constant' && COMMUTATIVE.includes(op)) return pair(op, b, a);

  const number = uniformConstant(b);
  if (number === 0 && (op === 'mul' || op === 'and')) return b;
  if (number === 0 && UNCHANGED_BY_ZERO.includes(op)) return a;
  if (number === 1 && (op === 'mul' || op === 'div')) return a;
  if (op === 'and' && number === wrapInteger(-1, element)) return a;
  if (!isWord(request)) return undefined;

  // Constants move to the outside of sums, where they become address offsets and leave alignment visible.
  if (op === 'sub' && number !== undefined) {
    const immediates = [wrapInteger(-number, element)];
    return pair('add', a, emitter.emit({ op: 'constant', element, lanes, args: [], immediates }));
  }
  if (number !== undefined && isOffset(a)) {
    if (op === 'add') return pair('add', a.args[0], pair('add', a.args[1], b));
    if (op === 'mul' || op === 'shl') return pair('add', pair(op, a.args[0], b), pair(op, a.args[1], b));
  } else if (op === 'add' || op === 'sub') {
    if (isOffset(a)) return pair('add', pair(op, a.args[0], b), a.args[1]);
    if (isOffset(b)) return pair(op, pair(op, a, b.args[0]), b.args[1]);
  }
  return undefined;
}

export function knownMultiple({ op, element, args, immediates = [] }: Request): number {
  if (element !== 'i32' && element !== 'u32') return 1;
  const { 0: a, 1: b, 2: c } = args;
  switch (op) {
    case 'constant':
      return lowestBit(immediates.reduce((all, lane) => all | lane, LARGEST_MULTIPLE));
    case 'assume':
      return Math.max(a.multiple, lowestBit(immediates[0] | LARGEST_MULTIPLE));
    case 'add':
    case 'sub':
    case 'or':
    case 'min':
    case 'max':
      return Math.min(a.multiple, b.multiple);
    case 'select':
      return Math.min(b.multiple, c.multiple);
    case 'and':
      return Math.max(a.multiple, b.multiple);
    case 'mul':
      return Math.min(a.multiple * b.multiple, LARGEST_MULTIPLE);
    case 'shl':
      return Math.min(a.multiple * 2 ** (uniformConstant(b) ?? 0), LARGEST_MULTIPLE);
    case 'shr':
      return Math.max(a.multiple / 2 ** (uniformConstant(b) ?? 32), 1);
    case 'convert':
    case 'splat':
      return a.multiple;
    default:
      return 1;
  }
}

function lowestBit(value: number): number {
  return value & -value;
}

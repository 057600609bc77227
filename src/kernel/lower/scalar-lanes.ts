// One lane in one machine register. An 8-bit or 16-bit lane is held zero- or sign-extended to 32 bits.

import { isFloat } from '../../image/dtype.js';
import { bitsOf, type Element, type Instruction, integerRange, isCompare, isNarrow, isSigned } from '../ir.js';
import { clamp, max, min, operation, type Value } from '../value.js';

export function registerElement(element: Element): Element {
  if (!isNarrow(element)) return element;
  return isSigned(element) ? 'i32' : 'u32';
}

/** The narrow integer that starts at a bit of a word, extended. */
export function extractLane(word: Value, element: Element, firstBit = 0): Value {
  const bits = bitsOf(element);
  if (isSigned(element)) {
    return word
      .to('i32')
      .shl(32 - bits - firstBit)
      .shr(32 - bits);
  }
  const shifted = word.to('u32').shr(firstBit);
  return firstBit + bits === 32 ? shifted : shifted.and(2 ** bits - 1);
}

/** Does to one lane of each argument what the instruction does to all. */
export function computeLane(instruction: Instruction, args: readonly Value[]): Value {
  const { op, element, immediates } = instruction;
  const { 0: a, 1: b } = args;
  const register = registerElement(element);
  const plain = (): Value => operation(op, { element: register, lanes: 1 }, args, immediates);
  if (op === 'convert' || op === 'fit') return convertLane(a, instruction.args[0].element, element, op === 'fit');
  if (op === 'saturate') return operation(op, { element: register, lanes: 1 }, args, [bitsOf(element)]);
  if (!isNarrow(element) || isCompare(op)) return plain();

  const { min: low, max: high } = integerRange(element);
  switch (op) {
    case 'add':
    case 'sub':
    case 'mul':
    case 'div':
    case 'shl':
    case 'not':
    case 'abs':
      return extractLane(plain(), element);
    case 'addInRange':
      return a.add(b);
    case 'subInRange':
      return a.sub(b);
    case 'addSat':
      return low === 0 ? min(a.add(b), high) : clamp(a.add(b), low, high);
    case 'subSat':
      return low === 0 ? max(a, b).sub(b) : clamp(a.sub(b), low, high);
    case 'absDiff': {
      const distance = a.to('i32').sub(b.to('i32')).abs().to(register);
      return low === 0 ? distance : min(distance, high);
    }
    case 'average':
      return a.add(b).add(1).shr(1);
    case 'mulHigh':
      return a.mul(b).shr(bitsOf(element));
    case 'popcount':
      return (low === 0 ? a : a.and(high - low)).popcount();
    default:
      return plain();
  }
}

function convertLane(value: Value, from: Element, to: Element, fits: boolean): Value {
  if (isFloat(to) && isNarrow(from)) return value.to('i32').to(to);
  const converted = value.to(registerElement(to));
  if (!isNarrow(to) || fits) return converted;
  const [source, target] = [integerRange(from), integerRange(to)];
  return source.min >= target.min && source.max <= target.max ? converted : extractLane(converted, to);
}

// Arithmetic on four 8-bit or two 16-bit lanes in one word. Comparisons give lanes of all ones or all zeros.

import { bitsOf, type Element, type Instruction, isSigned, type Op, uniformConstant } from '../ir.js';
import { operation, type Value } from '../value.js';
import { type GpuFeatures, WORD } from './gpu-words.js';

type WordOp = (a: Value, b: Value) => Value;

/** Permute selectors that fill each lane with its top bit. */
const SPREAD_SIGNS: Record<number, number> = { 8: 0xba98, 16: 0xbb99 };

export function blend(mask: Value, yes: Value, no: Value): Value {
  return yes.and(mask).or(no.and(mask.not()));
}

/** The packed form of an operation, if there is one that beats working lane by lane. */
export function packedOperation(
  { op, immediates }: Instruction,
  element: Element,
  features: GpuFeatures,
): WordOp | undefined {
  const lanes = new PackedLanes(element, features);
  const signed = isSigned(element);
  const cheap: Partial<Record<Op, WordOp>> = {
    and: (a, b) => a.and(b),
    or: (a, b) => a.or(b),
    xor: (a, b) => a.xor(b),
    not: (a) => a.not(),
    addInRange: (a, b) => a.add(b),
    subInRange: (a, b) => a.sub(b),
    add: (a, b) => lanes.add(a, b),
    sub: (a, b) => lanes.sub(a, b),
    average: (a, b) => a.or(b).sub(lanes.shiftRight(a.xor(b), 1)),
  };
  if (bitsOf(element) === 16 && !features.packedHalves) return cheap[op];
  const ordered: Partial<Record<Op, WordOp>> = {
    min: (a, b) => lanes.min(a, b),
    max: (a, b) => lanes.max(a, b),
    addSat: (a, b) => (signed ? lanes.unwrap(a, a.xor(b).not(), lanes.add(a, b)) : a.add(lanes.min(b, a.not()))),
    subSat: (a, b) => (signed ? lanes.unwrap(a, a.xor(b), lanes.sub(a, b)) : lanes.max(a, b).sub(b)),
    absDiff: (a, b) => lanes.absDiff(a, b),
    // The immediate is `gtInRange`'s promise.
    lt: (a, b) => lanes.spread(immediates[0] ? b.add(~lanes.tops).sub(a) : lanes.atLeast(a, b).not()),
    le: (a, b) => lanes.spread(lanes.atLeast(b, a)),
    eq: (a, b) => lanes.spread(lanes.differs(a, b).not()),
    ne: (a, b) => lanes.spread(lanes.differs(a, b)),
  };
  return cheap[op] ?? ordered[op];
}

export function packedShift(op: Op, element: Element, count: Value, features: GpuFeatures): WordOp | undefined {
  const bits = uniformConstant(count.instruction);
  if (bits === undefined || (op === 'shr' && isSigned(element))) return undefined;
  const lanes = new PackedLanes(element, features);
  return (word) => (op === 'shl' ? lanes.shiftLeft(word, bits) : lanes.shiftRight(word, bits));
}

class PackedLanes {
  private readonly element: Element;
  private readonly features: GpuFeatures;
  private readonly bits: number;
  private readonly laneMax: number;
  /** The lowest bit of each lane, and the highest. */
  private readonly bottoms: number;
  readonly tops: number;
  private readonly hasHalves: boolean;

  constructor(element: Element, features: GpuFeatures) {
    this.element = element;
    this.features = features;
    this.bits = bitsOf(element);
    this.laneMax = 2 ** this.bits - 1;
    this.bottoms = 0xffffffff / this.laneMax;
    this.tops = this.bottoms << (this.bits - 1);
    this.hasHalves = this.bits === 16 && features.packedHalves;
  }

  add(a: Value, b: Value): Value {
    if (this.hasHalves) return this.native('add', a, b);
    return a.and(~this.tops).add(b.and(~this.tops)).xor(a.xor(b).and(this.tops));
  }

  sub(a: Value, b: Value): Value {
    return this.lowDifference(a, b).xor(a.xor(b).not().and(this.tops));
  }

  min(a: Value, b: Value): Value {
    return this.hasHalves ? this.native('min', a, b) : blend(this.spread(this.atLeast(a, b)), b, a);
  }

  max(a: Value, b: Value): Value {
    return this.hasHalves ? this.native('max', a, b) : blend(this.spread(this.atLeast(a, b)), a, b);
  }

  absDiff(a: Value, b: Value): Value {
    if (isSigned(this.element)) {
      const unsigned = new PackedLanes(this.bits === 8 ? 'u8' : 'u16', this.features);
      const distance = unsigned.absDiff(a.xor(this.tops), b.xor(this.tops));
      return distance.or(this.spread(distance)).and(~this.tops);
    }
    if (this.bits === 8 && this.features.packedAbsDiff) return this.native('absDiff', a, b);
    return this.max(a, b).sub(this.min(a, b));
  }

  /** Saturates a signed sum that wrapped: one that could overflow, and whose sign is not that of `a`. */
  unwrap(a: Value, mayOverflow: Value, sum: Value): Value {
    return blend(this.spread(mayOverflow.and(a.xor(sum))), this.spread(a).xor(~this.tops), sum);
  }

  /** In each lane's top bit, as is `differs`. */
  atLeast(a: Value, b: Value): Value {
    const winsOnTop = isSigned(this.element) ? b.and(a.not()) : a.and(b.not());
    return winsOnTop.or(a.xor(b).not().and(this.lowDifference(a, b)));
  }

  differs(a: Value, b: Value): Value {
    return a.xor(b).and(~this.tops).add(~this.tops).or(a.xor(b));
  }

  spread(tops: Value): Value {
    if (this.features.permutes) return operation('permuteBytes', WORD, [tops, tops], [SPREAD_SIGNS[this.bits]]);
    return this.shiftRight(tops, this.bits - 1).mul(this.laneMax);
  }

  shiftLeft(word: Value, count: number): Value {
    return word.shl(count).and(((this.laneMax << count) & this.laneMax) * this.bottoms);
  }

  shiftRight(word: Value, count: number): Value {
    return word.shr(count).and((this.laneMax >> count) * this.bottoms);
  }

  /** Subtracts all but the top bits, which stop borrows between lanes and stay set where there was none. */
  private lowDifference(a: Value, b: Value): Value {
    return a.or(this.tops).sub(b.and(~this.tops));
  }

  private native(op: Op, a: Value, b: Value): Value {
    const [left, right] = [a.bitcast(this.element), b.bitcast(this.element)];
    return operation(op, left, [left, right]).bitcast('u32');
  }
}

// The associative operators that reductions and scans share.

import { type DType, isFloat, rangeOf } from '../../image/dtype.js';
import { type Element, integerOf, isNarrow, isSigned, maxSkipNan, minSkipNan, type Value } from '../../kernel/index.js';

export type Operator = 'sum' | 'product' | 'min' | 'max';

export type Combine = (a: Value, b: Value) => Value;

export function combinerOf(operator: Operator): Combine {
  if (operator === 'sum') return (a, b) => a.add(b);
  if (operator === 'product') return (a, b) => a.mul(b);
  return operator === 'min' ? minSkipNan : maxSkipNan;
}

export function isExtreme(operator: string): operator is 'min' | 'max' {
  return operator === 'min' || operator === 'max';
}

/** The number that changes no other. */
export function identityOf(operator: Operator, element: Element): number {
  if (!isExtreme(operator)) return operator === 'sum' ? 0 : 1;
  return rangeOf(element as DType)[operator === 'min' ? 'max' : 'min'];
}

/** The result for no elements at all. Unlike an infinity, NaN stays apart from every real extreme. */
export function emptyValueOf(operator: Operator, element: Element): number {
  return isExtreme(operator) && isFloat(element) ? Number.NaN : identityOf(operator, element);
}

/** The same type, or its 32-bit form if it is narrower: GPUs store and exchange whole words. */
export function wordOf(element: Element): Element {
  return isNarrow(element) ? integerOf(32, isSigned(element)) : element;
}

/** Combines in a balanced tree, which shortens both the chain of dependencies and that of rounding errors. */
export function combineAll(values: readonly Value[], combine: Combine): Value {
  if (values.length === 1) return values[0];
  const half = values.length >> 1;
  return combine(combineAll(values.slice(0, half), combine), combineAll(values.slice(half), combine));
}

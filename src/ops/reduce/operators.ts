// The associative operators that reductions and scans share.

import { type DType, isFloat, rangeOf } from '../../image/dtype.js';
import {
  constant,
  type Element,
  integerOf,
  isNarrow,
  isSigned,
  maxSkipNan,
  minSkipNan,
  repeatAll,
  repeatEach,
  select,
  type Value,
} from '../../kernel/index.js';
import { complexIn, complexPrecedes, complexProduct, complexRun, hasNan } from '../../kernel/math/complex.js';

/** The complex ones take each pair of lanes as one number. */
export type Operator = 'sum' | 'product' | 'min' | 'max' | 'complexProduct' | 'complexMin' | 'complexMax';

export const COMPLEX_OPERATORS = {
  sum: 'sum',
  product: 'complexProduct',
  min: 'complexMin',
  max: 'complexMax',
} as const;

export type Combine = (a: Value, b: Value) => Value;

function complexExtreme(end: 'min' | 'max'): Combine {
  return (own, other) => {
    const [a, b] = [complexIn(own), complexIn(other)];
    const beats = end === 'min' ? complexPrecedes(b, a) : complexPrecedes(a, b);
    const wins = hasNan(a).or(hasNan(b).not().and(beats));
    return select(repeatEach(wins, 2), other, own);
  };
}

const COMBINERS: Readonly<Record<Operator, Combine>> = {
  sum: (a, b) => a.add(b),
  product: (a, b) => a.mul(b),
  min: minSkipNan,
  max: maxSkipNan,
  complexProduct: (a, b) => complexRun(complexProduct(complexIn(a), complexIn(b))),
  complexMin: /* @__PURE__ */ complexExtreme('min'),
  complexMax: /* @__PURE__ */ complexExtreme('max'),
};

export function combinerOf(operator: Operator): Combine {
  return COMBINERS[operator];
}

export function isExtreme(operator: Operator): boolean {
  return operator !== 'sum' && operator !== 'product' && operator !== 'complexProduct';
}

/** The number that changes no other. */
export function identityOf(operator: Operator, element: Element): number {
  if (!isExtreme(operator)) return operator === 'sum' ? 0 : 1;
  return operator === 'complexMax' ? 0 : rangeOf(element as DType)[operator === 'max' ? 'min' : 'max'];
}

/** The result for no elements at all. Unlike an infinity, NaN stays apart from every real extreme. */
export function emptyValueOf(operator: Operator, element: Element): number {
  return isExtreme(operator) && isFloat(element) ? Number.NaN : identityOf(operator, element);
}

/** The lanes that repeat in a run of an identity or an empty value. Only the complex 1 has two that differ. */
export function neutralPattern(operator: Operator, neutral: number): number[] {
  return operator === 'complexProduct' ? [neutral, 0] : [neutral];
}

/** Lanes that change no total. */
export function neutralRun(
  operator: Operator,
  { element, lanes }: { readonly element: Element; readonly lanes: number },
  neutral = emptyValueOf(operator, element),
): Value {
  const pattern = neutralPattern(operator, neutral);
  return repeatAll(constant(pattern, element), lanes / pattern.length);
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

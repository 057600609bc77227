// Exact comparisons between operands of any dtypes, shared by compare, inRange and threshold.

import { type DType, isFloat, rangeOf, saturateNumber } from '../../image/dtype.js';
import { Image } from '../../image/image.js';
import { constant, select, type Value } from '../../kernel/index.js';
import { commonDType } from './dtypes.js';
import { type Operand, type TypedOperands, type Values, withDType } from './formula.js';

/** How `compare` relates two operands. */
export type Relation = '==' | '!=' | '<' | '<=' | '>' | '>=';

const METHODS = { '==': 'eq', '!=': 'ne', '<': 'lt', '<=': 'le', '>': 'gt', '>=': 'ge' } as const;

/** The integer nearest to a number that stands in the relation to it; for `!=`, as for `==`. NaN if there is none. */
function nearestWhole(relation: Relation, value: number, dtype: DType): number {
  const { min, max } = rangeOf(dtype);
  if (relation === '>' || relation === '>=') {
    const first = relation === '>' ? Math.floor(value) + 1 : Math.ceil(value);
    return first <= max ? first : Number.NaN;
  }
  if (relation === '<' || relation === '<=') {
    const last = relation === '<' ? Math.ceil(value) - 1 : Math.floor(value);
    return last >= min ? last : Number.NaN;
  }
  return saturateNumber(value, dtype) === value ? value : Number.NaN;
}

/**
 * The right-hand side of a comparison with an image. For an integer image, a number becomes an inclusive bound
 * of the image's own dtype and a flag that says whether any element can meet it: one narrow kernel serves every number.
 */
export function boundOperands(name: string, { dtype }: Image, relation: Relation, bound: Operand): TypedOperands {
  if (bound instanceof Image || isFloat(dtype)) return { [name]: withDType(bound, dtype) };
  return {
    [name]: withDType(bound, dtype, (value) => nearestWhole(relation, value, dtype)),
    [`${name}Exists`]: withDType(bound, dtype, (value) => Number(!Number.isNaN(nearestWhole(relation, value, dtype)))),
  };
}

/** Whether `values.image` stands in the relation to the bound that `boundOperands` gave this name. */
export function meetsBound(values: Values, relation: Relation, name: string): Value {
  const { image, [name]: bound, [`${name}Exists`]: exists } = values;
  if (!exists) {
    const common = commonDType([image.element, bound.element] as DType[]);
    return image.to(common)[METHODS[relation]](bound.to(common));
  }
  if (relation === '!=') return meetsBound(values, '==', name).not();
  const inclusive = relation === '==' ? 'eq' : relation[0] === '<' ? 'le' : 'ge';
  return image[inclusive](bound).and(exists.splat(image.lanes).ne(0));
}

export function maskOf(condition: Value): Value {
  return select(condition, constant(255, 'u8'), 0);
}

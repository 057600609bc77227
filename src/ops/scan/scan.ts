// Running sums, products, extremes and counts.

import { type PixelFunction, type Position, pixelImage, type Routine, routineImage } from '../../engine/index.js';
import { Checks } from '../../image/checks.js';
import { DTYPES, type DType, isFloat } from '../../image/dtype.js';
import { AXES, type Axis, type Image, LENGTH_ALONG, shapeOf } from '../../image/image.js';
import { max } from '../../kernel/index.js';
import { type ComplexOptions, isComplexAsked } from '../arithmetic/complex.js';
import { convert } from '../arithmetic/products.js';
import { checkComplexLines, complexNonZero, replaceComplexNan } from '../reduce/complex.js';
import { linesAlong } from '../reduce/lines.js';
import { COMPLEX_OPERATORS, identityOf, isExtreme, type Operator, wordOf } from '../reduce/operators.js';
import { nonZero, replaceNan } from '../reduce/prepare.js';
import { fusedSource } from '../reduce/run-source.js';
import { writeResult } from '../reduce/run-target.js';
import { planScan } from './passes.js';
import { runningTypeOf } from './running.js';

/** What `scan` accumulates. `count` counts the elements that are not 0. */
export type ScanOp = 'sum' | 'product' | 'min' | 'max' | 'count';

/** Options of `scan`. */
export interface ScanOptions<Op extends ScanOp = ScanOp, Result extends DType = DType> extends ComplexOptions {
  /** The axis to go along; x by default. */
  readonly axis?: Axis;
  /** `sum` by default. */
  readonly op?: Op;
  /** Leaves each element out of its own result, so that a line starts with the operation's identity. */
  readonly exclusive?: boolean;
  /** The scan starts afresh wherever a key differs from the one before it. Axes of length 1 broadcast. */
  readonly keys?: Image;
  /** Of the result. For a sum, product or count it is f32 or f64, or else u32 or i32 where the values are integers. */
  readonly dtype?: Result;
}

/** The dtype of a `scan` without the `dtype` option. */
export type ScanDType<T extends DType, Op extends ScanOp> = Op extends 'min' | 'max'
  ? T
  : Op extends 'count'
    ? 'u32'
    : T extends 'u8' | 'u16'
      ? 'u32'
      : T extends 'i8' | 'i16'
        ? 'i32'
        : T;

const OPS: readonly ScanOp[] = ['sum', 'product', 'min', 'max', 'count'];

const scanning: Routine<{ operator: Operator; axis: Axis; exclusive: boolean }> = {
  name: 'scan',
  fusedInputs: [0, 1],
  plan(plan, { operator, axis, exclusive }) {
    const { shape, inputShapes, traits } = plan;
    const element = runningTypeOf(operator, inputShapes[0].dtype, shape.dtype, traits);
    const arithmetic = { operator, element, identity: identityOf(operator, shape.dtype) };
    const [values, heads] = inputShapes.map((_, index) => fusedSource(plan.fused(index)));
    const { lanes, launch } = planScan(plan, {
      arithmetic,
      values,
      heads,
      lines: linesAlong(shape, [axis]),
      exclusive,
    });
    writeResult(plan, lanes, launch);
  },
};

function stepBack(at: Position, axis: Axis): Position {
  if (axis !== 'channel') return at.move({ [axis]: at[axis].sub(1) });
  return at.withChannels(at.channels.map((to) => (typeof to === 'number' ? Math.max(to - 1, 0) : max(to.sub(1), 0))));
}

/** 1 where a key differs from the one before it. At the start of a line, either answer gives the same scan. */
const segmentHeads: PixelFunction<Axis> = {
  name: 'segmentHeads',
  reads: 'many',
  cost: 4,
  compute: ({ at, inputs: [keys], variant: axis }) =>
    keys
      .at(at)
      .ne(keys.at(stepBack(at, axis)))
      .to('u8'),
};

function headsOf(keys: Image | undefined, image: Image, axis: Axis): Image[] {
  if (!keys || keys[LENGTH_ALONG[axis]] === 1) return [];
  const heads = pixelImage(segmentHeads, { shape: { ...shapeOf(keys), dtype: 'u8' }, inputs: [keys], variant: axis });
  return [nonZero(heads, 1, shapeOf(image))];
}

/** The dtypes that a running sum or product of these values may have. */
export function totalDTypesOf(operands: DType): DType[] {
  return isFloat(operands) ? ['f32', 'f64'] : ['u32', 'i32', 'f32', 'f64'];
}

/**
 * Gives each element the sum, product, minimum, maximum or count of the elements up to it along an axis. Sums and
 * products of integers are u32 or i32, and wrap, unless `dtype` is a float. `min` and `max` skip NaN, and take complex
 * numbers by magnitude.
 */
export function scan<T extends DType, Op extends ScanOp = 'sum', Result extends DType = ScanDType<T, Op>>(
  image: Image<T>,
  options?: ScanOptions<Op, Result>,
): Image<NoInfer<Result>> {
  const check = new Checks('scan');
  check.image('image', image);
  const chosen = check.options(options, ['axis', 'op', 'exclusive', 'keys', 'dtype', 'complex']);
  const { axis = 'x', op: name = 'sum', exclusive = false } = chosen;
  const op = check.choice('op', name, OPS);
  const isComplex = isComplexAsked(check, chosen);
  const operator = op === 'count' ? 'sum' : isComplex ? COMPLEX_OPERATORS[op] : op;
  const settings = {
    operator,
    axis: check.choice('axis', axis, AXES),
    exclusive: check.boolean('exclusive', exclusive),
  };
  const keys = check.companion('keys', chosen.keys, 'image', image);
  if (isComplex) checkComplexLines(check, image, [axis], ['keys', keys]);

  let operands: Image = op === 'count' ? (isComplex ? complexNonZero : nonZero)(image, 1) : image;
  const picks = isExtreme(operator);
  const { dtype: wanted = picks ? operands.dtype : wordOf(operands.dtype) } = chosen;
  const dtype = check.choice('dtype', wanted, picks && !isComplex ? DTYPES : totalDTypesOf(operands.dtype)) as Result;
  if (picks) {
    const identity = identityOf(operator, operands.dtype);
    operands = isComplex ? replaceComplexNan(operands, [identity, identity]) : replaceNan(operands, identity);
    if (dtype !== operands.dtype) operands = convert(operands, dtype);
  }
  const inputs = [operands, ...headsOf(keys, operands, axis)];
  return routineImage(scanning, { shape: { ...shapeOf(operands), dtype }, inputs, settings });
}

import { type DType, isFloat, saturateNumber } from '../../image/dtype.js';
import type { Image } from '../../image/image.js';
import { select } from '../../kernel/index.js';
import { ElementCall, type ResultOptions } from './call.js';
import { boundOperands, meetsBound } from './comparison.js';
import type { CommonDType } from './dtypes.js';
import { type Formula, type Operand, type TypedOperand, withDType } from './formula.js';

/** What `threshold` gives above the level, and elsewhere. */
export type ThresholdMode = 'binary' | 'binaryInverse' | 'truncate' | 'toZero' | 'toZeroInverse';

/** Options of `threshold`. */
export interface ThresholdOptions<M extends ThresholdMode = ThresholdMode, D extends DType = DType>
  extends ResultOptions<D> {
  /** `binary` by default. */
  readonly mode?: M;
  /** What the binary modes write; 255 by default. One that u8 cannot hold needs `dtype`. */
  readonly value?: number;
}

/** The dtype that `threshold` gives: u8 in the binary modes, else `T`. */
export type ThresholdDType<M extends ThresholdMode, T extends DType> = M extends 'binary' | 'binaryInverse' ? 'u8' : T;

const MODES: readonly ThresholdMode[] = ['binary', 'binaryInverse', 'truncate', 'toZero', 'toZeroInverse'];

const thresholded: Formula<ThresholdMode> = {
  name: 'threshold',
  cost: 3,
  compute(values, mode, result) {
    const isAbove = meetsBound(values, '>', 'level');
    const kept = (values.value ?? values.image).saturateTo(result);
    if (mode !== 'truncate') return mode.endsWith('Inverse') ? select(isAbove, 0, kept) : select(isAbove, kept, 0);
    return select(isAbove, (isFloat(result) ? values.cap : values.cap.floor()).saturateTo(result), kept);
  },
};

/**
 * Tests whether each element is above `level`, strictly.
 *
 * | Mode | Above | Elsewhere, and for NaN |
 * | --- | --- | --- |
 * | `binary` | `value` | 0 |
 * | `binaryInverse` | 0 | `value` |
 * | `truncate` | `level`, rounded down for an integer result | the element |
 * | `toZero` | the element | 0 |
 * | `toZeroInverse` | 0 | the element |
 */
export function threshold<
  T extends DType,
  L extends DType = never,
  M extends ThresholdMode = 'binary',
  D extends DType = ThresholdDType<M, CommonDType<T, L>>,
>(image: Image<T>, level: Operand<L>, options?: ThresholdOptions<M, D>): Image<NoInfer<D>> {
  const call = new ElementCall('threshold');
  call.source('image', image);
  const bound = call.operand('level', level);
  const { dtype: asked, mode: chosen = 'binary', value = 255 } = call.options(options, ['dtype', 'mode', 'value']);
  const mode = call.choice('mode', chosen, MODES);
  call.anyNumber('value', value);
  const isBinary = mode === 'binary' || mode === 'binaryInverse';
  if (isBinary && asked === undefined && saturateNumber(value, 'u8') !== value) {
    throw call.invalid('value', 'a whole number from 0 to 255 unless dtype is given', value);
  }
  const dtype = call.resultDType(asked, isBinary ? 'u8' : undefined);
  const operands: Record<string, TypedOperand> = { image, ...boundOperands('level', image, '>', bound) };
  if (isBinary) operands.value = withDType(value, dtype);
  if (mode === 'truncate') operands.cap = withDType(bound, dtype, isFloat(dtype) ? undefined : Math.floor);
  return call.apply(thresholded, dtype, operands, mode);
}

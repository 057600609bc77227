// Which type a step works in, and how many channels it has.

import { DTYPES, type DType, isFloat, saturateNumber } from '../../image/dtype.js';
import { commonDType, floatDType } from '../arithmetic/dtypes.js';
import { check, recorder } from './recorder.js';
import { constantIn, type Kind, type Step } from './step.js';

function dtypeOf({ type }: Kind): DType {
  return type === 'bool' ? 'u8' : type;
}

/** Constants and number operands have no dtype until they meet one. */
export function isPlainNumber({ action, type, isLoose = false }: Step): boolean {
  return isLoose && type !== 'bool' && (action.op === 'constant' || action.op === 'number');
}

function partsOf(steps: readonly Step[]): {
  dtypes: DType[];
  chosen: DType[];
  constants: number[];
  hasNumber: boolean;
} {
  const plain = steps.filter(isPlainNumber);
  return {
    dtypes: steps.filter((step) => !plain.includes(step)).map(dtypeOf),
    chosen: steps.filter(({ isLoose }) => !isLoose).map(dtypeOf),
    constants: plain.flatMap((step) => constantIn(step) ?? []),
    hasNumber: plain.some(({ action }) => action.op === 'number'),
  };
}

export function holdsAll(dtype: DType, numbers: readonly number[]): boolean {
  return numbers.every((number) => saturateNumber(number, dtype) === number);
}

/** f32, unless `to` chose another. Integers stay integers only among themselves. */
export function arithmeticType(steps: readonly Step[]): DType {
  const { dtypes, chosen, constants } = partsOf(steps);
  if (chosen.includes('f64')) return 'f64';
  if (chosen.length === 0 || dtypes.some(isFloat)) return 'f32';
  const common = commonDType(dtypes);
  return holdsAll(common, constants) ? common : 'f32';
}

/** For steps that only compare values or choose among them, which need not round an image's elements. */
export function exactType(steps: readonly Step[]): DType {
  const { dtypes, chosen, constants, hasNumber } = partsOf(steps);
  if (chosen.some(isFloat)) return arithmeticType(steps);
  const candidates = dtypes.length > 0 ? [commonDType(dtypes)] : DTYPES.filter((dtype) => !isFloat(dtype));
  const holder = candidates.find((dtype) => holdsAll(dtype, constants));
  return holder && !hasNumber ? holder : floatDType(dtypes);
}

/** The type of a choice among values. */
export function choiceOf(steps: readonly Step[]): Omit<Kind, 'channels'> {
  if (steps.every(({ type }) => type === 'bool')) return { type: 'bool', isLoose: true };
  return steps.every(({ isLoose }) => isLoose)
    ? { type: exactType(steps), isLoose: true }
    : { type: arithmeticType(steps) };
}

export function broadcastChannels(name: string, kinds: readonly Pick<Kind, 'channels'>[]): number {
  const counts = [...new Set(kinds.map(({ channels }) => channels))].filter((count) => count > 1);
  if (counts.length < 2) return counts[0] ?? 1;
  const areOperands = counts.every((count) => recorder().operands.some(({ channels }) => channels === count));
  const message = `${name} got values of ${counts.join(' and ')} channels; they need the same number, or 1`;
  throw check.error(areOperands ? 'SHAPE_MISMATCH' : 'INVALID_ARGUMENT', message);
}

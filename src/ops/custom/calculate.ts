// Records the steps of arithmetic, comparisons and channels, with their types.

import { type DType, isFloat, saturateNumber } from '../../image/dtype.js';
import { times } from '../../image/integers.js';
import { MAX_JOINED_CHANNELS } from './limits.js';
import { arithmeticType, broadcastChannels, choiceOf, exactType, isPlainNumber } from './promotion.js';
import { boundsOf, integerFor, spanOf, wholeRangeOf } from './ranges.js';
import { mistake, recorder, tooMuch } from './recorder.js';
import {
  type Action,
  type Arithmetic,
  type Comparison,
  constantIn,
  type Elementary,
  type Kind,
  type Logic,
  type Primitive,
  type Step,
  type StepType,
} from './step.js';

/** Up to here, multiplying is both faster and as accurate. */
const MAX_MULTIPLIED_POWER = 4;

export function record(action: Action, kind: Kind, args: readonly Step[] = [], more?: Partial<Step>): Step {
  const { type, channels, isLoose } = kind;
  return recorder().add({ action, type, channels, isLoose, args, whole: wholeRangeOf(type), ...more });
}

export function constantStep(value: number, type: StepType = 'f64', isLoose = true): Step {
  const whole = Number.isInteger(value) && !Object.is(value, -0) ? spanOf([value]) : undefined;
  return record({ op: 'constant', value }, { type, channels: 1, isLoose }, [], { whole, isUniform: true });
}

/** Plain numbers are converted on the host, from all their digits. Any other step is converted where it is used. */
export function cast(step: Step, type: StepType, mustFit = true): Step {
  const { action, channels, isLoose } = step;
  if (!isLoose || type === 'bool') return step;
  if (action.op === 'constant') return constantStep(saturateNumber(action.value, type), type, false);
  if (step.parts?.every(isPlainNumber)) {
    const args = step.parts.map((part) => cast(part, type, mustFit));
    return record(action, { type, channels }, args);
  }
  if (action.op !== 'number') return step;
  return record({ ...action, mustFit: mustFit && !isFloat(type) }, { type, channels });
}

function primitive(op: Primitive, kind: Omit<Kind, 'channels'>, args: readonly Step[]): Step {
  return record({ op }, { ...kind, channels: broadcastChannels(op, args) }, args, boundsOf(op, kind.type, args));
}

function castAll(steps: readonly Step[], type: StepType): Step[] {
  return steps.map((step) => cast(step, type));
}

export function convert(step: Step, type: DType): Step {
  const converted = cast(step, type, false);
  return converted === step ? primitive('to', { type }, [step]) : converted;
}

export function arithmetic(op: Arithmetic, args: readonly Step[]): Step {
  const type = arithmeticType(args);
  if ((op === 'floor' || op === 'round') && args[0].whole) return convert(args[0], type);
  return primitive(op, { type }, castAll(args, type));
}

export function elementary(op: Elementary, args: readonly Step[]): Step {
  const type = arithmeticType(args) === 'f64' ? 'f64' : 'f32';
  const exponent = (op === 'pow' && constantIn(args[1])) || 0;
  if (!Number.isInteger(exponent) || exponent === 0 || exponent < -1 || exponent > MAX_MULTIPLIED_POWER) {
    return primitive(op, { type }, castAll(args, type));
  }
  const base = convert(args[0], type);
  if (exponent === -1) return arithmetic('div', [constantStep(1), base]);
  return times(exponent, () => base).reduce((product) => arithmetic('mul', [product, base]));
}

export function extreme(op: 'min' | 'max', args: readonly Step[]): Step {
  const { type, isLoose } = choiceOf(args);
  const dtype = type === 'bool' ? 'u8' : type;
  return primitive(op, { type: dtype, isLoose }, castAll(args, dtype));
}

function condition(op: Comparison | Logic, args: readonly Step[], working: StepType): Step {
  const kind = { type: 'bool', channels: broadcastChannels(op, args), isLoose: true } as const;
  return record({ op }, kind, args, { working, isUniform: args.every(({ isUniform }) => isUniform) });
}

export function comparison(op: Comparison, operands: readonly Step[]): Step {
  const type = exactType(operands);
  const args = castAll(operands, type);
  return condition(op, args, (isFloat(type) && integerFor(args)) || type);
}

function truthOf(step: Step): Step {
  return step.type === 'bool' ? step : comparison('ne', [step, constantStep(0)]);
}

export function logic(op: Logic, args: readonly Step[]): Step {
  const looksLikeBits = (step: Step): boolean =>
    (!step.isLoose && !isFloat(step.type)) || ![undefined, 0, 1].includes(constantIn(step));
  if (args.some(looksLikeBits)) {
    throw mistake(
      `${op} joins conditions, and does not work on the bits of integers; compare first, as in value.ne(0)`,
    );
  }
  return condition(op, args.map(truthOf), 'bool');
}

export function choose([test, ...sides]: readonly Step[]): Step {
  const kind = choiceOf(sides);
  return primitive('select', kind, [truthOf(test), ...castAll(sides, kind.type)]);
}

export function channelOf(step: Step, channel: number): Step {
  const { action, args } = step;
  if (step.channels === 1) return step;
  const kind = { ...step, channels: 1 };
  if (action.op === 'read' || action.op === 'number') return record({ ...action, channel }, kind, args);
  if (action.op === 'join') return (step.parts ?? args)[channel];
  return record({ op: 'channel', channel }, kind, [step], { whole: step.whole });
}

export function channelsOf(step: Step): Step[] {
  return times(step.channels, (channel) => channelOf(step, channel));
}

/** The channels of all the parts, one after another. */
export function join(parts: readonly Step[]): Step {
  const channels = parts.reduce((total, part) => total + part.channels, 0);
  if (channels > MAX_JOINED_CHANNELS) {
    throw tooMuch(`an array makes ${channels} channels, and the limit is ${MAX_JOINED_CHANNELS}`);
  }
  if (parts.length === 1) return parts[0];
  const args = parts.flatMap(channelsOf);
  const { type, isLoose } = choiceOf(args);
  const dtype = type === 'bool' ? 'u8' : type;
  return record({ op: 'join' }, { type: dtype, channels, isLoose }, castAll(args, dtype), { parts: args });
}

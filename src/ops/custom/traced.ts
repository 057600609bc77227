// The values that a user's function computes with. Each method checks what it is given, and records a step.

import { Checks } from '../../image/checks.js';
import type { DType } from '../../image/dtype.js';
import { Image } from '../../image/image.js';
import { INTERPOLATIONS, type Interpolation } from '../geometry/weights.js';
import {
  arithmetic,
  channelOf,
  channelsOf,
  choose,
  comparison,
  constantStep,
  convert,
  elementary,
  extreme,
  join,
  logic,
} from './calculate.js';
import { MAX_JOINED_CHANNELS } from './limits.js';
import { coordinateOf, lengthOf, moved, sampled } from './reads.js';
import { check, mistake, recorder, tooMuch } from './recorder.js';
import type { Step } from './step.js';
import type { Traced } from './types.js';

/** Arrays of arrays are flattened, but one that holds itself must end. */
const MAX_ARRAY_DEPTH = 8;

const steps = new WeakMap<object, Step>();

export function isTraced(value: unknown): value is Traced {
  return steps.has(value as object);
}

export function traced(step: Step): Traced {
  const value = new TracedValue(step.channels);
  steps.set(value, step);
  return value as unknown as Traced;
}

/** `finish` is applied to each part of an array, before they are joined. */
export function stepOf(name: string, value: unknown, finish = (step: Step): Step => step, depth = 0): Step {
  if (isTraced(value)) return finish(recorder().use(steps.get(value) as Step));
  if (typeof value === 'number') return finish(constantStep(value));
  if (typeof value === 'boolean') return finish(constantStep(Number(value), 'bool'));
  if (value instanceof Image) throw mistake(`${name} is an image from outside the function; pass it as an operand`);
  if (!Array.isArray(value) || value.length === 0 || depth > MAX_ARRAY_DEPTH) {
    throw check.invalid(name, 'a value, a number, or an array of them', value);
  }
  if (value.length > MAX_JOINED_CHANNELS) {
    throw tooMuch(`${name} makes ${value.length} channels, and the limit is ${MAX_JOINED_CHANNELS}`);
  }
  return join(Array.from(value, (part, at) => stepOf(`${name}[${at}]`, part, finish, depth + 1)));
}

function own(value: unknown): Step {
  if (!isTraced(value)) throw mistake('a method was called apart from its value');
  return stepOf('the value', value);
}

class TracedValue {
  readonly channels: number;

  constructor(channels: number) {
    this.channels = channels;
    Object.freeze(this);
  }

  get x(): Traced {
    return traced(coordinateOf(own(this), 'x'));
  }
  get y(): Traced {
    return traced(coordinateOf(own(this), 'y'));
  }
  get width(): Traced {
    return traced(lengthOf(own(this), 'width'));
  }
  get height(): Traced {
    return traced(lengthOf(own(this), 'height'));
  }

  sample(x: unknown, y: unknown, options?: { interpolation?: Interpolation }): Traced {
    const { interpolation = 'linear' } = check.options(options, ['interpolation']);
    const point = [stepOf('x of sample', x), stepOf('y of sample', y)];
    return traced(sampled(own(this), point, check.choice('interpolation', interpolation, INTERPOLATIONS)));
  }

  channel(index: unknown): Traced {
    const step = own(this);
    if (isTraced(index)) throw mistake('channel takes a constant; choose among channels with select');
    const name = `the channel of a value that has ${step.channels}`;
    return traced(channelOf(step, check.integer(name, index, { min: 0, max: step.channels - 1 })));
  }

  to(dtype: unknown): Traced {
    return traced(convert(own(this), check.dtype('the argument of to', dtype)));
  }

  [Symbol.toPrimitive](): never {
    throw mistake(
      "a value is not a JavaScript number, so operators such as + and >, and Math's functions, cannot use it; call its methods, as in value.add(1).sqrt()",
    );
  }
}

/** Adds methods whose arguments are all values. `build` gets the method's own value first. */
function defineMethods<Name extends keyof Traced>(
  names: readonly Name[],
  parameters: readonly string[],
  build: (name: Name, args: Step[]) => Step,
): void {
  for (const name of names) {
    function method(this: unknown, ...given: unknown[]): Traced {
      if (given.length > parameters.length) {
        throw mistake(
          `${name} takes ${['no arguments', 'one argument', 'two arguments'][parameters.length]}, but got ${given.length}`,
        );
      }
      const step = build(name, [
        own(this),
        ...parameters.map((parameter, at) => stepOf(`${parameter} of ${name}`, given[at])),
      ]);
      if (step.type === 'bool' && name !== 'sumChannels') recorder().idleConditions.add(step);
      return traced(step);
    }
    Object.defineProperty(TracedValue.prototype, name, { value: method });
  }
}

const ONE = ['the argument'];

defineMethods(['add', 'sub', 'mul', 'div'], ONE, arithmetic);
defineMethods(['neg', 'abs', 'floor', 'round'], [], arithmetic);
defineMethods(['sqrt', 'exp', 'log', 'sin', 'cos'], [], elementary);
defineMethods(['pow'], ['the exponent'], elementary);
defineMethods(['min', 'max'], ONE, extreme);
defineMethods(['eq', 'ne', 'lt', 'le', 'gt', 'ge'], ONE, comparison);
defineMethods(['and', 'or'], ONE, logic);
defineMethods(['not'], [], logic);
defineMethods(['select'], ['the first argument', 'the second argument'], (_, args) => choose(args));
defineMethods(['at'], ['dx', 'dy'], (_, [image, ...offsets]) => moved(image, offsets));
defineMethods(['sumChannels'], [], (_, [step]) => channelsOf(step).reduce((a, b) => arithmetic('add', [a, b])));

/**
 * A number as a value, inside the function given to `defineOperation`: `constant(1).div(pixel)`. It has a dtype only if
 * one is given.
 */
export function constant(value: number, dtype?: DType): Traced {
  const step = constantStep(new Checks('constant').anyNumber('value', value));
  return traced(dtype === undefined ? step : convert(step, new Checks('constant').dtype('dtype', dtype)));
}

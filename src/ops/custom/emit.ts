// Turns a program's steps into kernel code.

import {
  type Channel,
  MAX_UNROLLED_CHANNELS,
  type PixelContext,
  type Position,
  type Source,
} from '../../engine/index.js';
import type { DType } from '../../image/dtype.js';
import { times } from '../../image/integers.js';
import { constant, deinterleave, forRange, min, type Value, variable } from '../../kernel/index.js';
import { sampleAt } from '../geometry/sampling.js';
import type { Interpolation } from '../geometry/weights.js';
import { feedName, fillName } from './feeds.js';
import { MAX_ORDERED_SIZE } from './limits.js';
import { inPortions } from './portions.js';
import { emitPrimitive } from './primitives.js';
import type { Program } from './program.js';
import { constantIn, type LoopBody, type Plane, type Primitive, type Step } from './step.js';

/** A step's value at each position that it is computed for. */
type Values = Map<Position, Value>;

/** So that a blend is not rounded to the image's dtype. */
function convertedSource(image: Source, dtype: DType): Source {
  return {
    ...image,
    dtype,
    at: (at) => image.at(at).to(dtype),
    within: (at) => image.within(at).to(dtype),
    pixel: (at) => image.pixel(at).map((value) => value.to(dtype)),
    neighbours: (at, count) => image.neighbours(at, count).map((value) => value.to(dtype)),
  };
}

/**
 * A step of one channel is computed once for each pixel. One of several is computed for the channels asked for, all in
 * one value unless the program mixes channels. Then each has its own, and the kernel's builder drops those left unused.
 */
class Emitter {
  private readonly context: PixelContext<Program>;
  private readonly program: Program;
  private readonly perPixel: Position;
  private readonly planes = new Map<Channel, Position>();
  private readonly values = new Map<Step, Values>();
  private readonly outcomes = new Map<Step, Values[]>();

  constructor(context: PixelContext<Program>) {
    const { at, variant: program } = context;
    this.context = context;
    this.program = program;
    this.perPixel = at.withChannels([0]);
    for (const channel of [...at.channels, ...program.picked]) this.planes.set(channel, at.withChannels([channel]));
  }

  emit(): Value {
    const { at } = this.context;
    const { steps, result, isPlanar } = this.program;
    this.emitAll(steps);
    if (!isPlanar) return this.valueAt(result, at);
    return at.join((channel) => this.valueAt(result, this.planes.get(channel) as Position));
  }

  private positionsOf({ channels }: Step): Position[] {
    if (channels === 1) return [this.perPixel];
    if (!this.program.isPlanar) return [this.context.at];
    const has = (channel: Channel): boolean =>
      typeof channel === 'number' ? channel < channels : channels === this.program.result.channels;
    return [...this.planes].flatMap(([channel, at]) => (has(channel) ? at : []));
  }

  private valueAt(step: Step, at: Position): Value {
    const value = this.values.get(step)?.get(step.channels > 1 ? at : this.perPixel) as Value;
    return step.channels > 1 || value.lanes === 1 ? value : at.spread(value);
  }

  private atEach<T>(step: Step, make: (at: Position) => T): Map<Position, T> {
    return new Map(this.positionsOf(step).map((at) => [at, make(at)]));
  }

  private emitAll(steps: readonly Step[]): void {
    for (const step of steps) {
      if (!this.program.needed.has(step) || this.values.has(step)) continue;
      this.values.set(step, this.valuesOf(step));
    }
  }

  private valuesOf(step: Step): Values {
    const { action, args, type } = step;
    const each = (make: (at: Position) => Value): Values => this.atEach(step, make);
    const perPixel = (): Value[] => args.map((arg) => this.valueAt(arg, this.perPixel));
    switch (action.op) {
      case 'constant':
        return each(() => constant(action.value, type));
      case 'number':
        return each((at) => this.number(step, at));
      case 'length':
        return each(() => this.context.number(feedName(step), 'i32'));
      case 'coordinate':
        return each((at) => at[action.axis]);
      case 'read':
        return this.fetch(step, action, (at) => this.read(step, at));
      case 'sample':
        return this.fetch(step, action, (at, place) => this.sample(step, action.interpolation, at, place));
      case 'channel':
        return each(() => this.valueAt(args[0], this.planes.get(action.channel) as Position));
      case 'join':
        return each((at) => at.pick(perPixel().map((part) => part.to(type))));
      case 'loop':
        this.outcomes.set(step, this.loop(step, action.from));
        return new Map();
      case 'outcome':
        return (this.outcomes.get(args[0]) as Values[])[action.index];
      case 'counter':
      case 'carried':
        return this.values.get(step) as Values;
      default:
        return each((at) => {
          const operands = args.map((arg) => this.valueAt(arg, at));
          const value = emitPrimitive(action.op as Primitive, step, operands);
          const isSum = (action.op === 'add' || action.op === 'sub') && value.element === 'f32';
          return isSum && this.program.size <= MAX_ORDERED_SIZE ? value.pin() : value;
        });
    }
  }

  private number(step: Step, at: Position): Value {
    const { inputs, number, numberList } = this.context;
    const [name, dtype, input] = [feedName(step), step.type as DType, this.program.feeds.inputOf(step)];
    if (input >= 0) return inputs[input].at(at);
    return step.channels > 1 ? at.pick(numberList(name, dtype)) : number(name, dtype);
  }

  /** Takes the few channels of a pixel in one read where it can. `read` also gets the position of the step's value. */
  private fetch(step: Step, { channel }: Plane, read: (at: Position, place: Position) => Value): Values {
    const { channels } = this.context.inputs[this.program.feeds.inputOf(step)];
    const isApart = channel !== undefined || this.program.isPlanar;
    if (!isApart || channels === 1 || channels > MAX_UNROLLED_CHANNELS || step.args.some((arg) => arg.channels > 1)) {
      return this.atEach(step, (at) => read(channel === undefined ? at : at.withChannels([channel]), at));
    }
    const whole = this.perPixel.withChannels(times(channels, (index) => index));
    const pixel = deinterleave(read(whole, this.perPixel).splat(whole.lanes), channels);
    return this.atEach(step, (at) => (channel === undefined ? at.pick(pixel) : pixel[channel]));
  }

  private read(step: Step, at: Position): Value {
    const { feeds } = this.program;
    const index = feeds.inputOf(step);
    const input = this.context.inputs[index];
    if (feeds.inputs[index].reads === 'same') return input.at(at);
    const [dx = 0, dy = 0] = step.args.map((offset) => constantIn(offset) ?? this.valueAt(offset, this.perPixel));
    return input.near(at, dx, dy);
  }

  private sample(step: Step, interpolation: Interpolation, at: Position, place: Position): Value {
    const { feeds, rule } = this.program;
    const index = feeds.inputOf(step);
    const [image, dtype] = [this.context.inputs[index], step.type as DType];
    const [x, y] = step.args.map((arg) => this.valueAt(arg, arg.channels > 1 ? place : this.perPixel).splat(at.pixels));
    const fill = this.context.number(fillName(index), image.dtype).to(dtype);
    const inBatch = at.move({ batch: min(at.batch, image.batch.sub(1)) });
    return sampleAt(convertedSource(image, dtype), inBatch, { x, y }, { interpolation, rule }, fill);
  }

  private loop({ args: [count, ...initial], body }: Step, from: number): Values[] {
    const { counter, carried, steps, next } = body as LoopBody;
    const variables = carried.map((step, index) =>
      this.atEach(step, (at) => variable(this.valueAt(initial[index], at).to(step.type).splat(at.lanes))),
    );
    const current = (): Values[] => variables.map((held) => new Map([...held].map(([at, slot]) => [at, slot.get()])));
    forRange(from, this.valueAt(count, this.perPixel).add(from), (turn) => {
      this.values.set(counter, new Map([[this.perPixel, turn]]));
      for (const [index, values] of current().entries()) this.values.set(carried[index], values);
      this.emitAll(steps);
      for (const [index, held] of variables.entries()) {
        for (const [at, slot] of held) slot.set(this.valueAt(next[index], at).to(carried[index].type));
      }
    });
    return current();
  }
}

export function emitProgram(context: PixelContext<Program>): Value {
  const { size, sizeInTiles } = context.variant;
  const perPixel = context.at.address?.tile ? sizeInTiles : size;
  return inPortions(context.at, perPixel, context.result.dtype, (at) => new Emitter({ ...context, at }).emit());
}

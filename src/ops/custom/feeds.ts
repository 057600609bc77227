// How a program's operands reach its kernel: as inputs, or as named numbers.

import { type Area, type BorderRule, MAX_UNROLLED_CHANNELS, type Reads } from '../../engine/index.js';
import type { DType } from '../../image/dtype.js';
import type { OperandKind, Plane, Range, Step } from './step.js';

export interface InputFeed {
  readonly name: string;
  readonly operand: number;
  reads: Reads;
  /** Set for a list of numbers that is too long for arguments. */
  readonly list?: DType;
}

export interface NumberFeed extends Plane {
  readonly dtype: DType;
  readonly channels: number;
  /** Set where the number is the length of an image. */
  readonly axis?: 'width' | 'height';
}

/** Steps that get the same thing from the same operand have the same name. */
export function feedName({ action, type }: Step): string {
  if (action.op === 'number') return `${type}_${action.operand}_${action.channel ?? 'all'}`;
  const kind = action.op === 'length' ? action.axis : action.op;
  return `${kind}_${'operand' in action ? action.operand : ''}`;
}

export function fillName(input: number): string {
  return `fill_${input}`;
}

function widened(reads: Reads, offsets: readonly Step[]): Area {
  const area = typeof reads === 'object' ? reads.area : { x: 0, y: 0, width: 1, height: 1 };
  const [across, down] = offsets.map(({ whole }) => whole as Range);
  const [x, y] = [Math.min(area.x, across.min), Math.min(area.y, down.min)];
  const [right, bottom] = [Math.max(area.x + area.width, across.max + 1), Math.max(area.y + area.height, down.max + 1)];
  return { x, y, width: right - x, height: bottom - y };
}

export class Feeds {
  readonly inputs: InputFeed[] = [];
  readonly numbers = new Map<string, NumberFeed>();
  /** Number operands that meet an integer, and must be one of its values. */
  readonly integers: NumberFeed[] = [];
  /** The image operands that give the result its size: all but those that are only sampled. */
  readonly sizing: readonly number[];

  constructor(steps: readonly Step[], operands: readonly OperandKind[], rule: BorderRule) {
    const [sampled, aligned] = [new Set<number>(), new Set<number>()];
    for (const step of steps) {
      const { action } = step;
      if (action.op === 'sample') sampled.add(action.operand);
      if (action.op === 'read' || action.op === 'coordinate') aligned.add(action.operand);
      this.add(step, rule);
    }
    const images = operands.flatMap(({ dtype }, operand) => (dtype ? operand : []));
    const sizing = images.filter((operand) => aligned.has(operand) || !sampled.has(operand));
    this.sizing = sizing.length > 0 ? sizing : images.slice(0, 1);
  }

  get numberCount(): number {
    return [...this.numbers.values()].reduce((count, { channels }) => count + channels, 0);
  }

  /** −1 for a step that reads no input. */
  inputOf(step: Step): number {
    const name = feedName(step);
    return this.inputs.findIndex((input) => input.name === name);
  }

  private add(step: Step, rule: BorderRule): void {
    const { action, args, channels } = step;
    if (!('operand' in action)) return;
    const [name, dtype, { operand }] = [feedName(step), step.type as DType, action];
    const addInput = (reads: Reads, list?: DType): number => {
      const known = this.inputOf(step);
      return known >= 0 ? known : this.inputs.push({ name, operand, reads, list }) - 1;
    };
    if (action.op === 'sample') addInput('many');
    else if (action.op === 'length') this.numbers.set(name, { operand, dtype: 'i32', channels, axis: action.axis });
    else if (action.op === 'number') {
      const feed = { operand, channel: action.channel, dtype, channels };
      if (action.mustFit) this.integers.push(feed);
      if (channels > MAX_UNROLLED_CHANNELS) addInput('same', dtype);
      else this.numbers.set(name, feed);
    } else if (action.op === 'read') {
      const index = addInput('same');
      const input = this.inputs[index];
      if (args.length > 0) input.reads = { area: widened(input.reads, args), rule, fill: fillName(index) };
    }
  }
}

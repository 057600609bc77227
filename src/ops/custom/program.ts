// A traced function, reduced to the steps that its result needs, and what the engine must know of them.

import { type BorderRule, Keyed, keyOf, MAX_PIXEL_INPUTS, MAX_UNROLLED_CHANNELS } from '../../engine/index.js';
import { samplingCost } from '../geometry/sampling.js';
import { Feeds } from './feeds.js';
import { MAX_NUMBERS, MAX_SIZE } from './limits.js';
import { tooMuch } from './recorder.js';
import type { Action, OperandKind, Step } from './step.js';

/** In the units of `PixelFunction.cost`; 1 for the rest. */
const COSTS: Partial<Record<Action['op'], number>> = {
  constant: 0,
  number: 0,
  div: 4,
  sqrt: 4,
  exp: 24,
  log: 28,
  sin: 64,
  cos: 64,
  pow: 80,
  loop: 16,
};

/** Without a tile, as in a narrow image, each read finds the border itself. */
const NEIGHBOUR_COSTS = { inTile: 3, alone: 16 };

/** The most that a schedule asks for in one position. */
const MAX_CHANNELS_AT_ONCE = 16;

/** Steps that look beyond their own element. */
const PLACED: readonly Action['op'][] = ['coordinate', 'channel', 'join', 'sample'];

function neededBy(result: Step): Set<Step> {
  const needed = new Set([result]);
  for (const { args, body } of needed) {
    for (const step of body ? [...args, body.counter, ...body.carried, ...body.next] : args) needed.add(step);
  }
  return needed;
}

/** A loop comes before its body. */
function flatten(steps: readonly Step[], needed: ReadonlySet<Step>): Step[] {
  return steps.flatMap((step) => (needed.has(step) ? [step, ...flatten(step.body?.steps ?? [], needed)] : []));
}

function keyOfSteps(steps: readonly Step[], result: Step): string {
  const ids = new Map(steps.map((step, id) => [step, id]));
  const idsOf = (list: readonly Step[] = []): string => list.map((step) => ids.get(step)).join();
  const lines = steps.map(({ action, type, working = '', channels, args, body }) => {
    const nested = body ? `{${idsOf(body.steps)}>${idsOf(body.next)}}` : '';
    return `${Object.values(action).map(keyOf).join(' ')} ${type}${working} ${channels}(${idsOf(args)})${nested}`;
  });
  return `${lines.join(';')}=${ids.get(result)}`;
}

function costOf({ action, args }: Step, rule: BorderRule, neighbourCost: number): number {
  if (action.op === 'sample') return samplingCost({ interpolation: action.interpolation, rule });
  if (action.op === 'read' && args.length > 0) return neighbourCost;
  return action.op === 'join' ? args.length : (COSTS[action.op] ?? 1);
}

function isInF64({ type, working = type }: Step): boolean {
  return working === 'f64';
}

/** Functions that take the same steps have the same key, whatever their text and whatever they captured. */
export class Program extends Keyed {
  readonly key: string;
  /** Outside any loop, needed or not. */
  readonly steps: readonly Step[];
  readonly needed: ReadonlySet<Step>;
  readonly result: Step;
  readonly rule: BorderRule;
  readonly feeds: Feeds;
  /** The channels that are taken from computed values. */
  readonly picked: readonly number[];
  /** Whether each channel needs a value of its own, because channels mix. */
  readonly isPlanar: boolean;
  readonly isElementwise: boolean;
  readonly worksInF64: boolean;
  /** Of one channel. */
  readonly cost: number;
  /** Of the code for all of a pixel's channels. */
  readonly size: number;
  readonly sizeInTiles: number;

  constructor(steps: readonly Step[], result: Step, operands: readonly OperandKind[], rule: BorderRule) {
    super();
    this.needed = neededBy(result);
    this.steps = steps.filter((step) => this.needed.has(step));
    this.result = result;
    this.rule = rule;
    const all = flatten(steps, this.needed);
    this.feeds = new Feeds(all, operands, rule);
    this.picked = [...new Set(all.flatMap(({ action }) => (action.op === 'channel' ? action.channel : [])))];
    this.isPlanar =
      this.picked.length > 0 ||
      all.some(({ action, args }) => action.op === 'sample' && args.some(({ channels }) => channels > 1));
    this.isElementwise =
      this.feeds.inputs.every(({ reads }) => reads === 'same') &&
      all.every(({ action }) => !PLACED.includes(action.op) && (action.op !== 'read' || action.channel === undefined));
    this.worksInF64 = all.some(isInF64);
    this.cost = Math.max(
      2,
      all.reduce((cost, step) => cost + costOf(step, rule, NEIGHBOUR_COSTS.inTile), 0),
    );
    this.size = this.sizeOf(all, NEIGHBOUR_COSTS.alone);
    this.sizeInTiles = this.sizeOf(all, NEIGHBOUR_COSTS.inTile);
    this.checkLimits();
    this.key = `${rule} ${keyOfSteps(all, result)}`;
  }

  private sizeOf(all: readonly Step[], neighbourCost: number): number {
    const copiesOf = ({ action, channels }: Step): number => {
      if (action.op === 'join') return 1;
      if (this.isPlanar) return Math.min(channels, MAX_CHANNELS_AT_ONCE + this.picked.length);
      return channels <= MAX_UNROLLED_CHANNELS ? channels : 1;
    };
    return all.reduce(
      (total, step) => total + costOf(step, this.rule, neighbourCost) * copiesOf(step) * (isInF64(step) ? 2 : 1),
      0,
    );
  }

  private checkLimits(): void {
    const { size } = this;
    if (size > MAX_SIZE) {
      throw tooMuch(
        `the function amounts to ${size} simple operations, and the limit is ${MAX_SIZE}; a JavaScript loop is unrolled, and loop() is not`,
      );
    }
    const { inputs, numberCount } = this.feeds;
    if (inputs.length > MAX_PIXEL_INPUTS) {
      throw tooMuch(
        `the function reads ${inputs.length} images, and the limit is ${MAX_PIXEL_INPUTS}; one that is both sampled and read counts twice, and an array of more than ${MAX_UNROLLED_CHANNELS} numbers counts once`,
      );
    }
    if (numberCount > MAX_NUMBERS)
      throw tooMuch(`the function uses ${numberCount} numbers, and the limit is ${MAX_NUMBERS}`);
  }
}

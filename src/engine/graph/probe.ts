// Finds how a pixel function reads its inputs, and how long its code is, by tracing it for one pixel.

import { describeShape, type Shape } from '../../image/image.js';
import { times } from '../../image/integers.js';
import { Builder, trace } from '../../kernel/builder.js';
import type { Block, Instruction } from '../../kernel/ir.js';
import { argument } from '../../kernel/kernel.js';
import type { Value } from '../../kernel/value.js';
import { keyOf } from './keys.js';
import type { ImageNode, PixelRecipe } from './node.js';
import type { Extent, Input, Profile, Reads } from './pixel-function.js';
import { Position } from './position.js';

const AXES = ['x', 'y', 'batch'] as const;
const LENGTHS = ['width', 'height', 'batch'] as const;

/** Of a load and a store, which every function has. */
const LEAST_COST = 2;

/** These only name lanes or state facts, and mostly cost nothing. */
const FREE_OPS = new Set(['splat', 'shuffle', 'bitcast', 'assume', 'pin', 'get']);

const MAX_PROBED_CHANNELS = 4;

/** By the key of a node and its inputs' shapes. A long chain repeats a few of them. */
const profiles = new Map<string, Profile>();
const MAX_PROFILES = 1024;

/** Of a pixel function's node: what the function declares, and for the rest what its trace shows. */
export function profileOf(node: ImageNode): Profile {
  const structure: unknown[] = node.inputs.map(describeShape);
  node.describe(structure);
  const key = keyOf(structure);
  if (profiles.size >= MAX_PROFILES) profiles.clear();
  const profile = profiles.get(key) ?? findProfile(node.recipe as PixelRecipe, node, node.inputs);
  profiles.set(key, profile);
  return profile;
}

function findProfile(call: PixelRecipe, result: Shape, inputs: readonly Shape[]): Profile {
  const { reads, cost, worksInF64 } = call.pixelFunction;
  const traced = reads === undefined || cost === undefined ? probe(call, result, inputs) : undefined;
  const readsOf = (_: Shape, input: number): Reads => {
    if (typeof reads === 'function') return reads(call.variant, input);
    return (Array.isArray(reads) ? reads[input] : reads) ?? traced?.reads[input];
  };
  return {
    reads: inputs.map(readsOf),
    cost: (typeof cost === 'function' ? cost(call.variant) : cost) ?? (traced as Profile).cost,
    usesF64:
      [result, ...inputs].some(({ dtype }) => dtype === 'f64') || !!traced?.usesF64 || !!worksInF64?.(call.variant),
  };
}

function probe(call: PixelRecipe, result: Shape, inputs: readonly Shape[]): Profile {
  const { pixelFunction, variant, numbers } = call;
  const asked = inputs.map((): Position[] => []);
  let reads: Reads[] = [];
  const body = trace(new Builder(1), () => {
    const [x, y, batch] = AXES.map((axis) => argument(axis));
    const channels = result.channels > MAX_PROBED_CHANNELS ? [argument('channel')] : times(result.channels, (at) => at);
    const at = new Position({ x, y, batch }, 1, channels);
    pixelFunction.compute({
      at,
      inputs: inputs.map((shape, index) => recordingInput(shape, `input${index}`, asked[index])),
      result: extentOf(result, 'result'),
      variant,
      number: (name, dtype) => argument(`number.${name}`, dtype),
      numberList: (name, dtype) =>
        times((numbers[name] as number[]).length, (item) => argument(`number.${name}.${item}`, dtype)),
    });
    reads = asked.map((positions, index) => readsAt(positions, at, broadcastsTo(inputs[index], result)));
  });
  const operations = operationsIn(body);
  const usesF64 = operations.some(({ element }) => element === 'f64');
  return { reads, cost: Math.max(LEAST_COST, operations.length), usesF64 };
}

function extentOf({ dtype, channels }: Shape, name: string): Extent {
  const [width, height, batch] = LENGTHS.map((length) => argument(`length.${name}.${length}`));
  return { dtype, channels, width, height, batch };
}

function recordingInput(shape: Shape, name: string, asked: Position[]): Input {
  const at = (position: Position): Value =>
    argument(`${name}.${asked.push(position)}`, shape.dtype).splat(position.lanes);
  return {
    ...extentOf(shape, name),
    at,
    within: at,
    near: (position, dx, dy) => at(position.move({ x: position.x.add(dx), y: position.y.add(dy) })),
    pixel: (position) => times(shape.channels, (channel) => at(position.withChannels([channel]))),
    neighbours: (position, count) => times(count, (step) => at(position.move({ x: position.x.add(step) }))),
  };
}

function broadcastsTo(input: Shape, result: Shape): boolean {
  return LENGTHS.every((length) => input[length] === 1 || input[length] === result[length]);
}

function readsAt(asked: readonly Position[], own: Position, broadcasts: boolean): Reads {
  const isAt = (other: Position) => (position: Position) =>
    AXES.every((axis) => position[axis].instruction === other[axis].instruction);
  if (asked.every(isAt(own))) return broadcasts ? 'same' : 'moved';
  const isOneToOne = AXES.every((axis) => isShiftOf(asked[0][axis].instruction, own[axis].instruction));
  return isOneToOne && asked.every(isAt(asked[0])) ? 'moved' : 'many';
}

/** Whether it is the coordinate, or its negative, plus what is the same for all pixels. */
function isShiftOf(value: Instruction, coordinate: Instruction): boolean {
  if (value === coordinate) return true;
  if (value.op !== 'add' && value.op !== 'sub') return false;
  const [a, b] = value.args;
  return (isUniform(b) && isShiftOf(a, coordinate)) || (isUniform(a) && isShiftOf(b, coordinate));
}

function isUniform(value: Instruction): boolean {
  if (value.op === 'argument') return /^(number|length)\./.test(value.name ?? '');
  return value.op === 'constant' || ((value.op === 'add' || value.op === 'sub') && value.args.every(isUniform));
}

function operationsIn(block: Block): Instruction[] {
  return block.flatMap((statement) => {
    if (statement.kind === 'if') return [...operationsIn(statement.yes), ...operationsIn(statement.no)];
    if (statement.kind === 'loop') return operationsIn(statement.body);
    return statement.kind === 'define' && !FREE_OPS.has(statement.value.op) ? [statement.value] : [];
  });
}

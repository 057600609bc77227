// One call of a user's operation: checks the operands against the program, and makes the image.

import { type Border, checkBorder, type PixelFunction, pixelImage, slanted, tableImage } from '../../engine/index.js';
import { type DType, newArray, rangeOf, saturateNumber } from '../../image/dtype.js';
import { Image, type Shape } from '../../image/image.js';
import { mapNumbers, type Operand, type PerChannel } from '../arithmetic/formula.js';
import { emitProgram } from './emit.js';
import { fillName, type NumberFeed } from './feeds.js';
import { MAX_TURNS } from './limits.js';
import type { Program } from './program.js';
import { holdsAll } from './promotion.js';
import { check, mistake, tooMuch } from './recorder.js';
import { constantIn, type Step } from './step.js';

const general: PixelFunction<Program> = {
  name: 'operation',
  reads: ({ feeds }, input) => feeds.inputs[input].reads,
  cost: ({ cost }) => cost,
  worksInF64: ({ worksInF64 }) => worksInF64,
  compute: emitProgram,
};

const elementwise: PixelFunction<Program> = { ...general, elementwise: true };

const sampling = /* @__PURE__ */ slanted(general);

/** A neighbourhood needs an image of the result's size. */
const stretched: PixelFunction = {
  name: 'broadcast',
  reads: 'same',
  compute: ({ at, inputs: [image] }) => image.at(at),
};

/** Fewer turns than this do not change how long a launch may be. */
const SHORT_LOOPS = 16;

const AXES = ['width', 'height', 'batch'] as const;

type Size = Pick<Shape, (typeof AXES)[number]>;

export function operandName(operand: number): string {
  return `operand ${operand + 1}`;
}

/** Axes of length 1 broadcast. An image that is only sampled has a say in the batch alone. */
function sizeOf({ feeds }: Program, operands: readonly Operand[]): Size {
  const size = { width: 1, height: 1, batch: 1 };
  for (const axis of AXES) {
    let setter = 0;
    for (const [index, operand] of operands.entries()) {
      if (!(operand instanceof Image) || operand[axis] === 1) continue;
      if (axis !== 'batch' && !feeds.sizing.includes(index)) continue;
      if (size[axis] === 1) [size[axis], setter] = [operand[axis], index];
      else if (size[axis] !== operand[axis]) {
        const expected = `of ${axis} 1 or ${size[axis]}, as ${operandName(setter)} is`;
        throw check.invalid(operandName(index), expected, operand, 'SHAPE_MISMATCH');
      }
    }
  }
  return size;
}

function turnsIn(steps: readonly Step[], program: Program, operands: readonly Operand[]): number {
  let turns = 0;
  for (const step of steps) {
    if (!step.body || !program.needed.has(step)) continue;
    const { action } = step.args[0];
    const count = action.op === 'number' ? (operands[action.operand] as number) : (constantIn(step.args[0]) as number);
    if (count > MAX_TURNS) return count;
    if (action.op === 'number') check.integer(`${operandName(action.operand)}, a loop's count,`, count, { min: 0 });
    if (count > 0) turns += count * (1 + turnsIn(step.body.steps, program, operands));
  }
  return turns;
}

function numbersFor({ operand, channel, axis }: NumberFeed, operands: readonly Operand[]): PerChannel {
  const given = operands[operand];
  if (axis) return (given as Image)[axis];
  return channel === undefined ? (given as PerChannel) : (given as readonly number[])[channel];
}

function checkNumbers(program: Program, operands: readonly Operand[], turns: number): void {
  if (turns > MAX_TURNS) throw tooMuch(`the loops take ${turns} turns for each pixel, and the limit is ${MAX_TURNS}`);
  for (const feed of program.feeds.integers) {
    const { operand, dtype } = feed;
    if (holdsAll(dtype, [numbersFor(feed, operands)].flat())) continue;
    const { min, max } = rangeOf(dtype);
    const rule = `meets a value of dtype ${dtype}, so it must be a whole number from ${min} to ${max}`;
    throw mistake(`${operandName(operand)} ${rule}, but got ${operands[operand]}; convert one of them with to`);
  }
}

function listImage(numbers: readonly number[], dtype: DType): Image {
  const data = newArray(dtype, numbers.length);
  data.set(numbers.map((number) => saturateNumber(number, dtype)));
  return tableImage({ dtype, width: 1, height: 1, channels: numbers.length, batch: 1 }, data);
}

export function applyProgram(program: Program, operands: readonly Operand[], border: Border): Image {
  const { feeds, result } = program;
  const size = sizeOf(program, operands);
  const shape = { ...size, dtype: result.type as DType, channels: result.channels };
  check.withinLimit(shape);
  const turns = turnsIn(program.steps, program, operands);
  checkNumbers(program, operands, turns);

  const numbers: Record<string, PerChannel> = {};
  for (const [name, feed] of feeds.numbers) {
    numbers[name] = mapNumbers(numbersFor(feed, operands), (number) => saturateNumber(number, feed.dtype));
  }
  const inputs = feeds.inputs.map(({ operand, reads, list }, index) => {
    if (list) return listImage(operands[operand] as readonly number[], list);
    const image = operands[operand] as Image;
    if (reads === 'same') return image;
    const { dtype, channels } = image;
    numbers[fillName(index)] = checkBorder(check, border, image).fill[0];
    if (reads === 'many' || AXES.every((axis) => image[axis] === size[axis])) return image;
    return pixelImage(stretched, { shape: { ...size, dtype, channels }, inputs: [image] });
  });
  const samples = feeds.inputs.some(({ reads }) => reads === 'many');
  const pixelFunction = program.isElementwise ? elementwise : samples ? sampling : general;
  // Rounded to a power of four, so that few counts make a new plan.
  const repeats = turns < SHORT_LOOPS ? 1 : 4 ** Math.round(Math.log2(turns) / 2);
  return pixelImage(pixelFunction, { shape, inputs, numbers, variant: program, repeats });
}

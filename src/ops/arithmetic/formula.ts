// Turns a formula over named operands into an image, whichever of them are images and whichever are numbers.

import {
  consecutive,
  PIXEL_ALIGNMENT,
  type PixelContext,
  type PixelFunction,
  type Position,
  pixelImage,
  type Source,
  tableImage,
} from '../../engine/index.js';
import { type DType, newArray, saturateNumber } from '../../image/dtype.js';
import { Image, type Shape } from '../../image/image.js';
import { constant, laneOf, type Value } from '../../kernel/index.js';

/** One number for all channels, or one for each. */
export type PerChannel = number | readonly number[];

/** An image, a number, or an array with one number for each channel. Axes of length 1 broadcast. */
export type Operand<T extends DType = DType> = Image<T> | PerChannel;

/** Numbers that the kernel gets as a dtype, which holds them. */
interface TypedNumbers {
  readonly numbers: PerChannel;
  readonly dtype: DType;
}

/** An operand whose dtype is settled. */
export type TypedOperand = Image | TypedNumbers;

export type TypedOperands = Readonly<Record<string, TypedOperand>>;

export type Values = Readonly<Record<string, Value>>;

export interface Formula<Mode = undefined> {
  readonly name: string;
  /** As a pixel function's. */
  readonly cost?: number;
  /** Values have the working dtype, or else their own. What this gives is rounded and saturated to `result`. */
  compute(values: Values, mode: Mode, result: DType): Value;
}

/** Where a kernel finds an operand: in an input, which may hold a long list, or in arguments of a dtype. */
type Slot = { image: number } | { longList: number } | { number: DType } | { list: DType };

export interface FormulaVariant<Mode> {
  readonly slots: Readonly<Record<string, Slot>>;
  readonly mode: Mode;
  readonly working: DType | undefined;
}

/** Longer lists travel as a 1×1 image, so that a kernel's size does not grow with the number of channels. */
export const MAX_LISTED_CHANNELS = 4;

export function mapNumbers(numbers: PerChannel, change: (value: number) => number): PerChannel {
  return typeof numbers === 'number' ? change(numbers) : numbers.map(change);
}

export function everyNumber(operand: Operand, test: (value: number) => boolean): boolean {
  if (operand instanceof Image) return true;
  return typeof operand === 'number' ? test(operand) : operand.every(test);
}

/** An image as it is; numbers changed, and then converted to the dtype. */
export function withDType(operand: Operand, dtype: DType, change = (value: number): number => value): TypedOperand {
  if (operand instanceof Image) return operand;
  return { dtype, numbers: mapNumbers(operand, (value) => saturateNumber(change(value), dtype)) };
}

/** The list goes on into its next period, so that a run of elements finds its numbers in one piece. */
function imageOfList(numbers: readonly number[], dtype: DType): Image {
  const data = newArray(dtype, numbers.length + PIXEL_ALIGNMENT);
  for (let at = 0; at < data.length; at++) data[at] = numbers[at % numbers.length];
  const shape = { dtype, width: 1, height: 1, channels: data.length, batch: 1 };
  return tableImage(shape, data);
}

function listAt(list: Source, at: Position): Value {
  if (!at.address?.run || at.lanes > PIXEL_ALIGNMENT) return list.at(at);
  const zero = constant(0, 'i32');
  const channels = consecutive(laneOf(at.channelIndex(), 0), at.lanes);
  return list.at(at.move({ x: zero, y: zero, batch: zero }).withChannels([channels]));
}

export function formulaImage<T extends DType, Mode>(
  pixelFunction: PixelFunction<FormulaVariant<Mode>>,
  shape: Shape<T>,
  operands: TypedOperands,
  mode: Mode,
  working?: DType,
): Image<T> {
  const inputs: Image[] = [];
  const numbers: Record<string, PerChannel> = {};
  const slots: Record<string, Slot> = {};
  for (const name in operands) {
    const source = operands[name];
    if (source instanceof Image) slots[name] = { image: inputs.push(source) - 1 };
    else if (typeof source.numbers !== 'number' && source.numbers.length > MAX_LISTED_CHANNELS) {
      slots[name] = { longList: inputs.push(imageOfList(source.numbers, source.dtype)) - 1 };
    } else {
      const { dtype } = source;
      slots[name] = typeof source.numbers === 'number' ? { number: dtype } : { list: dtype };
      numbers[name] = source.numbers;
    }
  }
  return pixelImage(pixelFunction, { shape, inputs, numbers, variant: { slots, mode, working } });
}

/** Each operand's value at a position. A plain number has one lane. */
export function valuesAt({ at, inputs, variant, number, numberList }: PixelContext<FormulaVariant<unknown>>): Values {
  const valueIn = (name: string, slot: Slot): Value => {
    if ('image' in slot) return inputs[slot.image].at(at);
    if ('longList' in slot) return listAt(inputs[slot.longList], at);
    return 'number' in slot ? number(name, slot.number) : at.pick(numberList(name, slot.list));
  };
  const values = Object.entries(variant.slots).map(([name, slot]) => [name, valueIn(name, slot)] as const);
  return Object.fromEntries(values.map(([name, value]) => [name, value.to(variant.working ?? value.element)]));
}

const pixelFunctions = new WeakMap<object, unknown>();

export function pixelFunctionOf<Mode>(formula: Formula<Mode>): PixelFunction<FormulaVariant<Mode>> {
  const known = pixelFunctions.get(formula);
  if (known) return known as PixelFunction<FormulaVariant<Mode>>;
  const pixelFunction: PixelFunction<FormulaVariant<Mode>> = {
    name: formula.name,
    reads: 'same',
    elementwise: true,
    cost: formula.cost,
    worksInF64: ({ working }) => working === 'f64',
    compute(context) {
      const { dtype } = context.result;
      return formula.compute(valuesAt(context), context.variant.mode, dtype).saturateTo(dtype);
    },
  };
  pixelFunctions.set(formula, pixelFunction);
  return pixelFunction;
}

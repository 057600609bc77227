// One call of a per-element function: checks its operands, and finds the shape to which they broadcast.

import { Checks, describeValue } from '../../image/checks.js';
import type { DType } from '../../image/dtype.js';
import { Image, type Shape } from '../../image/image.js';
import { commonDType, floatDType } from './dtypes.js';
import {
  type Formula,
  formulaImage,
  type Operand,
  type PerChannel,
  pixelFunctionOf,
  type TypedOperand,
  type TypedOperands,
  withDType,
} from './formula.js';

/** Options of every per-element function. */
export interface ResultOptions<D extends DType = DType> {
  /** The result's dtype. Conversion to an integer rounds half to even, saturates, and makes NaN 0. */
  readonly dtype?: D;
  /** Not an option: it keeps one image too many from passing for the options. */
  readonly batch?: never;
}

const LENGTHS = ['width', 'height', 'channels', 'batch'] as const;

type Size = Omit<Shape, 'dtype'>;

const ONE_ELEMENT: Size = { width: 1, height: 1, channels: 1, batch: 1 };

export class ElementCall extends Checks {
  /** Of the image operands so far. Masks do not count. */
  readonly dtypes: DType[] = [];
  private size = ONE_ELEMENT;
  /** The operands that have made an axis longer than 1, for messages. */
  private readonly setters: { readonly name: string; readonly operand: Operand; readonly size: Size }[] = [];

  operand(name: string, value: unknown): Operand {
    if (value instanceof Image) return this.source(name, value);
    return this.numbers(name, value, 'an image, a number, or an array with a number for each channel');
  }

  /** Two operands, of which at least one must be an image. */
  pair(a: unknown, b: unknown, first = 'a', second = 'b'): [Operand, Operand] {
    const operands: [Operand, Operand] = [this.operand(first, a), this.operand(second, b)];
    if (this.dtypes.length > 0) return operands;
    const got = `${describeValue(a)} and ${describeValue(b)}`;
    throw this.error('INVALID_ARGUMENT', `${first} or ${second} must be an image, but got ${got}`);
  }

  /** An operand that must be an image. */
  source(name: string, value: unknown): Image {
    const image = this.mask(name, value);
    this.dtypes.push(image.dtype);
    return image;
  }

  mask(name: string, value: unknown): Image {
    const image = this.image(name, value);
    this.broadcast(name, image, image);
    return image;
  }

  numbers(name: string, value: unknown, expected = 'a number, or an array with one for each channel'): PerChannel {
    if (typeof value === 'number') return value;
    const list: unknown[] = Array.isArray(value) ? Array.from(value) : [];
    if (list.length === 0 || !list.every((item) => typeof item === 'number')) throw this.invalid(name, expected, value);
    this.broadcast(name, list, { ...ONE_ELEMENT, channels: list.length });
    return list.length === 1 ? list[0] : list;
  }

  optionalNumbers(name: string, value: unknown): PerChannel | undefined {
    return value === undefined ? undefined : this.numbers(name, value);
  }

  /** The dtype asked for, or else the usual one: that which holds all the images, unless given. */
  resultDType<D extends DType>(asked: D | undefined, usual = commonDType(this.dtypes)): D {
    return (asked === undefined ? usual : this.dtype('dtype', asked)) as D;
  }

  /** The same for a function whose results have fractions. */
  floatResultDType<D extends DType>(asked: D | undefined): D {
    return this.resultDType(asked, floatDType(this.dtypes));
  }

  /** The working precision of float arithmetic. */
  workingFloat(result: DType): 'f32' | 'f64' {
    return floatDType([...this.dtypes, result]);
  }

  /** Holds the images and the result, so that saturating in it changes no result. */
  workingDType(result: DType): DType {
    return commonDType([...this.dtypes, result]);
  }

  shape<D extends DType>(dtype: D, channels = this.size.channels): Shape<D> {
    const { width, height, batch } = this.size;
    const shape = { dtype, width, height, channels, batch };
    this.withinLimit(shape);
    return shape;
  }

  get channels(): number {
    return this.size.channels;
  }

  /** A formula that converts its operands itself. */
  apply<D extends DType, Mode>(formula: Formula<Mode>, dtype: D, operands: TypedOperands, mode?: Mode): Image<D> {
    return formulaImage(pixelFunctionOf(formula), this.shape(dtype), operands, mode as Mode);
  }

  /** A formula that gets every operand in one dtype. Those that are undefined are left out. */
  applyIn<D extends DType, Mode>(
    working: DType,
    formula: Formula<Mode>,
    dtype: D,
    operands: Readonly<Record<string, Operand | undefined>>,
    mode?: Mode,
  ): Image<D> {
    const typed: Record<string, TypedOperand> = {};
    for (const name in operands) if (operands[name] !== undefined) typed[name] = withDType(operands[name], working);
    return formulaImage(pixelFunctionOf(formula), this.shape(dtype), typed, mode as Mode, working);
  }

  private broadcast(name: string, operand: Operand, size: Size): void {
    const known = this.size;
    const { width, height, channels, batch } = size;
    if (width === known.width && height === known.height && channels === known.channels && batch === known.batch)
      return;
    this.size = known === ONE_ELEMENT ? size : this.widened(name, operand, size);
    this.setters.push({ name, operand, size });
  }

  private widened(name: string, operand: Operand, size: Size): Size {
    const both = { ...ONE_ELEMENT };
    for (const axis of LENGTHS) {
      const setter = this.setters.find((earlier) => earlier.size[axis] > 1);
      if (setter && size[axis] > 1 && size[axis] !== this.size[axis]) {
        const expected = `of ${axis} 1 or ${this.size[axis]}, as ${setter.name} is ${describeValue(setter.operand)}`;
        throw this.invalid(name, expected, operand, 'SHAPE_MISMATCH');
      }
      both[axis] = Math.max(size[axis], this.size[axis]);
    }
    return both;
  }
}

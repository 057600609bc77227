import { DTYPES, type DType } from './dtype.js';
import { type ErrorCode, FovealError } from './errors.js';
import {
  AXES,
  type Axis,
  byteCount,
  describeShape,
  Image,
  LENGTH_ALONG,
  MAX_IMAGE_BYTES,
  type Shape,
} from './image.js';
import { withLentSize } from './sizes.js';

interface Bounds {
  readonly min?: number;
  readonly max?: number;
}

interface ImageRules {
  readonly dtypes?: readonly DType[];
  readonly channels?: readonly number[];
  /** Refuses a batch of several images. */
  readonly single?: boolean;
}

/** Checks the arguments of one public function. Each method returns the value, or throws an error that names it. */
export class Checks {
  readonly caller: string;

  constructor(caller: string) {
    this.caller = caller;
  }

  error(code: ErrorCode, message: string): FovealError {
    return new FovealError(code, `${this.caller}: ${message}`);
  }

  invalid(name: string, expected: string, actual: unknown, code: ErrorCode = 'INVALID_ARGUMENT'): FovealError {
    return this.error(code, `${name} must be ${expected}, but got ${describeValue(actual)}`);
  }

  /** `name` is for an object of options within the options. Where they include a size, an image can serve. */
  options<T extends object>(given: T | undefined, known: readonly (keyof T & string)[], name?: string): Partial<T> {
    if (given === undefined) return {};
    const options = (known as readonly string[]).includes('width') ? withLentSize(given, known) : given;
    if (typeof options !== 'object' || options === null || Array.isArray(options) || options instanceof Image) {
      throw this.invalid(name ?? 'options', 'an object', options);
    }
    for (const key in options) {
      if (!known.includes(key)) {
        const choices = known.length > 0 ? `the options are ${known.join(', ')}` : 'there are no options';
        throw this.error(
          'INVALID_ARGUMENT',
          `unknown option ${describeValue(key)}${name ? ` in ${name}` : ''}; ${choices}`,
        );
      }
    }
    return options;
  }

  /** Any number, NaN and the infinities included. */
  anyNumber(name: string, value: unknown): number {
    if (typeof value !== 'number') throw this.invalid(name, 'a number', value);
    return value;
  }

  /** A finite number. */
  number(name: string, value: unknown, bounds: Bounds = {}): number {
    if (!Number.isFinite(value) || !within(value as number, bounds)) {
      throw this.invalid(name, `a finite number${describeBounds(bounds)}`, value);
    }
    return value as number;
  }

  positive(name: string, value: unknown): number {
    if (!Number.isFinite(value) || (value as number) <= 0) throw this.invalid(name, 'a number above 0', value);
    return value as number;
  }

  integer(name: string, value: unknown, bounds: Bounds = {}): number {
    if (!Number.isSafeInteger(value) || !within(value as number, bounds)) {
      throw this.invalid(name, `a whole number${describeBounds(bounds)}`, value);
    }
    return value as number;
  }

  /** The length of an axis. */
  length(name: string, value: unknown): number {
    return this.integer(name, value, { min: 1 });
  }

  boolean(name: string, value: unknown): boolean {
    if (typeof value !== 'boolean') throw this.invalid(name, 'true or false', value);
    return value;
  }

  choice<const T extends string | number>(name: string, value: unknown, choices: readonly T[]): T {
    if (!choices.includes(value as T)) throw this.invalid(name, listOf(choices.map(describeValue)), value);
    return value as T;
  }

  dtype(name: string, value: unknown): DType {
    return this.choice(name, value, DTYPES);
  }

  image(name: string, value: unknown, rules?: ImageRules): Image {
    if (!(value instanceof Image)) throw this.invalid(name, 'an image', value);
    if (!rules) return value;
    const { dtypes, channels, single } = rules;
    if (dtypes && !dtypes.includes(value.dtype)) throw this.invalid(name, `of dtype ${listOf(dtypes)}`, value);
    if (channels && !channels.includes(value.channels)) {
      const noun = channels.at(-1) === 1 ? 'channel' : 'channels';
      throw this.invalid(name, `an image of ${listOf(channels)} ${noun}`, value, 'SHAPE_MISMATCH');
    }
    if (single && value.batch > 1) throw this.invalid(name, 'one image, not a batch', value, 'SHAPE_MISMATCH');
    return value;
  }

  /** Requires the same width, height and batch as another image. */
  sameSize(name: string, image: Shape, otherName: string, other: Shape): void {
    if (image.width !== other.width || image.height !== other.height || image.batch !== other.batch) {
      const size = `${other.width}×${other.height}${other.batch > 1 ? ` (batch of ${other.batch})` : ''}`;
      throw this.invalid(name, `the size of ${otherName}, ${size}`, image, 'SHAPE_MISMATCH');
    }
  }

  /**
   * An optional image that goes with another, such as a mask. Each of its axes is as long as the other's, or is among
   * `broadcasts` and has length 1.
   */
  companion(name: string, value: unknown, otherName: string, other: Shape, broadcasts = AXES): Image | undefined {
    if (value === undefined) return undefined;
    const image = this.image(name, value);
    const fits = (axis: Axis): boolean => {
      const length = LENGTH_ALONG[axis];
      return image[length] === other[length] || (image[length] === 1 && broadcasts.includes(axis));
    };
    if (AXES.every(fits)) return image;
    const asLong = `as long on each axis as ${otherName} (${describeShape(other)})`;
    throw this.invalid(name, `${asLong}, or of length 1 along ${listOf(broadcasts)}`, image, 'SHAPE_MISMATCH');
  }

  withinLimit(shape: Shape): void {
    const bytes = byteCount(shape);
    if (bytes > MAX_IMAGE_BYTES) {
      const size = `a ${describeShape(shape)} image takes ${bytes} bytes`;
      throw this.error('LIMIT_EXCEEDED', `${size}, and the limit is ${MAX_IMAGE_BYTES}`);
    }
  }
}

function within(value: number, { min = -Infinity, max = Infinity }: Bounds): boolean {
  return value >= min && value <= max;
}

function describeBounds({ min, max }: Bounds): string {
  if (min === undefined) return max === undefined ? '' : ` of at most ${max}`;
  return max === undefined ? ` of at least ${min}` : ` from ${min} to ${max}`;
}

function listOf(items: readonly (string | number)[]): string {
  return items.length < 2 ? items.join('') : `${items.slice(0, -1).join(', ')} or ${items.at(-1)}`;
}

export function describeValue(value: unknown): string {
  if (typeof value === 'string') return `'${JSON.stringify(value.slice(0, 80)).slice(1, -1)}'`;
  if (typeof value === 'function') return 'a function';
  if (typeof value === 'bigint') return `${value}n`;
  if (typeof value !== 'object' || value === null) return String(value);
  if (value instanceof Image) return `a ${describeShape(value)} image`;
  if (value instanceof Promise) return 'a promise (is an await missing?)';
  if (Array.isArray(value)) {
    const short = value.length <= 9 && value.every((item) => typeof item !== 'object');
    return short ? `[${value.map(describeValue).join(', ')}]` : `an array of ${value.length}`;
  }
  if (ArrayBuffer.isView(value) && 'length' in value) return `a ${value.constructor.name} of ${value.length}`;
  if ('data' in value && 'dtype' in value) return 'host pixels (fromPixels makes an image of them)';
  return 'an object';
}

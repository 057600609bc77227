import type { Checks } from './checks.js';
import { type DType, isFloat, rangeOf, saturateNumber } from './dtype.js';
import type { Shape } from './image.js';

/** The value of white, and of an opaque alpha. */
export function whiteOf(dtype: DType): number {
  return isFloat(dtype) ? 1 : rangeOf(dtype).max;
}

/** Gives an element for each channel, from one number or one for each. Three numbers for four channels are opaque. */
export function checkPixelColor(
  check: Checks,
  name: string,
  color: unknown,
  { dtype, channels }: Pick<Shape, 'dtype' | 'channels'>,
): number[] {
  if (typeof color === 'number') return new Array<number>(channels).fill(saturateNumber(color, dtype));
  const lacksAlpha = Array.isArray(color) && color.length === 3 && channels === 4;
  if (!Array.isArray(color) || (color.length !== channels && !lacksAlpha)) {
    throw check.invalid(name, `a number, or an array with one for each channel (${channels})`, color);
  }
  const elements = Array.from(color, (value, at) => saturateNumber(check.anyNumber(`${name}[${at}]`, value), dtype));
  return lacksAlpha ? [...elements, whiteOf(dtype)] : elements;
}

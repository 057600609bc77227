import type { Checks } from '../../image/checks.js';

/** One number for both axes, or `[x, y]`. */
export type PerAxis = number | readonly [number, number];

/** The longest side of a Gaussian or a box, whose cost grows with a size that is only a number. */
export const MAX_BLUR_SIZE = 65535;

export function checkPerAxis(
  check: Checks,
  name: string,
  value: unknown,
  checkOne: (name: string, value: unknown) => number,
): [number, number] {
  if (!Array.isArray(value)) return [checkOne(name, value), value as number];
  if (value.length !== 2) throw check.invalid(name, 'a number, or a pair of numbers for x and y', value);
  return [checkOne(`${name}[0]`, value[0]), checkOne(`${name}[1]`, value[1])];
}

export function checkBlurSize(check: Checks, name: string, value: unknown): number {
  const size = check.length(name, value);
  if (size > MAX_BLUR_SIZE) throw check.invalid(name, `at most ${MAX_BLUR_SIZE}`, size, 'LIMIT_EXCEEDED');
  return size;
}

// Checks of the arguments that several filters share.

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

/** Gives a copy, as does `checkGrid`. */
export function checkNumbers(check: Checks, name: string, value: unknown): number[] {
  const numbers =
    typeof value === 'object' && value !== null && 'length' in value ? Array.from(value as ArrayLike<number>) : [];
  if (numbers.length === 0) throw check.invalid(name, 'an array of one or more numbers', value);
  const bad = numbers.findIndex((number) => !Number.isFinite(number));
  if (bad >= 0) throw check.invalid(`${name}[${bad}]`, 'a finite number', numbers[bad]);
  return numbers;
}

export function checkGrid(check: Checks, name: string, value: unknown): number[][] {
  if (!Array.isArray(value) || value.length === 0) throw check.invalid(name, 'an array of one or more rows', value);
  const rows = Array.from(value, (row, y) => checkNumbers(check, `${name}[${y}]`, row));
  const ragged = rows.findIndex((row) => row.length !== rows[0].length);
  if (ragged >= 0) throw check.invalid(`${name}[${ragged}]`, `${rows[0].length} long, like ${name}[0]`, rows[ragged]);
  return rows;
}

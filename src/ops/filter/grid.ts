// Checked copies of the numbers that describe a filter.

import type { Checks } from '../../image/checks.js';
import { dtypeOfArray } from '../../image/dtype.js';

export function checkNumbers(check: Checks, name: string, value: unknown): number[] {
  const numbers = Array.isArray(value) || dtypeOfArray(value) ? Array.from(value as number[]) : [];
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

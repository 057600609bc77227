import type { Checks } from './checks.js';

/** A place in an image. Whole coordinates are pixel centres, and y runs down. */
export interface Point {
  x: number;
  y: number;
}

function isPoint(value: unknown): value is Point {
  return Number.isFinite((value as Point | undefined)?.x) && Number.isFinite((value as Point).y);
}

export function checkPoint(check: Checks, name: string, value: unknown): Point {
  if (isPoint(value)) return value;
  if (typeof value !== 'object' || value === null || Array.isArray(value)) {
    throw check.invalid(name, 'a point, { x, y }', value);
  }
  const { x, y } = value as Point;
  return { x: check.number(`${name}.x`, x), y: check.number(`${name}.y`, y) };
}

export function checkPoints(check: Checks, name: string, value: unknown, fewest = 0): readonly Point[] {
  if (!Array.isArray(value) || value.length < fewest) {
    throw check.invalid(name, `an array of ${fewest > 0 ? `${fewest} or more ` : ''}points, { x, y }`, value);
  }
  for (let at = 0; at < value.length; at++) if (!isPoint(value[at])) checkPoint(check, `${name}[${at}]`, value[at]);
  return value;
}

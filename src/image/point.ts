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

/** Leaves the points themselves to a loop that reads them anyway, and calls `checkPoints` if one is amiss. */
export function checkPointList(check: Checks, name: string, value: unknown, fewest = 0): readonly Point[] {
  if (Array.isArray(value) && value.length >= fewest) return value;
  throw check.invalid(name, `an array of ${fewest > 0 ? `${fewest} or more ` : ''}points, { x, y }`, value);
}

export function checkPoints(check: Checks, name: string, value: unknown, fewest = 0): readonly Point[] {
  const points = checkPointList(check, name, value, fewest);
  for (let at = 0; at < points.length; at++) if (!isPoint(points[at])) checkPoint(check, `${name}[${at}]`, points[at]);
  return points;
}

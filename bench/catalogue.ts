// Finds the rows. Each file in rows/ is a family.

import { readdir } from 'node:fs/promises';
import type { Row } from './row.js';

const FOLDER = new URL('rows/', import.meta.url);

export interface Entry {
  readonly family: string;
  readonly row: Row;
}

export async function rowsOf(family: string): Promise<Row[]> {
  return (await import(new URL(`${family}.js`, FOLDER).href)).rows;
}

export async function findRows(pattern: RegExp): Promise<Entry[]> {
  const found: Entry[] = [];
  for (const file of (await readdir(FOLDER)).filter((name) => name.endsWith('.js'))) {
    const family = file.slice(0, -'.js'.length);
    for (const row of await rowsOf(family)) if (pattern.test(`${family} ${row.name}`)) found.push({ family, row });
  }
  return found;
}

/** The CPU rows whose geometric mean sums up the benchmark. */
export const MAIN_CASES = [
  'add 1920×1080, u8',
  'addWeighted 1920×1080, u8',
  'cartToPolar 1920×1080, f32',
  'findBlobs 1920×1080, clouds',
  'dilate 3×3, u8',
  'dilate 19×19, u8',
  'gaussianBlur 13 taps, u8',
  'medianBlur 3×3, u8',
  'warpAffine 15°, linear, u8',
  'transpose u8',
  'ccoeffNormed 1080p u8, 64×64',
  'minMaxLoc 1920×1080 f32',
  'integral 1920×1080 u8 to u32',
];

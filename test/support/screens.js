// Screenshots of one page at four display scales, and where its elements are.

import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { crop } from 'foveal';
import { load } from 'foveal/node';

export const screenFile = (name) => fileURLToPath(new URL(`../fixtures/screens/${name}`, import.meta.url));

const BOXES = JSON.parse(readFileSync(screenFile('boxes.json'), 'utf8'));

export const loadScreen = (percent) => load(screenFile(`${percent}.png`));

/** In the screenshot's pixels, not rounded. */
export function boxesOf(kind, percent = 100) {
  const scaled = ({ x, y, width, height }) =>
    Object.entries({ x, y, width, height }).map(([name, value]) => [name, (value * percent) / 100]);
  return BOXES.filter((box) => box.kind === kind).map((box) => Object.fromEntries(scaled(box)));
}

/** The first element of a kind. */
export async function cutOut(kind, percent = 100) {
  const rounded = Object.entries(boxesOf(kind, percent)[0]).map(([name, value]) => [name, Math.round(value)]);
  return crop(await loadScreen(percent), Object.fromEntries(rounded));
}

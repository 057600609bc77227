// Stereo pairs on disk, for the command line and the accuracy benchmark.

import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { read } from 'foveal';
import { save } from 'foveal/node';
import { elementAt, imageOf, makePixels, randomPixels } from './pixels.js';

export const SIZE = { width: 192, height: 96 };

const MARGIN = 64;
const noise = randomPixels({ width: SIZE.width + 2 * MARGIN, height: SIZE.height + 2 * MARGIN });

/** Noise at several scales, so that a coarse match finds texture too. */
function wall(x, y) {
  const at = (scale) => elementAt(noise, Math.floor((x + MARGIN) / scale), Math.floor((y + MARGIN) / scale));
  return (at(1) + at(3) + at(7)) / 3;
}

export async function savePixels(path, shape, valueAt) {
  mkdirSync(dirname(path), { recursive: true });
  await save(imageOf(makePixels({ ...SIZE, ...shape }, valueAt)), path, { device: 'wasm' });
}

/** A flat wall at one disparity. `drop` moves the right view down, as an unrectified camera might. */
export async function savePair(left, right, disparity, { drop = 0 } = {}) {
  await savePixels(left, {}, wall);
  await savePixels(right, {}, (x, y) => wall(x + disparity, y - drop));
}

/** The same wall as one picture that holds both views. */
export function stereoPicture(disparity, layout = 'side-by-side') {
  const { width, height } = SIZE;
  const size = layout === 'side-by-side' ? { width: 2 * width, height } : { width, height: 2 * height };
  return makePixels(size, (x, y) => wall((x % width) + (x >= width || y >= height ? disparity : 0), y % height));
}

export function saveTruth(path, disparity) {
  return savePixels(path, { dtype: 'f32' }, () => disparity);
}

export async function pixelsOf(loading) {
  return read(await loading, { device: 'wasm' });
}

export async function medianOf(loading) {
  const known = (await pixelsOf(loading)).data.filter(Number.isFinite).sort();
  return known[known.length >> 1];
}

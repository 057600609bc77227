// 1920×1080 masks: a usual one, and two that are hard in different ways.

import type { Pixels } from 'foveal';
import { FULL_HD, noise } from './data.js';

const { width, height } = FULL_HD;

function maskOf(isSet: (x: number, y: number) => boolean): Pixels {
  const data = new Uint8Array(width * height).map((_, at) => (isSet(at % width, Math.floor(at / width)) ? 255 : 0));
  return { data, dtype: 'u8', width, height, channels: 1, batch: 1 };
}

/** Smooth noise above a level: a few thousand rounded blobs of all sizes. */
function clouds(): Pixels {
  const grain = 8;
  const knots = noise('f32', { width: width / grain + 1, height: height / grain + 1 });
  const mix = (at: number, valueAt: (knot: number) => number): number => {
    const [knot, share] = [Math.floor(at / grain), (at % grain) / grain];
    return valueAt(knot) * (1 - share) + valueAt(knot + 1) * share;
  };
  return maskOf((x, y) => mix(y, (row) => mix(x, (column) => knots.data[row * knots.width + column])) > 0.6);
}

function spiral(): Pixels {
  return maskOf((x, y) => {
    const ring = Math.min(x, y, width - 1 - x, height - 1 - y);
    return (ring % 2 === 0) !== (x === ring && y === ring + 1);
  });
}

export const MASKS = { clouds, spiral, checkerboard: () => maskOf((x, y) => (x + y) % 2 === 0) };

// The figures of one matcher on one pair, as percentages.

import { compare, type Device, fromPixels, type Image, keep, read, scoreDisparity, where } from 'foveal';
import type { Maps } from './matchers.js';
import type { Scene } from './scenes.js';

const MOST_CONFIDENT = 0.8;

const THRESHOLDS = [0.5, 0.9];

export const LEGEND = {
  density: 'known on the clean pair, without filling',
  'bad known': 'wrong among those',
  'best 80%': 'wrong on the clean pair, among the 80% of the filled map that its confidence ranks highest',
  'kept C': 'of that map, those with a confidence of C or more',
  'bad C': 'wrong among those',
};

export async function percentBad(
  map: Image,
  { truth, tolerance }: Scene,
  device: Device,
  mask?: Image,
): Promise<number> {
  return 100 * (await scoreDisparity(map, truth, { tolerance, device, mask })).bad;
}

/** Ties are taken in row order. */
async function mostConfident(confidence: Image, truth: Image, device: Device): Promise<Image> {
  const [{ data: ranks, width, height }, { data: known }] = await read([confidence, truth], { device });
  const judged = Uint32Array.from(known.keys()).filter((at) => Number.isFinite(known[at]));
  judged.sort((a, b) => ranks[b] - ranks[a] || a - b);
  const mask = new Uint8Array(known.length);
  for (const at of judged.subarray(0, Math.round(MOST_CONFIDENT * judged.length))) mask[at] = 1;
  return fromPixels(mask, { width, height });
}

async function keptAndBad(map: Image, { truth, tolerance }: Scene, device: Device): Promise<number[]> {
  const { bad, density } = await scoreDisparity(map, truth, { tolerance, device });
  return [100 * density, 100 * (1 - (1 - bad) / density)];
}

/** What is measured on the clean pair only. */
export async function trustFigures({ filled, unfilled, confidence }: Maps, scene: Scene, device: Device) {
  const figures: Record<string, number> = {};
  [figures.density, figures['bad known']] = await keptAndBad(unfilled, scene, device);
  if (!confidence) return figures;
  using maps = await keep([filled, confidence], { device });
  figures['best 80%'] = await percentBad(maps[0], scene, device, await mostConfident(maps[1], scene.truth, device));
  for (const least of THRESHOLDS) {
    const kept = where(compare(maps[1], '>=', least), maps[0], NaN);
    [figures[`kept ${least}`], figures[`bad ${least}`]] = await keptAndBad(kept, scene, device);
  }
  return figures;
}

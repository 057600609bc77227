// The figures of one matcher on one pair, as percentages.

import { type Device, fromPixels, type Image, read, scoreDisparity } from 'foveal';
import type { Maps } from './matchers.js';
import type { Scene } from './scenes.js';

const MOST_CONFIDENT = 0.8;

export const LEGEND = {
  density: 'known on the clean pair, without filling',
  'bad known': 'wrong among those',
  'best 80%': 'wrong on the clean pair, among the 80% of the filled map that its confidence ranks highest',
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

/** What is measured on the clean pair only. */
export async function trustFigures({ filled, unfilled, confidence }: Maps, scene: Scene, device: Device) {
  const { bad, density } = await scoreDisparity(unfilled, scene.truth, { tolerance: scene.tolerance, device });
  const mask = confidence && (await mostConfident(confidence, scene.truth, device));
  return {
    density: 100 * density,
    'bad known': 100 * (1 - (1 - bad) / density),
    ...(mask && { 'best 80%': await percentBad(filled, scene, device, mask) }),
  };
}

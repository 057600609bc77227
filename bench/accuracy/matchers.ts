// The matchers whose accuracy is compared.

import { execFile } from 'node:child_process';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { alignRows, type Device, type Image, type StereoOptions, stereoMatch } from 'foveal';
import { neuralStereoMatch } from 'foveal/neural';
import { loadDisparity, save } from 'foveal/node';
import type { Scene } from './scenes.js';

export interface Maps {
  readonly filled: Image;
  readonly unfilled: Image;
  /** Of the filled map. */
  readonly confidence?: Image;
}

export interface Matcher {
  readonly name: string;
  match(scene: Scene, device: Device): Promise<Maps>;
}

function mapsOf({ left, right, disparities }: Scene, quality: StereoOptions['quality']): Maps {
  const options = { disparities, quality };
  return {
    filled: stereoMatch(left, right, { ...options, fill: true }),
    unfilled: stereoMatch(left, right, options),
    confidence: stereoMatch(left, right, { ...options, fill: true, confidence: true }).confidence,
  };
}

export const QUALITIES: Readonly<Record<string, Matcher['match']>> = {
  standard: async (scene) => mapsOf(scene, 'standard'),
  async aligned(scene, device) {
    const { right } = await alignRows(scene.left, scene.right, { device });
    return mapsOf({ ...scene, right }, 'standard');
  },
  fast: async (scene) => mapsOf(scene, 'fast'),
  async best({ left, right, disparities }) {
    const { disparity, confidence } = neuralStereoMatch(left, right, { disparities });
    const unfilled = neuralStereoMatch(left, right, { disparities, minConfidence: 0.5 }).disparity;
    return { filled: disparity, unfilled, confidence };
  },
};

/** One matcher for each of three modes and three block sizes. */
export function openCvMatchers(python: string): Matcher[] {
  const settings = ['SGBM', 'HH', 'SGBM_3WAY'].flatMap((mode) => [3, 5, 7].map((size) => `${mode}-${size}`));
  return settings.map((setting) => ({
    name: `OpenCV ${setting}`,
    match: (scene, device) => runSgbm(python, setting, scene, device),
  }));
}

async function runSgbm(python: string, setting: string, scene: Scene, device: Device): Promise<Maps> {
  const script = fileURLToPath(new URL('../../../bench/peers/sgbm.py', import.meta.url));
  const folder = await mkdtemp(join(tmpdir(), 'foveal-accuracy-'));
  try {
    for (const side of ['left', 'right'] as const) await save(scene[side], join(folder, `${side}.png`), { device });
    await promisify(execFile)(python, [script, folder, String(scene.disparities), setting]);
    return {
      filled: await loadDisparity(join(folder, 'filled.pfm')),
      unfilled: await loadDisparity(join(folder, 'unfilled.pfm')),
    };
  } finally {
    await rm(folder, { recursive: true });
  }
}

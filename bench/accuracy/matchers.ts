// The matchers whose accuracy is compared.

import { execFile } from 'node:child_process';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { type Device, type Image, stereoMatch } from 'foveal';
import { loadDisparity, save } from 'foveal/node';
import type { Scene } from './scenes.js';

export interface Maps {
  readonly filled: Image;
  readonly unfilled: Image;
}

export interface Matcher {
  readonly name: string;
  match(scene: Scene): Promise<Maps>;
}

export const foveal: Matcher = {
  name: 'foveal',
  match: async ({ left, right, disparities }) => ({
    filled: stereoMatch(left, right, { disparities, fill: true }),
    unfilled: stereoMatch(left, right, { disparities }),
  }),
};

/** One matcher for each of three modes and three block sizes. */
export function openCvMatchers(python: string, device: Device): Matcher[] {
  const settings = ['SGBM', 'HH', 'SGBM_3WAY'].flatMap((mode) => [3, 5, 7].map((size) => `${mode}-${size}`));
  return settings.map((setting) => ({
    name: `OpenCV ${setting}`,
    match: (scene) => runSgbm(python, setting, scene, device),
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

// Stereo pairs with ground truth. Each is a folder of left.png, right.png, the truth, and meta.json.

import { existsSync } from 'node:fs';
import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Image } from 'foveal';
import { load, loadDisparity } from 'foveal/node';

export interface Scene {
  readonly name: string;
  readonly left: Image;
  readonly right: Image;
  readonly truth: Image<'f32'>;
  readonly disparities: number;
  readonly tolerance: 1 | 'kitti';
}

interface Meta {
  /** A name that starts with KITTI selects its tolerance. */
  readonly dataset?: string;
  readonly truth: string;
  readonly truthScale?: number;
  readonly disparities: number;
}

export async function loadScenes(folder: string): Promise<Scene[]> {
  const names = (await readdir(folder)).filter((name) => existsSync(join(folder, name, 'meta.json'))).sort();
  if (names.length === 0) throw new Error(`no folder in '${folder}' has a meta.json`);
  return Promise.all(names.map((name) => loadScene(join(folder, name), name)));
}

async function loadScene(folder: string, name: string): Promise<Scene> {
  const meta: Meta = JSON.parse(await readFile(join(folder, 'meta.json'), 'utf8'));
  return {
    name,
    left: await load(join(folder, 'left.png')),
    right: await load(join(folder, 'right.png')),
    truth: await loadDisparity(join(folder, meta.truth), { scale: meta.truthScale }),
    disparities: meta.disparities,
    tolerance: meta.dataset?.startsWith('KITTI') ? 'kitti' : 1,
  };
}

// A side-by-side film of the sample pair.

import { execFileSync, spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

/** Frames that are encoded. A longer film repeats them. */
const CLIP_FRAMES = 50;

export function hasFfmpeg(): boolean {
  return spawnSync('ffmpeg', ['-version']).status === 0;
}

export function ffmpeg(...args: string[]): void {
  execFileSync('ffmpeg', ['-v', 'error', '-nostdin', ...args], { stdio: 'inherit' });
}

/** The views roll upward, under a sensor's noise, so that no frame is free to decode. */
export function makeFilm(folder: string, size: { width: number; height: number; frames: number }): string {
  const [clip, film] = ['clip.mp4', 'film.mp4'].map((name) => join(folder, name));
  const views = ['left', 'right'].flatMap((side) => [
    '-i',
    fileURLToPath(new URL(`../../../samples/${side}.png`, import.meta.url)),
  ]);
  const filters = [
    `hstack,scale=${size.width}:${size.height},format=yuv420p`,
    `loop=${CLIP_FRAMES - 1}:1,scroll=vertical=0.005,noise=alls=4:allf=t`,
  ];
  ffmpeg(...views, '-filter_complex', filters.join(), '-c:v', 'libx264', '-preset', 'veryfast', clip);
  ffmpeg('-stream_loop', '-1', '-i', clip, '-frames:v', `${size.frames}`, '-c', 'copy', film);
  return film;
}

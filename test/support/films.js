// Films for tests, made by ffmpeg.

import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { setTimeout } from 'node:timers/promises';

/** Options for a suite that needs ffmpeg. CI installs it. */
export const withFfmpeg = { skip: spawnSync('ffmpeg', ['-version']).status !== 0 && 'ffmpeg is not installed' };

/** And for one that sends signals and runs shell scripts too. */
export const withProcesses = { skip: withFfmpeg.skip || process.platform === 'win32' };

/** `line` holds arguments between spaces, and `output` may hold anything. Gives what it writes to `-`. */
export function ffmpeg(line, output = '-', { input, cwd } = {}) {
  return execFileSync('ffmpeg', ['-v', 'error', '-y', ...line.split(' '), output], { input, cwd, maxBuffer: 2 ** 28 });
}

/** Grey pictures of one size as a film of 10 frames a second, by default without loss. */
export function saveFilm(path, pictures, encoding = '-c:v ffv1') {
  const [{ width, height }] = pictures;
  const input = Buffer.concat(pictures.map(({ data }) => data));
  ffmpeg(`-f rawvideo -pix_fmt gray -s ${width}x${height} -r 10 -i - ${encoding}`, path, { input });
}

/** A `PATH` whose ffmpeg notes its process's id and becomes the real one. */
export function watchFfmpeg(folder) {
  mkdirSync(folder);
  const script = `#!/bin/sh\necho $$ >> "\${0%/*}/ids"\nPATH=\${PATH#*:} exec ffmpeg "$@"\n`;
  writeFileSync(join(folder, 'ffmpeg'), script, { mode: 0o755 });
  const ids = () => readFileSync(join(folder, 'ids'), 'utf8').trim().split('\n').map(Number);
  return { PATH: folder + delimiter + process.env.PATH, ids };
}

export function isRunning(id) {
  // A process whose parent has gone may wait a while to be buried.
  return /^[^Z]/.test(spawnSync('ps', ['-o', 'stat=', '-p', id], { encoding: 'utf8' }).stdout.trim());
}

export async function until(condition) {
  for (let tries = 0; !condition(); tries++) {
    if (tries === 600) throw new Error(`still waiting for ${condition}`);
    await setTimeout(50);
  }
}

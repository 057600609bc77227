// Films for tests, made by ffmpeg.

import { execFileSync, spawnSync } from 'node:child_process';

/** Options for a suite that needs ffmpeg. CI installs it. */
export const withFfmpeg = { skip: spawnSync('ffmpeg', ['-version']).status !== 0 && 'ffmpeg is not installed' };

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

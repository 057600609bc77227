// Pictures to a film, through the user's ffmpeg.

import { rm } from 'node:fs/promises';
import { extname } from 'node:path';
import { text } from 'node:stream/consumers';
import type { Checks } from '../../image/checks.js';
import type { Pixels } from '../../image/image.js';
import { attempt } from '../paths.js';
import { renamePatiently, requireWritable, temporaryBeside } from '../write.js';
import { fileArgument, startFfmpeg, wordsOf } from './ffmpeg.js';

/** ffmpeg's names for the containers. Each has a codec of its own by default. */
const CONTAINERS: Record<string, string> = { '.mp4': 'mp4', '.mov': 'mov', '.mkv': 'matroska', '.webm': 'webm' };

/** Players expect 4:2:0, which needs even sides. */
const PLAYABLE = 'pad=ceil(iw/2)*2:ceil(ih/2)*2,scale=out_color_matrix=bt709,format=yuv420p';

export function isFilmName(path: string): boolean {
  return extname(path).toLowerCase() in CONTAINERS;
}

export interface FilmWriter {
  /** Takes u8 RGB of the film's size, and resolves when there is room for more. If it fails, `finish` says why. */
  add(picture: Pixels): Promise<boolean>;
  /** Until this resolves, an older file of the same name stays whole. */
  finish(): Promise<void>;
}

export async function openFilm(
  check: Checks,
  path: string,
  { width, height, rate }: { width: number; height: number; rate: number },
): Promise<FilmWriter> {
  const { target } = await requireWritable(check, path);
  const temporary = temporaryBeside(target);
  const input = `-f rawvideo -pixel_format rgb24 -video_size ${width}x${height} -framerate ${rate}`.split(' ');
  const output = ['-vf', PLAYABLE, '-colorspace', 'bt709', '-f', CONTAINERS[extname(path).toLowerCase()]];
  // Ctrl-C must not reach it, so that the film can still be finished. It ends when its input does.
  const { child, ended } = startFfmpeg('error', [...input, '-i', 'pipe:0', ...output, fileArgument(temporary)], {
    detached: true,
  });
  const log = text(child.stderr);
  // Each write's own callback hears of it.
  child.stdin.on('error', () => {});
  return {
    add: ({ data }) => new Promise((resolve) => child.stdin.write(data, (error) => resolve(!error))),
    finish: () =>
      attempt(check, `write '${path}'`, async () => {
        child.stdin.end();
        const [failure, complaint] = [await ended, wordsOf(await log)];
        try {
          // Some versions of ffmpeg exit with 0 from a full disk.
          if (failure || complaint) throw new Error(complaint || failure);
          await renamePatiently(temporary, target);
        } finally {
          await rm(temporary, { force: true });
        }
      }),
  };
}

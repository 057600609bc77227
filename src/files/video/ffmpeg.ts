// The user's ffmpeg as a child process.

import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';

export interface Ffmpeg {
  readonly child: ChildProcessWithoutNullStreams;
  /** Resolves once the process has gone, with what went wrong if it failed. */
  readonly ended: Promise<string | undefined>;
}

export const INSTALL_ADVICE = 'video needs ffmpeg 5.1 or later on the PATH; see https://ffmpeg.org/download.html';

/** Every line of the log names its level, and none is folded into "repeated n times". */
export function startFfmpeg(level: 'info' | 'error', args: readonly string[], { detached = false } = {}): Ffmpeg {
  const child = spawn(
    'ffmpeg',
    ['-hide_banner', '-nostdin', '-nostats', '-loglevel', `repeat+level+${level}`, ...args],
    {
      env: { ...process.env, AV_LOG_FORCE_NOCOLOR: '1' },
      windowsHide: true,
      detached,
    },
  );
  const ended = new Promise<string | undefined>((resolve) => {
    child.on('error', ({ code }: NodeJS.ErrnoException) =>
      resolve(`ffmpeg ${code === 'ENOENT' ? 'is not installed' : `did not start (${code})`}; ${INSTALL_ADVICE}`),
    );
    child.on('exit', (status, signal) =>
      resolve(status === 0 ? undefined : `ffmpeg ended with ${signal ?? `status ${status}`}`),
    );
  });
  return { child, ended };
}

/** With the protocol named, ffmpeg takes no file's name for an option, a URL or a pipe. */
export function fileArgument(path: string): string {
  return `file:${path}`;
}

/** A line of the log without its prefixes, such as `[h264 @ 0x55e0] [error] `. */
export function wordsOf(line: string): string {
  return line.replace(/^(\[[^\]]*\] )+/, '').trim();
}

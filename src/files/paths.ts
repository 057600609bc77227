// Path arguments, and errors that name the file.

import { fileURLToPath } from 'node:url';
import util from 'node:util';
import type { Checks } from '../image/checks.js';
import { FovealError, messageOf } from '../image/errors.js';

/** A file's path, or its `file:` URL. */
export type FilePath = string | URL;

export function checkPath(check: Checks, name: string, path: unknown, expected = 'a file path'): string {
  if (path instanceof URL && path.protocol === 'file:') return fileURLToPath(path);
  if (typeof path !== 'string' || path === '' || path.includes('\0')) throw check.invalid(name, expected, path);
  return path;
}

/** Runs the task, and turns its failure into `caller: cannot ACTION: cause`. An abort's reason passes unchanged. */
export async function attempt<T>(
  check: Checks,
  action: string,
  task: () => Promise<T>,
  signal?: AbortSignal,
): Promise<T> {
  try {
    return await task();
  } catch (cause) {
    signal?.throwIfAborted();
    const code = cause instanceof FovealError ? cause.code : 'BAD_FILE';
    throw new FovealError(code, `${check.caller}: cannot ${action}: ${explain(cause)}`, { cause });
  }
}

/** For `catch`: a missing file becomes undefined. */
export function ifMissing(error: NodeJS.ErrnoException): undefined {
  if (error.code !== 'ENOENT') throw error;
}

/** The system's own words, without Node's prefix and the name of a temporary file. */
function explain(cause: unknown): string {
  const { errno = 0 } = cause as NodeJS.ErrnoException;
  // Deno lacks the map.
  return util.getSystemErrorMap?.().get(errno)?.[1] ?? messageOf(cause).trim().split('\n')[0];
}

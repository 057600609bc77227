// Writing files whole or not at all.

import { randomBytes } from 'node:crypto';
import { realpathSync } from 'node:fs';
import { access, constants, open, readlink, realpath, rename, rm, stat } from 'node:fs/promises';
import { basename, dirname, isAbsolute, join, sep } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Checks } from '../image/checks.js';
import { attempt, ifMissing } from './paths.js';

export interface FileContents {
  readonly path: string;
  readonly bytes: Uint8Array;
}

const LOCK_CODES = ['EPERM', 'EACCES', 'EBUSY'];

/** The pauses double, so they add up to about twice this. */
const LONGEST_PAUSE_MS = 1280;

interface Destination {
  /** The path with every link followed, so that writing replaces the file and not the link to it. */
  readonly target: string;
  /** The permissions of the file that is there now, if any. */
  readonly mode?: number;
}

/**
 * Writes each file beside its destination, and renames them only once all are on disk.
 * A failure, an abort or a crash leaves every old file whole.
 */
export async function writeAtomically(
  check: Checks,
  files: readonly FileContents[],
  signal?: AbortSignal,
): Promise<void> {
  const staged: { path: string; temporary: string; target: string }[] = [];
  try {
    for (const { path, bytes } of files) {
      const { target, mode } = await requireWritable(check, path);
      const temporary = temporaryBeside(target);
      staged.push({ path, temporary, target });
      await attempt(check, `write '${path}'`, () => writeDurably(temporary, bytes, mode, signal), signal);
    }
    signal?.throwIfAborted();
    for (const { path, temporary, target } of staged) {
      await attempt(check, `write '${path}'`, () => renamePatiently(temporary, target));
    }
  } catch (error) {
    await Promise.allSettled(staged.map(({ temporary }) => rm(temporary)));
    throw error;
  }
}

/** In the same folder, so that a rename can replace the target. */
export function temporaryBeside(target: string): string {
  return join(dirname(target), `.foveal-${randomBytes(8).toString('hex')}.tmp`);
}

/** Finds where a write would land, and refuses what could not be written, without touching anything. */
export function requireWritable(check: Checks, path: string): Promise<Destination> {
  return attempt(check, `write '${path}'`, async () => {
    const existing = await stat(path).catch(ifMissing);
    if (existing && !existing.isFile()) throw new Error(`it is ${existing.isDirectory() ? 'a folder' : 'not a file'}`);
    const target = await followLinks(path);
    await access(dirname(target), constants.W_OK);
    // A rename would replace a read-only file too.
    if (existing) await access(target, constants.W_OK);
    return { target, mode: existing?.mode };
  });
}

/** Like `realpath`, but the last step may be missing. */
async function followLinks(path: string): Promise<string> {
  const real = await realPathOf(path).catch(ifMissing);
  if (real) return real;
  const folder = await realPathOf(dirname(path)).catch(ifMissing);
  if (!folder) throw new Error(`the folder '${dirname(path)}' does not exist`);
  const link = await readlink(path).catch(ifMissing);
  if (!link) return join(folder, basename(path));
  return followLinks(isAbsolute(link) ? link : folder + sep + link);
}

/** The system's call fails on Windows' RAM disks and some virtual drives. Node's own walk takes `..` less exactly. */
function realPathOf(path: string): Promise<string> {
  return realpath(path).catch(() => realpathSync(path));
}

/** On Windows and its shares, a virus scanner, an indexer or a viewer that has either file open blocks a rename. */
export async function renamePatiently(from: string, to: string): Promise<void> {
  for (let pause = 5; ; pause *= 2) {
    try {
      return await rename(from, to);
    } catch (cause) {
      if (!LOCK_CODES.includes((cause as NodeJS.ErrnoException).code ?? '')) throw cause;
      if (pause > LONGEST_PAUSE_MS) throw new Error('another program has it open, or it is protected', { cause });
      await sleep(pause);
    }
  }
}

async function writeDurably(path: string, bytes: Uint8Array, mode?: number, signal?: AbortSignal): Promise<void> {
  const file = await open(path, 'wx');
  try {
    if (mode !== undefined) await file.chmod(mode);
    await file.writeFile(bytes, { signal });
    await file.datasync();
  } finally {
    await file.close();
  }
}

// A command's output files: checked before any work, and written all or none.

import { stat } from 'node:fs/promises';
import { type FileContents, requireWritable, writeAtomically } from '../files/write.js';
import type { Checks } from '../image/checks.js';

const INTERRUPTIONS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** What a path leads to, whatever its spelling and whichever links it takes. Undefined if nothing. */
export async function identityOf(path: string): Promise<string | undefined> {
  const stats = await stat(path, { bigint: true }).catch(() => undefined);
  return stats && `${stats.dev}:${stats.ino}`;
}

/** Refuses an output that cannot be written, that is one of the inputs, or that is another output. */
export async function requireSafeOutputs(
  check: Checks,
  outputs: readonly string[],
  inputs: readonly string[],
): Promise<void> {
  const taken = new Map<string | undefined, string>();
  for (const input of inputs) taken.set(await identityOf(input), `the input '${input}'`);
  for (const output of outputs) {
    const identity = (await identityOf(output)) ?? (await requireWritable(check, output)).target;
    if (taken.has(identity)) {
      throw check.error('INVALID_ARGUMENT', `the output '${output}' would overwrite ${taken.get(identity)}`);
    }
    taken.set(identity, `the output '${output}'`);
    await requireWritable(check, output);
  }
}

const interruption = new AbortController();
let writesUnderWay = 0;

function interrupt(signal: NodeJS.Signals): void {
  interruption.abort(signal);
}

/** Writes every file or none. Ctrl-C ends the process only after the temporary files have been removed. */
export async function writeOutputs(check: Checks, files: readonly FileContents[]): Promise<void> {
  if (writesUnderWay++ === 0) for (const name of INTERRUPTIONS) process.once(name, interrupt);
  try {
    await writeAtomically(check, files, interruption.signal);
  } finally {
    if (--writesUnderWay === 0) for (const name of INTERRUPTIONS) process.off(name, interrupt);
    if (interruption.signal.aborted) await endBySignal();
  }
}

/** The last write to stop raises the signal again, now unhandled. The others wait for that, and report nothing. */
function endBySignal(): Promise<never> {
  if (writesUnderWay === 0) process.kill(process.pid, interruption.signal.reason);
  return new Promise(() => {});
}

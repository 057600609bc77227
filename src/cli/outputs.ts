// A command's output files: checked before any work, and written all or none.

import { existsSync, statSync } from 'node:fs';
import { type FileContents, requireWritable, writeAtomically } from '../files/write.js';
import type { Checks } from '../image/checks.js';

const INTERRUPTIONS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** What a path leads to, whatever its spelling and whichever links it takes. Undefined if nothing. */
export function identityOf(path: string): string | undefined {
  // Synchronous calls are many times faster over a large folder.
  if (!existsSync(path)) return undefined;
  const { dev, ino } = statSync(path, { bigint: true });
  return `${dev}:${ino}`;
}

/** An output that exists is whole, because it appears by a rename. */
export function allExist(paths: readonly string[]): boolean {
  return paths.every((path) => existsSync(path) && statSync(path).isFile());
}

/** Remembers which files a command reads and writes. */
export class OutputGuard {
  readonly #check: Checks;
  readonly #taken: Map<string | undefined, string>;

  constructor(check: Checks, inputs: readonly string[]) {
    this.#check = check;
    this.#taken = new Map(inputs.map((input) => [identityOf(input), `the input '${input}'`]));
  }

  /** Refuses an output that cannot be written, that is one of the inputs, or that is another output. */
  async claim(outputs: readonly string[], { remember = true } = {}): Promise<void> {
    for (const output of outputs) {
      const identity = identityOf(output) ?? (await requireWritable(this.#check, output)).target;
      const owner = this.#taken.get(identity);
      if (owner) throw this.#check.error('INVALID_ARGUMENT', `the output '${output}' would overwrite ${owner}`);
      if (remember) this.#taken.set(identity, `the output '${output}'`);
      await requireWritable(this.#check, output);
    }
  }
}

export function requireSafeOutputs(
  check: Checks,
  outputs: readonly string[],
  inputs: readonly string[],
): Promise<void> {
  return new OutputGuard(check, inputs).claim(outputs);
}

const interruption = new AbortController();
let writesUnderWay = 0;

function interrupt(signal: NodeJS.Signals): void {
  interruption.abort(signal);
}

/** Writes every file or none. Ctrl-C ends the process only after the temporary files have been removed. */
export function writeOutputs(check: Checks, files: readonly FileContents[]): Promise<void> {
  return uninterrupted((signal) => writeAtomically(check, files, signal));
}

/** Ctrl-C aborts the write's signal, and ends the process once the write has settled. */
export async function uninterrupted(write: (signal: AbortSignal) => Promise<void>): Promise<void> {
  if (writesUnderWay++ === 0) for (const name of INTERRUPTIONS) process.once(name, interrupt);
  try {
    await write(interruption.signal);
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

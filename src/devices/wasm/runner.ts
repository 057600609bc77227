// What runs a Wasm device's launches: the worker pool, or the calling thread where memory cannot be shared.

import { platform } from '#platform';
import type { FovealError } from '../../image/errors.js';
import type { Fence, Program } from '../backend.js';
import type { Range } from './heap.js';

export interface WasmProgram extends Program {
  readonly id: number;
  /** The module's bytes lie in the memory, where workers can read them without a message. */
  readonly code: Range;
  readonly codeLength: number;
}

export type KernelEntry = (launch: number, group: number, worker: number) => void;

export interface Runner {
  readonly failure: FovealError | undefined;
  launch(program: WasmProgram, groups: number, buffers: readonly Range[], numbers: Uint32Array): Promise<void> | void;
  fence(): Fence;
  /** Says whether every thread is known to have left the memory. */
  close(): Promise<boolean>;
}

/** What a kernel finds at its launch's address: the buffers' addresses, then the numbers. */
export function writeLaunch(words: Int32Array, start: number, buffers: readonly Range[], numbers: Uint32Array): void {
  for (let at = 0; at < buffers.length; at++) words[start + at] = buffers[at].address;
  words.set(numbers, start + buffers.length);
}

/** Milliseconds of work between chances for the page to respond. */
const SLICE = 30;

export class InlineRunner implements Runner {
  readonly failure = undefined;
  private readonly memory: WebAssembly.Memory;
  private readonly entries = new WeakMap<WasmProgram, KernelEntry>();
  private sliceEnd = 0;

  constructor(memory: WebAssembly.Memory) {
    this.memory = memory;
  }

  async launch(program: WasmProgram, groups: number, buffers: readonly Range[], numbers: Uint32Array): Promise<void> {
    const run = this.entries.get(program) ?? (await this.instantiate(program));
    writeLaunch(new Int32Array(this.memory.buffer), 0, buffers, numbers);
    for (let group = 0; group < groups; group++) {
      run(0, group, 0);
      if (performance.now() < this.sliceEnd) continue;
      await platform.breathe();
      this.sliceEnd = performance.now() + SLICE;
    }
  }

  fence(): Fence {
    return async () => {};
  }

  async close(): Promise<boolean> {
    return true;
  }

  private async instantiate(program: WasmProgram): Promise<KernelEntry> {
    const { memory } = this;
    const bytes = new Uint8Array(memory.buffer, program.code.address, program.codeLength).slice();
    const { instance } = await WebAssembly.instantiate(bytes, { env: { memory } });
    const run = instance.exports.run as KernelEntry;
    this.entries.set(program, run);
    return run;
  }
}

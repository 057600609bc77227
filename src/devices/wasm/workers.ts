// The pool's side of the launch ring. The calling thread never computes, and never blocks.

import { platform } from '#platform';
import { FovealError } from '../../image/errors.js';
import { times } from '../../image/integers.js';
import type { Fence } from '../backend.js';
import type { WorkerHandle } from '../platform.js';
import type { Runner, WasmProgram } from './runner.js';
import { RING, workerMain } from './worker.js';

export const RING_BYTES = 4 * (RING.firstSlot + RING.slots * RING.slotWords);

function slotOf(launch: number): number {
  return RING.firstSlot + (launch & (RING.slots - 1)) * RING.slotWords;
}

export class WorkerPool implements Runner {
  failure: FovealError | undefined;
  readonly workers: WorkerHandle[];
  private readonly memory: WebAssembly.Memory;
  private readonly words: Int32Array;
  private submitted = 0;
  private groups = 0;
  private waiters = 0;

  constructor(memory: WebAssembly.Memory, threads: number) {
    this.memory = memory;
    this.words = new Int32Array(memory.buffer, 0, RING_BYTES / 4);
    const onEnd = (reason: string): void => this.fail(new FovealError('DEVICE_LOST', `a wasm worker died: ${reason}`));
    this.workers = times(threads, (index) =>
      platform.startWorker(workerMain, { memory, index, threads, ring: RING }, onEnd),
    );
  }

  launch({ id, code, codeLength }: WasmProgram, groups: number, launchWords: Uint32Array): void {
    const { words } = this;
    const slot = slotOf(this.submitted);
    this.groups = (this.groups + groups) | 0;
    const header = { program: id, code: code.address, codeLength, groups, end: this.groups, finished: 0, awaited: 0 };
    for (const [field, value] of Object.entries(header)) words[slot + RING.slot[field as keyof typeof header]] = value;
    words.set(launchWords, slot + RING.slot.words);
    words[RING.pages] = this.memory.buffer.byteLength / 0x10000;

    const previous = this.submitted;
    this.submitted = (previous + 1) | 0;
    Atomics.store(words, RING.submitted, this.submitted);
    // While a launch is running, the worker that finishes it wakes the others.
    if (Atomics.load(words, RING.completed) !== previous) return;
    Atomics.add(words, RING.alarm, 1);
    Atomics.notify(words, RING.alarm, groups);
  }

  fence(): Fence {
    const target = this.submitted;
    return () => this.reach(target);
  }

  async close(): Promise<void> {
    this.fail(new FovealError('DISPOSED', 'the wasm device is closed'));
    await Promise.all(this.workers.map((worker) => worker.stop()));
  }

  private async reach(target: number): Promise<void> {
    const { words } = this;
    // Node would exit during the wait if no worker held it.
    if (this.waiters++ === 0) this.workers[0].hold(true);
    try {
      Atomics.store(words, slotOf(target - 1) + RING.slot.awaited, 1);
      for (;;) {
        if (this.failure) throw this.failure;
        const completed = Atomics.load(words, RING.completed);
        if (((completed - target) | 0) >= 0) return;
        await Atomics.waitAsync(words, RING.completed, completed).value;
      }
    } finally {
      if (--this.waiters === 0 && !this.failure) this.workers[0].hold(false);
    }
  }

  private fail(failure: FovealError): void {
    this.failure ??= failure;
    Atomics.notify(this.words, RING.completed);
  }
}

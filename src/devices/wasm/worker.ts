// A worker's whole life: take a group of the oldest unfinished launch from a ring in shared memory, and run it.

import { MAX_LAUNCH_BYTES, MAX_LAUNCHES_IN_FLIGHT } from '../backend.js';
import type { KernelEntry } from './runner.js';

const HEADER_WORDS = 16;

/** Places in words. Counters that different threads write have a cache line each, and all of them wrap. */
export const RING = {
  /** Launches queued, and launches finished. */
  submitted: 0,
  completed: 16,
  /** The memory's size at the last launch. */
  pages: 1,
  /** Groups taken, over all launches. */
  taken: 32,
  /** Changes whenever there may be new work. Idle workers wait on it. */
  alarm: 48,
  firstSlot: 64,
  slots: 2 * MAX_LAUNCHES_IN_FLIGHT,
  slotWords: HEADER_WORDS + MAX_LAUNCH_BYTES / 4,
  /** Within a slot. `end` is the value of `taken` after the launch's last group. */
  slot: { program: 0, code: 1, codeLength: 2, groups: 3, end: 4, finished: 5, awaited: 6, words: HEADER_WORDS },
};

export interface WorkerData {
  readonly memory: WebAssembly.Memory;
  readonly index: number;
  readonly threads: number;
  readonly ring: typeof RING;
}

/** Runs as text on another thread, so it uses nothing from outside itself. */
export function workerMain({ memory, index, threads, ring }: WorkerData): void {
  const MAX_ENTRIES = 1024;
  // Sleeping and waking costs more than a short wait for the last groups of a launch, or for the next launch.
  // Waking takes longer the more workers there are, and with few, a spinning one takes the calling thread's core.
  const SPINS = { busy: 3000 * threads, idle: 5000 };
  const words = new Int32Array(memory.buffer);
  const entries = new Map<number, KernelEntry>();
  let knownPages = 0;

  for (;;) {
    const alarm = Atomics.load(words, ring.alarm);
    const launch = Atomics.load(words, ring.completed);
    const taken = Atomics.load(words, ring.taken);
    const busy = launch !== Atomics.load(words, ring.submitted);
    const slot = ring.firstSlot + (launch & (ring.slots - 1)) * ring.slotWords;
    const left = (Atomics.load(words, slot + ring.slot.end) - taken) | 0;
    if (launch !== Atomics.load(words, ring.completed)) continue;

    if (!busy || left <= 0) {
      let spins = busy ? SPINS.busy : SPINS.idle;
      while (spins > 0 && Atomics.load(words, ring.alarm) === alarm) spins--;
      // Even a wait that returns at once takes a lock that every thread shares.
      if (spins === 0) Atomics.wait(words, ring.alarm, alarm);
      continue;
    }
    if (Atomics.compareExchange(words, ring.taken, taken, taken + 1) !== taken) continue;

    if (knownPages !== words[ring.pages]) {
      // A thread learns the new size of a shared memory late, unless it grows the memory itself.
      knownPages = words[ring.pages];
      memory.grow(0);
    }
    const program = words[slot + ring.slot.program];
    let run = entries.get(program);
    if (!run) {
      // The engine shares the machine code of equal modules between threads.
      const code = new Uint8Array(
        memory.buffer,
        words[slot + ring.slot.code] >>> 0,
        words[slot + ring.slot.codeLength],
      );
      run = new WebAssembly.Instance(new WebAssembly.Module(code.slice()), { env: { memory } }).exports
        .run as KernelEntry;
      if (entries.size === MAX_ENTRIES) entries.clear();
      entries.set(program, run);
    }
    const groups = words[slot + ring.slot.groups];
    run(4 * (slot + ring.slot.words), groups - left, index);

    if (Atomics.add(words, slot + ring.slot.finished, 1) + 1 < groups) continue;
    Atomics.add(words, ring.completed, 1);
    Atomics.add(words, ring.alarm, 1);
    if (((launch + 1) | 0) !== Atomics.load(words, ring.submitted)) Atomics.notify(words, ring.alarm);
    if (Atomics.load(words, slot + ring.slot.awaited)) Atomics.notify(words, ring.completed);
  }
}

// The queue of launches in shared memory, and how a thread takes groups from it.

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
  /** The reserve worker runs only the launches before this one. The calling thread takes its place in the others. */
  reserveUntil: 2,
  /** Groups taken, over all launches. */
  taken: 32,
  /** Changes whenever there may be new work. Idle workers wait on it. */
  alarm: 48,
  firstSlot: 64,
  slots: 2 * MAX_LAUNCHES_IN_FLIGHT,
  slotWords: HEADER_WORDS + MAX_LAUNCH_BYTES / 4,
  /** Within a slot. `end` is the value of `taken` after the launch's last group, and `microseconds` times its first. */
  slot: {
    program: 0,
    code: 1,
    codeLength: 2,
    groups: 3,
    end: 4,
    finished: 5,
    awaited: 6,
    microseconds: 7,
    words: HEADER_WORDS,
  },
};

export const RING_BYTES = 4 * (RING.firstSlot + RING.slots * RING.slotWords);

export interface Seat {
  readonly memory: WebAssembly.Memory;
  /** Which share of a scratch buffer is this thread's. */
  readonly index: number;
  readonly ring: typeof RING;
}

export interface RingMember {
  /** The index of the first word of a launch's slot. */
  slotOf(launch: number): number;
  /** Runs a group of the oldest unfinished launch, if that is still `launch` and it has a group left. */
  runGroup(launch: number): boolean;
  /** Spins until the alarm changes, and says whether it did in time. */
  watch(alarm: number, milliseconds: number): boolean;
}

/**
 * Workers get this as text, so it uses nothing from outside itself. Its parts are methods, because a bundler that keeps
 * names wraps any other inner function in a helper of its own.
 */
export function joinRing({ memory, index, ring }: Seat): RingMember {
  const MAX_ENTRIES = 1024;
  const words = new Int32Array(memory.buffer);
  const entries = new Map<number, KernelEntry>();
  let knownPages = 0;

  const member = {
    slotOf(launch: number): number {
      return ring.firstSlot + (launch & (ring.slots - 1)) * ring.slotWords;
    },

    entryOf(slot: number): KernelEntry {
      const program = words[slot + ring.slot.program];
      const known = entries.get(program);
      if (known) return known;
      // V8 shares the machine code of equal modules between threads.
      const code = new Uint8Array(
        memory.buffer,
        words[slot + ring.slot.code] >>> 0,
        words[slot + ring.slot.codeLength],
      );
      const { exports } = new WebAssembly.Instance(new WebAssembly.Module(code.slice()), { env: { memory } });
      if (entries.size === MAX_ENTRIES) entries.clear();
      entries.set(program, exports.run as KernelEntry);
      return exports.run as KernelEntry;
    },

    claimGroup(launch: number, slot: number): number {
      for (;;) {
        const taken = Atomics.load(words, ring.taken);
        if (launch === Atomics.load(words, ring.submitted)) return -1;
        const left = (Atomics.load(words, slot + ring.slot.end) - taken) | 0;
        if (left <= 0 || launch !== Atomics.load(words, ring.completed)) return -1;
        if (Atomics.compareExchange(words, ring.taken, taken, taken + 1) === taken) {
          return words[slot + ring.slot.groups] - left;
        }
      }
    },

    complete(launch: number): void {
      const next = (launch + 1) | 0;
      Atomics.store(words, ring.completed, next);
      Atomics.add(words, ring.alarm, 1);
      if (next !== Atomics.load(words, ring.submitted)) {
        Atomics.notify(words, ring.alarm, words[member.slotOf(next) + ring.slot.groups]);
      }
      if (Atomics.load(words, member.slotOf(launch) + ring.slot.awaited)) Atomics.notify(words, ring.completed);
    },

    runGroup(launch: number): boolean {
      const slot = member.slotOf(launch);
      const group = member.claimGroup(launch, slot);
      if (group < 0) return false;
      if (knownPages !== words[ring.pages]) {
        // A thread learns the new size of a shared memory late, unless it grows the memory itself.
        knownPages = words[ring.pages];
        memory.grow(0);
      }
      const run = member.entryOf(slot);
      const groups = words[slot + ring.slot.groups];
      const start = group === 0 ? performance.now() : 0;
      run(4 * (slot + ring.slot.words), group, index);
      if (group === 0) words[slot + ring.slot.microseconds] = Math.min(1000 * (performance.now() - start), 2 ** 30);
      if (Atomics.add(words, slot + ring.slot.finished, 1) + 1 === groups) member.complete(launch);
      return true;
    },

    watch(alarm: number, milliseconds: number): boolean {
      const end = performance.now() + milliseconds;
      while (Atomics.load(words, ring.alarm) === alarm) if (performance.now() > end) return false;
      return true;
    },
  };
  return member;
}

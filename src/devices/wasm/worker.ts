// A worker's whole life: run groups from the ring, and sleep when there are none.

import { joinRing, type RingMember, type Seat } from './ring.js';

export interface WorkerData extends Seat {
  /** It shares its seat with the calling thread, and works only on the launches before `reserveUntil`. */
  readonly isReserve: boolean;
}

function serve({ memory, ring, isReserve }: WorkerData, member: RingMember): void {
  // Milliseconds. Sleeping and waking costs more than a short wait for a launch's last groups, or for the next launch.
  const PATIENCE = { busy: 0.5, idle: 0.15 };
  const words = new Int32Array(memory.buffer);
  for (;;) {
    const alarm = Atomics.load(words, ring.alarm);
    const reserveUntil = Atomics.load(words, ring.reserveUntil);
    const launch = Atomics.load(words, ring.completed);
    if (isReserve && ((reserveUntil - launch) | 0) <= 0) {
      Atomics.wait(words, ring.reserveUntil, reserveUntil);
    } else if (!member.runGroup(launch)) {
      const isIdle = launch === Atomics.load(words, ring.submitted);
      if (!member.watch(alarm, isIdle ? PATIENCE.idle : PATIENCE.busy)) Atomics.wait(words, ring.alarm, alarm);
    }
  }
}

/** A function of `WorkerData`, as text. */
export const WORKER_SOURCE = `(data) => (${serve})(data, (${joinRing})(data))`;

// Waiting for a driver without blocking the event loop.

import { setImmediate, setTimeout } from 'node:timers/promises';

/** Milliseconds of a wait spent spinning, which answers soonest, and until it falls back from polling to timers. */
const SPIN = 0.1;
const POLL = 50;

export async function pollUntil(isDone: () => boolean, pollMilliseconds = POLL): Promise<void> {
  const start = performance.now();
  while (!isDone()) {
    const waited = performance.now() - start;
    if (waited > SPIN) await (waited > pollMilliseconds ? setTimeout(1) : setImmediate());
  }
}

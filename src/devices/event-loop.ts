// Promises that are already settled give timers and I/O no turn, so a loop of quick evaluations would starve them.

import { platform } from '#platform';

/** Milliseconds. A turn is missed after one such stretch, and forced after two at the most. */
const SLICE = 2;

let sliceEnd = 0;
let hasTurned = true;

function noteTurn(): void {
  hasTurned = true;
}

/** Gives something to wait for only if the event loop has not turned by itself for a few milliseconds. */
export function overdueTurn(): Promise<void> | undefined {
  const now = performance.now();
  if (now < sliceEnd) return undefined;
  const turn = platform.breathe().then(noteTurn);
  if (!hasTurned) return turn;
  hasTurned = false;
  sliceEnd = now + SLICE;
  return undefined;
}

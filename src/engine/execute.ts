// Queues a plan's steps on a device, taking memory from the pool as late as possible and returning it as early.

import type { OpenDevice } from '../devices/device.js';
import type { Allocation } from '../devices/pool.js';
import { FovealError } from '../image/errors.js';
import type { HostRecipe, ImageNode } from './graph.js';
import type { PlanBuffer } from './layout.js';
import type { Plan } from './plan.js';
import { Storage } from './storage.js';

/** Gives a hold on each result. `kept` has the storage of each kept node. */
export async function execute(
  device: OpenDevice,
  plan: Plan,
  nodes: readonly ImageNode[],
  kept: ReadonlyMap<ImageNode, Storage>,
  signal: AbortSignal | undefined,
): Promise<Storage[]> {
  const { backend, pool } = device;
  const live = new Map<PlanBuffer, Storage>();
  for (const [buffer, index] of plan.given) live.set(buffer, (kept.get(nodes[index]) as Storage).retain());
  try {
    await pool.age();
    for (const { action, buffers, finished } of plan.steps) {
      signal?.throwIfAborted();
      const handles: Allocation['buffer'][] = [];
      for (const buffer of buffers) {
        const storage = live.get(buffer) ?? new Storage(device, await pool.acquire(buffer.bytes));
        live.set(buffer, storage);
        handles.push(storage.allocation.buffer);
      }
      // Most launches wait for nothing, and an idle await is a good part of their cost.
      const pause = device.pace(signal);
      if (pause) await pause;
      if (action.kind === 'launch') {
        const launching = backend.launch(action.program, action.groups, handles, action.numbers);
        if (launching) await launching;
      } else {
        const { from } = action;
        await backend.upload(handles[0], typeof from === 'number' ? hostBytes(nodes[from]) : from);
      }
      for (const buffer of finished) {
        live.get(buffer)?.release();
        live.delete(buffer);
      }
    }
    return plan.results.map((buffer) => (live.get(buffer) as Storage).retain());
  } finally {
    for (const storage of live.values()) storage.release();
  }
}

/** No image is empty, so an empty array has lost its buffer. Uploading it would leave an earlier image's pixels. */
function hostBytes({ recipe }: ImageNode): Uint8Array {
  const { bytes } = recipe as HostRecipe;
  if (bytes.length > 0) return bytes;
  throw new FovealError(
    'INVALID_ARGUMENT',
    'a borrowed array must stay in place, but its buffer was detached or shrunk',
  );
}

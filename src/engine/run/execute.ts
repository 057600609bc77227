// Queues a plan's steps on a device, taking memory from the pool as late as possible and returning it as early.
// This runs for every evaluation, mostly before V8 has optimised it, so it avoids iterators and idle awaits.

import type { OpenDevice } from '../../devices/device.js';
import { overdueTurn } from '../../devices/event-loop.js';
import type { HostRecipe, ImageNode } from '../graph/node.js';
import type { Plan, Table } from '../plan/link.js';
import { requireInPlace } from './host-arrays.js';
import { Storage } from './storage.js';

/** The storage of each node that is a kept image, by the node's index. */
export type HeldInputs = (Storage | undefined)[];

/** Gives a hold on each result. */
export async function execute(
  device: OpenDevice,
  { slots, kept, steps, results, watch }: Plan,
  nodes: readonly ImageNode[],
  held: HeldInputs,
  signal: AbortSignal | undefined,
): Promise<Storage[]> {
  const { backend, pool } = device;
  // `map` gives another kind of array once it is optimised, which would have this compiled twice.
  const live = new Array<Storage | undefined>(slots);
  for (let at = 0; at < kept.length; at++) live[at] = held[kept[at]]?.retain();
  try {
    watch.update(nodes);
    if (pool.countEvaluation()) await pool.freeStale();
    for (let index = 0; index < steps.length; index++) {
      const { action, buffers, finished } = steps[index];
      signal?.throwIfAborted();
      if (action.kind === 'table') live[buffers[0].slot] = reclaim(device, action);
      const handles: unknown[] = [];
      for (let at = 0; at < buffers.length; at++) {
        const { slot, bytes } = buffers[at];
        live[slot] ??= new Storage(device, pool.reuse(bytes) ?? (await pool.acquire(bytes)));
        handles.push(live[slot].allocation.buffer);
      }
      const pause = device.pace(signal, action.kind === 'launch' ? action.load : 0);
      if (pause) await pause;
      if (action.kind === 'launch') {
        const launching = backend.launch(action.program, action.groups, handles, action.numbers);
        if (launching) await launching;
      } else if (action.kind === 'upload') {
        const { bytes } = nodes[action.node].recipe as HostRecipe;
        try {
          if (bytes.length > 0) await backend.upload(handles[0], bytes);
        } finally {
          requireInPlace(bytes, 'a borrowed array');
        }
        const turn = index > 0 && overdueTurn();
        if (turn) await turn;
      } else if (action.uploaded !== action.contents) await uploadTable(action, live[buffers[0].slot] as Storage);
      for (let at = 0; at < finished.length; at++) {
        live[finished[at]]?.release();
        live[finished[at]] = undefined;
      }
    }
    const holds: Storage[] = [];
    for (let at = 0; at < results.length; at++) holds.push((live[results[at]] as Storage).retain());
    return holds;
  } finally {
    releaseAll(live);
  }
}

/** The buffer that held the table last time, unless the pool has had to free it. */
function reclaim(device: OpenDevice, table: Table): Storage | undefined {
  const allocation = device.pool.reclaim(table);
  if (!allocation) table.uploaded = undefined;
  return allocation && new Storage(device, allocation);
}

async function uploadTable(table: Table, { device, allocation }: Storage): Promise<void> {
  allocation.reservedFor = table;
  table.uploaded = undefined;
  await device.backend.upload(allocation.buffer, table.contents);
  table.uploaded = table.contents;
}

export function releaseAll(holds: readonly (Storage | undefined)[]): void {
  for (let at = 0; at < holds.length; at++) holds[at]?.release();
}

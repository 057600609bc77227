// Where a Wasm device's memory comes from, and where it goes afterwards.

import { MAX_PAGES } from '../../targets/wasm/module.js';

export const PAGE_BYTES = 0x10000;

/** 64 MiB. A memory that can never pass this is of no use. */
const LEAST_MAXIMUM = 0x400;

export interface Arena {
  readonly memory: WebAssembly.Memory;
  readonly maxBytes: number;
}

/** A shared memory cannot be freed, and its size does not hasten a collection, so the next device takes it over. */
const spares: { readonly memory: WeakRef<WebAssembly.Memory>; readonly maxBytes: number }[] = [];

function takeSpare(): Arena | undefined {
  for (let spare = spares.pop(); spare; spare = spares.pop()) {
    const memory = spare.memory.deref();
    if (memory) return { memory, maxBytes: spare.maxBytes };
  }
  return undefined;
}

/** iOS and 32-bit systems reserve a shared memory's maximum at once, and refuse a large one. */
function newArena(initial: number, maximum: number, shared: boolean): Arena {
  try {
    return { memory: new WebAssembly.Memory({ initial, maximum, shared }), maxBytes: maximum * PAGE_BYTES };
  } catch (error) {
    if (maximum <= LEAST_MAXIMUM) throw error;
    return newArena(initial, maximum / 2, shared);
  }
}

/** Its contents are unspecified. */
export function takeArena(initialPages: number, shared: boolean): Arena {
  return (shared ? takeSpare() : undefined) ?? newArena(initialPages, MAX_PAGES, shared);
}

/** For a shared memory that no thread uses any more. */
export function spareArena({ memory, maxBytes }: Arena): void {
  spares.push({ memory: new WeakRef(memory), maxBytes });
}

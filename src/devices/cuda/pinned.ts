// Host memory that the GPU reaches directly.

import type { Context } from './context.js';
import { SUCCESS } from './driver.js';

const MAX_PINNED = 8;
const SIGHTINGS = 3;

/** Below this, the copy is too short to matter. Above it, pinning would block the event loop for too long. */
export const PINNED_BYTES = { min: 2 ** 18, max: 2 ** 26 };

export interface PinnedBlock {
  readonly address: number;
  readonly bytes: Uint8Array;
  free(): void;
}

/** The driver's own memory, or an array of ours where the runtime cannot view that. Copies work even if pinning it fails. */
export function pinnedBlock(context: Context, length: number): PinnedBlock {
  const allocated = context.get('cuMemAllocHost_v2', length);
  const free = (): void => void context.attempt('cuMemFreeHost', allocated);
  try {
    return { address: allocated, bytes: context.driver.view(allocated, length), free };
  } catch {
    free();
  }
  const bytes = new Uint8Array(length);
  const address = Number(context.driver.addressOf(bytes));
  context.attempt('cuMemHostRegister_v2', address, length, 0);
  return { address, bytes, free: () => void context.attempt('cuMemHostUnregister', address) };
}

/** Pins arrays that a program uses again and again, so that the GPU reads and writes them with no copy on the host. */
export class PinnedArrays {
  private readonly context: Context;
  /** Holding a buffer keeps its memory from being freed while it is pinned. */
  private readonly addresses = new Map<ArrayBufferLike, number>();
  /** Pinning costs more than a copy, so a buffer gets one try, when it keeps coming back. */
  private readonly sightings = new WeakMap<ArrayBufferLike, number>();

  constructor(context: Context) {
    this.context = context;
  }

  /** Where the GPU can reach the array, if it is pinned. */
  addressOf({ buffer, byteOffset }: Uint8Array): number | undefined {
    const sightings = (this.sightings.get(buffer) ?? 0) + 1;
    this.sightings.set(buffer, sightings);
    const isFixed = buffer instanceof ArrayBuffer && !buffer.resizable;
    if (
      sightings === SIGHTINGS &&
      isFixed &&
      buffer.byteLength >= PINNED_BYTES.min &&
      buffer.byteLength <= PINNED_BYTES.max
    )
      this.pin(buffer);
    const address = this.addresses.get(buffer);
    return address === undefined ? undefined : address + byteOffset;
  }

  close(): void {
    for (const buffer of this.addresses.keys()) this.unpin(buffer);
  }

  private pin(buffer: ArrayBuffer): void {
    // One that has been transferred is empty, and its memory may since have been freed.
    for (const other of this.addresses.keys()) if (other.byteLength === 0) this.unpin(other);
    if (this.addresses.size === MAX_PINNED) this.unpin([...this.addresses.keys()][0]);
    const address = Number(this.context.driver.addressOf(new Uint8Array(buffer)));
    if (this.context.attempt('cuMemHostRegister_v2', address, buffer.byteLength, 0) === SUCCESS)
      this.addresses.set(buffer, address);
  }

  private unpin(buffer: ArrayBufferLike): void {
    this.context.attempt('cuMemHostUnregister', this.addresses.get(buffer) as number);
    this.addresses.delete(buffer);
  }
}

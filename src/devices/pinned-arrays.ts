// Pins arrays that a program uses again and again, so that a GPU reads and writes them with no copy on the host.

const MAX_PINNED = 8;
const SIGHTINGS = 3;

/** Below this, the copy is too short to matter. Above it, pinning would block the event loop for too long. */
export const PINNED_BYTES = { min: 2 ** 18, max: 2 ** 26 };

/** Host memory that a GPU reaches directly. */
export interface Pin {
  readonly address: number;
  release(): void;
}

export class PinnedArrays {
  private readonly tryPin: (bytes: Uint8Array) => Pin | undefined;
  /** Holding a buffer keeps its memory from being freed while it is pinned. */
  private readonly pins = new Map<ArrayBufferLike, Pin>();
  /** Pinning costs more than a copy, so a buffer gets one try, when it keeps coming back. */
  private readonly sightings = new WeakMap<ArrayBufferLike, number>();

  constructor(tryPin: (bytes: Uint8Array) => Pin | undefined) {
    this.tryPin = tryPin;
  }

  /** Where the GPU can reach the array, if it is pinned. */
  addressOf({ buffer, byteOffset }: Uint8Array): number | undefined {
    const sightings = (this.sightings.get(buffer) ?? 0) + 1;
    this.sightings.set(buffer, sightings);
    const isFixed = buffer instanceof ArrayBuffer && !buffer.resizable;
    const isWorthIt = buffer.byteLength >= PINNED_BYTES.min && buffer.byteLength <= PINNED_BYTES.max;
    if (sightings === SIGHTINGS && isFixed && isWorthIt) this.pin(buffer);
    const pin = this.pins.get(buffer);
    return pin && pin.address + byteOffset;
  }

  close(): void {
    for (const buffer of this.pins.keys()) this.unpin(buffer);
  }

  private pin(buffer: ArrayBuffer): void {
    // One that has been transferred is empty, and its memory may since have been freed.
    for (const other of this.pins.keys()) if (other.byteLength === 0) this.unpin(other);
    if (this.pins.size === MAX_PINNED) this.unpin([...this.pins.keys()][0]);
    const pin = this.tryPin(new Uint8Array(buffer));
    if (pin) this.pins.set(buffer, pin);
  }

  private unpin(buffer: ArrayBufferLike): void {
    this.pins.get(buffer)?.release();
    this.pins.delete(buffer);
  }
}

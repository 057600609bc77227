// Reuses whole buffers, because allocating is slow on every device and freeing waits for the device.

import { FovealError } from '../image/errors.js';
import { nextPowerOfTwo, roundUp } from '../image/integers.js';
import type { Backend } from './backend.js';

export interface Allocation {
  readonly buffer: unknown;
  readonly bytes: number;
  /** The evaluation that last released it. */
  releasedAt: number;
  /** While idle it keeps its contents, and only `reclaim` lends it. It is freed like any other idle buffer. */
  reservedFor?: object;
}

/** Sizes are rounded up by at most a sixteenth, so that nearly equal ones share buffers. */
const SIZE_STEPS = 32;

/** A buffer that this many evaluations have passed over is freed. */
const PATIENCE = 64;

const SPARE_BYTES = 64 * 2 ** 20;

export class Pool {
  used = 0;
  pooled = 0;
  private readonly backend: Backend;
  /** Allocates each buffer anew at its exact size, so that a memory checker sees every overrun. */
  private readonly exact: boolean;
  /** By size, or by what they are reserved for. */
  private readonly idle = new Map<number | object, Allocation[]>();
  private readonly all = new Set<Allocation>();
  private peak = 0;
  private evaluations = 0;

  constructor(backend: Backend, exact: boolean) {
    this.backend = backend;
    this.exact = exact;
  }

  /** An idle buffer, if there is one of the size. */
  reuse(wanted: number): Allocation | undefined {
    return this.exact ? undefined : this.takeIdle(this.sizeFor(wanted));
  }

  reclaim(owner: object): Allocation | undefined {
    return this.takeIdle(owner);
  }

  async acquire(wanted: number): Promise<Allocation> {
    return this.reuse(wanted) ?? this.lend(await this.allocate(this.exact ? wanted : this.sizeFor(wanted)));
  }

  release(allocation: Allocation): void {
    if (!this.all.has(allocation)) return;
    allocation.releasedAt = this.evaluations;
    this.used -= allocation.bytes;
    this.pooled += allocation.bytes;
    const key = allocation.reservedFor ?? allocation.bytes;
    const alike = this.idle.get(key);
    if (alike) alike.push(allocation);
    else this.idle.set(key, [allocation]);
  }

  /** Call before each evaluation. Says whether `freeStale` is due. */
  countEvaluation(): boolean {
    return ++this.evaluations % PATIENCE === 0;
  }

  freeStale(): Promise<void> {
    return this.freeIdle((allocation) => allocation.releasedAt < this.evaluations - PATIENCE);
  }

  /** Frees buffers in use too. The device must be idle. */
  close(): void {
    for (const { buffer } of this.all) this.backend.free(buffer);
    this.all.clear();
    this.idle.clear();
    this.used = 0;
    this.pooled = 0;
  }

  private sizeFor(wanted: number): number {
    const step = Math.max(256, nextPowerOfTwo(wanted) / SIZE_STEPS);
    return Math.min(roundUp(wanted, step), this.backend.traits.maxBufferBytes);
  }

  private takeIdle(key: number | object): Allocation | undefined {
    const allocation = this.idle.get(key)?.pop();
    if (!allocation) return undefined;
    this.pooled -= allocation.bytes;
    return this.lend(allocation);
  }

  private lend(allocation: Allocation): Allocation {
    this.used += allocation.bytes;
    this.peak = Math.max(this.peak, this.used);
    return allocation;
  }

  private async allocate(bytes: number): Promise<Allocation> {
    if (this.exact || this.pooled > this.peak + SPARE_BYTES) {
      await this.freeIdle(({ reservedFor, releasedAt }) => (this.exact ? !reservedFor : releasedAt < this.evaluations));
    }
    let buffer = await this.backend.allocate(bytes);
    if (buffer === undefined) {
      await this.freeIdle(() => true);
      buffer = await this.backend.allocate(bytes);
    }
    if (buffer === undefined && this.backend.compact) {
      await this.backend.compact();
      buffer = await this.backend.allocate(bytes);
    }
    if (buffer === undefined) {
      const state = `with ${this.used} in use; dispose kept images, or use smaller ones`;
      throw new FovealError('OUT_OF_MEMORY', `${this.backend.kind} has no room for ${bytes} more bytes, ${state}`);
    }
    const allocation = { buffer, bytes, releasedAt: 0, reservedFor: undefined };
    this.all.add(allocation);
    return allocation;
  }

  private async freeIdle(isStale: (allocation: Allocation) => boolean): Promise<void> {
    const stale = new Set([...this.idle.values()].flat().filter(isStale));
    if (stale.size === 0) return;
    await this.backend.fence()();
    for (const [key, alike] of this.idle) {
      const rest = alike.filter((allocation) => !stale.has(allocation));
      if (rest.length > 0) this.idle.set(key, rest);
      else this.idle.delete(key);
    }
    for (const allocation of stale) {
      this.all.delete(allocation);
      this.pooled -= allocation.bytes;
      this.backend.free(allocation.buffer);
    }
  }
}

// Hands out ranges of the one Wasm memory, first fit, and grows it as needed.

import { ceilDivide, roundUp } from '../../image/integers.js';
import { MEMORY_MARGIN } from '../../kernel/lower/simd-memory.js';
import { overdueTurn } from '../event-loop.js';
import { type Arena, PAGE_BYTES, takeArena } from './memory.js';

export interface Range {
  /** `compact` changes it, so it is read anew for each launch and copy. */
  address: number;
  readonly bytes: number;
}

/** A cache line, so that workers never share one across buffers. */
const ALIGNMENT = 64;

/** A long copy lets the event loop turn between pieces. */
export const PIECE_BYTES = 2 ** 22;

export class Heap {
  readonly arena: Arena;
  readonly capacity: number;
  private readonly start: number;
  private readonly taken = new Set<Range>();
  /** In address order, never adjacent. */
  private gaps: Range[];

  /** Leaves the first `reserved` bytes alone. */
  constructor(reserved: number, shared: boolean) {
    this.start = reserved + MEMORY_MARGIN;
    this.arena = takeArena(ceilDivide(this.start, PAGE_BYTES), shared);
    this.capacity = this.arena.maxBytes - MEMORY_MARGIN - this.start;
    this.gaps = [{ address: this.start, bytes: this.capacity }];
  }

  allocate(wanted: number): Range | undefined {
    const bytes = roundUp(wanted, ALIGNMENT);
    const at = this.gaps.findIndex((gap) => gap.bytes >= bytes);
    if (at < 0) return undefined;
    const gap = this.gaps[at];
    if (!this.growTo(gap.address + bytes + MEMORY_MARGIN)) return undefined;
    if (gap.bytes === bytes) this.gaps.splice(at, 1);
    else this.gaps[at] = { address: gap.address + bytes, bytes: gap.bytes - bytes };
    const range = { address: gap.address, bytes };
    this.taken.add(range);
    return range;
  }

  free(range: Range): void {
    this.taken.delete(range);
    const before = this.gaps.filter((gap) => gap.address < range.address);
    const after = this.gaps.slice(before.length);
    let [start, end] = [range.address, range.address + range.bytes];
    const previous = before.at(-1);
    if (previous && previous.address + previous.bytes === start) start = (before.pop() as Range).address;
    if (after[0]?.address === end) end += (after.shift() as Range).bytes;
    this.gaps = [...before, { address: start, bytes: end - start }, ...after];
  }

  /** Moves every range down, which leaves one gap. Nothing else may use the heap meanwhile. */
  async compact(): Promise<void> {
    let end = this.start;
    for (const range of [...this.taken].sort((a, b) => a.address - b.address)) {
      for (let offset = 0; range.address > end && offset < range.bytes; offset += PIECE_BYTES) {
        const [distance, length] = [range.address - end, Math.min(PIECE_BYTES, range.bytes - offset)];
        this.view(end + offset, distance + length).copyWithin(0, distance);
        await overdueTurn();
      }
      range.address = end;
      end += range.bytes;
    }
    this.gaps = [{ address: end, bytes: this.start + this.capacity - end }];
  }

  view(address: number, length: number): Uint8Array {
    return new Uint8Array(this.arena.memory.buffer, address, length);
  }

  private growTo(bytes: number): boolean {
    const { memory } = this.arena;
    const missing = bytes - memory.buffer.byteLength;
    try {
      if (missing > 0) memory.grow(ceilDivide(missing, PAGE_BYTES));
      return true;
    } catch {
      return false;
    }
  }
}

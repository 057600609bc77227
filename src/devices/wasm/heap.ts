// Hands out ranges of the one Wasm memory, first fit, and grows it as needed.

import { ceilDivide, roundUp } from '../../image/integers.js';
import { MEMORY_MARGIN } from '../../kernel/lower/simd-memory.js';
import { MAX_PAGES } from '../../targets/wasm/module.js';

export interface Range {
  readonly address: number;
  readonly bytes: number;
}

const PAGE_BYTES = 0x10000;

/** A cache line, so that workers never share one across buffers. */
const ALIGNMENT = 64;

export class Heap {
  readonly memory: WebAssembly.Memory;
  readonly capacity: number;
  /** In address order, never adjacent. */
  private gaps: Range[];

  /** Leaves the first `reserved` bytes alone. */
  constructor(reserved: number, shared: boolean) {
    const start = reserved + MEMORY_MARGIN;
    this.memory = new WebAssembly.Memory({ initial: ceilDivide(start, PAGE_BYTES), maximum: MAX_PAGES, shared });
    this.capacity = MAX_PAGES * PAGE_BYTES - MEMORY_MARGIN - start;
    this.gaps = [{ address: start, bytes: this.capacity }];
  }

  allocate(wanted: number): Range | undefined {
    const bytes = roundUp(wanted, ALIGNMENT);
    const at = this.gaps.findIndex((gap) => gap.bytes >= bytes);
    if (at < 0) return undefined;
    const gap = this.gaps[at];
    if (!this.growTo(gap.address + bytes + MEMORY_MARGIN)) return undefined;
    if (gap.bytes === bytes) this.gaps.splice(at, 1);
    else this.gaps[at] = { address: gap.address + bytes, bytes: gap.bytes - bytes };
    return { address: gap.address, bytes };
  }

  free(range: Range): void {
    const before = this.gaps.filter((gap) => gap.address < range.address);
    const after = this.gaps.slice(before.length);
    let [start, end] = [range.address, range.address + range.bytes];
    const previous = before.at(-1);
    if (previous && previous.address + previous.bytes === start) start = (before.pop() as Range).address;
    if (after[0]?.address === end) end += (after.shift() as Range).bytes;
    this.gaps = [...before, { address: start, bytes: end - start }, ...after];
  }

  view(address: number, length: number): Uint8Array {
    return new Uint8Array(this.memory.buffer, address, length);
  }

  private growTo(bytes: number): boolean {
    const missing = bytes - this.memory.buffer.byteLength;
    try {
      if (missing > 0) this.memory.grow(ceilDivide(missing, PAGE_BYTES));
      return true;
    } catch {
      return false;
    }
  }
}

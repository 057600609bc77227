// Copies through pinned chunks, or straight into arrays that are pinned themselves.

import { times } from '../../image/integers.js';
import type { Download } from '../backend.js';
import { CHUNK_BYTES, CHUNKS, type Chunk, ChunkRing } from '../chunk-ring.js';
import type { Context } from './context.js';
import { PINNED_BYTES, PinnedArrays, type PinnedBlock, pinnedBlock } from './pinned.js';

function chunkAt(context: Context, block: PinnedBlock, start: number): Chunk<number> {
  const [address, event] = [block.address + start, context.createEvent()];
  return {
    bytes: block.bytes.subarray(start, start + CHUNK_BYTES),
    send(buffer, offset, length) {
      context.call('cuMemcpyHtoDAsync_v2', buffer + offset, address, length, context.stream);
      context.record(event);
    },
    fetch(buffer, offset, length) {
      context.call('cuMemcpyDtoHAsync_v2', address, buffer + offset, length, context.stream);
      context.record(event);
    },
    settled: () => context.wait(event),
  };
}

export class Staging {
  private readonly context: Context;
  private readonly block: PinnedBlock;
  private readonly ring: ChunkRing<number>;
  private readonly pinned: PinnedArrays;
  private readonly event: number;

  constructor(context: Context) {
    this.context = context;
    this.pinned = new PinnedArrays(context);
    this.block = pinnedBlock(context, CHUNKS * CHUNK_BYTES);
    this.ring = new ChunkRing(times(CHUNKS, (at) => chunkAt(context, this.block, at * CHUNK_BYTES)));
    this.event = context.createEvent();
  }

  upload(target: number, bytes: Uint8Array): Promise<void> {
    const { context } = this;
    const pinned = bytes.length >= PINNED_BYTES.min ? this.pinned.addressOf(bytes) : undefined;
    // The array is not free until the GPU has read it, and the ring spares the host a wait behind earlier work.
    if (pinned === undefined || !context.isIdle()) return this.ring.upload(target, bytes);
    context.call('cuMemcpyHtoDAsync_v2', target, pinned, bytes.length, context.stream);
    context.record(this.event);
    return context.wait(this.event);
  }

  async download(downloads: readonly Download<number>[]): Promise<void> {
    const { context } = this;
    const staged: Download<number>[] = [];
    for (const { buffer, into } of downloads) {
      const pinned = this.pinned.addressOf(into);
      if (pinned === undefined) staged.push({ buffer, into });
      else context.call('cuMemcpyDtoHAsync_v2', pinned, buffer, into.length, context.stream);
    }
    // The stream orders the ring's copies after those above.
    if (staged.some(({ into }) => into.length > 0)) return this.ring.download(staged);
    context.record(this.event);
    return context.wait(this.event);
  }

  close(): void {
    this.pinned.close();
    this.block.free();
  }
}

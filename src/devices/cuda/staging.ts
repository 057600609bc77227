// Copies through a ring of pinned chunks. The GPU moves one chunk while the host fills or empties the next.

import { setImmediate } from 'node:timers/promises';
import { ceilDivide, times } from '../../image/integers.js';
import type { Context } from './context.js';
import { PinnedArrays } from './pinned.js';

const CHUNK_BYTES = 2 ** 19;
const CHUNKS = 16;

interface Chunk {
  readonly address: number;
  readonly bytes: Uint8Array;
  /** Recorded after the chunk's last transfer. */
  readonly event: number;
}

export class Staging {
  private readonly context: Context;
  private readonly chunks: Chunk[];
  private readonly pinned: PinnedArrays;
  private next = 0;

  constructor(context: Context) {
    this.context = context;
    this.pinned = new PinnedArrays(context);
    const start = context.get('cuMemAllocHost_v2', CHUNKS * CHUNK_BYTES);
    this.chunks = times(CHUNKS, (at) => {
      const address = start + at * CHUNK_BYTES;
      return { address, bytes: context.driver.view(address, CHUNK_BYTES), event: context.createEvent() };
    });
  }

  async upload(target: number, bytes: Uint8Array): Promise<void> {
    const { context } = this;
    for (let piece = 0; piece * CHUNK_BYTES < bytes.length; piece++) {
      const part = pieceOf(bytes, piece);
      const chunk = this.chunks[this.next];
      this.next = (this.next + 1) % CHUNKS;
      await this.waitFor(chunk, piece);
      chunk.bytes.set(part);
      context.call('cuMemcpyHtoDAsync_v2', target + piece * CHUNK_BYTES, chunk.address, part.length, context.stream);
      context.record(chunk.event);
    }
  }

  async download(source: number, into: Uint8Array): Promise<void> {
    const { context, chunks } = this;
    const target = this.pinned.addressOf(into);
    if (target !== undefined) {
      context.call('cuMemcpyDtoHAsync_v2', target, source, into.length, context.stream);
      context.record(chunks[0].event);
      return context.wait(chunks[0].event);
    }
    const pieces = ceilDivide(into.length, CHUNK_BYTES);
    // The stream orders this after any upload that still reads the chunk.
    const request = (piece: number): void => {
      if (piece >= pieces) return;
      const { address, event } = chunks[piece % CHUNKS];
      const { length } = pieceOf(into, piece);
      context.call('cuMemcpyDtoHAsync_v2', address, source + piece * CHUNK_BYTES, length, context.stream);
      context.record(event);
    };
    for (let piece = 0; piece < CHUNKS; piece++) request(piece);
    for (let piece = 0; piece < pieces; piece++) {
      const [chunk, part] = [chunks[piece % CHUNKS], pieceOf(into, piece)];
      await this.waitFor(chunk, piece);
      part.set(chunk.bytes.subarray(0, part.length));
      request(piece + CHUNKS);
    }
  }

  close(): void {
    this.pinned.close();
    this.context.attempt('cuMemFreeHost', this.chunks[0].address);
  }

  /** The GPU outruns the host's copying, so a long transfer would otherwise never yield. */
  private async waitFor(chunk: Chunk, piece: number): Promise<void> {
    if (piece % (2 * CHUNKS) === 2 * CHUNKS - 1) await setImmediate();
    await this.context.wait(chunk.event);
  }
}

function pieceOf(bytes: Uint8Array, piece: number): Uint8Array {
  return bytes.subarray(piece * CHUNK_BYTES, (piece + 1) * CHUNK_BYTES);
}

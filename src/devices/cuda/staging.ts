// Copies through a ring of pinned chunks. The GPU moves one chunk while the host fills or empties the next.

import { setImmediate } from 'node:timers/promises';
import { times } from '../../image/integers.js';
import type { Download } from '../backend.js';
import { piecesOf } from '../pieces.js';
import type { Context } from './context.js';
import { PinnedArrays, type PinnedBlock, pinnedBlock } from './pinned.js';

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
  private readonly block: PinnedBlock;
  private readonly chunks: Chunk[];
  private readonly pinned: PinnedArrays;
  private next = 0;

  constructor(context: Context) {
    this.context = context;
    this.pinned = new PinnedArrays(context);
    this.block = pinnedBlock(context, CHUNKS * CHUNK_BYTES);
    this.chunks = times(CHUNKS, (at) => ({
      address: this.block.address + at * CHUNK_BYTES,
      bytes: this.block.bytes.subarray(at * CHUNK_BYTES, (at + 1) * CHUNK_BYTES),
      event: context.createEvent(),
    }));
  }

  async upload(target: number, bytes: Uint8Array): Promise<void> {
    const { context } = this;
    for (let piece = 0; piece * CHUNK_BYTES < bytes.length; piece++) {
      const part = bytes.subarray(piece * CHUNK_BYTES, (piece + 1) * CHUNK_BYTES);
      const chunk = this.chunks[this.next];
      this.next = (this.next + 1) % CHUNKS;
      await this.waitFor(chunk, piece);
      chunk.bytes.set(part);
      context.call('cuMemcpyHtoDAsync_v2', target + piece * CHUNK_BYTES, chunk.address, part.length, context.stream);
      context.record(chunk.event);
    }
  }

  async download(downloads: readonly Download<number>[]): Promise<void> {
    const { context, chunks } = this;
    const staged: Download<number>[] = [];
    for (const { buffer, into } of downloads) {
      const pinned = this.pinned.addressOf(into);
      if (pinned === undefined) staged.push({ buffer, into });
      else context.call('cuMemcpyDtoHAsync_v2', pinned, buffer, into.length, context.stream);
    }
    const pieces = piecesOf(staged, CHUNK_BYTES);
    if (pieces.length === 0) {
      context.record(chunks[0].event);
      return context.wait(chunks[0].event);
    }
    // The stream orders this after the copies above, and after any upload that still reads the chunk.
    const request = (at: number): void => {
      if (at >= pieces.length) return;
      const [{ buffer, offset, into }, { address, event }] = [pieces[at], chunks[at % CHUNKS]];
      context.call('cuMemcpyDtoHAsync_v2', address, buffer + offset, into.length, context.stream);
      context.record(event);
    };
    for (let at = 0; at < CHUNKS; at++) request(at);
    for (let at = 0; at < pieces.length; at++) {
      const [{ into }, chunk] = [pieces[at], chunks[at % CHUNKS]];
      await this.waitFor(chunk, at);
      into.set(chunk.bytes.subarray(0, into.length));
      request(at + CHUNKS);
    }
  }

  close(): void {
    this.pinned.close();
    this.block.free();
  }

  /** The GPU outruns the host's copying, so a long transfer would otherwise never yield. */
  private async waitFor(chunk: Chunk, piece: number): Promise<void> {
    if (piece % (2 * CHUNKS) === 2 * CHUNKS - 1) await setImmediate();
    await this.context.wait(chunk.event);
  }
}

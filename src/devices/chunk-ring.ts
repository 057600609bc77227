// Copies through a ring of pinned chunks. The GPU moves one chunk while the host fills or empties the next.

import { setImmediate } from 'node:timers/promises';
import type { Download } from './backend.js';
import { piecesOf } from './pieces.js';

export const CHUNK_BYTES = 2 ** 19;
export const CHUNKS = 16;

/** Its transfers join the device's queue. */
export interface Chunk<Buffer> {
  readonly bytes: Uint8Array;
  send(buffer: Buffer, offset: number, length: number): void;
  fetch(buffer: Buffer, offset: number, length: number): void;
  /** Waits for its last transfer. */
  settled(): Promise<void>;
}

export class ChunkRing<Buffer> {
  private readonly chunks: readonly Chunk<Buffer>[];
  private next = 0;

  constructor(chunks: readonly Chunk<Buffer>[]) {
    this.chunks = chunks;
  }

  async upload(target: Buffer, bytes: Uint8Array): Promise<void> {
    for (let piece = 0; piece * CHUNK_BYTES < bytes.length; piece++) {
      const part = bytes.subarray(piece * CHUNK_BYTES, (piece + 1) * CHUNK_BYTES);
      const chunk = this.chunks[this.next];
      this.next = (this.next + 1) % CHUNKS;
      await waitFor(chunk, piece);
      chunk.bytes.set(part);
      chunk.send(target, piece * CHUNK_BYTES, part.length);
    }
  }

  async download(downloads: readonly Download<Buffer>[]): Promise<void> {
    const { chunks } = this;
    const pieces = piecesOf(downloads, CHUNK_BYTES);
    // The queue orders this after any upload that still reads the chunk.
    const request = (at: number): void => {
      if (at < pieces.length) chunks[at % CHUNKS].fetch(pieces[at].buffer, pieces[at].offset, pieces[at].into.length);
    };
    for (let at = 0; at < CHUNKS; at++) request(at);
    for (let at = 0; at < pieces.length; at++) {
      const [{ into }, chunk] = [pieces[at], chunks[at % CHUNKS]];
      await waitFor(chunk, at);
      into.set(chunk.bytes.subarray(0, into.length));
      request(at + CHUNKS);
    }
  }
}

/** The GPU outruns the host's copying, so a long transfer would otherwise never yield. */
async function waitFor<Buffer>(chunk: Chunk<Buffer>, piece: number): Promise<void> {
  if (piece % (2 * CHUNKS) === 2 * CHUNKS - 1) await setImmediate();
  await chunk.settled();
}

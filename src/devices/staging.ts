// Copies between the host and a GPU: straight from and into arrays that are pinned, and otherwise through a ring of pinned
// chunks, where the GPU moves one chunk while the host fills or empties the next.

import { setImmediate } from 'node:timers/promises';
import { times } from '../image/integers.js';
import type { Download } from './backend.js';
import { piecesOf } from './pieces.js';
import { PINNED_BYTES, type Pin, PinnedArrays } from './pinned-arrays.js';

const CHUNK_BYTES = 2 ** 19;
const CHUNKS = 16;

/** Its transfers join the device's queue. */
export interface Channel<Buffer> {
  send(buffer: Buffer, offset: number, address: number, length: number): void;
  fetch(buffer: Buffer, offset: number, address: number, length: number): void;
  /** Waits for its last transfer. */
  settled(): Promise<void>;
}

export interface PinnedBlock extends Pin {
  readonly bytes: Uint8Array;
}

/** What a driver offers for copying. */
export interface Bus<Buffer> {
  newChannel(): Channel<Buffer>;
  /** The driver's own memory, or an array of ours where the runtime cannot view that. */
  newBlock(length: number): PinnedBlock;
  pin(bytes: Uint8Array): Pin | undefined;
  /** Whether the queue is known to hold work. */
  isBusy(): boolean;
}

interface Chunk<Buffer> extends Channel<Buffer> {
  readonly bytes: Uint8Array;
  readonly address: number;
}

export class Staging<Buffer> {
  private readonly bus: Bus<Buffer>;
  private readonly block: PinnedBlock;
  private readonly chunks: readonly Chunk<Buffer>[];
  private readonly direct: Channel<Buffer>;
  private readonly pinned: PinnedArrays;
  private nextChunk = 0;

  constructor(bus: Bus<Buffer>) {
    this.bus = bus;
    this.block = bus.newBlock(CHUNKS * CHUNK_BYTES);
    this.chunks = times(CHUNKS, (at) => ({
      ...bus.newChannel(),
      bytes: this.block.bytes.subarray(at * CHUNK_BYTES, (at + 1) * CHUNK_BYTES),
      address: this.block.address + at * CHUNK_BYTES,
    }));
    this.direct = bus.newChannel();
    this.pinned = new PinnedArrays(bus.pin);
  }

  upload(target: Buffer, bytes: Uint8Array): Promise<void> {
    // A pinned array is not free until the GPU has read it, so the ring spares the host a wait behind earlier work.
    const address = bytes.length >= PINNED_BYTES.min && !this.bus.isBusy() ? this.pinned.addressOf(bytes) : undefined;
    if (address === undefined) return this.uploadInChunks(target, bytes);
    this.direct.send(target, 0, address, bytes.length);
    return this.direct.settled();
  }

  async download(downloads: readonly Download<Buffer>[]): Promise<void> {
    const staged: Download<Buffer>[] = [];
    for (const { buffer, into } of downloads) {
      const address = into.length > 0 ? this.pinned.addressOf(into) : undefined;
      if (address === undefined) staged.push({ buffer, into });
      else this.direct.fetch(buffer, 0, address, into.length);
    }
    try {
      await this.downloadInChunks(staged);
    } finally {
      if (staged.length < downloads.length) await this.direct.settled();
    }
  }

  close(): void {
    this.pinned.close();
    this.block.release();
  }

  private async uploadInChunks(target: Buffer, bytes: Uint8Array): Promise<void> {
    for (let piece = 0; piece * CHUNK_BYTES < bytes.length; piece++) {
      const part = bytes.subarray(piece * CHUNK_BYTES, (piece + 1) * CHUNK_BYTES);
      const chunk = this.chunks[this.nextChunk];
      this.nextChunk = (this.nextChunk + 1) % CHUNKS;
      await waitFor(chunk, piece);
      chunk.bytes.set(part);
      chunk.send(target, piece * CHUNK_BYTES, chunk.address, part.length);
    }
  }

  private async downloadInChunks(downloads: readonly Download<Buffer>[]): Promise<void> {
    const { chunks } = this;
    const pieces = piecesOf(downloads, CHUNK_BYTES);
    // The queue orders this after any upload that still reads the chunk.
    const request = (at: number): void => {
      const [piece, chunk] = [pieces.at(at), chunks[at % CHUNKS]];
      if (piece) chunk.fetch(piece.buffer, piece.offset, chunk.address, piece.into.length);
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

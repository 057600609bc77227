// Buffers on the device, and the chunks of host memory that copies go through.

import { times } from '../../image/integers.js';
import { CHUNK_BYTES, CHUNKS, ChunkRing } from '../chunk-ring.js';
import type { Context } from './context.js';
import { type FunctionName, STATUS, SUCCESS } from './loader.js';

const MEMORY = { readWrite: 1, readOnly: 4, onHost: 16, copied: 32 };
const CONTENT_UNDEFINED = 2;
const MAP_READ_WRITE = 3;
const [NON_BLOCKING, BLOCKING] = [0, 1];

const NO_ROOM = [
  STATUS.CL_MEM_OBJECT_ALLOCATION_FAILURE,
  STATUS.CL_OUT_OF_RESOURCES,
  STATUS.CL_OUT_OF_HOST_MEMORY,
  STATUS.CL_INVALID_BUFFER_SIZE,
];

export interface OpenClBuffer {
  readonly handle: number;
  /** The handle as a kernel's argument. */
  readonly argument: BigUint64Array;
  readonly bytes: number;
}

function bufferOf(handle: number, bytes: number): OpenClBuffer {
  return { handle, argument: BigUint64Array.of(BigInt(handle)), bytes };
}

export class Memory {
  readonly ring: ChunkRing<OpenClBuffer>;
  private readonly context: Context;
  private readonly host: HostBlock;
  private heldBytes = 0;

  constructor(context: Context) {
    this.context = context;
    this.host = hostBlock(context, CHUNKS * CHUNK_BYTES);
    const chunks = times(CHUNKS, (at) => {
      const [start, event] = [at * CHUNK_BYTES, context.newEventCell()];
      const copyWith = (name: FunctionName) => (buffer: OpenClBuffer, offset: number, length: number) =>
        context.enqueue(event, name, buffer.handle, NON_BLOCKING, offset, length, this.host.address + start);
      return {
        bytes: this.host.bytes.subarray(start, start + CHUNK_BYTES),
        send: copyWith('clEnqueueWriteBuffer'),
        fetch: copyWith('clEnqueueReadBuffer'),
        settled: () => context.wait(event),
      };
    });
    this.ring = new ChunkRing(chunks);
  }

  /** Drivers promise memory that they lack, and find it on first use. So it is counted here, and moved to the device at once. */
  allocate(bytes: number): OpenClBuffer | undefined {
    const { context } = this;
    if (this.heldBytes + bytes > context.hardware.memoryBytes) return undefined;
    const handle = context.tryCreate('clCreateBuffer', context.handle, MEMORY.readWrite, bytes, null);
    if (!this.hadRoom('clCreateBuffer', context.status[0])) return undefined;
    const buffer = bufferOf(handle, bytes);
    this.heldBytes += bytes;
    const moved = context.attempt(
      'clEnqueueMigrateMemObjects',
      context.queue,
      1,
      buffer.argument,
      CONTENT_UNDEFINED,
      0,
      0,
      0,
    );
    if (moved !== SUCCESS) this.free(buffer);
    return this.hadRoom('clEnqueueMigrateMemObjects', moved) ? buffer : undefined;
  }

  /** A small buffer for kernels to read. */
  holding(contents: Uint32Array): OpenClBuffer {
    const { context } = this;
    const bytes = contents.byteLength;
    const handle = context.create('clCreateBuffer', context.handle, MEMORY.readOnly | MEMORY.copied, bytes, contents);
    this.heldBytes += bytes;
    return bufferOf(handle, bytes);
  }

  /** The driver keeps a buffer until the commands that use it have finished. */
  free({ handle, bytes }: OpenClBuffer): void {
    this.heldBytes -= bytes;
    this.context.attempt('clReleaseMemObject', handle);
  }

  close(): void {
    this.host.free();
  }

  private hadRoom(name: FunctionName, status: number): boolean {
    if (NO_ROOM.includes(status)) return false;
    this.context.require(name, status);
    return true;
  }
}

interface HostBlock {
  readonly address: number;
  readonly bytes: Uint8Array;
  free(): void;
}

/** A mapped buffer, which drivers pin, or an array of ours where the runtime cannot view that. */
function hostBlock(context: Context, length: number): HostBlock {
  const { loader, queue } = context;
  const handle = context.create('clCreateBuffer', context.handle, MEMORY.readWrite | MEMORY.onHost, length, null);
  const address = context.tryCreate('clEnqueueMapBuffer', queue, handle, BLOCKING, MAP_READ_WRITE, 0, length, 0, 0, 0);
  const free = (): void => {
    if (address) context.attempt('clEnqueueUnmapMemObject', queue, handle, address, 0, 0, 0);
    context.attempt('clReleaseMemObject', handle);
  };
  try {
    if (address) return { address, bytes: loader.view(address, length), free };
  } catch {
    // Copies work from any memory, if more slowly.
  }
  free();
  const bytes = new Uint8Array(length);
  return { address: loader.addressOf(bytes), bytes, free() {} };
}

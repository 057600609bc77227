// Buffers on the device.

import type { Context } from './context.js';
import { type FunctionName, STATUS, SUCCESS } from './loader.js';

export const MEMORY = { readWrite: 1, readOnly: 4, inArray: 8, onHost: 16, copied: 32 };
const CONTENT_UNDEFINED = 2;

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
  private readonly context: Context;
  private heldBytes = 0;

  constructor(context: Context) {
    this.context = context;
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

  private hadRoom(name: FunctionName, status: number): boolean {
    if (NO_ROOM.includes(status)) return false;
    this.context.require(name, status);
    return true;
  }
}

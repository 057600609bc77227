// The driver's copies, and its way to pin host memory: a buffer that stays mapped.

import type { Pin } from '../pinned-arrays.js';
import type { Bus, Channel, PinnedBlock } from '../staging.js';
import type { Context } from './context.js';
import type { FunctionName } from './loader.js';
import { MEMORY, type OpenClBuffer } from './memory.js';

const MAP_READ_WRITE = 3;
const [NON_BLOCKING, BLOCKING] = [0, 1];

function newChannel(context: Context): Channel<OpenClBuffer> {
  const event = context.newEventCell();
  const copyWith = (name: FunctionName) => (buffer: OpenClBuffer, offset: number, address: number, length: number) =>
    context.enqueue(event, name, buffer.handle, NON_BLOCKING, offset, length, address);
  return {
    send: copyWith('clEnqueueWriteBuffer'),
    fetch: copyWith('clEnqueueReadBuffer'),
    settled: () => context.wait(event),
  };
}

/** Over the array if there is one. The copy that follows then waits for the mapping, so the host need not. */
function mapped(context: Context, length: number, array: Uint8Array | null): Pin | undefined {
  const { queue } = context;
  const [place, mode] = array ? [MEMORY.inArray, NON_BLOCKING] : [MEMORY.onHost, BLOCKING];
  const handle = context.tryCreate('clCreateBuffer', context.handle, MEMORY.readWrite | place, length, array);
  if (!array) context.require('clCreateBuffer', context.status[0]);
  if (!handle) return undefined;
  const address = context.tryCreate('clEnqueueMapBuffer', queue, handle, mode, MAP_READ_WRITE, 0, length, 0, 0, 0);
  const release = (): void => {
    if (address) context.attempt('clEnqueueUnmapMemObject', queue, handle, address, 0, 0, 0);
    // Unmapping may read the array, which can be freed as soon as this returns.
    if (address && array) context.attempt('clFinish', queue);
    context.attempt('clReleaseMemObject', handle);
  };
  return address ? { address, release } : void release();
}

function newBlock(context: Context, length: number): PinnedBlock {
  const { loader } = context;
  const block = mapped(context, length, null);
  try {
    if (block) return { ...block, bytes: loader.view(block.address, length) };
  } catch {
    block?.release();
  }
  const bytes = new Uint8Array(length);
  // Copies work from any memory, if more slowly.
  return { address: loader.addressOf(bytes), bytes, release() {} };
}

export function busOf(context: Context): Bus<OpenClBuffer> {
  // NVIDIA's driver pins the array under a buffer. Others, such as Arm's, keep a copy instead.
  const pinsArrays = context.hardware.features.capability > 0;
  return {
    newChannel: () => newChannel(context),
    newBlock: (length) => newBlock(context, length),
    pin: (bytes) => (pinsArrays ? mapped(context, bytes.length, bytes) : undefined),
    // OpenCL cannot be asked.
    isBusy: () => false,
  };
}

// The driver's copies, and its ways to pin host memory.

import type { Pin } from '../pinned-arrays.js';
import type { Bus, Channel, PinnedBlock } from '../staging.js';
import type { Context } from './context.js';
import { SUCCESS } from './driver.js';

function newChannel(context: Context): Channel<number> {
  const event = context.createEvent();
  return {
    send(buffer, offset, address, length) {
      context.call('cuMemcpyHtoDAsync_v2', buffer + offset, address, length, context.stream);
      context.record(event);
    },
    fetch(buffer, offset, address, length) {
      context.call('cuMemcpyDtoHAsync_v2', address, buffer + offset, length, context.stream);
      context.record(event);
    },
    settled: () => context.wait(event),
  };
}

function pin(context: Context, bytes: Uint8Array): Pin | undefined {
  const address = Number(context.driver.addressOf(bytes));
  if (context.attempt('cuMemHostRegister_v2', address, bytes.length, 0) !== SUCCESS) return undefined;
  return { address, release: () => void context.attempt('cuMemHostUnregister', address) };
}

function newBlock(context: Context, length: number): PinnedBlock {
  const address = context.get('cuMemAllocHost_v2', length);
  const release = (): void => void context.attempt('cuMemFreeHost', address);
  try {
    return { address, bytes: context.driver.view(address, length), release };
  } catch {
    release();
  }
  const bytes = new Uint8Array(length);
  // Copies work from any memory, if more slowly.
  return { bytes, ...(pin(context, bytes) ?? { address: Number(context.driver.addressOf(bytes)), release() {} }) };
}

export function busOf(context: Context): Bus<number> {
  return {
    newChannel: () => newChannel(context),
    newBlock: (length) => newBlock(context, length),
    pin: (bytes) => pin(context, bytes),
    isBusy: () => !context.isIdle(),
  };
}

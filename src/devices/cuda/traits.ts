import type { Traits } from '../backend.js';

/** What the driver says of one GPU. */
export interface CudaGpu {
  readonly multiprocessors: number;
  readonly threadsPerMultiprocessor: number;
  readonly sharedBytesPerMultiprocessor: number;
  readonly freeBytes: number;
}

/** It needs no driver, so CUDA's kernels can be planned where there is no GPU. */
export function cudaTraits(gpu: CudaGpu): Traits {
  const threads = gpu.multiprocessors * gpu.threadsPerMultiprocessor;
  return {
    schedule: 'gpu',
    threads,
    // Kernels index words with signed 32-bit numbers.
    maxBufferBytes: 2 ** 33 - 256,
    scratchBytes: Math.floor(gpu.freeBytes / 2),
    maxBindings: 32,
    sharedBytes: 48 * 1024,
    residentSharedBytes: gpu.sharedBytesPerMultiprocessor,
    teamSize: 32,
    emulatesF64: false,
    weighsPairs: true,
    groupsMayWait: true,
    // A multiprocessor takes some tens of milliseconds over this.
    launchLimit: { cost: threads * 2 ** 21, leastThreads: threads },
  };
}

import type { Signature } from '../../kernel/signature.js';
import { ptxFeatures } from '../../targets/ptx/index.js';
import type { Traits } from '../backend.js';

/** What the driver says of one GPU. */
export interface CudaGpu {
  /** The compute capability, times ten. */
  readonly capability: number;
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
    packsHalves: ptxFeatures(gpu.capability).packedHalves,
    groupsMayWait: true,
    // A multiprocessor takes some tens of milliseconds over this.
    launchLimit: { cost: threads * 2 ** 21, leastThreads: threads },
  };
}

/** The percentage of its shared memory that leaves a multiprocessor enough cache for the loads in flight. */
export const MODEST_CARVEOUT = 70;

/**
 * Shared memory is taken from the first-level cache, and the driver takes whatever fits the most groups. Says whether that
 * would be more than the modest share, although the share itself holds half of the threads.
 */
export function crowdsOutCache({ shared, groupSize }: Signature, gpu: CudaGpu): boolean {
  const groupBytes = shared.reduce((bytes, { sharedBytes = 0 }) => bytes + sharedBytes, 0);
  const percent = (100 * groupBytes * gpu.threadsPerMultiprocessor) / groupSize / gpu.sharedBytesPerMultiprocessor;
  return percent > MODEST_CARVEOUT && percent / 2 <= MODEST_CARVEOUT;
}

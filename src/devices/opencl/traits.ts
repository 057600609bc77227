import type { OpenClFeatures } from '../../targets/opencl/features.js';
import type { Traits } from '../backend.js';
import { cudaTraits } from '../cuda/traits.js';
import type { Hardware } from './hardware.js';

/** Drivers keep a few bytes of a group's local memory for themselves. */
const RESERVED_LOCAL_BYTES = 256;

/** OpenCL does not tell how many a compute unit holds. Too many threads cost little. */
const THREADS_PER_UNIT = 2048;

/** Nor does it tell the KiB of shared memory in a multiprocessor of NVIDIA's, which follow from its capability. */
const NVIDIA_SHARED_KIB: Record<number, number> = { 75: 64, 80: 164, 87: 164, 90: 228, 100: 228 };

/** With inline PTX, a GPU runs the same plans as it does through CUDA. */
export function openClTraits(hardware: Hardware, features: OpenClFeatures): Traits {
  const { isGpu, sharesMemory, computeUnits, memoryBytes, bufferBytes, localBytes } = hardware;
  const { capability, subgroupSize, has64Bits, parameterBytes } = features;
  const throughCuda = cudaTraits({
    capability,
    multiprocessors: computeUnits,
    threadsPerMultiprocessor: THREADS_PER_UNIT,
    sharedBytesPerMultiprocessor: 1024 * (NVIDIA_SHARED_KIB[capability] ?? 96),
    // Only the whole is known, and the host needs some of what it shares.
    freeBytes: sharesMemory ? memoryBytes / 2 : memoryBytes,
  });
  const limits = {
    maxBufferBytes: Math.min(bufferBytes - (bufferBytes % 256), throughCuda.maxBufferBytes),
    maxBindings: Math.min(Math.floor(parameterBytes / 8) - 1, throughCuda.maxBindings),
    sharedBytes: Math.min(localBytes - RESERVED_LOCAL_BYTES, throughCuda.sharedBytes),
  };
  if (capability) return { ...throughCuda, ...limits };
  return {
    ...limits,
    schedule: 'gpu',
    threads: isGpu ? Math.min(throughCuda.threads, 2 ** 18) : 2 ** 12,
    scratchBytes: throughCuda.scratchBytes,
    residentSharedBytes: Math.min(localBytes, 64 * 1024),
    teamSize: Math.min(Math.max(subgroupSize, 1), 32),
    emulatesF64: !has64Bits,
    groupsMayWait: false,
  };
}

// The contract of a device. Work runs in the order queued, so a buffer can be reused once its last use is queued.

import type { FovealError } from '../image/errors.js';
import type { KernelSource } from '../kernel/kernel.js';
import type { Signature } from '../kernel/signature.js';

/** The three kinds of device that programs may switch over. It never grows; `AnyDeviceKind` does. */
export type DeviceKind = 'cuda' | 'webgpu' | 'wasm';

/** A launch is split if it would take more instructions than `cost`, but into pieces of no fewer threads than these. */
export interface LaunchLimit {
  readonly cost: number;
  readonly leastThreads: number;
}

/** Every kind of device. Later versions may add more. */
export type AnyDeviceKind = DeviceKind | 'opencl';

/** What a routine may know about a device when it chooses a schedule. */
export interface Traits {
  readonly schedule: 'gpu' | 'cpu';
  /** The CPU's workers, or about how many threads fill the GPU. */
  readonly threads: number;
  readonly maxBufferBytes: number;
  /** What one routine should keep its scratch memory under. */
  readonly scratchBytes: number;
  /** Buffers in one launch; at least 8. */
  readonly maxBindings: number;
  /** Shared memory in one GPU group; at least 16 KiB. */
  readonly sharedBytes: number;
  /** About how much shared memory the groups that run at once on a multiprocessor have between them. */
  readonly residentSharedBytes: number;
  /** The largest team that needs no barriers. */
  readonly teamSize: number;
  readonly emulatesF64: boolean;
  /** Whether a GPU's `weighPairs` is one instruction for each lane. */
  readonly weighsPairs?: boolean;
  /** A GPU register holds two 16-bit lanes through `min` and `max`. */
  readonly packsHalves?: boolean;
  /** A GPU group that has started keeps running, so a later one may wait for what it writes. */
  readonly groupsMayWait: boolean;
  /** Left out where nothing is known of a GPU's speed. */
  readonly launchLimit?: LaunchLimit;
}

/** A backend need not take more launches than this without a wait. */
export const MAX_LAUNCHES_IN_FLIGHT = 128;

/** The most that a launch's addresses and numbers take, which is CUDA's limit. */
export const MAX_LAUNCH_BYTES = 4096;

export interface Program {
  readonly signature: Signature;
}

/** Resolves once the work queued before it was made has finished, and rejects if any of that failed. */
export type Fence = () => Promise<void>;

/** Fills `into` from the start of a buffer. */
export interface Download<Buffer> {
  readonly buffer: Buffer;
  readonly into: Uint8Array;
}

export interface Backend<Buffer = unknown, Compiled extends Program = Program> {
  readonly kind: AnyDeviceKind;
  readonly name: string;
  /** Whether a CPU stands in for the GPU. */
  readonly isSoftware: boolean;
  readonly traits: Traits;
  /** Set once the device can do no more work. */
  readonly failure: FovealError | undefined;

  /** Takes a multiple of 16, and gives nothing when memory has run out. */
  allocate(bytes: number): Promise<Buffer | undefined>;
  /** No unfinished work may use the buffer. The same goes for `discard`. */
  free(buffer: Buffer): void;
  /** Joins the gaps between buffers, where those can move. */
  compact?(): Promise<void>;
  compile(kernel: KernelSource): Promise<Compiled>;
  discard(program: Compiled): void;

  /** Resolves once `bytes` may change again. */
  upload(buffer: Buffer, bytes: Uint8Array): Promise<void>;
  /** Small downloads share one wait for the device. */
  download(downloads: readonly Download<Buffer>[]): Promise<void>;
  launch(program: Compiled, groups: number, buffers: readonly Buffer[], numbers: Uint32Array): Promise<void> | void;
  /** Starts whatever has been queued, by the next turn of the event loop. */
  flush(): void;
  fence(): Fence;
  close(): Promise<void>;
}

/** Options of `openDevice`. Kinds of device ignore those that are not theirs. */
export interface DeviceOptions {
  /** Which CUDA GPU, or which OpenCL device, where GPUs come first; 0 by default. */
  readonly index?: number;
  /** How many WebAssembly workers; one for each core by default. */
  readonly threads?: number;
  /** A `GPUDevice` of the application's own, for WebGPU. Closing leaves it alive. */
  readonly gpuDevice?: object;
}

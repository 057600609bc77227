// The kinds of device, and how each is opened. Nothing else asks which one a device is: plans ask about its traits.

import { platform } from '#platform';
import type { AnyDeviceKind, Backend, DeviceOptions } from './backend.js';

interface KindEntry {
  /** Loads the kind's code only now. Rejects with a reason for users, which says what to install. */
  open(options: DeviceOptions): Promise<Backend>;
  /** Where this says no, the automatic choice does not load the kind's drivers, which may be slow to start. */
  isWorthTrying?(): boolean;
}

/** In the order of the automatic choice, which passes over software that stands in for a GPU. The last always opens. */
export const KINDS: Record<AnyDeviceKind, KindEntry> = {
  cuda: { open: (options) => platform.openCuda(options) },
  webgpu: {
    open: async (options) => (await import('./webgpu/open.js')).openWebGpu(options),
    isWorthTrying: () => platform.mayHaveGpu(),
  },
  opencl: { open: (options) => platform.openOpenCl(options), isWorthTrying: () => platform.mayHaveGpu() },
  wasm: { open: async (options) => (await import('./wasm/backend.js')).openWasm(options) },
};

export const DEVICE_KINDS = Object.keys(KINDS) as readonly AnyDeviceKind[];

/** The kinds that the automatic choice tries before it settles for WebAssembly. */
export function gpuKindsToTry(): AnyDeviceKind[] {
  return DEVICE_KINDS.slice(0, -1).filter((kind) => KINDS[kind].isWorthTrying?.() ?? true);
}

// The kinds of device, and how each is opened. Nothing else asks which one a device is: plans ask about its traits.

import { platform } from '#platform';
import type { Backend, DeviceKind, DeviceOptions } from './backend.js';

interface KindEntry {
  /** Loads the kind's code only now. Rejects with a reason for users, which says what to install. */
  open(options: DeviceOptions): Promise<Backend>;
}

/** In the order of the automatic choice, which passes over software that stands in for a GPU. The last always opens. */
export const KINDS: Record<DeviceKind, KindEntry> = {
  cuda: { open: (options) => platform.openCuda(options) },
  webgpu: { open: async (options) => (await import('./webgpu/open.js')).openWebGpu(options) },
  wasm: { open: async (options) => (await import('./wasm/backend.js')).openWasm(options) },
};

export const DEVICE_KINDS = Object.keys(KINDS) as readonly DeviceKind[];

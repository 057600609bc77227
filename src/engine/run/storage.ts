// The memory behind kept images. Handles and running evaluations each hold it, and the last to let go frees it.

import type { OpenDevice } from '../../devices/device.js';
import type { Allocation } from '../../devices/pool.js';

export class Storage {
  readonly device: OpenDevice;
  readonly allocation: Allocation;
  private holders = 1;

  constructor(device: OpenDevice, allocation: Allocation) {
    this.device = device;
    this.allocation = allocation;
  }

  retain(): this {
    this.holders++;
    return this;
  }

  release(): void {
    if (--this.holders === 0) this.device.pool.release(this.allocation);
  }
}

/** A handle's hold on its storage, until it is disposed. */
export interface Holder {
  storage: Storage | undefined;
}

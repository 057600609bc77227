// WebGPU throws nothing: it skips faulty work, and reports later. This turns its reports into rejections.

import { FovealError, internalError } from '../../image/errors.js';

/** Firefox looks for finished work only every 100 ms, and at each submission. This is in milliseconds. */
const FIREFOX_NUDGE = 2;

export class ErrorWatch {
  failure: FovealError | undefined;
  private readonly device: GPUDevice;
  private readonly waiting = new Set<(failure: FovealError) => void>();
  private readonly needsNudging = globalThis.navigator?.userAgent.includes('Firefox/');
  private reports: Promise<unknown> = Promise.resolve();

  constructor(device: GPUDevice) {
    this.device = device;
    device.lost.then(({ message }) => this.fail(new FovealError('DEVICE_LOST', `the GPU was lost: ${message}`)));
  }

  /** Runs the calls, and gives what they returned and the promise of their error. Scopes never span an await. */
  scoped<T>(filter: GPUErrorFilter, calls: () => T): [T, Promise<GPUError | null>] {
    this.device.pushErrorScope(filter);
    let result: T;
    let error: Promise<GPUError | null>;
    try {
      result = calls();
    } finally {
      // The scope of a lost device may reject; `lost` reports that.
      error = this.device.popErrorScope().catch(() => null);
    }
    return [result, error];
  }

  /** An error in these calls ends the device, because later work would read what was never written. */
  watch(calls: () => void): void {
    const [[, invalid], exhausted] = this.scoped('out-of-memory', () => this.scoped('validation', calls));
    this.reports = Promise.all([invalid, exhausted, this.reports]).then(([validation, memory]) => {
      if (validation) this.fail(internalError(`WebGPU refused work: ${validation.message}`));
      if (memory) this.fail(new FovealError('DEVICE_LOST', `the GPU ran out of memory mid-run: ${memory.message}`));
    });
  }

  /** The promise's result, once all watched calls are known to be sound. Never outlasts the device. */
  settle<T>(promise: Promise<T>): Promise<T> {
    const settled = new Promise<T>((resolve, reject) => {
      if (this.failure) reject(this.failure);
      this.waiting.add(reject);
      Promise.allSettled([promise, this.reports]).then(([outcome]) => {
        if (outcome.status === 'fulfilled') resolve(outcome.value);
        else this.fail(new FovealError('DEVICE_LOST', `the GPU was lost: ${outcome.reason?.message}`));
        this.waiting.delete(reject);
      });
    });
    if (!this.needsNudging) return settled;
    const nudge = setInterval(() => this.device.queue.submit([]), FIREFOX_NUDGE);
    return settled.finally(() => clearInterval(nudge));
  }

  private fail(failure: FovealError): void {
    this.failure ??= failure;
    for (const reject of this.waiting) reject(this.failure);
  }
}

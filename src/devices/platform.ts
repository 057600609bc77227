// What differs between Node and browsers. The package's `#platform` import picks one implementation.

import type { Backend, DeviceOptions } from './backend.js';

export interface WorkerHandle {
  /** Whether the worker keeps the process alive. */
  hold(held: boolean): void;
  /** Says whether the thread is known to have ended. A browser never tells. */
  stop(): Promise<boolean>;
}

export interface Platform {
  setting(name: string): string | undefined;
  /** How many the process can keep busy. */
  cores(): number;
  /** Lets timers and I/O run. */
  breathe(): Promise<void>;
  canShareMemory(): boolean;
  /** Runs `main(data)` on a new thread, where `main` is the text of a function. */
  startWorker(main: string, data: object, onEnd: (reason: string) => void): WorkerHandle;
  /** These reject with a reason for users when the device is missing. */
  gpu(): Promise<GPU>;
  openCuda(options: DeviceOptions): Promise<Backend>;
  openOpenCl(options: DeviceOptions): Promise<Backend>;
  /** False only where the system plainly has none. */
  mayHaveGpu(): boolean;
  /** What to do when WebGPU finds no adapter. */
  readonly adapterAdvice: string;
}

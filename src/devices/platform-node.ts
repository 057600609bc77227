import { existsSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { setImmediate } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import { messageOf } from '../image/errors.js';
import { cpuQuota } from './cpu-quota.js';
import { loadFailure } from './native-package.js';
import type { Platform } from './platform.js';

/** Linux's drivers reach a GPU through one of these: those of Mesa and Intel, AMD, NVIDIA, Jetson, WSL, and Arm boards. */
const GPU_NODES = ['dri', 'kfd', 'nvidiactl', 'nvmap', 'dxg', 'mali0', 'mali', 'kgsl-3d0', 'galcore'];

/** Held for good: Dawn aborts the process if this is collected while one of its devices lives. */
let dawn: Promise<GPU> | undefined;

async function loadDawn(): Promise<GPU> {
  try {
    return (await import('webgpu')).create([]);
  } catch (error) {
    throw loadFailure('webgpu', error);
  }
}

export const platform: Platform = {
  setting: (name) => process.env[name] || undefined,
  cores: () => Math.min(availableParallelism(), Math.ceil(cpuQuota())),
  breathe: () => setImmediate(),
  canShareMemory: () => true,

  startWorker(main, data, onEnd) {
    const source = `(${main})(require('node:worker_threads').workerData)`;
    const worker = new Worker(source, { eval: true, workerData: data, execArgv: [] });
    worker.on('error', (error) => onEnd(messageOf(error)));
    worker.on('exit', (code) => onEnd(`it exited with code ${code}`));
    worker.unref();
    return { hold: (held) => (held ? worker.ref() : worker.unref()), stop: () => worker.terminate().then(() => true) };
  },

  gpu() {
    dawn ??= loadDawn();
    return dawn;
  },

  openCuda: async (options) => (await import('./cuda/backend.js')).openCuda(options),
  openOpenCl: async (options) => (await import('./opencl/backend.js')).openOpenCl(options),
  mayHaveGpu: () => process.platform !== 'linux' || GPU_NODES.some((node) => existsSync(`/dev/${node}`)),
  adapterAdvice: "install your GPU's driver, and on Linux its Vulkan driver and loader (libvulkan1)",
};

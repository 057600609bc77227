import { existsSync, readdirSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { setImmediate } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import { packages } from '#packages';
import { messageOf } from '../image/errors.js';
import { cpuQuota } from './cpu-quota.js';
import { loadFailure } from './native-package.js';
import type { Platform } from './platform.js';

/** Besides Mesa's and Intel's, Linux's drivers reach a GPU through these: AMD, NVIDIA, Jetson, WSL, and Arm boards. */
const GPU_NODES = ['kfd', 'nvidiactl', 'nvmap', 'dxg', 'mali0', 'mali', 'kgsl-3d0', 'galcore'];

function linuxHasGpu(): boolean {
  // The display adapter of a server or a virtual machine has a `card`, and nothing to render with.
  const renders = existsSync('/dev/dri') && readdirSync('/dev/dri').some((node) => node.startsWith('renderD'));
  return renders || GPU_NODES.some((node) => existsSync(`/dev/${node}`));
}

/** Held for good: Dawn aborts the process if this is collected while one of its devices lives. */
let dawn: Promise<GPU> | undefined;

async function loadDawn(): Promise<GPU> {
  try {
    return (await packages.webgpu()).create([]);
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

  async gpu() {
    // Deno has WebGPU of its own.
    if (globalThis.navigator?.gpu) return navigator.gpu;
    dawn ??= loadDawn();
    return dawn;
  },

  openCuda: async (options) => (await import('./cuda/backend.js')).openCuda(options),
  openOpenCl: async (options) => (await import('./opencl/backend.js')).openOpenCl(options),
  mayHaveGpu: () => process.platform !== 'linux' || linuxHasGpu(),
  adapterAdvice: "install your GPU's driver, and on Linux its Vulkan driver and loader (libvulkan1)",
};

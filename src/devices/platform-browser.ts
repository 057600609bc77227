import type { Platform } from './platform.js';

export const platform: Platform = {
  setting: () => undefined,
  cores: () => navigator.hardwareConcurrency,
  // Browsers delay a timer by up to 4 ms, and a message not at all.
  breathe: () =>
    new Promise((resolve) => {
      const { port1, port2 } = new MessageChannel();
      port1.onmessage = () => resolve(port1.close());
      port2.postMessage(undefined);
    }),
  // Isolation is not enough: WebKitGTK has no shared memory even then, and older Firefox cannot wait without blocking.
  canShareMemory: () => crossOriginIsolated && typeof SharedArrayBuffer === 'function' && 'waitAsync' in Atomics,

  startWorker(main, data, onEnd) {
    // A blob needs no help from a bundler, and no file that a server might not have.
    const source = new Blob([`onmessage = (event) => (${main})(event.data);`], { type: 'text/javascript' });
    const url = URL.createObjectURL(source);
    const worker = new Worker(url);
    URL.revokeObjectURL(url);
    worker.onerror = (event) => onEnd(event.message ?? "it did not start; the page's policy must allow blob: workers");
    worker.postMessage(data);
    const stop = async (): Promise<boolean> => {
      worker.terminate();
      return false;
    };
    return { hold: () => {}, stop };
  },

  async gpu() {
    if (!navigator.gpu)
      throw new Error('this browser has no WebGPU, or the page is not served over HTTPS or localhost');
    return navigator.gpu;
  },

  openCuda: () => Promise.reject(new Error('CUDA needs Node; browsers use webgpu or wasm')),
  openOpenCl: () => Promise.reject(new Error('OpenCL needs Node; browsers use webgpu or wasm')),
  mayHaveGpu: () => true,
  adapterAdvice: "turn on the browser's hardware acceleration, or update the GPU's driver",
};

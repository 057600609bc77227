// Speeds up the tests on Mesa's software Vulkan driver. Their images are small, so its time goes on compiling.

// Narrow, unoptimised code takes half as long to compile.
process.env.GALLIVM_PERF ??= 'nopt';
process.env.LP_NATIVE_VECTOR_WIDTH ??= '128';

const { setImmediate } = globalThis;

/** In milliseconds: how long a wait is polled at full speed, and the gap between polls that starts a new wait. */
const [EAGER, NEW_WAIT] = [1, 3];

const isDawnPoll = (callback) => callback.length === 0 && String(callback).includes('[native code]');

/** Dawn polls for finished work on every turn of the event loop, which takes a whole core from the driver. */
export function slowDawnPolls() {
  let [waitStart, lastPoll] = [0, 0];
  globalThis.setImmediate = (callback, ...args) => {
    if (!isDawnPoll(callback)) return setImmediate(callback, ...args);
    const now = performance.now();
    if (now - lastPoll > NEW_WAIT) waitStart = now;
    lastPoll = now;
    return now - waitStart > EAGER ? setTimeout(callback, 1) : setImmediate(callback);
  };
}

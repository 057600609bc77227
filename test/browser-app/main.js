import * as foveal from 'foveal';

window.foveal = foveal;
window.inWorker = (device) =>
  new Promise((resolve, reject) => {
    const worker = new Worker(new URL('./worker.js', import.meta.url), { type: 'module' });
    worker.onmessage = ({ data }) => resolve(data);
    worker.onerror = reject;
    worker.postMessage(device);
  });

/** A list that gets the arguments of each later call of the method. */
window.recordCalls = ({ prototype }, name) => {
  const [calls, method] = [[], prototype[name]];
  prototype[name] = function (...args) {
    calls.push(args);
    return method.apply(this, args);
  };
  return calls;
};

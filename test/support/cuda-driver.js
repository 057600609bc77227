// A stand-in for the NVIDIA driver. It allocates and copies in host memory, and its kernels do nothing.

/** `failures` gives the code that a function answers with, and may change later. */
export function standInDriver({ failures = {}, canView = true } = {}) {
  const blocks = new Map();
  const held = new Set();
  let nextAddress = 2 ** 20;
  const place = (buffer) => {
    const known = [...blocks].find(([, other]) => other === buffer);
    if (known) return known[0];
    blocks.set(nextAddress, buffer);
    nextAddress += buffer.byteLength + 256;
    return nextAddress - buffer.byteLength - 256;
  };
  const view = (address, length) => {
    const [start, buffer] = [...blocks].findLast(([first]) => first <= address);
    return new Uint8Array(buffer, address - start, length);
  };
  const answer = (result, value) => void result.fill(BigInt(value));
  const allocate = (result, bytes) => {
    answer(result, place(new ArrayBuffer(bytes)));
    held.add(Number(result[0]));
  };
  const release = (address) => void held.delete(address);
  const copy = (target, source, length) => view(target, length).set(view(source, length));
  const launched = [];
  const graphs = [undefined];
  let capture;
  const behaviours = {
    cuLaunchKernel(...parameters) {
      const [low, high] = new Uint32Array(view(parameters[9], 8).slice().buffer);
      (capture ?? launched).push([parameters[1], ...view(low + 2 ** 32 * high, 24)].join());
    },
    cuStreamBeginCapture_v2() {
      capture = [];
    },
    cuStreamEndCapture(_, result) {
      answer(result, graphs.push(capture) - 1);
      capture = undefined;
    },
    cuGraphInstantiateWithFlags(result, graph) {
      answer(result, graph);
      held.add(graph);
    },
    cuGraphExecDestroy: release,
    cuGraphLaunch: (graph) => void launched.push(...graphs[graph].map((launch) => `${launch} replayed`)),
    cuDeviceGetCount: (result) => answer(result, 1),
    cuDeviceGetName: (name) => void name.write('Stand-in'),
    cuDeviceGetAttribute: (result, attribute) =>
      answer(result, { 16: 4, 39: 1024, 75: 8, 76: 6, 81: 2 ** 16 }[attribute]),
    cuDevicePrimaryCtxRetain: () => void held.add('context'),
    cuDevicePrimaryCtxRelease_v2: () => release('context'),
    cuMemGetInfo_v2: (result) => answer(result, 2 ** 30),
    cuMemAlloc_v2: allocate,
    cuMemAllocHost_v2: allocate,
    cuMemHostRegister_v2: (address) => void held.add(address),
    cuMemFree_v2: release,
    cuMemFreeHost: release,
    cuMemHostUnregister: release,
    cuMemcpyHtoDAsync_v2: copy,
    cuMemcpyDtoHAsync_v2: copy,
  };
  const functionNamed =
    (_, name) =>
    (...parameters) =>
      failures[name] ?? behaviours[name]?.(...parameters) ?? 0;
  return {
    /** What has been taken and not given back. */
    held,
    /** Each kernel's count of groups, and the start of its parameter. */
    launched,
    hasGraphs: true,
    functions: new Proxy({}, { get: functionNamed }),
    errorName: (code) => ({ 221: 'CUDA_ERROR_JIT_COMPILER_NOT_FOUND', 702: 'CUDA_ERROR_LAUNCH_TIMEOUT' })[code],
    addressOf: (array) => BigInt(place(array.buffer) + array.byteOffset),
    view(address, length) {
      if (!canView) throw new Error('External buffers are not allowed');
      return view(address, length);
    },
  };
}

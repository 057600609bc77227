// A stand-in for the OpenCL loader. It keeps buffers in arrays, counts what is held, and runs no kernel but the probe.

const GIB = 2 ** 30;

const GPU = {
  name: 'Stand-in GPU',
  type: 4,
  version: 'OpenCL 3.0 ',
  profile: 'FULL_PROFILE',
  extensions: 'cl_khr_fp64',
  computeUnits: 16,
  groupSize: 256,
  bufferBytes: GIB,
  memoryBytes: 4 * GIB,
  localBytes: 32 * 1024,
  parameterBytes: 1024,
  f32: 0xbf,
  isAvailable: 1,
  hasCompiler: 1,
  sharesMemory: 0,
};

/** From the Khronos headers. */
const QUESTIONS = {
  4096: 'type',
  4098: 'computeUnits',
  4100: 'groupSize',
  4101: 'groupSize',
  4112: 'bufferBytes',
  4119: 'parameterBytes',
  4123: 'f32',
  4127: 'memoryBytes',
  4131: 'localBytes',
  4135: 'isAvailable',
  4136: 'hasCompiler',
  4139: 'name',
  4142: 'profile',
  4143: 'version',
  4144: 'extensions',
  4149: 'sharesMemory',
  4188: 'subgroups',
  16384: 'major',
  16385: 'minor',
};

const INVALID_VALUE = -30;
const USE_HOST_POINTER = 8;

function answer(value, _room, into, size) {
  if (value === undefined) return INVALID_VALUE;
  const bytes =
    typeof value === 'string' ? Buffer.from(`${value}\0`) : Buffer.from(BigUint64Array.of(BigInt(value)).buffer);
  if (size) size[0] = BigInt(bytes.length);
  into?.set(bytes);
  return 0;
}

/**
 * Each of `devices` lists how it differs from a plain GPU, and has a platform of its own. The result's `failures` gives
 * statuses by function, `progress` is what events report, and `refuses` picks sources that do not build.
 */
export function standInLoader(devices = [{}], { canView = true } = {}) {
  const held = new Map();
  const host = new Uint8Array(2 ** 23);
  let [lastHandle, hostBytes] = [100, host];
  const hold = (object) => held.set(++lastHandle, object) && lastHandle;
  const release = (handle) => (held.delete(handle) ? 0 : INVALID_VALUE);
  const finish = (event) => {
    event[0] = BigInt(hold('event'));
    return 0;
  };
  const list = (found, handles, count) => {
    if (count) count[0] = found.length;
    handles?.set(found.map(BigInt));
    return found.length > 0 ? 0 : -1001;
  };
  const HOST_ADDRESS = 2 ** 40;
  /** Arrays under buffers. Each lies at its own multiple of that address. */
  const arrays = [];
  const atHost = (address, length) => {
    const [block, offset] = [Math.floor(address / HOST_ADDRESS), address % HOST_ADDRESS];
    return (block > 1 ? arrays[block - 2] : hostBytes).subarray(offset, offset + length);
  };

  const working = {
    clGetPlatformIDs: (_, ...rest) => list([...devices.keys()], ...rest),
    clGetDeviceIDs: (platform, _type, _room, ...rest) => list([platform], ...rest),
    clGetDeviceInfo: (device, question, ...rest) =>
      answer({ ...GPU, ...devices[device] }[QUESTIONS[question]], ...rest),
    clCreateContext: () => hold('context'),
    clCreateCommandQueue: () => hold('queue'),
    clCreateBuffer: (_context, flags, bytes, array) =>
      hold(flags & USE_HOST_POINTER ? { array } : new Uint8Array(bytes)),
    clEnqueueMapBuffer(_queue, buffer) {
      const { array } = held.get(buffer);
      return HOST_ADDRESS * (array ? 1 + arrays.push(array) : 1);
    },
    clEnqueueWriteBuffer(_queue, buffer, _blocks, offset, length, address, _count, _list, event) {
      held.get(buffer).set(atHost(address, length), offset);
      return finish(event);
    },
    clEnqueueReadBuffer(_queue, buffer, _blocks, offset, length, address, _count, _list, event) {
      atHost(address, length).set(held.get(buffer).subarray(offset, offset + length));
      return finish(event);
    },
    clEnqueueMarkerWithWaitList: (_queue, _count, _list, event) => finish(event),
    clGetEventInfo(_event, _question, _room, progress) {
      progress[0] = loader.progress;
      return 0;
    },
    clCreateProgramWithSource: (_context, _count, [source]) => hold({ source }),
    clBuildProgram(program, _count, _devices, options) {
      const { source } = held.get(program);
      loader.builds.push({ source, options });
      return loader.refuses(source) ? -11 : 0;
    },
    clGetProgramBuildInfo: (_program, _device, _question, ...rest) => answer('error: no such thing', ...rest),
    clCreateKernel: (program) => hold({ ...held.get(program) }),
    clGetKernelWorkGroupInfo: (_kernel, _device, _question, ...rest) => answer(loader.kernelGroupSize, ...rest),
    clSetKernelArg(kernel, at, _bytes, value) {
      held.get(kernel)[at] = Number(value[0]);
      return 0;
    },
    clEnqueueNDRangeKernel(_queue, kernel) {
      const { source, 0: buffer } = held.get(kernel);
      if (!source.includes('foveal_probe')) return 0;
      const size = source.includes('shfl') ? 32 : source.includes('shuffle') ? loader.subgroupSize : 1;
      const seen = new Int32Array(held.get(buffer).buffer);
      seen.set(seen.map((_, thread) => thread - (thread % size) + ((thread + 1) % size)));
      return 0;
    },
  };

  const call = (name, parameters) => {
    const failure = loader.failures[name];
    const givesHandle = /^clCreate|MapBuffer/.test(name);
    if (givesHandle) parameters.at(-1)[0] = failure ?? 0;
    if (failure) return givesHandle ? 0 : failure;
    return name.startsWith('clRelease') ? release(parameters[0]) : (working[name]?.(...parameters) ?? 0);
  };

  const loader = {
    held,
    builds: [],
    failures: {},
    progress: 0,
    refuses: () => false,
    kernelGroupSize: 256,
    subgroupSize: 16,
    functions: new Proxy(
      {},
      {
        get:
          (_, name) =>
          (...parameters) =>
            call(name, parameters),
      },
    ),
    inBackground: async (name, ...parameters) => call(name, parameters),
    addressOf(array) {
      hostBytes = array;
      return HOST_ADDRESS;
    },
    view() {
      if (!canView) throw new Error('External buffers are not allowed');
      return host;
    },
  };
  return loader;
}

// The NVIDIA driver's C interface, through koffi. Handles and addresses are plain numbers.

import { promisify } from 'node:util';
import { loadKoffi } from '../koffi.js';

export const SUCCESS = 0;
export const OUT_OF_MEMORY = 2;
export const NOT_READY = 600;

/** A kernel's faults and its timeout, after which the driver's manual says that the process must start again. */
export const FATAL_ERRORS: readonly number[] = [700, 702, 710, 714, 715, 716, 717, 718, 719];

export const ATTRIBUTES = {
  multiprocessors: 16,
  threadsPerMultiprocessor: 39,
  major: 75,
  minor: 76,
  sharedBytesPerMultiprocessor: 81,
};

/** A function's attribute: the percentage of a multiprocessor's shared memory that it wants. It is only a hint. */
export const PREFERRED_CARVEOUT = 9;

const PARAMETER_TYPES = { i: 'int', u: 'unsigned int', n: 'uint64_t', p: 'void *' };

/** Parameters as letters: `n` is a handle, an address or a size, and `p` points into a typed array. */
const FUNCTIONS = {
  cuInit: 'u',
  cuDriverGetVersion: 'p',
  cuDeviceGetCount: 'p',
  cuDeviceGet: 'pi',
  cuDeviceGetName: 'pii',
  cuDeviceGetAttribute: 'pii',
  cuDevicePrimaryCtxRetain: 'pi',
  cuDevicePrimaryCtxRelease_v2: 'i',
  cuCtxSetCurrent: 'n',
  cuStreamCreate: 'pu',
  cuStreamQuery: 'n',
  cuStreamDestroy_v2: 'n',
  cuEventCreate: 'pu',
  cuEventRecord: 'nn',
  cuEventQuery: 'n',
  cuEventDestroy_v2: 'n',
  cuMemGetInfo_v2: 'pp',
  cuMemAlloc_v2: 'pn',
  cuMemFree_v2: 'n',
  cuMemAllocHost_v2: 'pn',
  cuMemFreeHost: 'n',
  cuMemHostRegister_v2: 'nnu',
  cuMemHostUnregister: 'n',
  cuMemcpyHtoDAsync_v2: 'nnnn',
  cuMemcpyDtoHAsync_v2: 'nnnn',
  cuModuleLoadDataEx: 'ppupp',
  cuModuleGetFunction: 'pnp',
  cuModuleUnload: 'n',
  cuFuncSetAttribute: 'nii',
  cuLaunchKernel: 'nuuuuuuunnn',
};

/** Drivers have all of these from CUDA 12.0. */
const NEWER_FUNCTIONS = {
  cuLibraryLoadData: 'ppnnunnu',
  cuLibraryGetModule: 'pn',
  cuLibraryUnload: 'n',
  cuStreamBeginCapture_v2: 'ni',
  cuStreamEndCapture: 'np',
  cuGraphInstantiateWithFlags: 'pnn',
  cuGraphLaunch: 'nn',
  cuGraphDestroy: 'n',
  cuGraphExecDestroy: 'n',
};
const NEWER_VERSION = 12_000;

export type FunctionName = keyof typeof FUNCTIONS | keyof typeof NEWER_FUNCTIONS;

export type Parameter = number | ArrayBufferView;

export interface Driver {
  readonly functions: Record<FunctionName, (...parameters: Parameter[]) => number>;
  /** Assembles on another thread, which needs no context. Gives the library, or nothing on a failure. */
  readonly loadLibrary: ((code: Buffer) => Promise<number | undefined>) | undefined;
  readonly hasGraphs: boolean;
  errorName(code: number): string;
  /** The array must be long enough to live outside the JavaScript heap, where it does not move. */
  addressOf(array: ArrayBufferView): bigint;
  /** Throws in Electron, which forbids arrays over memory that is not V8's. */
  view(address: number, bytes: number): Uint8Array;
}

export async function loadDriver(): Promise<Driver> {
  const koffi = await loadKoffi();
  const file = process.platform === 'win32' ? 'nvcuda.dll' : 'libcuda.so.1';
  let library: ReturnType<typeof koffi.load>;
  try {
    library = koffi.load(file);
  } catch {
    throw new Error(`${file} was not found; it needs an NVIDIA GPU and its driver (no CUDA toolkit)`);
  }
  const bind = (signatures: Record<string, string>) =>
    Object.fromEntries(
      Object.entries(signatures).map(([name, letters]) => {
        const types = [...letters].map((letter) => PARAMETER_TYPES[letter as keyof typeof PARAMETER_TYPES]);
        return [name, library.func(name, 'int', types)];
      }),
    );
  const [functions, version] = [bind(FUNCTIONS), new Int32Array(1)];
  functions.cuDriverGetVersion(version);
  const isNewer = version[0] >= NEWER_VERSION;
  if (isNewer) Object.assign(functions, bind(NEWER_FUNCTIONS));

  // The other thread uses the buffers in place, so their list is read after the call, which keeps both alive.
  const loadLibrary = async (code: Buffer): Promise<number | undefined> => {
    // The handle needs 8 bytes, but V8 keeps so small a buffer in its heap, where it may move.
    const buffers = [Buffer.alloc(256), code];
    const status = await promisify(functions.cuLibraryLoadData.async)(...buffers, 0, 0, 0, 0, 0, 0);
    return status === SUCCESS ? Number(buffers[0].readBigUInt64LE()) : undefined;
  };
  const errorName = library.func('cuGetErrorName', 'int', ['int', koffi.out(koffi.pointer('const char *'))]);
  return {
    functions: functions as unknown as Driver['functions'],
    loadLibrary: isNewer ? loadLibrary : undefined,
    hasGraphs: isNewer,
    errorName(code) {
      const name = [`error ${code}`];
      return errorName(code, name) === SUCCESS ? name[0] : `error ${code}`;
    },
    addressOf: (array) => koffi.address(array),
    view: (address, bytes) => new Uint8Array(koffi.view(BigInt(address), bytes)),
  };
}

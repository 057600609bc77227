// The C interface of OpenCL 1.2, from the system's loader through koffi. Handles and addresses are plain numbers.

import { promisify } from 'node:util';
import { COMPILER_STACK_BYTES, loadKoffi } from '../koffi.js';

export const SUCCESS = 0;

/** The statuses that a sound program can meet. */
export const STATUS = {
  CL_DEVICE_NOT_AVAILABLE: -2,
  CL_COMPILER_NOT_AVAILABLE: -3,
  CL_MEM_OBJECT_ALLOCATION_FAILURE: -4,
  CL_OUT_OF_RESOURCES: -5,
  CL_OUT_OF_HOST_MEMORY: -6,
  CL_BUILD_PROGRAM_FAILURE: -11,
  CL_MAP_FAILURE: -12,
  CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST: -14,
  CL_INVALID_COMMAND_QUEUE: -36,
  CL_INVALID_BUFFER_SIZE: -61,
};

const TYPES = { i: 'int32_t', u: 'uint32_t', n: 'uint64_t', p: 'void *', s: 'const char *', S: 'const char **' };

/**
 * A result, then parameters. `n` is a handle, an address, a size or flags, `p` points into a typed array, and `s` is text.
 * A function that gives an `n` puts its status where its last parameter points.
 */
const FUNCTIONS = {
  clGetPlatformIDs: 'i upp',
  clGetDeviceIDs: 'i nnupp',
  clGetDeviceInfo: 'i nunpp',
  clCreateContext: 'n pupnnp',
  clReleaseContext: 'i n',
  clCreateCommandQueue: 'n nnnp',
  clReleaseCommandQueue: 'i n',
  clFlush: 'i n',
  clFinish: 'i n',
  clCreateBuffer: 'n nnnpp',
  clReleaseMemObject: 'i n',
  clEnqueueMigrateMemObjects: 'i nupnunn',
  clEnqueueMapBuffer: 'n nnunnnunnp',
  clEnqueueUnmapMemObject: 'i nnnunn',
  clEnqueueWriteBuffer: 'i nnunnnunp',
  clEnqueueReadBuffer: 'i nnunnnunp',
  clEnqueueMarkerWithWaitList: 'i nunp',
  clGetEventInfo: 'i nunpp',
  clWaitForEvents: 'i up',
  clReleaseEvent: 'i n',
  clCreateProgramWithSource: 'n nuSnp',
  clBuildProgram: 'i nunsnn',
  clGetProgramBuildInfo: 'i nnunpp',
  clReleaseProgram: 'i n',
  clCreateKernel: 'n nsp',
  clGetKernelWorkGroupInfo: 'i nnunpp',
  clReleaseKernel: 'i n',
  clSetKernelArg: 'i nunp',
  clEnqueueNDRangeKernel: 'i nnunppunn',
};

/** Linux systems without a loader, as on Arm boards, have the maker's library under the plain name. */
const FILES: Partial<Record<NodeJS.Platform, string[]>> = {
  win32: ['OpenCL.dll'],
  darwin: ['/System/Library/Frameworks/OpenCL.framework/OpenCL'],
};
const UNIX_FILES = ['libOpenCL.so.1', 'libOpenCL.so'];

export const DRIVER_ADVICE =
  process.platform === 'linux'
    ? "install your GPU's OpenCL driver (on Debian, intel-opencl-icd, mesa-opencl-icd or nvidia-opencl-icd; or AMD's ROCm), " +
      'which must be listed in /etc/OpenCL/vendors'
    : "install your GPU's driver from its maker";

export type FunctionName = keyof typeof FUNCTIONS;

export type Parameter = number | string | readonly string[] | ArrayBufferView | null;

export interface Loader {
  readonly functions: Record<FunctionName, (...parameters: Parameter[]) => number>;
  /** Calls on another thread where it can, so no parameter may be an array. */
  inBackground(name: FunctionName, ...parameters: (number | string)[]): Promise<number>;
  /** The array must be long enough to live outside the JavaScript heap, where it does not move. */
  addressOf(array: ArrayBufferView): number;
  /** Throws in Electron, which forbids arrays over memory that is not V8's. */
  view(address: number, bytes: number): Uint8Array;
}

export function statusName(status: number): string {
  return Object.entries(STATUS).find(([, known]) => known === status)?.[0] ?? `error ${status}`;
}

/** Held for good: koffi unloads a library that is collected, from under its drivers' threads. */
let loader: Loader | undefined;

export async function systemLoader(): Promise<Loader> {
  const koffi = await loadKoffi();
  loader ??= bindLoader(koffi);
  return loader;
}

function bindLoader(koffi: Awaited<ReturnType<typeof loadKoffi>>): Loader {
  if (koffi.sizeof('void *') !== 8) throw new Error('it needs a 64-bit build of Node');
  const files = FILES[process.platform] ?? UNIX_FILES;
  const library = files.reduce<ReturnType<typeof koffi.load> | undefined>((found, file) => {
    try {
      return found ?? koffi.load(file);
    } catch {
      return undefined;
    }
  }, undefined);
  if (!library) {
    const step = process.platform === 'linux' ? 'install the OpenCL loader (ocl-icd-libopencl1), then ' : '';
    throw new Error(`${files[0]} was not found; ${step}${DRIVER_ADVICE}`);
  }
  const functions = Object.fromEntries(
    Object.entries(FUNCTIONS).map(([name, letters]) => {
      const [result, ...parameters] = [...letters.replace(' ', '')].map(
        (letter) => TYPES[letter as keyof typeof TYPES],
      );
      return [name, library.func(name, result, parameters)];
    }),
  );
  const hasStack = (koffi.config().async_stack_size ?? 0) >= COMPILER_STACK_BYTES;
  return {
    functions: functions as unknown as Loader['functions'],
    inBackground: async (name, ...parameters) =>
      (hasStack ? promisify(functions[name].async) : functions[name])(...parameters),
    addressOf: (array) => Number(koffi.address(array)),
    view: (address, bytes) => new Uint8Array(koffi.view(BigInt(address), bytes)),
  };
}

// Has the driver build OpenCL C, on other threads.

import { FovealError, internalError } from '../../image/errors.js';
import type { Compiled } from '../../kernel/signature.js';
import type { OpenClFeatures } from '../../targets/opencl/features.js';
import { entryName } from '../../targets/ptx/printer.js';
import type { Context } from './context.js';
import { answerTo, numberOf, textOf } from './hardware.js';
import { STATUS } from './loader.js';

const BUILD_LOG = 0x1183;
const KERNEL_GROUP_SIZE = 0x11b0;

/** The most of a compiler's log that goes into a message. */
const LOG_LENGTH = 2000;

/** Builds wait in these lines, so that one of the four threads of Node's pool stays free for files. */
const lines: Promise<unknown>[] = [Promise.resolve(), Promise.resolve(), Promise.resolve()];

function inLine<T>(task: () => Promise<T>): Promise<T> {
  const result = (lines.shift() as Promise<unknown>).then(task);
  lines.push(result.catch(() => {}));
  return result;
}

/** The functions of subgroups belong to later versions of the language. */
function buildOptions({ subgroupSize, roundsCorrectly }: OpenClFeatures, version: number): string {
  const language = subgroupSize === 0 ? '1.2' : version >= 3 ? '3.0' : '2.0';
  return `-cl-std=CL${language} -w${roundsCorrectly ? ' -cl-fp32-correctly-rounded-divide-sqrt' : ''}`;
}

/** Gives a kernel's handle, which keeps its program alive. */
export async function buildKernel(
  context: Context,
  { code, signature }: Compiled<string>,
  features: OpenClFeatures,
): Promise<number> {
  const { loader, hardware } = context;
  const program = context.create('clCreateProgramWithSource', context.handle, 1, [code], 0);
  try {
    const options = buildOptions(features, hardware.version);
    const status = await inLine(() => loader.inBackground('clBuildProgram', program, 0, 0, options, 0, 0));
    if (status === STATUS.CL_BUILD_PROGRAM_FAILURE) {
      const log = answerTo((...rest) =>
        context.attempt('clGetProgramBuildInfo', program, hardware.device, BUILD_LOG, ...rest),
      );
      throw internalError(`the OpenCL driver refused ${signature.name}: ${textOf(log).slice(0, LOG_LENGTH)}`);
    }
    context.require('clBuildProgram', status);
    const kernel = context.create('clCreateKernel', program, entryName(signature));
    const groupSize = numberOf(
      answerTo((...rest) =>
        context.attempt('clGetKernelWorkGroupInfo', kernel, hardware.device, KERNEL_GROUP_SIZE, ...rest),
      ),
    );
    if (groupSize >= signature.groupSize) return kernel;
    context.attempt('clReleaseKernel', kernel);
    const limit = `${hardware.name} can run it in groups of only ${groupSize}; use another device`;
    throw new FovealError(
      'LIMIT_EXCEEDED',
      `${signature.name} needs groups of ${signature.groupSize} threads, and ${limit}`,
    );
  } finally {
    context.attempt('clReleaseProgram', program);
  }
}

// OpenCL through the system's loader, whose drivers compile our OpenCL C.

import { setImmediate } from 'node:timers/promises';
import type { FovealError } from '../../image/errors.js';
import { times } from '../../image/integers.js';
import type { KernelSource } from '../../kernel/kernel.js';
import type { OpenClFeatures } from '../../targets/opencl/features.js';
import { compileOpenCl } from '../../targets/opencl/index.js';
import { takesNumbersByValue } from '../../targets/opencl/printer.js';
import type { Backend, DeviceOptions, Download, Fence, Program, Traits } from '../backend.js';
import { provenBackend } from '../probe.js';
import { Staging } from '../staging.js';
import { busOf } from './bus.js';
import { Context, type EventCell } from './context.js';
import { findHardware, type Hardware } from './hardware.js';
import { DRIVER_ADVICE, type Loader, systemLoader } from './loader.js';
import { Memory, type OpenClBuffer } from './memory.js';
import { buildKernel } from './programs.js';
import { openClTraits } from './traits.js';

interface OpenClProgram extends Program {
  readonly kernel: number;
  /** A kernel keeps its arguments from one launch to the next. */
  readonly bound: OpenClBuffer[];
  readonly takesNumbersByValue: boolean;
}

/** Fences take events in turn. One whose event has been taken again only waits for longer. */
const FENCE_EVENTS = 8;

const HANDLE_BYTES = 8;

export async function openOpenCl(options: DeviceOptions): Promise<Backend> {
  return openWithLoader(await systemLoader(), options);
}

function chooseHardware(loader: Loader, index: number): Hardware {
  const found = findHardware(loader);
  if (found.length === 0) throw new Error(`the loader found no device; ${DRIVER_ADVICE}`);
  if (index >= found.length) {
    const names = found.map(({ name }, at) => `${at} is ${name}`);
    throw new Error(`there is no device with index ${index}: ${names.join(', ')}`);
  }
  const { name, flaw } = found[index];
  if (flaw) throw new Error(`${name} cannot be used: ${flaw}; try a newer driver, or webgpu`);
  return found[index];
}

export async function openWithLoader(loader: Loader, { index = 0 }: DeviceOptions): Promise<Backend> {
  const context = new Context(loader, chooseHardware(loader, index));
  let backend: OpenClBackend;
  try {
    backend = new OpenClBackend(context);
  } catch (error) {
    await context.close();
    throw error;
  }
  // Software is never chosen unasked and has no subgroups here, so its slow compiler is spared the probe.
  return backend.isSoftware ? backend : provenBackend(backend);
}

class OpenClBackend implements Backend<OpenClBuffer, OpenClProgram> {
  readonly kind = 'opencl';
  readonly isSoftware: boolean;
  readonly name: string;
  traits: Traits;
  private features: OpenClFeatures;
  private readonly context: Context;
  private readonly memory: Memory;
  private readonly staging: Staging<OpenClBuffer>;
  private readonly programs = new Set<OpenClProgram>();
  private readonly events: EventCell[];
  private fences = 0;
  /** Each is one `size_t`, low word first. */
  private readonly gridThreads = new Uint32Array(2);
  private readonly groupThreads = new Uint32Array(2);

  constructor(context: Context) {
    const { hardware } = context;
    this.context = context;
    this.isSoftware = !hardware.isGpu;
    this.name = hardware.name + (this.isSoftware ? ' (software)' : '');
    this.features = hardware.features;
    this.traits = openClTraits(hardware, this.features);
    this.events = times(FENCE_EVENTS, () => context.newEventCell());
    this.memory = new Memory(context);
    this.staging = new Staging(busOf(context));
  }

  get failure(): FovealError | undefined {
    return this.context.failure;
  }

  /** Only before anything is planned. */
  forgo(features: Partial<OpenClFeatures>): void {
    this.features = { ...this.features, ...features };
    this.traits = openClTraits(this.context.hardware, this.features);
  }

  forgoSubgroups(): void {
    this.forgo({ subgroupSize: 0, capability: 0 });
  }

  async allocate(bytes: number): Promise<OpenClBuffer | undefined> {
    return this.memory.allocate(bytes);
  }

  free(buffer: OpenClBuffer): void {
    this.memory.free(buffer);
  }

  async compile(source: KernelSource): Promise<OpenClProgram> {
    const { features } = this;
    // The event loop gets a turn between the kernels of a plan.
    await setImmediate();
    const compiled = compileOpenCl(source, features);
    const { signature } = compiled;
    const kernel = await buildKernel(this.context, compiled, features);
    const program = { signature, kernel, bound: [], takesNumbersByValue: takesNumbersByValue(signature, features) };
    this.programs.add(program);
    return program;
  }

  discard(program: OpenClProgram): void {
    this.programs.delete(program);
    this.context.attempt('clReleaseKernel', program.kernel);
  }

  upload(buffer: OpenClBuffer, bytes: Uint8Array): Promise<void> {
    return this.staging.upload(buffer, bytes);
  }

  download(downloads: readonly Download<OpenClBuffer>[]): Promise<void> {
    return this.staging.download(downloads);
  }

  launch(program: OpenClProgram, groups: number, buffers: readonly OpenClBuffer[], numbers: Uint32Array): void {
    const { context, gridThreads, groupThreads } = this;
    const { kernel, signature, bound } = program;
    const table = program.takesNumbersByValue ? undefined : this.memory.holding(numbers);
    try {
      for (let at = 0; at < buffers.length; at++) {
        if (bound[at] !== buffers[at]) context.call('clSetKernelArg', kernel, at, HANDLE_BYTES, buffers[at].argument);
        bound[at] = buffers[at];
      }
      const bytes = table ? HANDLE_BYTES : 4 * signature.wordCount;
      if (bytes > 0) context.call('clSetKernelArg', kernel, buffers.length, bytes, table?.argument ?? numbers);
      gridThreads[0] = groups * signature.groupSize;
      gridThreads[1] = (groups * signature.groupSize) / 2 ** 32;
      groupThreads[0] = signature.groupSize;
      context.call('clEnqueueNDRangeKernel', context.queue, kernel, 1, 0, gridThreads, groupThreads, 0, 0, 0);
    } finally {
      if (table) this.memory.free(table);
    }
  }

  flush(): void {
    this.context.call('clFlush', this.context.queue);
  }

  fence(): Fence {
    const event = this.events[this.fences++ % FENCE_EVENTS];
    this.context.enqueue(event, 'clEnqueueMarkerWithWaitList');
    return () => this.context.wait(event);
  }

  close(): Promise<void> {
    for (const program of this.programs) this.discard(program);
    this.staging.close();
    return this.context.close();
  }
}

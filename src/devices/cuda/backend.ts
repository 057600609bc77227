// CUDA through the driver alone, which assembles our PTX.

import { setImmediate } from 'node:timers/promises';
import { type FovealError, messageOf } from '../../image/errors.js';
import { times } from '../../image/integers.js';
import type { KernelSource } from '../../kernel/kernel.js';
import { compilePtx, OLDEST_CAPABILITY } from '../../targets/ptx/index.js';
import { entryName } from '../../targets/ptx/printer.js';
import type { Backend, DeviceOptions, Download, Fence, Program, Traits } from '../backend.js';
import { Staging } from '../staging.js';
import { busOf } from './bus.js';
import { Context, NEEDS_RESTART } from './context.js';
import { ATTRIBUTES, type Driver, loadDriver, OUT_OF_MEMORY, PREFERRED_CARVEOUT } from './driver.js';
import { Launches } from './launches.js';
import { cString, fromCString, type LoadedModule, loadModule } from './modules.js';
import { type CudaGpu, crowdsOutCache, cudaTraits, MODEST_CARVEOUT } from './traits.js';

interface CudaProgram extends Program {
  readonly module: LoadedModule;
  readonly entry: number;
}

/** Fences take events in turn. One whose event has been taken again only waits for longer. */
const FENCE_EVENTS = 8;

/** Some containers have the driver without its PTX compiler, and only assembling shows it. */
const PROBE: KernelSource = { name: 'probe', groupSize: 32, body() {} };

const COMPILER_ADVICE =
  'check that the driver is whole, with its PTX compiler (libnvidia-ptxjitcompiler), and up to date';

function advised(error: unknown, advice: string): Error {
  const message = messageOf(error);
  return new Error(message.endsWith(NEEDS_RESTART) ? message : `${message}; ${advice}`);
}

export async function openCuda(options: DeviceOptions): Promise<Backend> {
  return openWithDriver(await loadDriver(), options);
}

export async function openWithDriver(driver: Driver, { index = 0 }: DeviceOptions): Promise<Backend> {
  let context: Context;
  try {
    context = new Context(driver, index);
  } catch (error) {
    throw advised(error, 'check that nvidia-smi lists the GPU');
  }
  let backend: CudaBackend | undefined;
  try {
    backend = new CudaBackend(context);
    backend.discard(await backend.compile(PROBE));
    return backend;
  } catch (error) {
    await (backend ?? context).close();
    throw backend ? advised(error, COMPILER_ADVICE) : error;
  }
}

class CudaBackend implements Backend<number, CudaProgram> {
  readonly kind = 'cuda';
  readonly isSoftware = false;
  readonly name: string;
  readonly traits: Traits;
  /** The compute capability, times ten. */
  capability: number;
  private readonly gpu: CudaGpu;
  private readonly context: Context;
  private readonly staging: Staging<number>;
  private readonly programs = new Set<CudaProgram>();
  private readonly events: number[];
  private fences = 0;
  private readonly launches: Launches;

  constructor(context: Context) {
    this.context = context;
    const attribute = (name: keyof typeof ATTRIBUTES): number =>
      context.get('cuDeviceGetAttribute', ATTRIBUTES[name], context.device);
    const name = Buffer.alloc(256);
    context.call('cuDeviceGetName', name, name.length, context.device);
    this.name = fromCString(name);
    this.capability = 10 * attribute('major') + attribute('minor');
    if (this.capability < OLDEST_CAPABILITY) {
      throw new Error(`${this.name} is too old: it needs compute capability ${OLDEST_CAPABILITY / 10}; try webgpu`);
    }
    this.gpu = {
      capability: this.capability,
      multiprocessors: attribute('multiprocessors'),
      threadsPerMultiprocessor: attribute('threadsPerMultiprocessor'),
      sharedBytesPerMultiprocessor: attribute('sharedBytesPerMultiprocessor'),
      freeBytes: context.get('cuMemGetInfo_v2', new BigUint64Array(1)),
    };
    this.traits = cudaTraits(this.gpu);
    this.events = times(FENCE_EVENTS, () => context.createEvent());
    this.staging = new Staging(busOf(context));
    this.launches = new Launches(context);
  }

  get failure(): FovealError | undefined {
    return this.context.failure;
  }

  async allocate(bytes: number): Promise<number | undefined> {
    const address = new BigUint64Array(1);
    const code = this.context.attempt('cuMemAlloc_v2', address, bytes);
    if (code === OUT_OF_MEMORY) return undefined;
    this.context.require('cuMemAlloc_v2', code);
    return Number(address[0]);
  }

  free(buffer: number): void {
    this.context.attempt('cuMemFree_v2', buffer);
  }

  async compile(kernel: KernelSource): Promise<CudaProgram> {
    const { context } = this;
    // The event loop gets a turn between the kernels of a plan.
    await setImmediate();
    const { code, signature } = compilePtx(kernel, this.capability);
    const module = await loadModule(context, kernel.name, code);
    const entry = context.get('cuModuleGetFunction', module.handle, cString(entryName(signature)));
    if (crowdsOutCache(signature, this.gpu)) {
      context.attempt('cuFuncSetAttribute', entry, PREFERRED_CARVEOUT, MODEST_CARVEOUT);
    }
    const program = { signature, module, entry };
    this.programs.add(program);
    return program;
  }

  discard(program: CudaProgram): void {
    this.launches.forgetGraphs();
    this.programs.delete(program);
    program.module.unload();
  }

  upload(buffer: number, bytes: Uint8Array): Promise<void> {
    this.launches.submit();
    return this.staging.upload(buffer, bytes);
  }

  download(downloads: readonly Download<number>[]): Promise<void> {
    this.launches.submit();
    return this.staging.download(downloads);
  }

  launch({ entry, signature }: CudaProgram, groups: number, buffers: readonly number[], numbers: Uint32Array): void {
    this.launches.add(entry, groups, signature.groupSize, buffers, numbers);
  }

  flush(): void {
    this.launches.submit();
  }

  fence(): Fence {
    this.launches.submit();
    const event = this.events[this.fences++ % FENCE_EVENTS];
    this.context.record(event);
    return () => this.context.wait(event);
  }

  async close(): Promise<void> {
    for (const program of this.programs) this.discard(program);
    this.staging.close();
    this.context.close();
  }
}

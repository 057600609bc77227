// One device's context and its queue, which runs in order: checked calls, and waits that leave the event loop free.

import { FovealError } from '../../image/errors.js';
import { pollUntil } from '../polling.js';
import type { Hardware } from './hardware.js';
import { type FunctionName, type Loader, type Parameter, STATUS, SUCCESS, statusName } from './loader.js';

const CONTEXT_PLATFORM = 0x1084n;
const EXECUTION_STATUS = 0x11d3;
const COMPLETE = 0;

/** Holds the event of the last command that was given it, or 0. */
export type EventCell = BigUint64Array;

const openContexts = new Set<Context>();

/** A driver's threads crash if they are still at work while the process takes its libraries down. */
function finishAll(): void {
  for (const context of openContexts) context.attempt('clFinish', context.queue);
}

export class Context {
  readonly loader: Loader;
  readonly hardware: Hardware;
  readonly handle: number;
  readonly queue: number;
  failure: FovealError | undefined;
  /** Of the last `tryCreate`. */
  readonly status = new Int32Array(1);
  private readonly events: EventCell[] = [];
  private readonly progress = new Int32Array(1);

  constructor(loader: Loader, hardware: Hardware) {
    this.loader = loader;
    this.hardware = hardware;
    const properties = BigUint64Array.of(CONTEXT_PLATFORM, BigInt(hardware.platform), 0n);
    this.handle = this.create('clCreateContext', properties, 1, BigUint64Array.of(BigInt(hardware.device)), 0, 0);
    try {
      this.queue = this.create('clCreateCommandQueue', this.handle, hardware.device, 0);
    } catch (error) {
      this.attempt('clReleaseContext', this.handle);
      throw error;
    }
    if (openContexts.add(this).size === 1) process.on('exit', finishAll);
  }

  /** Gives the driver's status. */
  attempt(name: FunctionName, ...parameters: Parameter[]): number {
    return this.loader.functions[name](...parameters);
  }

  call(name: FunctionName, ...parameters: Parameter[]): void {
    this.require(name, this.attempt(name, ...parameters));
  }

  /** Calls a function that gives a handle, or 0 and a `status` that says why not. */
  tryCreate(name: FunctionName, ...parameters: Parameter[]): number {
    return this.attempt(name, ...parameters, this.status);
  }

  create(name: FunctionName, ...parameters: Parameter[]): number {
    const handle = this.tryCreate(name, ...parameters);
    this.require(name, this.status[0]);
    return handle;
  }

  /** A call that lacked memory has done nothing. Any other error may be a kernel's fault, which spoils the context. */
  require(name: FunctionName, status: number): void {
    if (status === SUCCESS) return;
    if (status !== STATUS.CL_MEM_OBJECT_ALLOCATION_FAILURE && status !== STATUS.CL_OUT_OF_HOST_MEMORY) {
      throw this.lose(`OpenCL's ${name} gave ${statusName(status)}`);
    }
    throw new FovealError(
      'OUT_OF_MEMORY',
      `OpenCL's ${name} gave ${statusName(status)}; dispose kept images, or use smaller ones`,
    );
  }

  newEventCell(): EventCell {
    const cell = new BigUint64Array(1);
    this.events.push(cell);
    return cell;
  }

  /** Queues a command that takes no list of events to wait for, and starts it. Its event replaces the one in the cell. */
  enqueue(cell: EventCell, name: FunctionName, ...parameters: Parameter[]): void {
    const earlier = Number(cell[0]);
    this.call(name, this.queue, ...parameters, 0, 0, cell);
    if (earlier) this.attempt('clReleaseEvent', earlier);
    this.call('clFlush', this.queue);
  }

  /** A device that is the CPU needs the core that polling would take. */
  wait(cell: EventCell): Promise<void> {
    return pollUntil(() => this.hasFinished(cell), this.hardware.isGpu ? undefined : 1);
  }

  /** Ignores errors, which a lost context gives to every call. Afterwards no command uses the host's memory. */
  async close(): Promise<void> {
    this.failure ??= new FovealError('DISPOSED', 'the opencl device is closed');
    await this.loader.inBackground('clFinish', this.queue);
    openContexts.delete(this);
    if (openContexts.size === 0) process.off('exit', finishAll);
    for (const [event] of this.events) if (event) this.attempt('clReleaseEvent', Number(event));
    this.attempt('clReleaseCommandQueue', this.queue);
    this.attempt('clReleaseContext', this.handle);
  }

  private lose(reason: string): FovealError {
    this.failure ??= new FovealError('DEVICE_LOST', reason);
    return this.failure;
  }

  private hasFinished(cell: EventCell): boolean {
    if (this.failure) throw this.failure;
    if (cell[0] === 0n) return true;
    const { progress } = this;
    this.call('clGetEventInfo', Number(cell[0]), EXECUTION_STATUS, progress.byteLength, progress, null);
    // Later work would read what was never written, so this ends the device even where it was for want of memory.
    if (progress[0] < COMPLETE) throw this.lose(`an OpenCL command ended with ${statusName(progress[0])}`);
    if (progress[0] > COMPLETE) return false;
    // It returns at once, and is the point at which the specification makes a command's writes visible.
    this.call('clWaitForEvents', 1, cell);
    return true;
  }
}

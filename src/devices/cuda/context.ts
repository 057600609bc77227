// One GPU's context and stream: checked calls, and waiting without blocking the event loop.

import { FovealError } from '../../image/errors.js';
import { pollUntil } from '../polling.js';
import { type Driver, FATAL_ERRORS, type FunctionName, NOT_READY, type Parameter, SUCCESS } from './driver.js';

const NON_BLOCKING_STREAM = 1;
const UNTIMED_EVENT = 2;

export const NEEDS_RESTART = 'only a new process can use CUDA again';

export class Context {
  readonly driver: Driver;
  readonly device: number;
  readonly stream: number;
  failure: FovealError | undefined;
  private readonly handle: number;
  private readonly events: number[] = [];
  private readonly result = new BigUint64Array(1);

  constructor(driver: Driver, index: number) {
    this.driver = driver;
    this.call('cuInit', 0);
    const count = this.get('cuDeviceGetCount');
    if (index >= count) throw new Error(`there is no GPU with index ${index}; the driver sees ${count}`);
    this.device = this.get('cuDeviceGet', index);
    this.handle = this.get('cuDevicePrimaryCtxRetain', this.device);
    this.stream = this.get('cuStreamCreate', NON_BLOCKING_STREAM);
  }

  /** Gives the driver's code. Other libraries on this thread may have changed the current context. */
  attempt(name: FunctionName, ...parameters: Parameter[]): number {
    const { functions } = this.driver;
    if (this.handle) functions.cuCtxSetCurrent(this.handle);
    return functions[name](...parameters);
  }

  call(name: FunctionName, ...parameters: Parameter[]): void {
    this.require(name, this.attempt(name, ...parameters));
  }

  /** Every evaluation comes here, so it spells its call out. */
  launch(entry: number, groups: number, groupSize: number, parameters: number): void {
    const { cuCtxSetCurrent, cuLaunchKernel } = this.driver.functions;
    cuCtxSetCurrent(this.handle);
    this.require('cuLaunchKernel', cuLaunchKernel(entry, groups, 1, 1, groupSize, 1, 1, 0, this.stream, parameters, 0));
  }

  /** Calls a function that answers through its first parameter. */
  get(name: FunctionName, ...parameters: Parameter[]): number {
    this.result[0] = 0n;
    this.call(name, this.result, ...parameters);
    return Number(this.result[0]);
  }

  /** An error from a kernel stays with the context, so any error ends the device. */
  require(name: FunctionName, code: number): void {
    if (code === SUCCESS) return;
    const outlook = FATAL_ERRORS.includes(code) ? `; ${NEEDS_RESTART}` : '';
    const message = `the NVIDIA driver's ${name} gave ${this.driver.errorName(code)}${outlook}`;
    this.failure ??= new FovealError('DEVICE_LOST', message);
    throw this.failure;
  }

  createEvent(): number {
    const event = this.get('cuEventCreate', UNTIMED_EVENT);
    this.events.push(event);
    return event;
  }

  record(event: number): void {
    this.call('cuEventRecord', event, this.stream);
  }

  isIdle(): boolean {
    return this.attempt('cuStreamQuery', this.stream) === SUCCESS;
  }

  wait(event: number): Promise<void> {
    return pollUntil(() => {
      if (this.failure) throw this.failure;
      const code = this.attempt('cuEventQuery', event);
      if (code !== NOT_READY) this.require('cuEventQuery', code);
      return code !== NOT_READY;
    });
  }

  /** Ignores errors, which a lost context gives to every call. */
  close(): void {
    this.failure ??= new FovealError('DISPOSED', 'the cuda device is closed');
    for (const event of this.events) this.attempt('cuEventDestroy_v2', event);
    this.attempt('cuStreamDestroy_v2', this.stream);
    this.attempt('cuDevicePrimaryCtxRelease_v2', this.device);
  }
}

// WebGPU, through a browser or Dawn. Launches are collected, and encoded together into one submission.

import { platform } from '#platform';
import { FovealError } from '../../image/errors.js';
import { ceilDivide, nextPowerOfTwo, roundUp } from '../../image/integers.js';
import type { KernelSource } from '../../kernel/kernel.js';
import { compileWgsl, type WgslFeatures } from '../../targets/wgsl/index.js';
import { HEADER_WORDS, uniformBytes } from '../../targets/wgsl/printer.js';
import {
  type Backend,
  type Download,
  type Fence,
  MAX_LAUNCH_BYTES,
  MAX_LAUNCHES_IN_FLIGHT,
  type Traits,
} from '../backend.js';
import { type Piece, piecesOf } from '../pieces.js';
import { ErrorWatch } from './errors.js';
import { createPipeline, type Pipeline, type WebGpuBuffer } from './pipeline.js';

/** `GPUBufferUsage` and `GPUMapMode`, which are not globals in Node. */
const USAGE = { mapRead: 1, copySource: 4, copyTarget: 8, uniform: 64, storage: 128 };
const MAP_READ = 1;

/** Transfers go in pieces, to bound the staging memory behind them. */
const PIECE_BYTES = 2 ** 24;

/** A piece with its place in the readback buffer. */
type PlacedPiece = Piece<WebGpuBuffer> & { readonly start: number };

/** A submission costs more than a small kernel, so launches this soon after one wait for company. In milliseconds. */
const SUBMISSION_GAP = 0.2;

interface BackendOptions {
  readonly packedDot: boolean;
  /** Whether closing destroys the `GPUDevice`. */
  readonly owned: boolean;
}

/** Deno calls no adapter a fallback. */
const SOFTWARE_DRIVER = /llvmpipe|SwiftShader|Basic Render/;

const NO_SUBGROUPS = { min: 0, max: 0 };

interface Dispatch {
  readonly program: Pipeline;
  readonly buffers: readonly WebGpuBuffer[];
  readonly columns: number;
  readonly rows: number;
  readonly offset: number;
}

/** The least of NVIDIA's GPUs are several times as fast as other makers' least, which are integrated. */
const NVIDIA_LAUNCH_LIMIT = { cost: 2 ** 37, leastThreads: 2 ** 16 };

function traitsOf({ limits, adapterInfo }: GPUDevice, isSoftware: boolean, teamSize: number): Traits {
  const maxBufferBytes = Math.min(limits.maxStorageBufferBindingSize, limits.maxBufferSize, 2 ** 32 - 1);
  return {
    schedule: 'gpu',
    // WebGPU tells neither the size of a GPU nor that of its memory. Too many threads cost little.
    threads: isSoftware ? 2 ** 12 : 2 ** 18,
    maxBufferBytes: maxBufferBytes - (maxBufferBytes % 256),
    scratchBytes: Math.min(4 * maxBufferBytes, 5 * 2 ** 30),
    maxBindings: Math.min(limits.maxStorageBuffersPerShaderStage, 32),
    sharedBytes: Math.min(limits.maxComputeWorkgroupStorageSize, 48 * 1024),
    // Not told either. Even on a GPU that has far more, groups that take much shared memory run slowly through Vulkan.
    residentSharedBytes: 32 * 1024,
    teamSize: Math.min(Math.max(teamSize, 1), 32),
    emulatesF64: true,
    groupsMayWait: false,
    launchLimit: adapterInfo.vendor === 'nvidia' ? NVIDIA_LAUNCH_LIMIT : undefined,
  };
}

export class WebGpuBackend implements Backend<WebGpuBuffer, Pipeline> {
  readonly kind = 'webgpu';
  readonly name: string;
  readonly isSoftware: boolean;
  traits: Traits;
  readonly device: GPUDevice;
  readonly errors: ErrorWatch;
  private features: WgslFeatures;
  private readonly owned: boolean;
  private readonly maxColumns: number;
  private readonly uniformAlignment: number;
  private readonly uniformWords = new Uint32Array((MAX_LAUNCHES_IN_FLIGHT * MAX_LAUNCH_BYTES) / 4);
  private readonly uniforms: GPUBuffer;
  private uniformsEnd = 0;
  private dispatches: Dispatch[] = [];
  private lastSubmission = -Infinity;
  private isFlushDue = false;
  private readback: GPUBuffer | undefined;
  private bufferCount = 0;

  constructor(device: GPUDevice, { packedDot, owned }: BackendOptions) {
    const { description, vendor, architecture, isFallbackAdapter, subgroupMinSize, subgroupMaxSize } =
      device.adapterInfo;
    const hasSubgroups = device.features.has('subgroups');
    const subgroupSizes = hasSubgroups ? { min: subgroupMinSize, max: subgroupMaxSize } : NO_SUBGROUPS;
    this.device = device;
    this.errors = new ErrorWatch(device);
    this.features = { packedDot, subgroupSizes };
    this.owned = owned;
    this.isSoftware = isFallbackAdapter || SOFTWARE_DRIVER.test(description);
    this.name = (description || `${vendor} ${architecture}`.trim() || 'GPU') + (this.isSoftware ? ' (software)' : '');
    this.traits = traitsOf(device, this.isSoftware, subgroupSizes.min);
    this.maxColumns = device.limits.maxComputeWorkgroupsPerDimension;
    this.uniformAlignment = device.limits.minUniformBufferOffsetAlignment;
    this.uniforms = device.createBuffer({
      size: this.uniformWords.byteLength,
      usage: USAGE.uniform | USAGE.copyTarget,
    });
  }

  get failure(): FovealError | undefined {
    return this.errors.failure;
  }

  /** Call before any plan is made. */
  forgoSubgroups(): void {
    this.features = { ...this.features, subgroupSizes: NO_SUBGROUPS };
    this.traits = { ...this.traits, teamSize: 1 };
  }

  async allocate(bytes: number): Promise<WebGpuBuffer | undefined> {
    const handle = await this.createBuffer(bytes, USAGE.storage | USAGE.copySource | USAGE.copyTarget);
    return handle && { id: this.bufferCount++, handle };
  }

  free({ handle }: WebGpuBuffer): void {
    handle.destroy();
  }

  async compile(kernel: KernelSource): Promise<Pipeline> {
    return createPipeline(this.device, this.errors, compileWgsl(kernel, this.features));
  }

  discard(): void {}

  async upload({ handle }: WebGpuBuffer, bytes: Uint8Array): Promise<void> {
    const { queue } = this.device;
    this.submitLaunches();
    for (let offset = 0; offset < bytes.length; offset += PIECE_BYTES) {
      if (offset > 0) await this.fence()();
      const piece = bytes.subarray(offset, offset + PIECE_BYTES);
      // Writes are of whole words.
      const whole = piece.length & ~3;
      const rest = new Uint8Array(roundUp(piece.length - whole, 4));
      rest.set(piece.subarray(whole));
      this.errors.watch(() => {
        queue.writeBuffer(handle, offset, piece.buffer, piece.byteOffset, whole);
        if (rest.length > 0) queue.writeBuffer(handle, offset + whole, rest);
      });
    }
  }

  async download(downloads: readonly Download<WebGpuBuffer>[]): Promise<void> {
    let [together, bytes]: [PlacedPiece[], number] = [[], 0];
    for (const piece of piecesOf(downloads, PIECE_BYTES)) {
      if (bytes + piece.into.length > PIECE_BYTES) {
        await this.readBack(together, bytes);
        [together, bytes] = [[], 0];
      }
      together.push({ ...piece, start: bytes });
      bytes += roundUp(piece.into.length, 4);
    }
    await this.readBack(together, bytes);
  }

  private async readBack(pieces: readonly PlacedPiece[], bytes: number): Promise<void> {
    const readback = await this.readbackOf(bytes);
    this.submit((encoder) => {
      for (const { buffer, offset, into, start } of pieces) {
        encoder.copyBufferToBuffer(buffer.handle, offset, readback, start, roundUp(into.length, 4));
      }
    });
    await this.errors.settle(readback.mapAsync(MAP_READ, 0, bytes));
    const mapped = readback.getMappedRange(0, bytes);
    try {
      for (const { into, start } of pieces) into.set(new Uint8Array(mapped, start, into.length));
    } finally {
      readback.unmap();
    }
  }

  launch(program: Pipeline, groups: number, buffers: readonly WebGpuBuffer[], numbers: Uint32Array): void {
    const rows = ceilDivide(groups, this.maxColumns);
    const columns = ceilDivide(groups, rows);
    const offset = this.uniformsEnd;
    this.uniformWords.set([groups, 0, columns], offset / 4);
    this.uniformWords.set(numbers, offset / 4 + HEADER_WORDS);
    this.uniformsEnd += roundUp(uniformBytes(program.signature), this.uniformAlignment);
    this.dispatches.push({ program, buffers, columns, rows, offset });
  }

  flush(): void {
    if (performance.now() - this.lastSubmission > SUBMISSION_GAP) this.submitLaunches();
    if (this.dispatches.length === 0 || this.isFlushDue) return;
    this.isFlushDue = true;
    platform.breathe().then(() => {
      this.isFlushDue = false;
      if (!this.failure) this.submitLaunches();
    });
  }

  fence(): Fence {
    this.submitLaunches();
    const done = this.device.queue.onSubmittedWorkDone();
    // Not every fence is waited for, and one that is reports the failure itself.
    done.catch(() => {});
    return () => this.errors.settle(done);
  }

  async close(): Promise<void> {
    this.uniforms.destroy();
    this.readback?.destroy();
    if (this.owned) this.device.destroy();
  }

  /** Submits the collected launches, then whatever `encodeMore` adds. */
  submit(encodeMore?: (encoder: GPUCommandEncoder) => void): void {
    const { device, dispatches, uniforms, uniformsEnd } = this;
    this.dispatches = [];
    this.uniformsEnd = 0;
    this.errors.watch(() => {
      const encoder = device.createCommandEncoder();
      if (dispatches.length > 0) {
        device.queue.writeBuffer(uniforms, 0, this.uniformWords.buffer, 0, uniformsEnd);
        const pass = encoder.beginComputePass();
        for (const { program, buffers, columns, rows, offset } of dispatches) {
          pass.setPipeline(program.handle);
          pass.setBindGroup(0, program.bindGroup(device, uniforms, buffers), [offset]);
          pass.dispatchWorkgroups(columns, rows);
        }
        pass.end();
      }
      encodeMore?.(encoder);
      device.queue.submit([encoder.finish()]);
    });
    this.lastSubmission = performance.now();
  }

  private submitLaunches(): void {
    if (this.dispatches.length > 0) this.submit();
  }

  private async createBuffer(size: number, usage: number): Promise<GPUBuffer | undefined> {
    const [buffer, report] = this.errors.scoped('out-of-memory', () => this.device.createBuffer({ size, usage }));
    return (await this.errors.settle(report)) ? undefined : buffer;
  }

  private async readbackOf(bytes: number): Promise<GPUBuffer> {
    if (!this.readback || this.readback.size < bytes) {
      this.readback?.destroy();
      this.readback = await this.createBuffer(nextPowerOfTwo(roundUp(bytes, 4)), USAGE.mapRead | USAGE.copyTarget);
    }
    if (!this.readback) throw new FovealError('OUT_OF_MEMORY', `webgpu has no room to read ${bytes} bytes back`);
    return this.readback;
  }
}

// WebAssembly SIMD: one memory for all buffers, and workers that share it.

import { platform } from '#platform';
import { FovealError, internalError } from '../../image/errors.js';
import type { KernelSource } from '../../kernel/kernel.js';
import { compileWasm, relaxedSimdProbe } from '../../targets/wasm/index.js';
import type { Backend, DeviceOptions, Download, Fence, Traits } from '../backend.js';
import { overdueTurn } from '../event-loop.js';
import { Heap, PIECE_BYTES, type Range } from './heap.js';
import { spareArena } from './memory.js';
import { RING_BYTES } from './ring.js';
import { InlineRunner, type Runner, type WasmProgram } from './runner.js';
import { WorkerPool } from './workers.js';

/** Beyond this, more workers cost more to start and wake than they give. */
const MAX_DEFAULT_THREADS = 32;

export async function openWasm({ threads }: DeviceOptions): Promise<Backend> {
  const shared = platform.canShareMemory();
  return new WasmBackend(shared ? (threads ?? Math.min(platform.cores(), MAX_DEFAULT_THREADS)) : 1, shared);
}

/** A copy to or from shared memory goes a byte at a time unless both ends are aligned, so others take a detour. */
const DETOUR = { alignment: 8, bytes: 2 ** 16 };

let detour: Uint8Array | undefined;

function copyPiece(source: Uint8Array, target: Uint8Array): void {
  if (source.byteOffset % DETOUR.alignment === 0 && target.byteOffset % DETOUR.alignment === 0) {
    target.set(source);
    return;
  }
  detour ??= new Uint8Array(DETOUR.bytes);
  for (let offset = 0; offset < source.length; offset += DETOUR.bytes) {
    const part = source.subarray(offset, offset + DETOUR.bytes);
    detour.set(part);
    target.set(detour.subarray(0, part.length), offset);
  }
}

async function copyBytes(source: Uint8Array, target: Uint8Array): Promise<void> {
  for (let offset = 0; offset < source.length; offset += PIECE_BYTES) {
    if (offset > 0) await overdueTurn();
    copyPiece(source.subarray(offset, offset + PIECE_BYTES), target.subarray(offset));
  }
}

function refuseClosed(): never {
  throw new FovealError('DISPOSED', 'the wasm device is closed');
}

class WasmBackend implements Backend<Range, WasmProgram> {
  readonly kind = 'wasm';
  readonly isSoftware = false;
  readonly name: string;
  readonly traits: Traits;
  /** Closing lets go of both, so that a closed device which a program still holds pins no memory. */
  private parts: { readonly heap: Heap; readonly runner: Runner } | undefined;
  private readonly shared: boolean;
  private readonly relaxedSimd = WebAssembly.validate(relaxedSimdProbe());
  private programCount = 0;

  constructor(threads: number, shared: boolean) {
    this.shared = shared;
    const heap = new Heap(RING_BYTES, shared);
    const { memory } = heap.arena;
    this.parts = { heap, runner: shared ? new WorkerPool(memory, threads) : new InlineRunner(memory) };
    this.name = `WebAssembly SIMD, ${threads} ${threads === 1 ? 'thread' : 'threads'}`;
    this.traits = {
      schedule: 'cpu',
      threads,
      maxBufferBytes: heap.capacity,
      scratchBytes: (3 / 8) * heap.arena.maxBytes,
      maxBindings: 16,
      sharedBytes: 0,
      residentSharedBytes: 0,
      teamSize: 1,
      emulatesF64: false,
      groupsMayWait: false,
    };
  }

  get failure(): FovealError | undefined {
    return this.parts?.runner.failure;
  }

  get runner(): Runner {
    return (this.parts ?? refuseClosed()).runner;
  }

  private get heap(): Heap {
    return (this.parts ?? refuseClosed()).heap;
  }

  async allocate(bytes: number): Promise<Range | undefined> {
    return this.heap.allocate(bytes);
  }

  free(buffer: Range): void {
    this.heap.free(buffer);
  }

  async compact(): Promise<void> {
    await this.fence()();
    await this.heap.compact();
  }

  async compile(kernel: KernelSource): Promise<WasmProgram> {
    // A plan's kernels all start at once, so each asks again after waiting.
    for (let turn = overdueTurn(); turn; turn = overdueTurn()) await turn;
    const { code: bytes, signature } = compileWasm(kernel, {
      sharedMemory: this.shared,
      relaxedSimd: this.relaxedSimd,
    });
    if (!WebAssembly.validate(bytes)) {
      await WebAssembly.compile(bytes).catch((error) => {
        throw internalError(`WebAssembly refused ${kernel.name}: ${error.message}`);
      });
    }
    const code = this.heap.allocate(bytes.length);
    if (!code) throw new FovealError('OUT_OF_MEMORY', 'wasm has no room for a kernel; dispose kept images');
    this.heap.view(code.address, bytes.length).set(bytes);
    return { signature, id: this.programCount++, code, codeLength: bytes.length };
  }

  discard({ code }: WasmProgram): void {
    this.heap.free(code);
  }

  /** The host's writes are not in the queue, so it waits for earlier launches, which may still use the buffer. */
  async upload({ address }: Range, bytes: Uint8Array): Promise<void> {
    await this.fence()();
    await copyBytes(bytes, this.heap.view(address, bytes.length));
  }

  async download(downloads: readonly Download<Range>[]): Promise<void> {
    await this.fence()();
    for (const { buffer, into } of downloads) await copyBytes(this.heap.view(buffer.address, into.length), into);
  }

  launch(program: WasmProgram, groups: number, buffers: readonly Range[], numbers: Uint32Array): Promise<void> | void {
    return this.runner.launch(program, groups, buffers, numbers);
  }

  flush(): void {}

  fence(): Fence {
    return this.runner.fence();
  }

  async close(): Promise<void> {
    const { heap, runner } = this;
    this.parts = undefined;
    if ((await runner.close()) && this.shared) spareArena(heap.arena);
  }
}

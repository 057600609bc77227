// IR → a WebAssembly module with SIMD128.

import type { KernelSource } from '../../kernel/kernel.js';
import { simdSplitter } from '../../kernel/lower/simd-splitter.js';
import { lowerKernel } from '../../kernel/lower/split.js';
import { type Compiled, signatureOf } from '../../kernel/signature.js';
import { encodeFunction } from './function.js';
import { encodeModule } from './module.js';
import { wasmRule } from './rule.js';

/**
 * The module imports `env.memory` and exports `run(launch, group, worker)`. At the address `launch` are the buffers'
 * addresses, then the numbers.
 */
export function compileWasm(kernel: KernelSource, sharedMemory: boolean): Compiled<Uint8Array<ArrayBuffer>> {
  const lowered = lowerKernel(kernel, wasmRule, simdSplitter);
  const signature = signatureOf(lowered);
  return { code: encodeModule(kernel.name, encodeFunction(lowered, signature), sharedMemory), signature };
}

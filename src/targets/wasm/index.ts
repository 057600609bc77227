// IR → a WebAssembly module with SIMD128.

import type { KernelSource } from '../../kernel/kernel.js';
import { simdSplitter } from '../../kernel/lower/simd-splitter.js';
import { lowerKernel } from '../../kernel/lower/split.js';
import { type Compiled, signatureOf } from '../../kernel/signature.js';
import { encodeFunction } from './function.js';
import { encodeModule } from './module.js';
import { opcode } from './opcodes.js';
import { relaxedRule, wasmRule } from './rule.js';

export interface WasmFeatures {
  readonly sharedMemory: boolean;
  readonly relaxedSimd: boolean;
}

/** A module that only a runtime with relaxed SIMD finds valid. */
export function relaxedSimdProbe(): Uint8Array<ArrayBuffer> {
  const vector = [...opcode('local.get'), 0, ...opcode('i32x4.splat')];
  const steps = ['f32x4.relaxed_madd', 'drop', 'end'].flatMap((name) => opcode(name));
  return encodeModule('probe', [0, ...vector, ...vector, ...vector, ...steps], false);
}

/**
 * The module imports `env.memory` and exports `run(launch, group, worker)`. At the address `launch` are the buffers'
 * addresses, then the numbers.
 */
export function compileWasm(
  kernel: KernelSource,
  { sharedMemory, relaxedSimd }: WasmFeatures,
): Compiled<Uint8Array<ArrayBuffer>> {
  const lowered = lowerKernel(kernel, relaxedSimd ? relaxedRule : wasmRule, simdSplitter);
  const signature = signatureOf(lowered);
  return { code: encodeModule(kernel.name, encodeFunction(lowered, signature), sharedMemory), signature };
}

// IR → PTX, for the NVIDIA driver to assemble.

import { Divisor, divisorFactors } from '../../kernel/divisor.js';
import { bitsOf, isInteger, isNarrow, uniformConstant } from '../../kernel/ir.js';
import type { KernelSource } from '../../kernel/kernel.js';
import type { Rule } from '../../kernel/lower/fallbacks.js';
import { GpuSplitter } from '../../kernel/lower/gpu-splitter.js';
import type { GpuFeatures } from '../../kernel/lower/gpu-words.js';
import { lowerKernel } from '../../kernel/lower/split.js';
import { type Compiled, signatureOf } from '../../kernel/signature.js';
import { constant, type Value } from '../../kernel/value.js';
import { printPtx } from './printer.js';

/** The oldest compute capability that has every instruction in use here (`dp4a` is the newest), times ten. */
export const OLDEST_CAPABILITY = 61;

/** Targets that have instructions which those before them lack. The driver assembles any of them for a newer GPU. */
const TARGETS = [
  { capability: 90, version: '8.0' },
  { capability: 80, version: '7.0' },
  { capability: 75, version: '6.3' },
  { capability: OLDEST_CAPABILITY, version: '6.3' },
];

/** ptxas divides by a constant as by anything else, through a reciprocal and in about 20 instructions. */
function quotientOf(dividend: Value, divisor: number): Value {
  if (Number.isInteger(Math.log2(divisor))) return dividend.shr(Math.log2(divisor));
  const factors = divisorFactors(divisor).map((factor) => constant(factor, 'u32'));
  return new Divisor(factors).divide(dividend.to('i32')).quotient.to('u32');
}

export function ptxRule(capability: number): Rule {
  return ({ op, element, immediates = [] }, { 0: a, 1: b }) => {
    switch (op) {
      case 'div': {
        const divisor = element === 'u32' && uniformConstant(b.instruction);
        return divisor ? quotientOf(a, divisor) : 'native';
      }
      case 'swizzle':
      case 'pin':
      case 'polynomial':
        return 'fallback';
      case 'dot':
        return a.element === 'i16' ? 'fallback' : 'native';
      case 'saturate':
        // From f64, the instruction turns NaN into the most negative integer.
        return a.element === 'f32' ? 'native' : 'fallback';
      case 'teamMin':
      case 'teamMax':
      case 'teamAdd': {
        const fitsRedux = isInteger(element) && bitsOf(element) <= 32 && !(isNarrow(element) && op === 'teamAdd');
        return capability >= 80 && immediates[0] === 32 && fitsRedux ? 'native' : 'fallback';
      }
      default:
        return 'native';
    }
  };
}

export function ptxFeatures(capability: number): GpuFeatures {
  return { permutes: true, packedHalves: capability >= 90, packedAbsDiff: true, narrowLoads: true };
}

export function compilePtx(kernel: KernelSource, gpuCapability: number): Compiled<string> {
  const { capability, version } =
    TARGETS.find((target) => target.capability <= gpuCapability) ?? TARGETS[TARGETS.length - 1];
  const lowered = lowerKernel(kernel, ptxRule(capability), new GpuSplitter(ptxFeatures(capability)));
  const signature = signatureOf(lowered);
  const header = `.version ${version}\n.target sm_${capability}\n.address_size 64\n`;
  return { code: header + printPtx(lowered, signature), signature };
}

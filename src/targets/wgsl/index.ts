// IR → WGSL.

import { bitsOf, isInteger, isNarrow } from '../../kernel/ir.js';
import type { KernelSource } from '../../kernel/kernel.js';
import type { Rule } from '../../kernel/lower/fallbacks.js';
import { GpuSplitter } from '../../kernel/lower/gpu-splitter.js';
import { lowerKernel } from '../../kernel/lower/split.js';
import { type Compiled, signatureOf } from '../../kernel/signature.js';
import { printWgsl } from './printer.js';

export interface WgslFeatures {
  /** The sizes that a subgroup may have; both 0 without subgroups. */
  readonly subgroupSizes: { readonly min: number; readonly max: number };
  readonly packedDot: boolean;
}

export function wgslRule({ subgroupSizes, packedDot }: WgslFeatures): Rule {
  return ({ op, element, immediates = [] }, [a, b]) => {
    switch (op) {
      case 'swizzle':
      case 'saturate':
      case 'minSkipNan':
      case 'maxSkipNan':
        return 'fallback';
      case 'mulHigh':
        return isNarrow(element) ? 'native' : 'fallback';
      case 'min':
      case 'max':
      case 'mulAdd':
      case 'pin':
        return bitsOf(element) === 64 ? 'fallback' : 'native';
      case 'polynomial':
        // Emulated terms go in a loop, because unrolled they take long to compile.
        return element === 'f64' ? 'native' : 'fallback';
      case 'ne':
        // A shader's `!=` may be false for NaN.
        return a.element === 'f32' ? a.eq(b).not().or(a.isNan()).or(b.isNan()) : 'native';
      case 'abs':
        return element === 'i64' ? 'fallback' : 'native';
      case 'weighPairs':
        return 'fallback';
      case 'dot':
        return packedDot && a.element !== 'i16' ? 'native' : 'fallback';
      case 'exchange':
        return immediates[0] <= subgroupSizes.min ? 'native' : 'fallback';
      case 'teamMin':
      case 'teamMax': {
        const isSubgroup = immediates[0] === subgroupSizes.min && immediates[0] === subgroupSizes.max;
        return isSubgroup && isInteger(element) && bitsOf(element) <= 32 ? 'native' : 'fallback';
      }
      case 'teamAdd':
        // NVIDIA's Vulkan driver 580 gives wrong sums for the `subgroupAdd` of stereo's winners, and right ones by shuffles.
        return 'fallback';
      default:
        return 'native';
    }
  };
}

export function compileWgsl(kernel: KernelSource, features: WgslFeatures): Compiled<string> {
  const splitter = new GpuSplitter({ permutes: false, packedHalves: false, packedAbsDiff: false, narrowLoads: false });
  const lowered = lowerKernel(kernel, wgslRule(features), splitter);
  const signature = signatureOf(lowered);
  return { code: printWgsl(lowered, signature), signature };
}

// IR → OpenCL C 1.2.

import { bitsOf } from '../../kernel/ir.js';
import type { KernelSource } from '../../kernel/kernel.js';
import type { Rule } from '../../kernel/lower/fallbacks.js';
import { GpuSplitter } from '../../kernel/lower/gpu-splitter.js';
import { lowerKernel } from '../../kernel/lower/split.js';
import { type Compiled, signatureOf } from '../../kernel/signature.js';
import { operation } from '../../kernel/value.js';
import { ptxFeatures, ptxRule } from '../ptx/index.js';
import { wgslRule } from '../wgsl/index.js';
import type { OpenClFeatures } from './features.js';
import { printOpenCl } from './printer.js';

const PORTABLE = { permutes: false, packedHalves: false, packedAbsDiff: false, narrowLoads: true };

function portableRule({ has64Bits, roundsCorrectly, fuses, subgroupSize }: OpenClFeatures): Rule {
  const emulated = wgslRule({ subgroupSizes: { min: 0, max: 0 }, packedDot: false });
  return (request, args) => {
    const { op, element, lanes, immediates = [] } = request;
    if (!has64Bits && bitsOf(element) === 64) return emulated(request, args);
    switch (op) {
      case 'swizzle':
      case 'saturate':
      case 'pin':
      case 'polynomial':
      case 'dot':
      case 'weighPairs':
      case 'teamMin':
      case 'teamMax':
      case 'teamAdd':
        return 'fallback';
      case 'exchange':
        return immediates[0] <= subgroupSize ? 'native' : 'fallback';
      case 'mulAdd':
        return fuses || element === 'f64' ? 'native' : 'fallback';
      case 'div':
      case 'sqrt': {
        if (roundsCorrectly || element !== 'f32') return 'native';
        // An f64 has over twice the digits, so rounding its result again gives the correctly rounded f32.
        // Exact scaling keeps the compiler from seeing that, and going back to its own inexact f32.
        const [first, ...rest] = args.map((arg) => arg.to('f64'));
        return operation(op, { element: 'f64', lanes }, [first.mul(4), ...rest])
          .mul(op === 'div' ? 1 / 4 : 1 / 2)
          .to('f32');
      }
      default:
        return 'native';
    }
  };
}

export function compileOpenCl(kernel: KernelSource, features: OpenClFeatures): Compiled<string> {
  const { capability } = features;
  const lowered = capability
    ? lowerKernel(kernel, ptxRule(capability), new GpuSplitter(ptxFeatures(capability)))
    : lowerKernel(kernel, portableRule(features), new GpuSplitter(PORTABLE));
  const signature = signatureOf(lowered);
  return { code: printOpenCl(lowered, signature, features), signature };
}

// A device without 64-bit types gets WGSL's functions on pairs of words. They keep to a part of WGSL that is C in
// other spelling: shifts count modulo 32 in both, and vectors have the same operators and swizzles.

import { emulationFor as wgslEmulationFor } from '../wgsl/emulation/index.js';

const TYPES: Record<string, string> = {
  bool: 'bool',
  u32: 'uint',
  i32: 'int',
  f32: 'float',
  vec2u: 'uint2',
  vec4u: 'uint4',
};

/** OpenCL's own `select` reads a condition's top bit, and its `dot` takes floats only. */
const RENAMED: Record<string, string> = {
  select: 'pick',
  dot: 'dot_words',
  countLeadingZeros: 'clz',
  countOneBits: 'popcount',
};

const HELPERS = `#define pick(no, yes, condition) ((condition) ? (yes) : (no))
#define dot_words(a, b) sum_words((a) * (b))
static uint __attribute__((overloadable)) sum_words(uint2 a) { return a.x + a.y; }
static uint __attribute__((overloadable)) sum_words(uint3 a) { return a.x + a.y + a.z; }
static uint __attribute__((overloadable)) sum_words(uint4 a) { return a.x + a.y + a.z + a.w; }`;

function heading(name: string, parameters: string, result: string): string {
  const declared = parameters
    .replace(/(\w+): array<(\w+), \d+>/g, (_, array, type) => `__private ${TYPES[type]} *${array}`)
    .replace(/(\w+): (\w+)/g, (_, parameter, type) => `${TYPES[type]} ${parameter}`);
  return `static ${TYPES[result]} ${name}(${declared})`;
}

export function fromWgsl(code: string): string {
  return code
    .replace(/\/\/.*/g, '')
    .replace(/\bfn (\w+)\((.*)\) -> (\w+)/g, (_, name, parameters, result) => heading(name, parameters, result))
    .replace(/\barray\((.*)\),/g, '(uint2[]){$1},')
    .replace(/\bbitcast<(\w+)>/g, (_, type) => `as_${TYPES[type]}`)
    .replace(/\b(\w+)\((?=(\))?)/g, (_, name, isEmpty) =>
      name in TYPES ? `(${TYPES[name]})(${isEmpty ? 0 : ''}` : `${RENAMED[name] ?? name}(`,
    )
    .replace(/\b\d+\.\d+\b/g, '$&f')
    .replace(/\b(?:let|var) (\w+) = ([^;]*)/g, '__typeof__($2) $1 = $2');
}

/** The definitions of the emulated operations that a kernel calls. */
export function emulationFor(kernel: string): string {
  const definitions = fromWgsl(wgslEmulationFor(kernel));
  const declarations = definitions.match(/^static .*\)/gm)?.map((declaration) => `${declaration};`);
  return declarations ? [HELPERS, ...declarations, definitions].join('\n') : '';
}

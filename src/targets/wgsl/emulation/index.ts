// WGSL has no 64-bit types. Both are a vec2u, low word first, and their operations are functions.
// Shader compilers inline every call, so the functions are short, and select rather than branch.
// OpenCL translates them for devices that lack such types, so they use only the WGSL that `fromWgsl` there knows.

import { CONVERSIONS } from './conversions.js';
import { FLOAT_ARITHMETIC } from './float-arithmetic.js';
import { FLOAT_PARTS } from './float-parts.js';
import { INTEGERS } from './integers.js';

const EMULATED_NAME = /\b(?:[fiu]64|[fiu]32_to)_\w+(?=\()/g;

let library: Map<string, string> | undefined;

/** Blank lines separate the functions of the sources. */
function definitionsByName(): Map<string, string> {
  const definitions = [INTEGERS, FLOAT_PARTS, FLOAT_ARITHMETIC, CONVERSIONS].flatMap((source) => source.split('\n\n'));
  return new Map(definitions.map((definition) => [definition.match(/^fn (\w+)/m)?.[1] ?? '', definition]));
}

/** The definitions of the emulated operations that a shader calls, such as `f64_add` and `i32_to_i64`. */
export function emulationFor(shader: string): string {
  library ??= definitionsByName();
  const needed = new Set(shader.match(EMULATED_NAME));
  const definitions: string[] = [];
  // The loop also visits the names that it adds.
  for (const name of needed) {
    const definition = library.get(name) ?? '';
    definitions.push(definition);
    for (const callee of definition.match(EMULATED_NAME) ?? []) needed.add(callee);
  }
  return definitions.join('\n');
}

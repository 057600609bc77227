// A lowered kernel as one compute shader. Binding 0 holds the group count, a zero and the numbers; the buffers follow.

import { ceilDivide } from '../../image/integers.js';
import { type Block, type Instruction, isAtomic, isFloating, type Region, type Statement } from '../../kernel/ir.js';
import type { LoweredKernel } from '../../kernel/lower/split.js';
import { type Signature, wordOf } from '../../kernel/signature.js';
import { emulationFor } from './emulation/index.js';
import { constantExpression, expressionOf, nameOf, typeOf } from './expressions.js';
import { WgslMemory } from './memory.js';

/** The group count, the zero, and the length of a row of groups. */
export const HEADER_WORDS = 3;

export function uniformBytes({ wordCount }: Signature): number {
  return 16 * ceilDivide(HEADER_WORDS + wordCount, 4);
}

function uniformWord(word: number): string {
  return `launch[${word >> 2}][${word & 3}]`;
}

export function printWgsl(kernel: LoweredKernel, signature: Signature): string {
  const regions = [...signature.buffers, ...signature.shared];
  const memories = new Map(regions.map((region, at) => [region.name, new WgslMemory(region, `memory${at}`, kernel)]));
  const memoryOf = (region?: Region): WgslMemory => memories.get(region?.name ?? '') as WgslMemory;

  const expression = (value: Instruction): string => {
    if (isAtomic(value.op)) return memoryOf(value.region).atomic(value);
    switch (value.op) {
      case 'constant':
        return constantExpression(value);
      case 'argument': {
        const word = HEADER_WORDS + wordOf(signature, value);
        if (value.element === 'f64') return `vec2u(${uniformWord(word)}, ${uniformWord(word + 1)})`;
        return `bitcast<${value.element}>(${uniformWord(word)})`;
      }
      case 'groupIndex':
        return 'i32(group)';
      case 'localIndex':
        return 'i32(local)';
      case 'get':
        return `s${value.slot?.id}`;
      case 'load':
        return memoryOf(value.region).load(value);
      default:
        return expressionOf(value);
    }
  };
  const definition = (value: Instruction): string => `let ${nameOf(value)} = ${expression(value)};`;

  const statement = (line: Statement): string => {
    switch (line.kind) {
      case 'define':
        return definition(line.value);
      case 'assign':
        return `s${line.slot.id} = ${nameOf(line.value)};`;
      case 'store':
        return memoryOf(line.region).store(line);
      case 'if':
        return `if ${nameOf(line.condition)} {\n${block(line.yes)}\n} else {\n${block(line.no)}\n}`;
      case 'loop':
        return `loop {\n${block(line.body)}\n}`;
      case 'break':
        return `if ${nameOf(line.condition)} { break; }`;
      case 'barrier':
        return 'workgroupBarrier();';
    }
  };
  const block = (body: Block): string => body.map(statement).join('\n');

  const usesSubgroups = kernel.instructions.some(({ op }) => op === 'exchange' || op.startsWith('team'));
  const parameters = [
    '@builtin(workgroup_id) place: vec3u',
    '@builtin(local_invocation_index) local: u32',
    ...(usesSubgroups ? ['@builtin(subgroup_invocation_id) subgroupLane: u32'] : []),
  ];
  const main = [
    `@compute @workgroup_size(${kernel.groupSize}) fn main(${parameters.join(', ')}) {`,
    `let group = place.y * ${uniformWord(2)} + place.x;`,
    `if group >= ${uniformWord(0)} { return; }`,
    `let zero = ${uniformWord(1)};`,
    ...kernel.instructions.filter(isFloating).map(definition),
    ...kernel.slots.map((slot) => `var s${slot.id}: ${typeOf(slot)};`),
    block(kernel.body),
    '}',
  ].join('\n');

  return [
    usesSubgroups ? 'enable subgroups;\ndiagnostic(off, subgroup_uniformity);' : '',
    `@group(0) @binding(0) var<uniform> launch: array<vec4u, ${uniformBytes(signature) / 16}>;`,
    ...[...memories.values()].map((memory, at) => memory.declaration(at + 1)),
    emulationFor(main),
    main,
  ].join('\n');
}

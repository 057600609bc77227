// WGSL types each buffer once, whereas the IR reads and writes runs of one, two or four words.

import { times } from '../../image/integers.js';
import { type Instruction, isAtomic, type Region, type Store } from '../../kernel/ir.js';
import type { LoweredKernel } from '../../kernel/lower/split.js';
import { storesIn } from '../../kernel/signature.js';
import { nameOf } from './expressions.js';

export class WgslMemory {
  private readonly region: Region;
  private readonly name: string;
  /** Words in one array element. */
  private readonly width: number;
  private readonly atomicType: string | undefined;

  constructor(region: Region, name: string, kernel: LoweredKernel) {
    this.region = region;
    this.name = name;
    const accesses = kernel.instructions.filter((value) => value.region?.name === region.name);
    const stores = [...storesIn(kernel.body)].filter((store) => store.region.name === region.name);
    this.atomicType = accesses.find(({ op }) => isAtomic(op))?.element;
    // Writing part of a vector may write all of it, so no element can be wider than the narrowest store.
    const narrowest = Math.min(...stores.map(({ value }) => value.lanes));
    const widest = Math.max(...accesses.map(({ lanes }) => lanes));
    this.width = this.atomicType ? 1 : stores.length > 0 ? narrowest : widest;
  }

  declaration(binding: number): string {
    const { name, width, atomicType, region } = this;
    const element = atomicType ? `atomic<${atomicType}>` : width > 1 ? `vec${width}u` : 'u32';
    if (region.sharedBytes) return `var<workgroup> ${name}: array<${element}, ${region.sharedBytes / 4 / width}>;`;
    const access = region.writable ? 'read_write' : 'read';
    return `@group(0) @binding(${binding}) var<storage, ${access}> ${name}: array<${element}>;`;
  }

  load({ args: [index], lanes }: Instruction): string {
    const { width } = this;
    const piece = (word: number): string => {
      const element = this.element(index, word);
      if (this.atomicType) return `u32(atomicLoad(&${element}))`;
      return lanes >= width ? element : `${element}[(u32(${nameOf(index)}) & ${width - 1}u) + ${word}u]`;
    };
    const step = lanes >= width ? width : 1;
    const pieces = times(lanes / step, (at) => piece(at * step));
    return pieces.length > 1 ? `vec${lanes}u(${pieces.join(', ')})` : pieces[0];
  }

  store({ index, value }: Store): string {
    const { width, atomicType } = this;
    const pieces = times(value.lanes / width, (at) => {
      const part = value.lanes > width ? `.${'xyzw'.slice(at * width, (at + 1) * width)}` : '';
      const [element, stored] = [this.element(index, at * width), nameOf(value) + part];
      return atomicType ? `atomicStore(&${element}, ${atomicType}(${stored}));` : `${element} = ${stored};`;
    });
    return pieces.join(' ');
  }

  atomic({ op, args: [index, value] }: Instruction): string {
    return `${op}(&${this.element(index, 0)}, ${nameOf(value)})`;
  }

  private element(index: Instruction, word: number): string {
    const first = `u32(${nameOf(index)}) >> ${Math.log2(this.width)}u`;
    return `${this.name}[${word < this.width ? first : `(${first}) + ${word / this.width}u`}]`;
  }
}

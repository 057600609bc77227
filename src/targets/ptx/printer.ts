// A lowered kernel as one PTX entry. Its one parameter holds the buffers' addresses, then the numbers.

import {
  type Block,
  constantBytes,
  type Instruction,
  isAtomic,
  isFloating,
  peelConstant,
  type Region,
  type Statement,
} from '../../kernel/ir.js';
import type { LoweredKernel } from '../../kernel/lower/split.js';
import { type Signature, wordOf } from '../../kernel/signature.js';
import { bitsTypeOf, HIDDEN_ONE, operandOf, printOperation, registersOf, typeOf } from './instructions.js';

export function entryName({ name }: Signature): string {
  return `foveal_${name.replace(/\W/g, '_')}`;
}

/** At least one, because PTX has no empty parameter. */
function parameterBytes({ buffers, wordCount }: Signature): number {
  return Math.max(8, 8 * buffers.length + 4 * wordCount);
}

export function printPtx(kernel: LoweredKernel, signature: Signature): string {
  return new Printer(kernel, signature).print();
}

class Printer {
  private readonly kernel: LoweredKernel;
  private readonly signature: Signature;
  private readonly atomicRegions: Set<string | undefined>;
  private readonly lines: string[] = [];
  private labels = 0;

  constructor(kernel: LoweredKernel, signature: Signature) {
    this.kernel = kernel;
    this.signature = signature;
    this.atomicRegions = new Set(
      kernel.instructions.filter(({ op }) => isAtomic(op)).map(({ region }) => region?.name),
    );
  }

  print(): string {
    const { kernel, signature, lines } = this;
    lines.push('.reg .b64 %address;', '.reg .b32 %place;', HIDDEN_ONE);
    for (const value of kernel.instructions) lines.push(`.reg .${bitsTypeOf(value)} ${registersOf(value).join(', ')};`);
    for (const slot of kernel.slots) lines.push(`.reg .${bitsTypeOf(slot)} %s${slot.id};`);
    for (const [at, { sharedBytes }] of signature.shared.entries()) {
      lines.push(`.shared .align 16 .b8 shared${at}[${sharedBytes}];`, `.reg .b32 %shared${at};`);
      lines.push(`mov.u32 %shared${at}, shared${at};`);
    }
    for (const at of signature.buffers.keys()) {
      lines.push(`.reg .b64 %buffer${at};`, `ld.param.u64 %buffer${at}, [launch+${8 * at}];`);
      lines.push(`cvta.to.global.u64 %buffer${at}, %buffer${at};`);
    }
    lines.push(...kernel.instructions.filter(isFloating).map((value) => this.definition(value)));
    this.block(kernel.body, '');
    const parameter = `.param .align 8 .b8 launch[${parameterBytes(signature)}]`;
    return `.visible .entry ${entryName(signature)}(${parameter})\n.maxntid ${kernel.groupSize}, 1, 1\n{\n${lines.join('\n')}\nret;\n}\n`;
  }

  private block(block: Block, loopEnd: string): void {
    for (const statement of block) this.statement(statement, loopEnd);
  }

  private statement(statement: Statement, loopEnd: string): void {
    const { lines } = this;
    switch (statement.kind) {
      case 'define':
        lines.push(this.definition(statement.value));
        break;
      case 'assign':
        lines.push(`mov.${bitsTypeOf(statement.slot)} %s${statement.slot.id}, ${operandOf(statement.value)};`);
        break;
      case 'store': {
        const { region, index, value } = statement;
        const address = this.address(region, index, 4);
        lines.push(`st${this.space(region)}${vectorOf(value)}.b32 ${address}, ${operandOf(value)};`);
        break;
      }
      case 'if': {
        const label = this.labels++;
        lines.push(`@!${operandOf(statement.condition)} bra else${label};`);
        this.block(statement.yes, loopEnd);
        lines.push(`bra done${label};`, `else${label}:`);
        this.block(statement.no, loopEnd);
        lines.push(`done${label}:`);
        break;
      }
      case 'loop': {
        const label = this.labels++;
        lines.push(`loop${label}:`);
        this.block(statement.body, `done${label}`);
        lines.push(`bra loop${label};`, `done${label}:`);
        break;
      }
      case 'break':
        lines.push(`@${operandOf(statement.condition)} bra ${loopEnd};`);
        break;
      case 'barrier':
        lines.push('bar.sync 0;');
    }
  }

  private definition(value: Instruction): string {
    const { op, args, immediates } = value;
    const [result, bits] = [operandOf(value), bitsTypeOf(value)];
    const region = value.region as Region;
    if (isAtomic(op)) {
      const name = op.slice('atomic'.length).toLowerCase();
      const address = this.address(region, args[0], 4);
      const type = name === 'or' ? bits : typeOf(value);
      return `atom.${region.sharedBytes ? 'shared' : 'global'}.${name}.${type} ${result}, ${address}, ${operandOf(args[1])};`;
    }
    switch (op) {
      case 'constant':
        return constantDefinition(value);
      case 'argument':
        return `ld.param.${bits} ${result}, [launch+${8 * this.signature.buffers.length + 4 * wordOf(this.signature, value)}];`;
      case 'groupIndex':
        return `mov.u32 ${result}, %ctaid.x;`;
      case 'localIndex':
        return `mov.u32 ${result}, %tid.x;`;
      case 'get':
        return `mov.${bits} ${result}, %s${value.slot?.id};`;
      case 'load': {
        const [width = 32, step = 0] = immediates;
        const address = this.address(region, args[0], width / 8, step);
        return `ld${this.space(region)}${vectorOf(value)}.${typeOf(value)[0]}${width} ${result}, ${address};`;
      }
      default:
        return printOperation(value);
    }
  }

  private space({ name, sharedBytes, writable, streaming }: Region): string {
    const sees = this.atomicRegions.has(name) ? '.volatile' : '';
    if (sharedBytes) return `${sees}.shared`;
    if (streaming) return '.global.cs';
    return writable ? `${sees}.global` : '.global.nc';
  }

  /** Emits the address's arithmetic, and gives its operand. */
  private address({ name, sharedBytes }: Region, index: Instruction, size: number, step = 0): string {
    const { buffers, shared } = this.signature;
    const at = (sharedBytes ? shared : buffers).findIndex((region) => region.name === name);
    const peeled = peelConstant(index);
    // A narrow index may pass 2³¹, so it is unsigned, and a base that might be negative cannot be taken from it.
    const peels = Math.abs(peeled.offset) < 2 ** 20 && (size === 4 || sharedBytes);
    const { base, offset } = peels ? peeled : { base: index, offset: 0 };
    if (sharedBytes) this.lines.push(`mad.lo.s32 %place, ${operandOf(base)}, ${size}, %shared${at};`);
    else this.lines.push(`mad.wide.${size === 4 ? 's32' : 'u32'} %address, ${operandOf(base)}, ${size}, %buffer${at};`);
    return `[${sharedBytes ? '%place' : '%address'}+${(offset + step) * size}]`;
  }
}

function vectorOf({ lanes }: Instruction): string {
  return lanes > 1 ? `.v${lanes}` : '';
}

function constantDefinition(value: Instruction): string {
  if (value.element === 'bool') return `setp.ne.u32 ${operandOf(value)}, ${value.immediates[0]}, 0;`;
  const digits = Array.from(constantBytes(value).reverse(), (byte) => byte.toString(16).padStart(2, '0'));
  return `mov.${bitsTypeOf(value)} ${operandOf(value)}, 0x${digits.join('')};`;
}

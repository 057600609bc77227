// A lowered kernel as the body of a Wasm function. Every value is a local; the runtime allocates the registers.

import {
  type Block,
  type Instruction,
  isAtomic,
  isFloating,
  isSigned,
  type Slot,
  type Statement,
  type Store,
} from '../../kernel/ir.js';
import { hoistInvariants, valuesForBranches } from '../../kernel/lower/hoist.js';
import type { LoweredKernel } from '../../kernel/lower/split.js';
import { type Signature, wordOf } from '../../kernel/signature.js';
import { unsignedLeb, VALUE_TYPES } from './module.js';
import { opcode } from './opcodes.js';
import { type Code, constantCode, operationCode, valueTypeOf } from './operations.js';

const PARAMETERS = { launch: 0, groupIndex: 1, workerIndex: 2 };

const NO_RESULT = [0x40];

const ATOMICS: Record<string, string> = { atomicAdd: 'add', atomicOr: 'or', atomicCompareExchange: 'cmpxchg' };

function memoryAccess(name: string, offset: number, alignmentLog = 0): Code {
  return opcode(name).concat(alignmentLog, unsignedLeb(offset));
}

function loadName(value: Instruction, bytes: number): string {
  if (value.lanes === 1) {
    return `${valueTypeOf(value)}.load${bytes < 4 ? `${8 * bytes}_${isSigned(value.element) ? 's' : 'u'}` : ''}`;
  }
  if (bytes > 8) return 'v128.load';
  return bytes > 4 ? 'v128.load64_zero' : 'v128.load32_zero';
}

/** A shuffle that repeats a loaded word. The load can do that itself, which spares x64 an arithmetic instruction. */
function repeatsLoad({ op, args, immediates }: Instruction): boolean {
  const isWord = op === 'shuffle' && args[0].op === 'load' && args[0].immediates[1] === 4;
  return isWord && immediates.every((byte, at) => byte === at % 4);
}

function storeInstruction({ value, part }: Store): Code {
  const { offset, firstByte, bytes } = part as Required<Store>['part'];
  if (value.lanes === 1) return memoryAccess(`${valueTypeOf(value)}.store${bytes < 4 ? 8 * bytes : ''}`, offset);
  if (bytes === 16) return memoryAccess('v128.store', offset);
  return [...memoryAccess(`v128.store${8 * bytes}_lane`, offset), firstByte / bytes];
}

export function encodeFunction(kernel: LoweredKernel, signature: Signature): Code {
  // A vector constant takes up to four instructions, which V8 may repeat at each use unless it has a local.
  const computed = kernel.instructions.filter(({ op, lanes }) => op !== 'constant' || lanes > 1);
  const held = [...computed, ...kernel.slots];
  const locals = new Map(held.map((value, at) => [value, unsignedLeb(Object.keys(PARAMETERS).length + at)]));
  const [localGet, localSet] = [opcode('local.get'), opcode('local.set')];
  const repeated = new Set(computed.filter(repeatsLoad).map(({ args }) => args[0]));
  const reads = new Map<Instruction | Slot, Code>();
  const get = (value: Instruction | Slot): Code => {
    const local = locals.get(value);
    if (!reads.has(value)) reads.set(value, local ? localGet.concat(local) : constantCode(value as Instruction));
    return reads.get(value) as Code;
  };
  const launchWord = (value: Instruction, word: number): Code =>
    localGet.concat(PARAMETERS.launch, memoryAccess(`${valueTypeOf(value)}.load`, 4 * word));

  const compute = (value: Instruction): Code => {
    const { op, args, immediates } = value;
    if (isAtomic(op)) return [...args.flatMap(get), ...memoryAccess(`i32.atomic.rmw.${ATOMICS[op]}`, immediates[0], 2)];
    switch (op) {
      case 'constant':
        return constantCode(value);
      case 'groupIndex':
      case 'workerIndex':
        return localGet.concat(PARAMETERS[op]);
      case 'address': {
        const buffer = signature.buffers.findIndex(({ name }) => name === value.region?.name);
        return launchWord(value, buffer);
      }
      case 'argument':
        return launchWord(value, signature.buffers.length + wordOf(signature, value));
      case 'get':
        return get(value.slot as Slot);
      case 'load': {
        const name = repeated.has(value) ? 'v128.load32_splat' : loadName(value, immediates[1]);
        return get(args[0]).concat(memoryAccess(name, immediates[0]));
      }
      case 'loadLane': {
        const [offset, bytes, lane] = immediates;
        return get(args[0]).concat(get(args[1]), memoryAccess(`v128.load${8 * bytes}_lane`, offset), lane);
      }
      default:
        return repeatsLoad(value) ? get(args[0]) : operationCode(value, args.map(get));
    }
  };

  const body = hoistInvariants(kernel.body);
  // Storing these to the module's globals, which nothing reads, keeps them where they are.
  const anchored = valuesForBranches(body);
  const code = unsignedLeb(held.length);
  const write = (...pieces: Code[]): void => {
    for (let at = 0; at < pieces.length; at++) code.push(...pieces[at]);
  };

  /** `depth` counts the blocks between here and the one that a break leaves. */
  const statement = (line: Statement, depth: number): void => {
    switch (line.kind) {
      case 'define':
        write(compute(line.value), localSet, locals.get(line.value) as Code);
        if (anchored.has(line.value)) write(get(line.value), opcode('global.set'), [line.value.lanes > 1 ? 0 : 1]);
        break;
      case 'assign':
        write(get(line.value), localSet, locals.get(line.slot) as Code);
        break;
      case 'store':
        write(get(line.index), get(line.value), storeInstruction(line));
        break;
      case 'if':
        write(get(line.condition), opcode('if'), NO_RESULT);
        block(line.yes, depth + 1);
        write(opcode('else'));
        block(line.no, depth + 1);
        write(opcode('end'));
        break;
      case 'loop':
        loop(line.body);
        break;
      case 'break':
        write(get(line.condition), opcode('br_if'), unsignedLeb(depth));
    }
  };
  const block = (body: Block, depth: number): void => {
    for (const line of body) statement(line, depth);
  };

  /**
   * A test at the top of a loop is made once before it, and then at its bottom. V8 hoists constants and splats only
   * out of code that always runs before the loop is left.
   */
  const loop = (body: Block): void => {
    const firstOther = body.findIndex(({ kind }) => kind !== 'define');
    const testLength = body[firstOther]?.kind === 'break' ? firstOther + 1 : 0;
    const [test, rest] = [body.slice(0, testLength), body.slice(testLength)];
    write(opcode('block'), NO_RESULT);
    block(test, 0);
    write(opcode('loop'), NO_RESULT);
    block([...rest, ...test], 1);
    write(opcode('br'), [0], opcode('end'), opcode('end'));
  };

  for (const value of held) code.push(1, VALUE_TYPES[valueTypeOf(value)]);
  for (const value of computed.filter(isFloating)) statement({ kind: 'define', value }, 0);
  block(body, 0);
  write(opcode('end'));
  return code;
}

// A lowered kernel as the body of a Wasm function. Every value is a local; the engine allocates the registers.

import {
  type Block,
  type Instruction,
  isAtomic,
  isSigned,
  type Slot,
  type Statement,
  type Store,
} from '../../kernel/ir.js';
import type { LoweredKernel } from '../../kernel/lower/split.js';
import { type Signature, wordOf } from '../../kernel/signature.js';
import { unsignedLeb, VALUE_TYPES } from './module.js';
import { opcode } from './opcodes.js';
import { type Code, constantCode, operationCode, valueTypeOf } from './operations.js';

const PARAMETERS = { launch: 0, groupIndex: 1, workerIndex: 2 };

const NO_RESULT = 0x40;

const ATOMICS: Record<string, string> = { atomicAdd: 'add', atomicOr: 'or', atomicCompareExchange: 'cmpxchg' };

function memoryAccess(name: string, offset: number, alignmentLog = 0): Code {
  return [...opcode(name), alignmentLog, ...unsignedLeb(offset)];
}

function loadName(value: Instruction, bytes: number): string {
  if (value.lanes === 1) {
    return `${valueTypeOf(value)}.load${bytes < 4 ? `${8 * bytes}_${isSigned(value.element) ? 's' : 'u'}` : ''}`;
  }
  if (bytes > 8) return 'v128.load';
  return bytes > 4 ? 'v128.load64_zero' : 'v128.load32_zero';
}

function storeInstruction({ value, part }: Store): Code {
  const { offset, firstByte, bytes } = part as Required<Store>['part'];
  if (value.lanes === 1) return memoryAccess(`${valueTypeOf(value)}.store${bytes < 4 ? 8 * bytes : ''}`, offset);
  if (bytes === 16) return memoryAccess('v128.store', offset);
  return [...memoryAccess(`v128.store${8 * bytes}_lane`, offset), firstByte / bytes];
}

export function encodeFunction(kernel: LoweredKernel, signature: Signature): Code {
  const held = [...kernel.instructions.filter(({ op }) => op !== 'constant'), ...kernel.slots];
  const locals = new Map(held.map((value, at) => [value, Object.keys(PARAMETERS).length + at]));
  const local = (verb: 'get' | 'set', at: number): Code => [...opcode(`local.${verb}`), ...unsignedLeb(at)];
  const get = (value: Instruction | Slot): Code =>
    'op' in value && value.op === 'constant' ? constantCode(value) : local('get', locals.get(value) as number);
  const set = (value: Instruction | Slot): Code => local('set', locals.get(value) as number);
  const launchWord = (value: Instruction, word: number): Code => [
    ...local('get', PARAMETERS.launch),
    ...memoryAccess(`${valueTypeOf(value)}.load`, 4 * word),
  ];

  const compute = (value: Instruction): Code => {
    const { op, args, immediates } = value;
    if (isAtomic(op)) return [...args.flatMap(get), ...memoryAccess(`i32.atomic.rmw.${ATOMICS[op]}`, immediates[0], 2)];
    switch (op) {
      case 'groupIndex':
      case 'workerIndex':
        return local('get', PARAMETERS[op]);
      case 'address': {
        const buffer = signature.buffers.findIndex(({ name }) => name === value.region?.name);
        return launchWord(value, buffer);
      }
      case 'argument':
        return launchWord(value, signature.buffers.length + wordOf(signature, value));
      case 'get':
        return get(value.slot as Slot);
      case 'load':
        return [...get(args[0]), ...memoryAccess(loadName(value, immediates[1]), immediates[0])];
      default:
        return operationCode(value, args.map(get));
    }
  };

  /** `depth` counts the blocks between here and the one that a break leaves. */
  const statement = (line: Statement, depth: number): Code => {
    switch (line.kind) {
      case 'define':
        return [...compute(line.value), ...set(line.value)];
      case 'assign':
        return [...get(line.value), ...set(line.slot)];
      case 'store':
        return [...get(line.index), ...get(line.value), ...storeInstruction(line)];
      case 'if':
        return get(line.condition).concat(
          [...opcode('if'), NO_RESULT],
          block(line.yes, depth + 1),
          opcode('else'),
          block(line.no, depth + 1),
          opcode('end'),
        );
      case 'loop':
        return loop(line.body);
      case 'break':
        return [...get(line.condition), ...opcode('br_if'), ...unsignedLeb(depth)];
      case 'barrier':
        return [];
    }
  };
  const block = (body: Block, depth: number): Code => body.flatMap((line) => statement(line, depth));

  /**
   * A test at the top of a loop is made once before it, and then at its bottom. V8 hoists constants and splats only
   * out of code that always runs before the loop is left.
   */
  const loop = (body: Block): Code => {
    const firstOther = body.findIndex(({ kind }) => kind !== 'define');
    const testLength = body[firstOther]?.kind === 'break' ? firstOther + 1 : 0;
    const [test, rest] = [body.slice(0, testLength), body.slice(testLength)];
    return [...opcode('block'), NO_RESULT].concat(
      block(test, 0),
      [...opcode('loop'), NO_RESULT],
      block([...rest, ...test], 1),
      [...opcode('br'), 0, ...opcode('end'), ...opcode('end')],
    );
  };

  const prologue = kernel.instructions.filter(({ op, args }) => args.length === 0 && op !== 'constant' && op !== 'get');
  return unsignedLeb(held.length).concat(
    held.flatMap((value) => [1, VALUE_TYPES[valueTypeOf(value)]]),
    prologue.flatMap((value) => statement({ kind: 'define', value }, 0)),
    block(kernel.body, 0),
    opcode('end'),
  );
}

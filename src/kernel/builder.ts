// Records instructions while a kernel's TypeScript runs. Equal pure instructions are recorded once.

import { internalError } from '../image/errors.js';
import {
  type Block,
  type Instruction,
  isAtomic,
  isFloating,
  type Region,
  type Request,
  type Slot,
  type Statement,
  type Type,
} from './ir.js';
import { knownMultiple, simplify } from './simplify.js';

/** Gives the replacement for an instruction that a target lacks, or nothing for one that it has. */
export type Rewrite = (request: Request) => Instruction | undefined;

interface Scope {
  readonly block: Block;
  readonly known: Map<string, Instruction>;
  open: boolean;
}

export class Builder {
  readonly groupSize: number;
  private readonly rewrite: Rewrite | undefined;
  private readonly regions = new Map<string, Region>();
  private readonly floating = new Map<string, Instruction>();
  private readonly homes = new Map<Instruction, Scope>();
  private readonly scopes: Scope[] = [];
  private nextId = 0;

  constructor(groupSize: number, rewrite?: Rewrite) {
    this.groupSize = groupSize;
    this.rewrite = rewrite;
  }

  emit(request: Request): Instruction {
    this.requireVisible(request.args);
    return simplify(request, this) ?? this.rewrite?.(request) ?? this.record(request);
  }

  statement(statement: Statement): void {
    if ('value' in statement) this.requireVisible([statement.value]);
    if ('index' in statement) this.requireVisible([statement.index]);
    if ('condition' in statement) this.requireVisible([statement.condition]);
    this.scopes[this.scopes.length - 1].block.push(statement);
  }

  /** Records what `body` emits as a block of its own. */
  block(body: () => void): Block {
    const scope: Scope = { block: [], known: new Map(), open: true };
    this.scopes.push(scope);
    body();
    this.scopes.pop();
    scope.open = false;
    return scope.block;
  }

  slot({ element, lanes }: Type): Slot {
    return { id: this.nextId++, element, lanes };
  }

  /** One object for each name, however often a kernel declares it. */
  region(region: Region): Region {
    const known = this.regions.get(region.name) ?? region;
    if (known.writable !== region.writable || known.sharedBytes !== region.sharedBytes) {
      throw internalError(`the memory ${region.name} is declared in two ways`);
    }
    this.regions.set(region.name, known);
    return known;
  }

  isVisible(instruction: Instruction): boolean {
    return this.homes.get(instruction)?.open ?? true;
  }

  private requireVisible(values: readonly Instruction[]): void {
    for (const value of values) {
      if (!this.isVisible(value)) throw internalError(`a ${value.op} is used outside its block; use a variable`);
    }
  }

  private record(request: Request): Instruction {
    const key = isPure(request) ? keyOf(request) : undefined;
    const known = key && this.find(key);
    if (known) return known;

    const { op, element, lanes, args, immediates = [], name, region, slot } = request;
    const multiple = knownMultiple(request);
    const instruction = { id: this.nextId++, op, element, lanes, args, immediates, name, region, slot, multiple };
    if (key && isFloating(request)) {
      this.floating.set(key, instruction);
      return instruction;
    }
    const scope = this.scopes[this.scopes.length - 1];
    scope.block.push({ kind: 'define', value: instruction });
    this.homes.set(instruction, scope);
    if (key) scope.known.set(key, instruction);
    return instruction;
  }

  private find(key: string): Instruction | undefined {
    for (const { known } of this.scopes) {
      const instruction = known.get(key);
      if (instruction) return instruction;
    }
    return this.floating.get(key);
  }
}

function isPure({ op, region }: Request): boolean {
  if (op === 'load' || op === 'loadLoosely') return !region?.writable;
  return op !== 'get' && !isAtomic(op);
}

function keyOf({ op, element, lanes, args, immediates = [], name, region }: Request): string {
  let key = `${op} ${element} ${lanes} ${name ?? region?.name ?? ''}`;
  for (const arg of args) key += ` v${arg.id}`;
  for (const number of immediates) key += Object.is(number, -0) ? ' -0' : ` ${number}`;
  return key;
}

let active: Builder | undefined;

/** The builder of the kernel being traced. It is ambient so that kernel code reads as plain arithmetic. */
export function builder(): Builder {
  if (!active) throw internalError('kernel code ran outside a kernel');
  return active;
}

export function trace(target: Builder, body: () => void): Block {
  const outer = active;
  active = target;
  try {
    return target.block(body);
  } finally {
    active = outer;
  }
}

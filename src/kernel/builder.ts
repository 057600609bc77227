// Records instructions while a kernel's TypeScript runs. Equal pure instructions are recorded once.

import { internalError } from '../image/errors.js';
import {
  type Block,
  type Element,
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
  open: boolean;
}

interface Recorded extends Instruction {
  readonly scope: Scope;
  /** The one before it with the same hash. */
  readonly namesake: Recorded | undefined;
}

const NO_NUMBERS: readonly number[] = [];

/** A process's first results wait for this class while it is still interpreted, so it avoids strings and iterators. */
export class Builder {
  readonly groupSize: number;
  /** Set where a launch is one piece of a grid: the name of the number that its groups count from. */
  firstGroupArgument: string | undefined;
  private readonly rewrite: Rewrite | undefined;
  private readonly regions = new Map<string, Region>();
  private readonly byHash = new Map<number, Recorded>();
  private readonly scalars = new Map<Element, Map<number, Instruction>>();
  /** The scope of floating values. */
  private readonly everywhere: Scope = { block: [], open: true };
  private scope = this.everywhere;
  private nextId = 0;

  constructor(groupSize: number, rewrite?: Rewrite) {
    this.groupSize = groupSize;
    this.rewrite = rewrite;
  }

  /** The one-lane constants of a type made so far, by the number that was asked for. */
  scalarsOf(element: Element): Map<number, Instruction> {
    return this.scalars.get(element) ?? (this.scalars.set(element, new Map()).get(element) as Map<number, Instruction>);
  }

  emit(request: Request): Instruction {
    const { args } = request;
    for (let at = 0; at < args.length; at++) this.requireVisible(args[at]);
    return simplify(request, this) ?? this.rewrite?.(request) ?? this.record(request);
  }

  statement(statement: Statement): void {
    if ('value' in statement) this.requireVisible(statement.value);
    if ('index' in statement) this.requireVisible(statement.index);
    if ('condition' in statement) this.requireVisible(statement.condition);
    this.scope.block.push(statement);
  }

  /** Records what `body` emits as a block of its own. */
  block(body: () => void): Block {
    const outer = this.scope;
    const inner: Scope = { block: [], open: true };
    this.scope = inner;
    body();
    this.scope = outer;
    inner.open = false;
    return inner.block;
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
    return (instruction as Recorded).scope.open;
  }

  private requireVisible(value: Instruction): void {
    if (!this.isVisible(value)) throw internalError(`a ${value.op} is used outside its block; use a variable`);
  }

  private record(request: Request): Instruction {
    const { op, element, lanes, args, immediates = NO_NUMBERS, name, region, slot } = request;
    const hash = isPure(request) ? hashOf(args, immediates, name) : undefined;
    const namesake = hash === undefined ? undefined : this.byHash.get(hash);
    for (let known = namesake; known; known = known.namesake) {
      if (known.op === op && known.scope.open && isSame(known, request)) return known;
    }

    const scope = isFloating(request) ? this.everywhere : this.scope;
    const id = this.nextId++;
    const multiple = knownMultiple(request);
    const value = { id, op, element, lanes, args, immediates, name, region, slot, multiple, scope, namesake };
    if (hash !== undefined) this.byHash.set(hash, value);
    if (scope !== this.everywhere) scope.block.push({ kind: 'define', value });
    return value;
  }
}

function isPure({ op, region }: Request): boolean {
  if (op === 'load' || op === 'loadLoosely') return !region?.writable;
  return op !== 'get' && !isAtomic(op);
}

function hashOf(args: readonly Instruction[], immediates: readonly number[], name = ''): number {
  let hash = name.length;
  for (let at = 0; at < args.length; at++) hash = Math.imul(hash, 8191) + args[at].id + 1;
  for (let at = 0; at < immediates.length; at++) hash = Math.imul(hash, 31) + immediates[at];
  return hash & 0x3fffffff;
}

function isSameList(a: readonly unknown[], b: readonly unknown[]): boolean {
  if (a.length !== b.length) return false;
  for (let at = 0; at < a.length; at++) if (!Object.is(a[at], b[at])) return false;
  return true;
}

function isSame(known: Instruction, request: Request): boolean {
  return (
    known.element === request.element &&
    known.lanes === request.lanes &&
    known.name === request.name &&
    known.region?.name === request.region?.name &&
    isSameList(known.args, request.args) &&
    isSameList(known.immediates, request.immediates ?? NO_NUMBERS)
  );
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

// The best that a search for extremes has found so far, and how threads and launches pool theirs.

import type { Untyped } from '../../engine/index.js';
import type { DType } from '../../image/dtype.js';
import {
  bitsOf,
  constant,
  foldLanes,
  type Memory,
  max,
  min,
  select,
  type Value,
  variable,
} from '../../kernel/index.js';
import { combineInGroup, GROUP_SIZE } from './group.js';
import { identityOf, wordOf } from './operators.js';

/** The lowest value, the first pixel of its block, and the same for the highest. */
export type Found = Value[];

/** The place of nothing, which as a u32 comes after every block. */
export const NOWHERE = -1;

function nothing(dtype: DType): Found {
  return (['min', 'max'] as const).flatMap((end) => [
    constant(identityOf(end, dtype), wordOf(dtype)),
    constant(NOWHERE, 'u32'),
  ]);
}

function better(a: Found, b: Found): Found {
  return [0, 2].flatMap((at) => {
    const beats = at === 0 ? b[at].lt(a[at]) : b[at].gt(a[at]);
    const wins = beats.or(b[at].eq(a[at]).and(b[at + 1].lt(a[at + 1])));
    return [select(wins, b[at], a[at]), select(wins, b[at + 1], a[at + 1])];
  });
}

export class Best {
  private readonly parts;

  constructor(dtype: DType) {
    this.parts = nothing(dtype).map(variable);
  }

  get found(): Found {
    return this.parts.map((part) => part.get());
  }

  offer(other: Found): void {
    for (const [at, value] of better(this.found, other).entries()) this.parts[at].set(value);
  }

  /** Takes the lanes of a block's lows and highs, which are still crossed if it had no candidate. */
  offerBlock(first: Value, lows: Value, highs: Value): void {
    const [low, high] = [foldLanes(lows, min), foldLanes(highs, max)].map((end) => end.to(wordOf(end.element)));
    const place = select(low.le(high), first.to('u32'), NOWHERE);
    this.offer([low, place, high, place]);
  }
}

export function bestInGroup(found: Found): Found {
  return combineInGroup(found, better, constant(GROUP_SIZE, 'i32'), 1);
}

/** A stored `Found` has 8 bytes for each of its four parts, whatever their types. */
export const FOUND_BYTES = 32;

function placeOf(index: Value, part: number, { element }: Value): Value {
  const slot = index.mul(4).add(part);
  return slot.mul(64 / bitsOf(element));
}

export function storeFound(buffer: Untyped<Memory>, index: Value, found: Found): void {
  for (const [at, part] of found.entries()) buffer.as(part.element).store(placeOf(index, at, part), part);
}

export function loadFound(buffer: Untyped<Memory>, index: Value, dtype: DType): Found {
  return nothing(dtype).map((part, at) => buffer.as(part.element).load(placeOf(index, at, part)));
}

// Labelling works on spans: 16 consecutive pixels of a row, held as bit masks with the leftmost pixel in the lowest bit.

import { PIXEL_ALIGNMENT } from '../../engine/index.js';
import { times } from '../../image/integers.js';
import { breakIf, constant, loop, select, type Value, variable } from '../../kernel/index.js';

/** Spans tile an image's padded rows, so a span's number times this is the index of its first pixel. */
export const SPAN = PIXEL_ALIGNMENT;
export const SPAN_SHIFT = 4;
export const WHOLE_SPAN = 0xffff;

export function bitsIf(condition: Value, bits: number): Value {
  return select(condition, constant(bits, 'u32'), 0);
}

/** The lowest `count` bits. */
export function lowBits(count: Value): Value {
  return constant(1, 'u32').shl(count).sub(1);
}

/** A bool for each of the lowest `count` bits. */
export function lanesOfBits(bits: Value, count: number): Value {
  const weights = times(count, (lane) => 2 ** lane);
  return constant(weights, 'u16').and(bits.to('u16')).ne(0);
}

export function highestBit(bits: Value): Value {
  return constant(31, 'i32').sub(bits.leadingZeros().to('i32'));
}

export function lowestBit(bits: Value): Value {
  return highestBit(bits.and(bits.neg()));
}

/** Visits the positions of the set bits, lowest first. */
export function forEachBit(bits: Value, visit: (position: Value) => void): void {
  const remaining = variable(bits);
  loop(() => {
    breakIf(remaining.get().eq(0));
    const position = lowestBit(remaining.get());
    remaining.update((rest) => rest.and(rest.sub(1)));
    visit(position);
  });
}

/** A run is a node of the forest. Numbered by its span and its place among that span's runs, it is in row order. */
export function nodeOf(span: Value, ordinal: Value): Value {
  return span.shl(SPAN_SHIFT).add(ordinal);
}

/** A span's stretches of joined pixels. */
export class Runs {
  /** The pixels that belong to any region, and above them the pixels that start a run. */
  readonly word: Value;
  readonly span: Value;

  constructor(span: Value, word: Value) {
    this.span = span;
    this.word = word;
  }

  get count(): Value {
    return this.word.shr(SPAN).popcount().to('i32');
  }

  node(ordinal: Value): Value {
    return nodeOf(this.span, ordinal);
  }

  /** The run that holds a pixel. */
  nodeAt(x: Value): Value {
    const startsSoFar = this.word.shr(SPAN).and(lowBits(x.add(1)));
    return this.node(startsSoFar.popcount().to('i32').sub(1));
  }

  /** Visits each run among the pixels `within`, with the bits of its pixels there. */
  each(visit: (node: Value, pixels: Value) => void, within: Value = constant(WHOLE_SPAN, 'u32')): void {
    const remaining = variable(this.word.and(within));
    const continuing = this.word.and(this.word.shr(SPAN).not()).and(within);
    const node = variable(this.nodeAt(lowestBit(remaining.get()).and(SPAN - 1)));
    loop(() => {
      const rest = remaining.get();
      breakIf(rest.eq(0));
      // Adding the first bit sends a carry through the run, and no further.
      const first = rest.and(rest.neg());
      const candidates = continuing.or(first);
      const pixels = candidates.and(candidates.add(first).not());
      visit(node.get(), pixels);
      remaining.set(rest.xor(pixels));
      node.update((current) => current.add(1));
    });
  }
}

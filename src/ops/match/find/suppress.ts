// Keeps one of each set of overlapping candidates.

import type { Box, Candidate } from './search.js';

/** Of the smaller box. Neighbouring occurrences may share a border, or a transparent corner. */
const MAX_OVERLAP = 0.25;

function overlapOf(a: Box, b: Box): number {
  const width = Math.min(a.x + a.width, b.x + b.width) - Math.max(a.x, b.x);
  const height = Math.min(a.y + a.height, b.y + b.height) - Math.max(a.y, b.y);
  return (Math.max(width, 0) * Math.max(height, 0)) / Math.min(a.width * a.height, b.width * b.height);
}

/** Squares that share a key only cost comparisons. */
const KEYS_PER_ROW = 2 ** 14;

/** Boxes listed under each square of a grid that they touch. */
class BoxIndex {
  private readonly squares = new Map<number, Box[]>();
  private side = 0;

  add(box: Box): void {
    this.side ||= Math.ceil(2 * Math.sqrt(box.width * box.height));
    this.someSquare(box, (key) => {
      const boxes = this.squares.get(key) ?? [];
      boxes.push(box);
      this.squares.set(key, boxes);
      return false;
    });
  }

  overlaps(box: Box, allowed: number): boolean {
    return (
      this.side > 0 &&
      this.someSquare(box, (key) => this.squares.get(key)?.some((other) => overlapOf(other, box) > allowed) ?? false)
    );
  }

  private someSquare({ x, y, width, height }: Box, test: (key: number) => boolean): boolean {
    const { side } = this;
    for (let row = Math.floor(y / side); row * side < y + height; row++) {
      for (let column = Math.floor(x / side); column * side < x + width; column++)
        if (test(row * KEYS_PER_ROW + column)) return true;
    }
    return false;
  }
}

/** Those that no earlier one overlaps. A flat template matches itself at any shift, so its occurrences never overlap. */
export function* withoutOverlaps(ranked: Iterable<Candidate>, isFlat: boolean): Generator<Candidate> {
  const taken = new BoxIndex();
  for (const candidate of ranked) {
    if (taken.overlaps(candidate, isFlat ? 0 : MAX_OVERLAP)) continue;
    taken.add(candidate);
    yield candidate;
  }
}

/** Best first; of equals the larger, and then in row order. */
export function suppressOverlaps(candidates: readonly Candidate[], isFlat: boolean): Candidate[] {
  const ranked = candidates.toSorted((a, b) => a.mismatch - b.mismatch || b.scale - a.scale || a.y - b.y || a.x - b.x);
  return [...withoutOverlaps(ranked, isFlat)];
}

export function apartFrom(candidates: readonly Candidate[], boxes: Iterable<Box>): Candidate[] {
  const taken = new BoxIndex();
  for (const box of boxes) taken.add(box);
  return candidates.filter((candidate) => !taken.overlaps(candidate, MAX_OVERLAP));
}
